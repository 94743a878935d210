"""Storage of a trained joint model, for incremental alignment of new pairs without retraining.

Counts are stored, not probabilities. New pairs add their counts, so an unseen word is still aligned through its stem or
its orthographic similarity.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.cell_index import WordPairs
from lexloom.alignment.corpus import Corpus, CorpusSide, extend_vocabulary
from lexloom.alignment.joint.agreement import AgreementCounts
from lexloom.alignment.joint.training import JointModel, SufficientStatistics
from lexloom.alignment.link_classifier.classifier import LinkClassifier
from lexloom.alignment.link_classifier.weight_storage import deserialize_classifier, serialize_classifier
from lexloom.numeric.arrays import load_arrays, save_arrays

MODEL_KIND, FORMAT_VERSION = "alignment model", 1
MIN_COUNT = 0.01


def save_alignment_model(model_directory: Path, model: JointModel, classifier: LinkClassifier | None) -> None:
    retained_ids = np.flatnonzero(model.table.counts > MIN_COUNT)
    arrays: dict[str, NDArray[Any]] = {
        "pairs": _encode_word_pairs(
            np.searchsorted(model.word_pairs.offsets, retained_ids, side="right") - 1,
            model.word_pairs.target_ids[retained_ids],
        ),
        "counts": model.table.counts[retained_ids],
        "jumps": model.jumps,
        "source_frequencies": model.source.frequencies,
        "target_frequencies": model.target.frequencies,
        "source_classes": model.source.classes,
        "target_classes": model.target.classes,
    }
    words = {"source": model.source.words, "target": model.target.words}
    save_arrays(
        model_directory,
        MODEL_KIND,
        FORMAT_VERSION,
        arrays | (serialize_classifier(classifier, with_encoder=False) if classifier else {}),
        words,
    )


@dataclass(frozen=True)
class SavedAlignmentModel:
    arrays: dict[str, NDArray[Any]]
    words: dict[str, list[str]]

    def remap_corpus(self, corpus: Corpus) -> Corpus:
        """Return `corpus` with the model's word ids. Unseen words get ids after those."""

        def remap_side(side: CorpusSide, vocabulary: list[str]) -> CorpusSide:
            words, word_ids = extend_vocabulary(vocabulary, side.words)
            return replace(side, tokens=word_ids[side.tokens], words=words)

        return Corpus(remap_side(corpus.source, self.words["source"]), remap_side(corpus.target, self.words["target"]))

    def merge_word_pairs(self, word_pairs: WordPairs) -> WordPairs:
        """Return the sorted union of a remapped corpus's `word_pairs` and the model's."""
        codes = np.sort(
            np.concatenate(
                (self.arrays["pairs"], _encode_word_pairs(word_pairs.expand_source_ids(), word_pairs.target_ids))
            )
        )
        codes = codes[np.diff(codes, prepend=-1) > 0]
        return WordPairs(np.searchsorted(codes >> 32, np.arange(len(word_pairs.offsets))), codes.astype(np.uint32))

    def build_sufficient_statistics(self, word_pairs: WordPairs) -> SufficientStatistics:
        """`word_pairs` must be the result of `merge_word_pairs`."""
        arrays = self.arrays
        pair_ids = np.searchsorted(
            _encode_word_pairs(word_pairs.expand_source_ids(), word_pairs.target_ids), arrays["pairs"]
        ).astype(np.uint32)
        return SufficientStatistics(
            AgreementCounts(pair_ids, arrays["counts"], 0),
            arrays["jumps"],
            (arrays["source_frequencies"], arrays["target_frequencies"]),
            (arrays["source_classes"], arrays["target_classes"]),
        )


def load_alignment_model(model_directory: Path) -> tuple[SavedAlignmentModel, LinkClassifier | None]:
    arrays, words = load_arrays(model_directory, MODEL_KIND, FORMAT_VERSION)
    classifier = deserialize_classifier(arrays, model_directory, with_encoder=False) if "first" in arrays else None
    return SavedAlignmentModel(arrays, words), classifier


def _encode_word_pairs(source_ids: NDArray[np.integer], target_ids: NDArray[np.uint32]) -> NDArray[np.int64]:
    return source_ids.astype(np.int64) << 32 | target_ids
