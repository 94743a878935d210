import pytest

from lexloom.services.corpus.drafts import _apply_operation


def parse_rows(text):
    """Rows are separated by `|` and sides by `/`. Each letter is one sentence."""
    return [tuple(map(list, row.split("/"))) for row in text.split("|")]


@pytest.mark.parametrize(
    ("operation", "rows", "expected"),
    [
        ("join", "a/x|b/yz", "ab/xyz|/"),
        ("split", "a/x|/", "a/|/x"),
        ("split", "ab/xyz|/", "a/x|b/yz"),
        ("split", "/xy|/", "/x|/y"),
        ("source_up", "a/x|bc/y", "ab/x|c/y"),
        ("target_up", "/|a/xy", "/x|a/y"),
        ("target_up", "a/x|b/", "a/x|b/"),
        ("target_down", "a/xy|b/z", "a/x|b/yz"),
        ("source_down", "/x|ab/y", "/x|ab/y"),
    ],
)
def test_operation_moves_row_boundary(operation, rows, expected):
    assert _apply_operation(operation, *parse_rows(rows)) == parse_rows(expected)
