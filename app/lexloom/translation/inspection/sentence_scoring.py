"""Per-word language model probabilities and the perplexity of one sentence."""

import math
from typing import NamedTuple

import numpy as np

from lexloom.translation.language_model.ngrams import UNKNOWN_SYMBOL, score_symbols
from lexloom.translation.model import PhraseBasedModel


class WordProbability(NamedTuple):
    word: str
    probability: float
    is_known: bool


class SentenceProbability(NamedTuple):
    words: list[WordProbability]
    end_probability: float
    """The probability of the end-of-sentence symbol."""
    log10_probability: float
    perplexity: float


def compute_sentence_probability(model: PhraseBasedModel, text: str) -> SentenceProbability:
    words = model.tokenize_text(text, "target")
    symbols = model.encode_target_words(words)
    scores = score_symbols(model.ngrams, np.array(symbols, np.int32))
    *probabilities, end_probability = np.exp(scores).tolist()
    return SentenceProbability(
        [
            WordProbability(word, probability, symbol != UNKNOWN_SYMBOL)
            for word, probability, symbol in zip(words, probabilities, symbols, strict=True)
        ],
        end_probability,
        float(scores.sum() / math.log(10)),
        float(np.exp(-scores.mean())),
    )
