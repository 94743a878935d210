"""Options for tokens that the phrase table lacks: lexical translations, dictionary glosses, and copying."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from lexloom.text.keys import to_search_key
from lexloom.text.tokenizer import tokenize_text
from lexloom.translation.decoder.constraints import GlossLookup
from lexloom.translation.decoder.options import PhraseMatches, SyntheticOption
from lexloom.translation.decoder.source_sentence import SourceSentence
from lexloom.translation.model import PhraseBasedModel
from lexloom.translation.phrase_table.extraction import MAX_PHRASE_SUBWORDS, MAX_PHRASE_WORDS
from lexloom.translation.phrase_table.lexical_weights import MIN_RELIABLE_FREQUENCY, MIN_UNLINKED_FRACTION
from lexloom.translation.subwords import SUFFIX_MARKER

MIN_PHRASE_OPTIONS = 3
"""A token with fewer single-token phrase pairs also gets options from the lexical table."""
MAX_LEXICAL_OPTIONS = 4
MIN_DELETABLE_WORD_FRACTION = 0.0005
"""A suffix, or a word with at least this relative frequency, gets a deletion option if it is often unlinked."""


def build_uniform_features(forward: float, backward: float) -> dict[str, float]:
    """The phrase features for an option that has only these two probabilities."""
    forward_features = dict.fromkeys(("forward", "forward_lexical", "anchored"), math.log(forward))
    return forward_features | dict.fromkeys(("backward", "backward_lexical"), math.log(backward))


def iter_lexical_options(
    model: PhraseBasedModel, source: SourceSentence, matches: PhraseMatches
) -> Iterator[SyntheticOption]:
    table = model.lexical_table
    option_counts = np.bincount(matches.starts[matches.rows["source_length"] == 1], minlength=len(source.tokens))
    for token_index, token in enumerate(source.tokens.tolist()):
        if token < 0:
            continue
        is_suffix = model.subwords.keys[token].startswith(SUFFIX_MARKER)
        min_frequency = max(
            MIN_RELIABLE_FREQUENCY, 0 if is_suffix else MIN_DELETABLE_WORD_FRACTION * len(model.bitext.source)
        )
        if table.frequencies[token] >= min_frequency and table.unlinked[token] >= MIN_UNLINKED_FRACTION:
            yield SyntheticOption(
                token_index,
                token_index + 1,
                (),
                "text",
                build_uniform_features(table.unlinked[token], 0.02) | {"dropped": 1},
            )
        if option_counts[token_index] < MIN_PHRASE_OPTIONS:
            for entry in range(table.offsets[token], table.offsets[token + 1])[:MAX_LEXICAL_OPTIONS]:
                word = model.target_forms[model.target.default_forms[table.targets[entry]]]
                features = build_uniform_features(table.forward[entry], table.backward[entry]) | {"guessed": 1}
                yield SyntheticOption(token_index, token_index + 1, (word,), "text", features)


def iter_dictionary_options(
    model: PhraseBasedModel, source: SourceSentence, has_option: Sequence[bool], lookup_glosses: GlossLookup
) -> Iterator[SyntheticOption]:
    """Yield glosses for words that are out of vocabulary or have a token with no option."""
    for n, key in enumerate(source.keys):
        start, end = source.offsets[n : n + 2].tolist()
        if (source.is_unknown[n] or not all(has_option[start:end])) and end - start <= MAX_PHRASE_SUBWORDS:
            glosses = [
                tokenize_text(gloss, model.target_profile)
                for gloss in (*lookup_glosses(key), *model.glosses.get(to_search_key(key), ()))
            ]
            glosses = [words for words in glosses if 0 < len(words) <= MAX_PHRASE_WORDS][: 2 * MAX_LEXICAL_OPTIONS]
            for rank, words in enumerate(glosses):
                yield SyntheticOption(start, end, words, "dictionary", build_uniform_features(1 / (rank + 1), 1))


def iter_copy_options(
    source: SourceSentence, has_option: Sequence[bool], translated_starts: set[int]
) -> Iterator[SyntheticOption]:
    """Yield an option for each token that has none: a copy of its word, or an empty one for a later subword.

    `translated_starts` holds the first tokens of words with a whole-word option, which must outscore a copy.
    """
    for token_index, n in enumerate(source.word_indices.tolist()):
        if not has_option[token_index]:
            start = int(source.offsets[n])
            features = {"approved": -100.0 if start in translated_starts else 0.0}
            yield SyntheticOption(
                token_index, token_index + 1, (source.words[n],) if token_index == start else (), "unknown", features
            )
