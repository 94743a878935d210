"""SQL expressions that several queries share."""

import json
from collections.abc import Iterable

from sqlalchemy import ColumnElement, SQLColumnExpression, func, select


def build_in_clause(column: SQLColumnExpression, values: Iterable[str] | Iterable[int]) -> ColumnElement[bool]:
    """Return `column IN values` with one JSON parameter, which avoids SQLite's limit on bound parameters."""
    json_values = func.json_each(json.dumps(list(values), ensure_ascii=False)).table_valued("value")
    return column.in_(select(json_values.c.value))
