"""`read_dictionary`, and the entries that it returns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from lexloom.api.arguments import FilePath, TextPairs, is_path, iter_text_rows, list_paths
from lexloom.api.reporting import WarningLimiter, logger
from lexloom.api.results import ResultSequence
from lexloom.common.errors import InputError
from lexloom.common.outputs import check_outputs, write_outputs
from lexloom.formats.files.archives import open_extracted_files
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.options import ReadOptions
from lexloom.formats.output_formats import get_named_format
from lexloom.formats.records import DictionaryRow
from lexloom.text.languages import UNKNOWN_TAG, resolve_language
lazy from lexloom.formats.dictionary.entries import combine_entries
lazy from lexloom.formats.dictionary.files import MEDIA_TYPES, check_format, read_dictionary_file, serialize_dictionary
lazy from lexloom.formats.dictionary.records import DictionaryMetadata, Entry, LexiconRow, Sense
lazy from lexloom.formats.dictionary.word_pairs import iter_word_pairs, read_dictionary_rows
lazy from lexloom.text.alphabet import Alphabet

type DictionarySource = FilePath | TextPairs | Dictionary


def read_dictionary(
    source: FilePath | TextPairs, *, source_lang: str | None = None, target_lang: str | None = None
) -> Dictionary:
    """Read a dictionary in any supported format, or a list of (word, translation[, part of speech]).

    The languages select the columns of a table, or the writing systems of a LIFT or TBX file.
    """
    options = ReadOptions(source_lang, target_lang)
    word_pairs = load_word_pairs(source, options)
    entries: list[Entry] = []
    lift_header = ""
    if is_path(source):
        with open_extracted_files([InputFile.from_path(Path(source))]) as files:
            for file in files:
                dictionary_file = read_dictionary_file(file, options)
                entries += dictionary_file.entries
                lift_header = lift_header or dictionary_file.lift_header
    else:
        entries += combine_entries(Entry(row.source, (Sense((row.target,), row.part_of_speech),)) for row in word_pairs)
    languages = resolve_language(source_lang or UNKNOWN_TAG), resolve_language(target_lang or UNKNOWN_TAG)
    return Dictionary(entries, word_pairs, DictionaryMetadata(*languages, lift_header=lift_header), list_paths(source))


class Dictionary(ResultSequence["Entry"]):
    """Dictionary entries, each with a `headword`, `forms` and `senses`."""

    _ITEM_NAME, _HEADINGS = "entries", ("headword", "translations", "part of speech")

    def __init__(
        self,
        entries: list[Entry],
        word_pairs: Sequence[DictionaryRow],
        metadata: DictionaryMetadata,
        input_paths: list[Path],
    ) -> None:
        self._entries, self._word_pairs, self._metadata, self._input_paths = entries, word_pairs, metadata, input_paths

    @property
    def word_pairs(self) -> Sequence[DictionaryRow]:
        """One row for each form and each of its translations, as the aligner uses them."""
        return self._word_pairs if self._slice_indices is None else list(iter_word_pairs(self))

    def save(self, path: FilePath, *, format: str | None = None, alphabet: str = "") -> None:
        """Write CSV, or the TSV, XLSX, LIFT, TBX or HTML that `format` or `path` names. `alphabet` sorts HTML."""
        format_name = check_dictionary_output(Path(path), self._input_paths, format, alphabet)
        write_dictionary(self, Path(path), format_name, replace(self._metadata, alphabet=alphabet))

    def _count_items(self) -> int:
        return len(self._entries)

    def _get_item(self, index: int) -> Entry:
        return self._entries[index]

    def _format_cells(self, item: Entry) -> Sequence[object]:
        parts_of_speech = dict.fromkeys(sense.part_of_speech for sense in item.senses if sense.part_of_speech)
        translations = "; ".join(", ".join(sense.translations) or sense.definition for sense in item.senses)
        return item.headword, translations, ", ".join(parts_of_speech)


def load_word_pairs(source: DictionarySource | None, options: ReadOptions) -> Sequence[DictionaryRow]:
    """Return the rows that supervise alignment. Of `options`, only the languages apply to a dictionary."""
    if source is None:
        return []
    if isinstance(source, Dictionary):
        return source.word_pairs
    if is_path(source):
        with WarningLimiter() as warnings:
            languages = ReadOptions(options.source_lang, options.target_lang)
            return read_dictionary_rows(InputFile.from_path(Path(source)), languages, warnings.add_skipped_row)
    rows = [DictionaryRow(*map(str.strip, row)) for row in iter_text_rows(source, "dictionary", max_width=3)]
    if not (rows := [row for row in rows if row.source and row.target]):
        raise InputError("dictionary has no row with both a word and a translation.")
    return rows


def list_dictionary_paths(source: DictionarySource | None) -> list[Path]:
    return source._input_paths if isinstance(source, Dictionary) else list_paths(source)


def check_dictionary_output(path: Path, inputs: Iterable[Path], format_name: str | None, alphabet: str) -> str:
    """Reject an invalid output, format or alphabet, and return the format."""
    check_outputs([path], inputs)
    format_name = check_format((format_name or get_named_format(path, MEDIA_TYPES, "A lexicon") or "csv").lower())
    Alphabet(alphabet)
    return format_name


def write_dictionary(
    items: Iterable[Entry | LexiconRow], path: Path, format_name: str, metadata: DictionaryMetadata
) -> None:
    if format_name in ("lift", "tbx", "html") and resolve_language(UNKNOWN_TAG) in (metadata.source, metadata.target):
        logger.warning(
            "give --source-lang and --target-lang, so that the file names its languages and uses their alphabet"
        )
    write_outputs({path: serialize_dictionary(items, format_name, metadata)})
