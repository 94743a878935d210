"""SIMD vectors of 8 (wide: 64) float32 lanes for use inside kernels, with `+` and `*`.

Sentences are too short for LLVM's auto-vectorizer, whose loops spend most of their time in the prologue and remainder.
These intrinsics map directly to LLVM's portable vector types. There is no bounds checking: callers pad their rows.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from lexloom.numeric.numba_internals import emit_element_pointer

LANE_COUNT = 8
WIDE_LANE_COUNT = 64


class _SimdVectorType(types.Type):
    def __init__(self, width: int) -> None:
        self.llvm_type = ir.VectorType(ir.FloatType(), width)
        super().__init__(f"lanes{width}")


@register_model(_SimdVectorType)
class _SimdVectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: _SimdVectorType) -> None:
        super().__init__(manager, vector_type, vector_type.llvm_type)


def _emit_vector_pointer(
    context: Any, builder: Any, signature: Any, arguments: Any, vector_type: _SimdVectorType
) -> Any:
    pointer = emit_element_pointer(context, builder, signature.args[0], arguments[0], arguments[1:3])
    return builder.bitcast(pointer, vector_type.llvm_type.as_pointer())


def _emit_shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order))


def _create_vector_intrinsics(vector_type: _SimdVectorType) -> tuple[Any, Any]:
    @intrinsic
    def load_vector(_typing: Any, matrix: Any, row: Any, column: Any) -> Any:
        """Load the values that start at `matrix[row, column]` of a C-contiguous float32 matrix."""

        def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.load(_emit_vector_pointer(context, builder, signature, arguments, vector_type), align=4)

        return (vector_type(matrix, types.intp, types.intp), generate_code) if matrix.dtype == types.float32 else None

    @intrinsic
    def broadcast_scalar(_typing: Any, scalar: Any) -> Any:
        """Return a vector with `scalar` in every lane."""

        def generate_code(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            first = builder.insert_element(ir.Constant(vector_type.llvm_type, None), arguments[0], ir.IntType(32)(0))
            return _emit_shuffle(builder, first, [0] * vector_type.llvm_type.count)

        return vector_type(types.float32), generate_code

    return load_vector, broadcast_scalar


load_vector, broadcast_scalar = _create_vector_intrinsics(_SimdVectorType(LANE_COUNT))
load_wide_vector, broadcast_wide_scalar = _create_vector_intrinsics(_SimdVectorType(WIDE_LANE_COUNT))


@intrinsic
def store_vector(_typing: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    """Store `values` starting at `matrix[row, column]`."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _emit_vector_pointer(context, builder, signature, arguments, values), align=4)

    return (
        (types.void(matrix, types.intp, types.intp, values), generate_code) if matrix.dtype == types.float32 else None
    )


@intrinsic
def sum_lanes(_typing: Any, values: Any) -> Any:
    """Return the horizontal sum of `values`."""

    def generate_code(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        while half := vector.type.count // 2:
            vector = builder.fadd(
                *(_emit_shuffle(builder, vector, [*range(start, start + half)]) for start in (0, half))
            )
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float32(values), generate_code


@intrinsic
def select_where_positive(_typing: Any, condition: Any, values: Any) -> Any:
    """Return `values` where `condition` > 0, and 0 elsewhere."""

    def generate_code(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        zeros = ir.Constant(values.llvm_type, None)
        return builder.select(builder.fcmp_ordered(">", arguments[0], zeros), arguments[1], zeros)

    return values(values, values), generate_code


def _register_operator(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply_instruction(_typing: Any, left: Any, right: Any) -> Any:
        def generate_code(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=("contract",))

        return left(left, right), generate_code

    @overload(operation)
    def select_implementation(left: Any, right: Any) -> Any:
        def apply_operator(left: Any, right: Any) -> Any:
            return apply_instruction(left, right)

        return apply_operator if isinstance(left, _SimdVectorType) and left == right else None


_register_operator(operator.add, "fadd")
_register_operator(operator.mul, "fmul")
