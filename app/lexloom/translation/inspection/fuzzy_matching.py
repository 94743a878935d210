"""Translation memory lookup: find the training sentences that are most similar to an input."""

import numpy as np
from rapidfuzz.distance import Indel

from lexloom.text.tokenizer import is_word
from lexloom.translation.decoder.source_sentence import encode_words
from lexloom.translation.model import PhraseBasedModel

MIN_SIMILARITY = 0.3
_MAX_CANDIDATES = 60


def find_similar_pairs(model: PhraseBasedModel, text: str, count: int) -> list[tuple[int, float]]:
    """Return up to `count` (pair id, normalized Indel similarity of the token sequences), most similar first.

    Candidates are preselected by IDF-weighted token overlap, normalized by length.
    """
    words = model.tokenize_text(text, "source")
    if not any(map(is_word, words)):
        return []
    tokens, bitext = encode_words(model, words).tokens, model.bitext
    known_tokens = tokens[tokens >= 0]
    idf_weights = np.zeros(len(model.subwords.keys), np.float32)
    idf_weights[known_tokens] = np.log(len(bitext.source) / model.lexical_table.frequencies[known_tokens]) ** 2
    overlap_scores = np.add.reduceat(idf_weights.take(bitext.source), bitext.source_offsets[:-1])
    overlap_scores = overlap_scores / (np.diff(bitext.source_offsets) + len(tokens))
    candidates = np.argpartition(-overlap_scores, min(_MAX_CANDIDATES, len(overlap_scores) - 1))[:_MAX_CANDIDATES]
    matches = [
        (
            int(model.source.pair_ids[pair]),
            Indel.normalized_similarity(tokens.tolist(), bitext.source[start:end].tolist()),
        )
        for pair in np.sort(candidates).tolist()
        for start, end in [bitext.source_offsets[pair : pair + 2]]
    ]
    return sorted((match for match in matches if match[1] >= MIN_SIMILARITY), key=lambda match: -match[1])[:count]
