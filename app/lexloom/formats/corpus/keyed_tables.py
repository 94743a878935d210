"""Two files of `reference TAB text`, such as verse lists, matched by reference."""

from lexloom.common.errors import InputError
from lexloom.formats.corpus.pair_stream import PairRows, PairStream
from lexloom.formats.records import RawPair
from lexloom.formats.tables.layout import TableLayout


def is_keyed_table(layout: TableLayout) -> bool:
    keys = layout.list_values(0)
    return layout.width == 2 and len(set(keys)) == len(layout.sample) > 1 and layout.has_references(0)


def read_keyed_tables(source: TableLayout, target: TableLayout) -> PairStream:
    name = f"{source.table.name} + {target.table.name}"

    def iter_rows() -> PairRows:
        source_texts, target_texts = _read_texts_by_key(source), _read_texts_by_key(target)
        if not source_texts.keys() & target_texts.keys():
            raise InputError(f"{name}: the two files have no number or reference in common in their first column.")
        yield from (*source.list_skipped_titles(), *target.list_skipped_titles())
        for key in source_texts | target_texts:
            yield RawPair(source_texts.get(key, ""), target_texts.get(key, ""), name, key)

    return PairStream(name, "two files, matched by reference", iter_rows, encoding=source.table.encoding)


def _read_texts_by_key(layout: TableLayout) -> dict[str, str]:
    texts: dict[str, str] = {}
    for row in layout.iter_data_rows():
        key, *text_cells = row.cells
        if text := " ".join(filter(None, text_cells)):
            if key in texts or not key:
                problem = f"“{key}” comes twice" if key else "the reference is missing"
                raise InputError(f"{layout.table.name}, {layout.table.format_location(row)}: {problem}.")
            texts[key] = text
        elif key:
            texts.setdefault(key, "")
    return texts
