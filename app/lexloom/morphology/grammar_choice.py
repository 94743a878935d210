"""Choose among a profile's parses of each word, by expectation-maximization over the whole vocabulary.

A parse is likely if its rules are cheap, if other words with the same translation lead to its headword, if a
dictionary lists that headword, and if its part of speech is that of the word's translations.
"""

import numpy as np

from lexloom.morphology.affix_grammar import AffixGrammar, Parse
from lexloom.morphology.candidates import Candidates, HeadwordIds, compute_support
from lexloom.morphology.dictionaries import DictionaryIndex
from lexloom.morphology.evidence import NOUN_CLASS, VERB_CLASS, WordEvidence
from lexloom.numeric.grouping import (
    BoolArray,
    FloatArray,
    IdArray,
    find_group_argmax,
    find_unique_pairs,
    select_rows,
    sum_within_groups,
)

_ITERATIONS = 3
_BEAM_WIDTH = 5
_SHORT_HEADWORD_LENGTH = 4

# The weights of the log-linear model. A rule's cost has the weight -1.
_MATCHED_LETTER_WEIGHT = 0.9
_SHORT_HEADWORD_WEIGHT = 1.4
_WORD_CLASS_WEIGHT = 1.5
_FUNCTION_WORD_WEIGHT = 2.0
_ATTESTED_WEIGHT, _ATTESTED_TRANSLATION_WEIGHT, _ATTESTED_CONFLICT_WEIGHT = 2.0, 1.5, 1.5
_LISTED_WEIGHT, _GLOSS_WEIGHT = 2.5, 2.0
_SUPPORT_WEIGHT, _TRANSLATION_SUPPORT_WEIGHT, _ISOLATED_WEIGHT = 0.8, 1.7, 1.0
_INFLECTION_WEIGHT, _EXTENSION_WEIGHT = 4.0, 1.5

_MIN_LEXICALIZED_VERB_WEIGHT, _MIN_LEXICALIZED_NOUN_WEIGHT = 2, 7
"""Link weights. A noun needs more, because its regular genitive is often translated by an adjective."""
_MIN_LEXICALIZED_CLASS_FRACTION, _MIN_LEXICALIZED_TRANSLATION_FRACTION = 0.7, 0.5
_MIN_LEXICALIZED_FAMILY_FRACTION = 1 / 3
_MIN_DOMINANT_WEIGHT, _MIN_DOMINANT_FAMILY_FRACTION, _MAX_DOMINANT_VERB_FRACTION = 20, 0.9, 0.05


