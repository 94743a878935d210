"""`build_lexicon`, and the rows that it returns."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypedDict, Unpack

from lexloom.api.alignment import AlignedCorpus, align_corpus
from lexloom.api.arguments import FilePath, check_keywords, check_range, list_paths
from lexloom.api.corpus import CorpusSource
from lexloom.api.dictionary import check_dictionary_output, write_dictionary
from lexloom.api.headwords import HeadwordsSource, add_corrections, load_headwords
from lexloom.api.preparation import PreparedRun
from lexloom.api.results import ResultSequence
from lexloom.common.progress import ProgressCallback, ignore_progress, scale_progress
from lexloom.common.sides import order_by_side
from lexloom.formats.dictionary.records import DictionaryMetadata, Example, LexiconRow
from lexloom.lexicon import builder
from lexloom.lexicon.export_rows import RowSelection, iter_lexicon_rows
from lexloom.text.keys import to_phrase_key
from lexloom.text.languages import resolve_language

ALIGNMENT_FRACTION = 0.85
"""Of the time from a corpus to its lexicon."""
_MAX_CACHED_EXAMPLES = 50_000


class LexiconOptions(TypedDict, total=False):
    reverse: bool
    with_noise: bool
    function_words: bool
    min_count: int
    min_confidence: float


def build_lexicon(
    alignment: AlignedCorpus | CorpusSource,
    *,
    headwords: HeadwordsSource | None = None,
    progress: ProgressCallback = ignore_progress,
    **options: Unpack[LexiconOptions],
) -> BilingualLexicon:
    """Build the lexicon of a result of `align_corpus`. Any other corpus is aligned first, with the default options.

    The options are those of `lexloom lexicon`: `reverse`, `with_noise`, `function_words`, `min_count` and
    `min_confidence`. `headwords` adds to those given to `align_corpus`, and needs no new alignment.
    """
    check_keywords(options, LexiconOptions.__annotations__)
    check_range("min_confidence", options.get("min_confidence"), 0, 1)
    corrections = load_headwords(headwords)
    if not isinstance(alignment, AlignedCorpus):
        alignment = align_corpus(alignment, progress=scale_progress(progress, 0, ALIGNMENT_FRACTION))
        progress = scale_progress(progress, ALIGNMENT_FRACTION, 1)
    run, links = alignment._select_run()
    run = run._replace(input_paths=run.input_paths + list_paths(headwords))
    supervision = add_corrections(run.morphology, run.corpus, corrections)
    lexicon = builder.build_lexicon(run.corpus, links, *run.pairs._reader.language_tags, progress, supervision)
    return BilingualLexicon(run, lexicon, RowSelection(**options))


class BilingualLexicon(ResultSequence[LexiconRow]):
    """One row for each form and translation, with the most frequent word and its best translation first."""

    _ITEM_NAME = "rows"
    _HEADINGS = ("source", "target", "count", "probability", "confidence", "headword", "part of speech", "category")

    def __init__(self, run: PreparedRun, lexicon: builder.Lexicon, selection: RowSelection) -> None:
        self._pairs, self._input_paths, self._lexicon, self._selection = run.pairs, run.input_paths, lexicon, selection
        self._profile = run.corpus.profiles[selection.reverse]

    def find_translations(self, word: str) -> list[LexiconRow]:
        """Return the rows of a form or a term, the best translation first. Letter case is ignored."""
        indices = self._indices_by_key.get(self._to_lookup_key(word), ())
        return [self._rows[index] for index in indices if index in self._indices]

    def save(self, path: FilePath, *, format: str | None = None, alphabet: str = "") -> None:
        """Write CSV, or the TSV, XLSX, LIFT, TBX or HTML that `format` or `path` names. `alphabet` sorts HTML."""
        format_name = check_dictionary_output(Path(path), self._input_paths, format, alphabet)
        names = zip(self._pairs._reader.language_names, self._lexicon.languages, strict=True)
        source, target = (resolve_language(name or tag) for name, tag in names)
        languages = order_by_side("target" if self._selection.reverse else "source", source, target)
        rows = self._iter_rows() if self._slice_indices is None else self
        write_dictionary(
            rows, Path(path), format_name, DictionaryMetadata(*languages, alphabet=alphabet, profile=self._profile)
        )

    def _iter_rows(self) -> Iterator[LexiconRow]:
        """Stream the rows, so that saving a large lexicon does not hold them in memory."""
        has_many_files = len(self._pairs._reader.paths) > 2

        @lru_cache(_MAX_CACHED_EXAMPLES)
        def load_example(pair_index: int) -> Example:
            source, target, file, location = self._pairs[pair_index]
            origin = f"{file}, {location}" if has_many_files else location
            return Example(target, source, origin) if self._selection.reverse else Example(source, target, origin)

        return iter_lexicon_rows(self._lexicon, self._selection, len(self._pairs), load_example)

    @cached_property
    def _rows(self) -> list[LexiconRow]:
        return list(self._iter_rows())

    @cached_property
    def _indices_by_key(self) -> dict[str, list[int]]:
        indices_by_key: dict[str, list[int]] = {}
        for index, row in enumerate(self._rows):
            indices_by_key.setdefault(self._to_lookup_key(row.source), []).append(index)
        return indices_by_key

    def _to_lookup_key(self, text: str) -> str:
        return self._profile.join_words(to_phrase_key(text, self._profile).split())

    def _count_items(self) -> int:
        return len(self._rows)

    def _get_item(self, index: int) -> LexiconRow:
        return self._rows[index]

    def _format_cells(self, item: LexiconRow) -> Sequence[object]:
        statistics = f"{item.count:,}", f"{item.probability:.2f}", f"{item.confidence:.2f}"
        return item.source, item.target, *statistics, item.headword, item.part_of_speech, item.category
