"""Conversion of document pairs to rows of aligned sentences."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lexloom.alignment.sentence_alignment.search import align_sentences
from lexloom.common.progress import ProgressCallback, ignore_progress, scale_progress
from lexloom.formats.corpus.documents import DocumentPair, DocumentSentence
from lexloom.formats.corpus.pair_stream import PairStream
from lexloom.formats.records import DictionaryRow, RawPair


class AlignedSentences(NamedTuple):
    source: Sequence[DocumentSentence]
    target: Sequence[DocumentSentence]
    doubtful: bool
    file: str
    unit: str

    def to_raw_pair(self) -> RawPair:
        paragraph_numbers = " / ".join(str(side[0].paragraph) if side else "–" for side in (self.source, self.target))
        source, target = (" ".join(sentence.text for sentence in side) for side in (self.source, self.target))
        return RawPair(source, target, self.file, f"{self.unit} {paragraph_numbers}")


def pair_documents(
    document_pairs: Sequence[DocumentPair],
    dictionary: Sequence[DictionaryRow] = (),
    progress: ProgressCallback = ignore_progress,
) -> Iterator[AlignedSentences]:
    """Align each document pair. In a passage without a counterpart, only the first and last rows are `doubtful`."""
    for document_index, (file_name, unit, source, target) in enumerate(document_pairs):
        document_progress = scale_progress(
            progress, document_index / len(document_pairs), (document_index + 1) / len(document_pairs)
        )
        beads = align_sentences(source, target, dictionary, document_progress)
        shapes = [None, *((bool(bead.source), bool(bead.target)) for bead in beads), None]
        for bead_index, bead in enumerate(beads):
            inside_gap = not (bead.source and bead.target) and len(set(shapes[bead_index : bead_index + 3])) == 1
            sides = source[bead.source.start : bead.source.stop], target[bead.target.start : bead.target.stop]
            yield AlignedSentences(*sides, bead.doubtful and not inside_gap, file_name, unit)


def build_pair_stream(rows: Sequence[AlignedSentences]) -> PairStream:
    return PairStream(rows[0].file, "documents", lambda: (row.to_raw_pair() for row in rows))