def choose_parses(
    grammar: AffixGrammar,
    evidence: WordEvidence,
    ids: HeadwordIds,
    is_open: BoolArray,
    fixed: Candidates,
    dictionary: DictionaryIndex,
) -> tuple[Candidates, list[str]]:
    """Return the best candidate of each word in `is_open`, and its part of speech."""
    words, parses, scores = _list_parses(grammar, evidence, np.flatnonzero(is_open).astype(np.int32))
    letters = evidence.letters
    headword_ids = ids.assign_ids(
        [letters[word][: -parse[0] or None] + parse[1] for word, parse in zip(words.tolist(), parses, strict=True)]
    )
    is_changed = headword_ids != words
    is_attested = is_changed & (headword_ids < len(evidence))
    overlap, conflict = np.zeros(len(words)), np.zeros(len(words))
    overlap[is_attested] = evidence.compute_translation_overlap(words[is_attested], headword_ids[is_attested])
    reliability = evidence.translations.link_weights / (evidence.translations.link_weights + 3)
    conflict[is_attested] = np.minimum(reliability[words[is_attested]], reliability[headword_ids[is_attested]])
    gloss_agreement = dictionary.compute_gloss_agreement(words, headword_ids, ids.headwords)
    is_noun_form = is_changed & np.array([parse.part_of_speech == "noun" for parse in parses], np.bool_)
    inflection_rates = np.zeros(len(ids.headwords))
    inflection_rates[words[is_noun_form]] = _estimate_inflection_rates(evidence)[words[is_noun_form]]
    # A frequent word is seldom the bound stem of a longer headword that never occurs.
    is_extension = np.array([len(parse.headword_ending) > parse.cut_length for parse in parses], np.bool_)
    scores += (
        _ATTESTED_WEIGHT * is_attested
        + _ATTESTED_TRANSLATION_WEIGHT * np.sqrt(overlap)
        - _ATTESTED_CONFLICT_WEIGHT * conflict * (overlap == 0)
        + _INFLECTION_WEIGHT * is_noun_form * (inflection_rates[words] - inflection_rates[headword_ids])
        - _EXTENSION_WEIGHT * np.log(evidence.frequencies[words]) * (is_noun_form & is_extension & ~is_attested)
        + _LISTED_WEIGHT * dictionary.mask_listed(ids.headwords)[headword_ids]
        + _GLOSS_WEIGHT * np.sqrt(gloss_agreement)
        - _FUNCTION_WORD_WEIGHT * (is_changed & evidence.is_function_word[words])
    )
    # Several parses of a word can have one headword, and must not support each other.
    lexemes = find_unique_pairs(words, headword_ids)
    candidates = Candidates(words, headword_ids, np.exp(scores)).normalize_weights()
    log_frequencies = np.log(evidence.frequencies[lexemes.first]) * (lexemes.first != lexemes.second)
    for _ in range(_ITERATIONS):
        merged = Candidates(lexemes.first, lexemes.second, lexemes.sum_values(candidates.weights))
        support = compute_support(evidence, merged, fixed)
        bonus = _SUPPORT_WEIGHT * np.log1p(support.total)
        bonus += _TRANSLATION_SUPPORT_WEIGHT * np.log1p(3 * support.same_translation)
        # A frequent word would not be the only form of its headword.
        bonus -= _ISOLATED_WEIGHT * log_frequencies * np.exp(-2 * support.total)
        candidates = candidates._replace(weights=np.exp(scores + bonus[lexemes.inverse])).normalize_weights()
    # Take the most probable headword, and then its most probable parse.
    totals = lexemes.sum_values(candidates.weights)[lexemes.inverse]
    rows = find_group_argmax(words, totals + 1e-3 * candidates.weights, len(evidence))[is_open]
    best, names = select_rows(candidates, rows), np.array([parses[row].part_of_speech for row in rows.tolist()], object)
    is_unconfirmed = (is_changed & (overlap == 0) & (gloss_agreement == 0))[rows]
    lexicalized_ids = _find_lexicalized_forms(
        evidence, best, is_unconfirmed & (names == "noun"), is_unconfirmed & (names == "verb")
    )
    dominant_ids = _find_dominant_non_verbs(evidence, best, is_changed[rows] & (names == "verb"))
    lexicalized_ids = np.where(lexicalized_ids < 0, dominant_ids, lexicalized_ids)
    names[lexicalized_ids >= 0] = ""
    return best._replace(headwords=np.where(lexicalized_ids < 0, best.headwords, lexicalized_ids)), names.tolist()


def _estimate_inflection_rates(evidence: WordEvidence) -> FloatArray:
    """Return a score from 0 to 1 per word: high if it is linked to nouns that are plurals or follow prepositions."""
    link_weights = evidence.translations.link_weights
    inflected_fractions = (link_weights - 2 * evidence.uninflected_counts).clip(0) / (link_weights + 1)
    return inflected_fractions * evidence.class_fractions[:, NOUN_CLASS] * ~evidence.is_name


def _find_lexicalized_forms(
    evidence: WordEvidence, best: Candidates, is_noun_form: BoolArray, is_verb_form: BoolArray
) -> IdArray:
    """Return, for each row of `best`, the word id of the lexicalized form that is its headword, or -1.

    A lexicalized form parses as an inflected noun or verb, but is much of its family and has one steady translation
    that is neither, as with a participle that means `next`. Rarer forms with that translation are filed under it.
    `is_noun_form` and `is_verb_form` flag the rows whose headword is not known to share their translation.
    """
    words, translations, is_unconfirmed = best.words, evidence.translations, is_noun_form | is_verb_form
    min_link_weights = np.where(is_verb_form, _MIN_LEXICALIZED_VERB_WEIGHT, _MIN_LEXICALIZED_NOUN_WEIGHT)
    frequencies, class_fractions = evidence.frequencies[words], evidence.class_fractions[words]
    other_fractions = class_fractions.sum(axis=1) - class_fractions[:, [NOUN_CLASS, VERB_CLASS]].sum(axis=1)
    is_lexicalized = (
        is_unconfirmed
        & (translations.link_weights[words] >= min_link_weights)
        & (translations.fractions[words, 0] >= _MIN_LEXICALIZED_TRANSLATION_FRACTION)
        & (other_fractions >= _MIN_LEXICALIZED_CLASS_FRACTION)
        & (frequencies >= _MIN_LEXICALIZED_FAMILY_FRACTION * sum_within_groups(best.headwords, frequencies))
    )
    return _find_sense_headwords(evidence, best, is_lexicalized, is_unconfirmed)


