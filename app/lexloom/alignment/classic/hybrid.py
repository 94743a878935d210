"""IBM Models 1 to 3, followed by dictionary lookup for the words that they leave unaligned.

Grow-diag-final-and links nearly every word, which would leave none for the dictionary. The lookup therefore runs after
the intersection, and the grow step then starts from the dictionary's links too.
"""

import numpy as np

from lexloom.alignment.classic.dictionary_lookup import align_by_dictionary
from lexloom.alignment.classic.symmetrization import DirectionalAlignment, symmetrize_alignments
from lexloom.alignment.corpus import Corpus
from lexloom.alignment.links import Alignment
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.common.progress import ProgressCallback
from lexloom.numeric.grouping import compute_offsets


def add_dictionary_links(
    corpus: Corpus,
    settings: AlignSettings,
    supervision: AlignmentSupervision,
    progress: ProgressCallback,
    forward: DirectionalAlignment,
    reverse: DirectionalAlignment,
) -> Alignment:
    """Combine the two Model 3 directions with the dictionary's links. Mutates `forward` and `reverse`."""
    uses_growing = settings.symmetrisation == "grow-diag-final-and"
    model_alignment = symmetrize_alignments(
        corpus, forward, reverse, "intersection" if uses_growing else settings.symmetrisation
    )
    dictionary_alignment = align_by_dictionary(corpus, settings, supervision, progress, model_alignment)
    if uses_growing:
        links, pair_indices = dictionary_alignment.links, dictionary_alignment.expand_pair_indices()
        for direction, token_indices, positions in (
            (forward, corpus.target.offsets[pair_indices] + links["target"], links["source"]),
            (reverse, corpus.source.offsets[pair_indices] + links["source"], links["target"]),
        ):
            direction.positions[token_indices], direction.confidences[token_indices] = positions, links["confidence"]
        model_alignment = symmetrize_alignments(corpus, forward, reverse, settings.symmetrisation)
    return _merge_alignments(dictionary_alignment, model_alignment)


def _merge_alignments(first: Alignment, second: Alignment) -> Alignment:
    """Return the union. A link in both has the confidence from `first`."""
    links = np.concatenate((first.links, second.links))
    pair_indices = np.concatenate((first.expand_pair_indices(), second.expand_pair_indices()))
    _, order = np.unique(
        pair_indices << 32 | links["source"].astype(np.int64) << 16 | links["target"], return_index=True
    )
    return Alignment(links[order], compute_offsets(np.bincount(pair_indices[order], minlength=len(first))))
