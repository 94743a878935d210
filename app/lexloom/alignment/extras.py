"""The error for a feature whose optional dependencies are not installed."""

from lexloom.common.errors import InputError


def build_missing_extra_error(feature: str, extra: str) -> InputError:
    return InputError(
        f"{feature} needs Lexloom's optional extra. In Lexloom's directory, start it with "
        f'`uv run --extra {extra} lexloom`, or install it with `pip install ".[{extra}]"`.'
    )