def _find_dominant_non_verbs(evidence: WordEvidence, best: Candidates, is_verb_form: BoolArray) -> IdArray:
    """Like `_find_lexicalized_forms`, for a form that is nearly all of its family and is not linked to verbs.

    Stray links of a rare headword may share its translation, so they do not confirm the parse.
    """
    words, translations = best.words, evidence.translations
    frequencies = evidence.frequencies[words]
    is_dominant = (
        is_verb_form
        & (translations.link_weights[words] >= _MIN_DOMINANT_WEIGHT)
        & (evidence.class_fractions[words, VERB_CLASS] <= _MAX_DOMINANT_VERB_FRACTION)
        & (frequencies >= _MIN_DOMINANT_FAMILY_FRACTION * sum_within_groups(best.headwords, frequencies))
    )
    return _find_sense_headwords(evidence, best, is_dominant, is_verb_form)


def _find_sense_headwords(
    evidence: WordEvidence, best: Candidates, is_headword: BoolArray, is_reassignable: BoolArray
) -> IdArray:
    """Return, per `is_reassignable` row, the commonest `is_headword` word of its family and main translation, or -1."""
    words = best.words
    senses = find_unique_pairs(best.headwords, evidence.translations.ids[words, 0] + 1)
    rows = find_group_argmax(senses.inverse, evidence.frequencies[words] * is_headword, len(senses.first))
    rows = rows[senses.inverse]
    return np.where(is_headword[rows] & is_reassignable, words[rows], -1)


def _list_parses(
    grammar: AffixGrammar, evidence: WordEvidence, word_ids: IdArray
) -> tuple[IdArray, list[Parse], FloatArray]:
    """Return word ids, parses and the scores that need no headword, for the parses within `_BEAM_WIDTH`."""
    word_indices, parse_ids, parses = grammar.parse_words([evidence.letters[word_id] for word_id in word_ids.tolist()])
    words = word_ids[word_indices]
    columns = [
        (cut_length, len(ending), (name == "verb") - (name == "noun"), cost)
        for cut_length, ending, name, cost in parses
    ]
    cut_lengths, ending_lengths, verb_signs, costs = np.array(columns).T[:, parse_ids]
    stem_lengths = evidence.lengths[words] - cut_lengths
    is_whole_word = (cut_lengths == 0) | (stem_lengths < 0)
    headword_lengths = stem_lengths + ending_lengths
    verb_fractions = (
        evidence.class_fractions[:, VERB_CLASS] - evidence.class_fractions[:, NOUN_CLASS] - evidence.is_name
    )
    scores = (
        _MATCHED_LETTER_WEIGHT * cut_lengths
        - costs
        + _WORD_CLASS_WEIGHT * verb_signs * verb_fractions[words]
        - _SHORT_HEADWORD_WEIGHT * (_SHORT_HEADWORD_LENGTH - headword_lengths).clip(0) * ~is_whole_word
    )
    scores[
        ~is_whole_word
        & (
            ((stem_lengths == 0) & (verb_signs != 0) & (ending_lengths > 0))
            | (headword_lengths < grammar.min_headword_length)
        )
    ] = -np.inf
    best_scores = scores[find_group_argmax(words, scores, len(evidence))[words]]
    is_kept = scores > best_scores - _BEAM_WIDTH
    return (
        words[is_kept],
        [parses[parse_id] for parse_id in parse_ids[is_kept].tolist()],
        (scores - best_scores)[is_kept],
    )
