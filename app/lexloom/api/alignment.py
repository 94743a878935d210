"""`align_corpus`, and the aligned pairs that it returns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import batched, repeat
from pathlib import Path
from typing import Unpack

from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.links import Alignment, Link
from lexloom.alignment.pharaoh import format_gold_row, format_links, iter_pharaoh_lines
from lexloom.api.arguments import FilePath
from lexloom.api.corpus import CorpusSource
from lexloom.api.preparation import AlignmentOptions, PreparedRun, prepare_run
from lexloom.api.results import ResultSequence
from lexloom.common.errors import InputError
from lexloom.common.outputs import check_outputs, write_outputs
from lexloom.common.progress import ProgressCallback, ignore_progress
from lexloom.formats.output_formats import get_named_format
from lexloom.text.languages import Language
from lexloom.text.profile import ProfilePair
lazy from lexloom.alignment.diagram import render_alignment_diagram

_LINES_PER_CHUNK = 2_000
_DIAGRAM_WIDTH = 800


def align_corpus(
    corpus: CorpusSource, *, progress: ProgressCallback = ignore_progress, **options: Unpack[AlignmentOptions]
) -> AlignedCorpus:
    """Link the words of each pair of `corpus`: a result of `read_corpus`, a file or a list of pairs.

    The options are those of `lexloom align`: `method`, `dictionary`, `corrections`, `headwords`, `source_profile`,
    `target_profile`, `encoder`, `symmetrisation`, `skip_stop_words`, `threads` and `scheduler`.
    `progress` is called with a stage and the completed fraction.
    """
    run = prepare_run(corpus, options, progress)
    return AlignedCorpus(run, align_words(run.corpus, run.settings, run.supervision, progress).alignment)


@dataclass(frozen=True)
class AlignedPair:
    """The tokens of a sentence pair and its links, as (source index, target index) from 0."""

    source: list[str]
    target: list[str]
    links: list[Link]
    confidences: list[float]
    """From 0 to 1, parallel to `links`."""
    languages: tuple[Language, Language] = field(repr=False)

    @property
    def linked_words(self) -> list[tuple[str, str]]:
        return [(self.source[i], self.target[j]) for i, j in self.links]

    def to_svg(self) -> str:
        """Draw the words and their links."""
        return render_alignment_diagram(
            self.source, self.target, dict.fromkeys(self.links, "sure"), *self.languages, _DIAGRAM_WIDTH
        )

    def save(self, path: FilePath) -> None:
        """Write the diagram as SVG."""
        check_outputs([Path(path)])
        get_named_format(Path(path), ["svg"], "A diagram")
        write_outputs({Path(path): [self.to_svg().encode()]})

    def _repr_html_(self) -> str:
        return f'<div style="overflow-x: auto">{self.to_svg()}</div>'


class AlignedCorpus(ResultSequence[AlignedPair]):
    """The aligned pairs, in the order of the corpus."""

    _ITEM_NAME, _HEADINGS, _MAX_DISPLAYED_ITEMS = "pairs", ("links",), 5

    def __init__(self, run: PreparedRun, alignment: Alignment) -> None:
        self._run, self._alignment = run, alignment

    @property
    def profiles(self) -> ProfilePair:
        """The source and target language profiles that defined the tokens."""
        return self._run.corpus.profiles

    def save(self, path: FilePath, *, with_tokens: bool = False) -> None:
        """Write a line of `i-j` links for each input line. `with_tokens` writes tokens TAB tokens TAB links."""
        check_links_output(Path(path), self._run.input_paths)
        batches = batched(self._iter_lines(with_tokens), _LINES_PER_CHUNK, strict=False)
        write_outputs({Path(path): ("\n".join((*batch, "")).encode() for batch in batches)})

    def _iter_lines(self, with_tokens: bool) -> Iterator[str]:
        """Unless the corpus was sliced, blank and skipped input lines keep their position."""
        pairs, corpus = self._run.pairs, self._run.corpus
        lines = iter_pharaoh_lines(self._alignment)
        if self._slice_indices is not None:
            lines = (format_links(self._alignment.get_pair_links(index)) for index in self._indices)
        is_complete = self._slice_indices is None and pairs._slice_indices is None
        blank_line_counts = pairs._blank_line_counts if is_complete else Counter()
        blank_line = format_gold_row([], [], "") if with_tokens else ""
        for index, line in zip(self._indices, lines, strict=False):
            if index in blank_line_counts:
                yield from repeat(blank_line, blank_line_counts[index])
            if with_tokens:
                line = format_gold_row(
                    corpus.source.get_surface_tokens(index), corpus.target.get_surface_tokens(index), line
                )
            yield line
        yield from repeat(blank_line, blank_line_counts[len(self)])

    def _select_run(self) -> tuple[PreparedRun, Alignment]:
        """Return the run and links of these pairs only. Corrected pairs that the corpus lacks get no links."""
        run, links, offsets = self._run, self._alignment.links, self._alignment.offsets
        if (indices := self._slice_indices) is None:
            return run, Alignment(links[: offsets[len(self)]], offsets.clip(max=offsets[len(self)]))
        if not indices:
            raise InputError("The slice of the alignment has no pairs.")
        links_by_pair = run.supervision.corrections
        corrections = {
            position: links_by_pair[index] for position, index in enumerate(indices) if index in links_by_pair
        }
        return run._replace(
            pairs=run.pairs[indices.start : indices.stop if indices.stop >= 0 else None : indices.step],
            corpus=build_corpus(((pair.source, pair.target) for pair in self), run.corpus.profiles),
            supervision=replace(run.supervision, corrections=corrections),
        ), Alignment.from_packed([links[offsets[index] : offsets[index + 1]].tobytes() for index in indices])

    @cached_property
    def _languages(self) -> tuple[Language, Language]:
        return self._run.pairs.languages

    def _count_items(self) -> int:
        return len(self._run.pairs)

    def _get_item(self, index: int) -> AlignedPair:
        corpus, alignment = self._run.corpus, self._alignment
        return AlignedPair(
            corpus.source.get_surface_tokens(index),
            corpus.target.get_surface_tokens(index),
            alignment.get_pair_links(index),
            alignment.links["confidence"][alignment.offsets[index] : alignment.offsets[index + 1]].tolist(),
            self._languages,
        )

    def _format_cells(self, item: AlignedPair) -> Sequence[object]:
        return [item.to_svg()]


def check_links_output(path: Path, inputs: Sequence[Path]) -> None:
    check_outputs([path], inputs)
    get_named_format(path, ["tsv"], "Links")
