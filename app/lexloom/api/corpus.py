"""`read_corpus`, and the sentence pairs that it returns."""

import marshal
import tempfile
import threading
import weakref
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypedDict, Unpack

from lexloom.api.arguments import FilePath, TextPairs, check_keywords, is_path, iter_text_rows, list_paths
from lexloom.api.corpus_reader import CorpusReader
from lexloom.api.dictionary import DictionarySource, list_dictionary_paths, load_word_pairs
from lexloom.api.results import ResultSequence
from lexloom.common.errors import InputError
from lexloom.common.limits import MEGABYTE
from lexloom.common.outputs import check_outputs, write_outputs
from lexloom.common.progress import ProgressCallback, ignore_progress
from lexloom.formats.options import ReadOptions, parse_column_names
from lexloom.formats.output_formats import get_named_format
from lexloom.formats.records import DictionaryRow, RawPair
from lexloom.text.languages import Language
lazy from lexloom.formats.corpus.writer import (
    EXPORT_FORMATS,
    open_line_files,
    read_chunks,
    serialize_corpus,
    serialize_tsv,
)

_MAX_SPOOLED_BYTES = MEGABYTE

type CorpusSource = FilePath | Iterable[FilePath] | TextPairs | ParallelCorpus | CorpusReader


class CorpusOptions(TypedDict, total=False):
    source_lang: str | None
    target_lang: str | None
    pretokenized: bool
    swap: bool
    documents: bool
    columns: str | tuple[str | int, str | int] | None
    header: bool | None
    sheet: str | int | None
    separator: str | None
    encoding: str | None


def read_corpus(
    *sources: CorpusSource,
    dictionary: DictionarySource | None = None,
    progress: ProgressCallback = ignore_progress,
    **options: Unpack[CorpusOptions],
) -> ParallelCorpus:
    """Read one or more files in any supported format, or one list of (source, target) pairs.

    The options are those of `lexloom convert`: `source_lang`, `target_lang`, `pretokenized`, `swap`, and for files
    `columns`, `header`, `sheet`, `separator`, `encoding` and `documents`. With `documents=True`, the sentences of two
    texts are paired, which `dictionary` helps and `progress` reports.
    """
    check_keywords(options, CorpusOptions.__annotations__)
    fields: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if isinstance(columns := fields.get("columns"), str):
        fields["columns"] = parse_column_names(columns)
    elif columns is not None:
        if len(columns) != 2:
            raise InputError(f"columns is {columns!r}. Name two columns, such as (2, 4).")
        fields["columns"] = tuple(map(str, columns))
    if "sheet" in fields:
        fields["sheet"] = str(fields["sheet"])
    read_options = ReadOptions(keep_every_line=fields.pop("pretokenized", False), **fields)
    reader = create_reader(sources[0] if len(sources) == 1 else _check_paths(sources), read_options)
    if not reader.paths and (file_options := fields.keys() - {"source_lang", "target_lang", "swap"}):
        raise InputError(f"The option {min(file_options)} applies to files, not to a list of pairs.")
    corpus = ParallelCorpus(reader, load_word_pairs(dictionary, read_options), progress)
    corpus._input_paths += list_dictionary_paths(dictionary)
    return corpus


def _check_paths(sources: Sequence[object]) -> list[FilePath]:
    paths = [source for source in sources if is_path(source)]
    if not paths or len(paths) < len(sources):
        raise InputError("Give file paths, or one list of (source, target) pairs, such as zip(sources, targets).")
    return paths


def create_reader(source: CorpusSource, options: ReadOptions, parameter: str = "corpus") -> CorpusReader:
    if isinstance(source, CorpusReader):
        return source
    items: list[Any] = [source] if is_path(source) else list(source.items() if isinstance(source, Mapping) else source)
    if items and all(map(is_path, items)):
        return CorpusReader([*map(Path, items)], options)
    rows = enumerate(iter_text_rows(items, parameter), 1)
    step = -1 if options.swap else 1
    return CorpusReader(
        [], options, [RawPair._make((*row[::step], parameter, f"pair {number}")) for number, row in rows]
    )


class ParallelCorpus(ResultSequence[RawPair]):
    """Sentence pairs as written, each with `source`, `target`, `file` and `place`."""

    _ITEM_NAME, _HEADINGS = "pairs", ("source", "target", "place")

    def __init__(self, reader: CorpusReader, dictionary: Sequence[DictionaryRow], progress: ProgressCallback) -> None:
        self._reader = replace(reader, options=replace(reader.options, keep_blank_lines=True))
        self._input_paths = list_paths(*reader.paths)
        self._spool = _PairSpool()
        self._blank_line_counts: Counter[int] = Counter()
        """The number of blank or skipped input lines before each pair index, which a file of links reproduces."""
        for pair in self._reader.iter_pairs(dictionary, progress):
            if pair.source or pair.target or reader.pretokenized or not reader.paths:
                self._spool.append(pair)
            else:
                self._blank_line_counts[len(self._spool)] += 1

    @property
    def languages(self) -> tuple[Language, Language]:
        """Source and target: those given, or else those that the file names."""
        return self._reader.languages

    def save(self, path: FilePath, target_path: FilePath | None = None) -> None:
        """Write TSV, or the CSV, XLSX, TMX or ZIP that `path` names. With `target_path`, write two line files."""
        outputs = [Path(path)] if target_path is None else [Path(path), Path(target_path)]
        write_pairs(self, self._reader, outputs, self._input_paths)

    def _count_items(self) -> int:
        return len(self._spool)

    def _get_item(self, index: int) -> RawPair:
        return self._spool.get_pair(index)

    def _format_cells(self, item: RawPair) -> Sequence[object]:
        return item.source, item.target, item.place


def write_pairs(pairs: Iterable[RawPair], reader: CorpusReader, outputs: list[Path], inputs: Iterable[Path]) -> None:
    """Write `pairs` to one file, or to two line files. The outputs are checked before `pairs` is consumed."""
    check_outputs(outputs, inputs)
    if len(outputs) == 2:
        for path in outputs:
            get_named_format(path, ["tsv"], "One side of the pairs")
        with open_line_files(pairs) as side_files:
            write_outputs(dict(zip(outputs, map(read_chunks, side_files), strict=True)))
        return
    format_name = get_named_format(outputs[0], EXPORT_FORMATS, "Pairs") or "tsv"
    # The files' own languages are known once reading has begun.
    pairs = iter(pairs)
    pairs = chain(list(islice(pairs, 1)), pairs)
    chunks = serialize_tsv(pairs) if format_name == "tsv" else serialize_corpus(pairs, format_name, *reader.languages)
    write_outputs({outputs[0]: chunks})


class _PairSpool:
    """An append-only list of pairs. Above `_MAX_SPOOLED_BYTES` it moves to a temporary file, which bounds memory."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MAX_SPOOLED_BYTES)  # noqa: SIM115
        self._offsets = array("q", [0])
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def append(self, pair: RawPair) -> None:
        self._offsets.append(self._offsets[-1] + self._file.write(marshal.dumps(tuple(pair))))

    def get_pair(self, index: int) -> RawPair:
        with self._lock:
            self._file.seek(self._offsets[index])
            return RawPair._make(marshal.loads(self._file.read(self._offsets[index + 1] - self._offsets[index])))
