"""The two sides of a language pair. Stored data is always ordered source, target."""

from typing import Literal

Side = Literal["source", "target"]
SIDES: tuple[Side, Side] = ("source", "target")


def get_opposite_side(side: Side) -> Side:
    return "target" if side == "source" else "source"


def order_by_side[Value](side: Side, source: Value, target: Value) -> tuple[Value, Value]:
    """Return the value of `side`, then that of the opposite side. The function is its own inverse."""
    return (source, target) if side == "source" else (target, source)
