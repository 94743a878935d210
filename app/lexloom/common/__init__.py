"""Errors, logging, progress callbacks, module discovery and asset paths."""
