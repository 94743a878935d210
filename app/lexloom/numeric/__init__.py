"""Numba decorators, thread pools, array storage, SIMD and other numeric primitives of the engine."""
