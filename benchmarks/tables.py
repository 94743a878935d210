"""Incremental printing of results as Markdown tables."""

from collections.abc import Iterable, Sequence


def print_row(*cells: object) -> None:
    """Print one row. Numbers get thousands separators, and floats one decimal place."""
    print("|", " | ".join(map(_format_cell, cells)), "|", flush=True)


def print_headings(*headings: str) -> None:
    print()
    print_row(*headings)
    print("|---" * len(headings) + "|")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print_headings(*headings)
    for row in rows:
        print_row(*row)


def _format_cell(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:,.1f}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)
