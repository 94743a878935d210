"""Find the sheets, columns and rows of a table of words and translations."""

from collections.abc import Callable, Iterator

from lexloom.formats.dictionary.language_selection import resolve_requested_languages
from lexloom.formats.dictionary.validation import find_row_limit_violation
from lexloom.formats.options import ReadOptions
from lexloom.formats.records import DictionaryRow, SkippedRow
from lexloom.formats.swap_detection import is_swapped_text
from lexloom.formats.tables.headings import infer_heading_role
from lexloom.formats.tables.layout import ColumnPair, TableLayout, find_matching_sheets, select_columns
from lexloom.formats.tables.table import TableRow
from lexloom.morphology.english import is_common_word

SkipCallback = Callable[[SkippedRow], None]

MISSING_WORD_REASON = "the word or its translation is missing"
_MIN_ENGLISH_FRACTION_MARGIN = 0.55
_PARTS_OF_SPEECH = frozenset(
    """n v a adj adv vt vi prep conj pron det num art int interj intj part propn adp aux loc noun verb adjective adverb
    preposition postposition conjunction pronoun determiner numeral article interjection particle name phrase modifier
    stative locative""".split()  # noqa: SIM905
)


def select_word_columns(layout: TableLayout, options: ReadOptions, *, may_swap: bool = True) -> tuple[ColumnPair, bool]:
    """The columns of the words and of their translations, and whether their contents showed them to be swapped."""
    grammar_column = find_part_of_speech_column(layout)
    filled_columns = [
        column for column in range(layout.width) if column != grammar_column and layout.list_values(column)
    ]
    if not layout.header and not options.columns and len(filled_columns) == 2:
        (source, target), is_order_known = filled_columns, False
    else:
        (source, target), is_order_known = select_columns(layout, options)
    if (
        may_swap
        and not is_order_known
        and _is_swapped_word_list(layout.list_values(source), layout.list_values(target), options)
    ):
        return (target, source), True
    return (source, target), False


def _is_swapped_word_list(words: list[str], translations: list[str], options: ReadOptions) -> bool:
    """A word list lacks the function words that identify English sentences, so its words are looked up too."""
    is_source_english, is_target_english = (language.code == "en" for language in resolve_requested_languages(options))
    if is_source_english != is_target_english:
        expected_fraction, opposite_fraction = map(
            _estimate_english_fraction, (words, translations) if is_source_english else (translations, words)
        )
        if abs(expected_fraction - opposite_fraction) >= _MIN_ENGLISH_FRACTION_MARGIN:
            return opposite_fraction > expected_fraction
    return is_swapped_text(list(zip(words, translations, strict=False)), options.source_lang, options.target_lang)


def _estimate_english_fraction(cells: list[str]) -> float:
    """The fraction of English words, smoothed towards 0 because a short list may match by coincidence."""
    return sum(is_common_word(cell.lower().split()[-1]) for cell in cells if cell.strip()) / (len(cells) + 2)


def select_sheets(
    layout: TableLayout, columns: ColumnPair, options: ReadOptions, on_skip: SkipCallback
) -> list[tuple[TableLayout, ColumnPair]]:
    """Return every sheet with the same two headings, and pass the others to `on_skip`."""
    sheets = find_matching_sheets(layout, columns, options)
    for name in layout.table.unread_sheets:
        if all(sheet.table.sheet != name for sheet, _ in sheets):
            on_skip(SkippedRow(layout.table.name, f"sheet {name}", "its headings differ; import it by its name", ""))
    return sheets


def iter_filled_rows(layout: TableLayout, columns: ColumnPair, on_skip: SkipCallback) -> Iterator[TableRow]:
    """Yield the non-empty data rows, padded to `layout.width`. A merged cell is repeated in each of its rows."""
    for title in layout.list_skipped_titles():
        on_skip(title)
    width, (source, target) = layout.width, columns
    headings = layout.header and (layout.headings[source], layout.headings[target])
    previous_cells = [""] * width
    for row in layout.iter_data_rows():
        cells = row.cells
        if not any(cells):
            continue
        if len(cells) < width or row.merged_columns:
            cells = (cells + [""] * width)[:width]
            cells = [previous_cells[index] if index in row.merged_columns else cell for index, cell in enumerate(cells)]
            row = TableRow(row.number, cells)
        previous_cells = cells
        has_grammar = width == 2 and len(cells) == 3 and _is_part_of_speech(cells[2])
        if len(cells) > width and not has_grammar and (skipped := layout.check_row_overflow(row)):
            on_skip(skipped)
        elif headings and headings == (cells[source], cells[target]):
            on_skip(layout.table.build_skipped_row(row, "the header again"))
        else:
            yield row


def iter_word_rows(
    layout: TableLayout, columns: ColumnPair, options: ReadOptions, on_skip: SkipCallback
) -> Iterator[DictionaryRow]:
    for sheet, (source, target) in select_sheets(layout, columns, options, on_skip):
        grammar_column = find_part_of_speech_column(sheet)
        for row in iter_filled_rows(sheet, (source, target), on_skip):
            cells = row.cells
            if not (cells[source] and cells[target]):
                on_skip(sheet.table.build_skipped_row(row, MISSING_WORD_REASON))
            elif reason := find_row_limit_violation(cells[source], cells[target]):
                on_skip(sheet.table.build_skipped_row(row, reason))
            elif grammar_column is not None and grammar_column not in (source, target):
                yield DictionaryRow(cells[source], cells[target], cells[grammar_column])
            else:
                has_grammar = sheet.width == 2 and len(cells) > 2 and _is_part_of_speech(cells[2])
                yield DictionaryRow(cells[source], cells[target], cells[2] if has_grammar else "")


def find_part_of_speech_column(layout: TableLayout) -> int | None:
    if layout.width < 3:
        return None
    roles = [infer_heading_role(heading) for heading in layout.headings]
    if "part of speech" in roles:
        return roles.index("part of speech")
    for column in reversed(range(layout.width)):
        values = layout.list_values(column)
        if 2 * sum(map(_is_part_of_speech, values)) > len(values):
            return column
    return None


def _is_part_of_speech(cell: str) -> bool:
    return cell.lower().replace(".", "").rpartition(" ")[2] in _PARTS_OF_SPEECH
