"""Parts of speech for a language other than English, projected across the links (after Das and Petrov 2011).

The tags of the linked English tokens vote for each form and its family. A rare word has few votes or none, so a
log-linear model adds what the votes of other words show about its affixes and about the words next to it.
"""

from collections.abc import Sequence

import numpy as np

from lexloom.alignment.corpus import Corpus, CorpusSide
from lexloom.lexicon.link_arrays import LinkArrays
from lexloom.lexicon.vocabulary import AnnotatedVocabulary
from lexloom.morphology.letters import decompose_words
from lexloom.morphology.records import MorphologySupervision
from lexloom.morphology.tagger import TAG_IDS, TAGS
from lexloom.numeric.grouping import FloatArray, IdArray, find_unique_pairs
from lexloom.text.keys import to_word_key
from lexloom.text.profile import LanguageProfile

OPEN_CLASSES = ("noun", "verb", "adjective", "adverb")
LISTED_CLOSED_CLASSES = ("pronoun", "conjunction", "auxiliary", "postposition")
_LISTED_CLASSES = (*LISTED_CLOSED_CLASSES, "adverb")
"""A profile lists these words one by one, so such a hint is final."""
_OPEN_TAGS = slice(TAG_IDS["noun"], TAG_IDS["adverb"] + 1)
_NOUN, _VERB, _ADJECTIVE, _ADVERB, _PROPER_NOUN = (TAG_IDS[name] for name in (*OPEN_CLASSES, "proper noun"))
_MAX_AFFIX_LENGTH = 5
_AFFIX_PRIOR_WEIGHT = 4
"""The weight, in words, of the distribution of the affix that is one letter shorter."""
_MAX_PREFIX_LENGTH = 3
_VOTE_SMOOTHING = 0.3
_NAME_VOTE_WEIGHT = 0.5
FEATURE_WEIGHTS = np.array([1.14, 0.31, 0.22, 0.4, 0.43, 0.32, 0.19, 0.7, 0.11, 1.5])
"""`benchmarks.train_parts_of_speech` fits all but the last, the hints, which its treebanks lack."""
_MAX_CONTEXT_WORD_COUNT = 30
"""More frequent words have enough links, and their many neighbors would take most of the time."""
_MODEL_VOTES = 12
"""The model counts as this many links, so that a frequent word's own links outweigh its apparent affixes."""
_MIN_UNANIMOUS_VOTES, _MIN_UNANIMOUS_FRACTION = 1.5, 0.75
"""Links to a headword that agree this well outweigh the model."""
_MIN_NOMINAL_VOTES = 0.5
_MODIFIER_WEIGHT = 0.4
"""The part of its vote that a noun before a noun gives to `adjective`, as which many languages translate it."""
_MIN_CLOSED_CLASS_VOTES = 3
_MIN_NUMERAL_FRACTION = 0.6
_MIN_LINKED_FRACTION = 0.08
"""A function word with less link weight per occurrence is a particle: its few links say nothing about it."""


def infer_parts_of_speech(
    corpus: Corpus,
    token_links: LinkArrays,
    vocabulary: AnnotatedVocabulary,
    target: AnnotatedVocabulary,
    letters: Sequence[str],
) -> list[str]:
    """Return the part of speech of each source word. Without English opposite, there are only the hints."""
    families, hints = vocabulary.families, vocabulary.part_of_speech_hints
    if not target.is_english or not len(token_links.source):
        return list(hints)
    votes = count_tag_votes(corpus, token_links, len(vocabulary), target)
    family_votes = _sum_rows(families, votes)
    features = extract_class_features(corpus.source, vocabulary, letters, votes)
    scores = np.exp((FEATURE_WEIGHTS[:, None, None] * features).sum(axis=0))
    open_votes = votes[:, _OPEN_TAGS] + _MODEL_VOTES * scores / scores.sum(axis=1, keepdims=True)
    hint_array = np.array(hints, object)
    is_verb_hint, is_base_form = hint_array == "verb", vocabulary.is_base_form()
    own_votes = votes[:, _OPEN_TAGS]
    is_unanimous = (own_votes >= _MIN_UNANIMOUS_VOTES) & (
        own_votes >= _MIN_UNANIMOUS_FRACTION * votes.sum(axis=1)[:, None]
    )
    open_votes += _MODEL_VOTES * is_unanimous * is_base_form[:, None]
    # A noun that is used with a light verb is linked to English verbs, but has no verb form.
    is_nominal = (hint_array == "noun") & is_base_form & (np.bincount(families, is_verb_hint) == 0)[families]
    is_nominal &= family_votes[families, _NOUN] >= _MIN_NOMINAL_VOTES
    open_votes[is_nominal, 0] += open_votes[is_nominal, _VERB - _NOUN]
    open_votes[is_nominal, _VERB - _NOUN] = 0
    open_tags = _NOUN + open_votes.argmax(axis=1)
    initials = np.array(vocabulary.texts, "U1")
    totals, best_tags = family_votes.sum(axis=1), family_votes.argmax(axis=1)
    is_function_word, is_lower_case, is_capitalized = (
        np.bincount(families, vocabulary.frequencies * (2 * mask - 1)) > 0
        for mask in (vocabulary.is_function_word, np.strings.islower(initials), np.strings.isupper(initials))
    )
    closed_votes = family_votes[:, _PROPER_NOUN + 1 :].sum(axis=1)
    is_closed = (
        (best_tags > _PROPER_NOUN) & (best_tags != TAG_IDS["auxiliary"]) & (closed_votes >= _MIN_CLOSED_CLASS_VOTES)
    )
    is_numeral = (best_tags == TAG_IDS["numeral"]) & (closed_votes >= _MIN_NUMERAL_FRACTION * totals)
    is_name = (best_tags == _PROPER_NOUN) & ~is_lower_case
    tags = np.where(is_closed | is_numeral | is_name | is_function_word, best_tags, -1)
    is_unlinked = totals < _MIN_LINKED_FRACTION * np.bincount(families, vocabulary.frequencies)
    tags[is_function_word & is_unlinked] = TAG_IDS["particle"]
    tags[(totals == 0) & is_capitalized] = _PROPER_NOUN
    tags = np.where(tags[families] < 0, open_tags, tags[families])
    tags[is_verb_hint & ~is_base_form] = _VERB
    tags *= vocabulary.is_word & (vocabulary.starts_with_letter | (totals > 0)[families])
    is_listed = np.isin(hint_array, _LISTED_CLASSES) & (np.array(vocabulary.headword_sources, object) == "profile")
    return np.where(is_listed | (tags == 0), hint_array, np.array(TAGS, object)[tags]).tolist()


def apply_given_parts_of_speech(
    vocabulary: AnnotatedVocabulary, supervision: MorphologySupervision, profile: LanguageProfile
) -> None:
    """Replace the inferred parts of speech, in place, by those of references, then entries, then people.

    Where a dictionary gives a headword several, the inferred one stays if it is among them.
    """
    labels: dict[str, list[str]] = {}
    for dictionary_words in (supervision.references, supervision.entries):
        listed: dict[str, list[str]] = {}
        for headword, name in dict.fromkeys((word[0], word[2]) for word in dictionary_words if word[2]):
            listed.setdefault(to_word_key(headword, profile), []).append(name)
        labels |= listed
    names, hints = vocabulary.parts_of_speech, vocabulary.part_of_speech_hints
    corrected_ids = [i for i, source in enumerate(vocabulary.headword_sources) if source == "person" and hints[i]]
    labels |= {vocabulary.headword_keys[word_id]: [hints[word_id]] for word_id in corrected_ids}
    for word_id, headword_key in enumerate(vocabulary.headword_keys if labels else ()):
        if headword_key in labels and names[word_id] not in labels[headword_key]:
            names[word_id] = labels[headword_key][0]
    for word_id in corrected_ids:
        names[word_id] = hints[word_id]


def count_tag_votes(corpus: Corpus, links: LinkArrays, word_count: int, target: AnnotatedVocabulary) -> FloatArray:
    """Return the summed link confidences by source word id and tag."""
    tags = target.token_tags[links.target]
    cells = corpus.source.tokens[links.source] * len(TAGS)
    is_modifier = (tags == _NOUN) & (target.token_tags.take(links.target + 1, mode="clip") == _NOUN)
    modifier_weights = _MODIFIER_WEIGHT * is_modifier * links.confidence
    votes = np.bincount(cells + tags, links.confidence - modifier_weights, word_count * len(TAGS))
    votes += np.bincount(cells + _ADJECTIVE, modifier_weights, len(votes))
    return votes.reshape(word_count, len(TAGS))


def extract_class_features(
    corpus_side: CorpusSide, vocabulary: AnnotatedVocabulary, letters: Sequence[str], votes: FloatArray
) -> FloatArray:
    """Return the model's terms, by feature, word id and open class. `letters` are the decomposed keys."""
    families = vocabulary.families
    open_votes = votes[:, _OPEN_TAGS].copy()
    open_votes[:, 0] += _NAME_VOTE_WEIGHT * votes[:, _PROPER_NOUN]
    family_votes = _sum_rows(families, open_votes)
    # Each form, or family, is one example for its affixes, however frequent it is.
    examples, family_examples = (rows / rows.sum(axis=1, keepdims=True).clip(1) for rows in (open_votes, family_votes))
    prior = (examples.sum(axis=0) + 1) / (examples.sum() + len(OPEN_CLASSES))
    headwords = decompose_words(key[-_MAX_AFFIX_LENGTH:] for key in dict.fromkeys(vocabulary.headword_keys))
    suffix_scores = _score_affixes([word[::-1] for word in letters], examples, prior)
    context_scores = _score_neighbors(corpus_side, examples, prior)
    hints = np.array(vocabulary.part_of_speech_hints, object)
    hint_scores = (hints[:, None] == np.array(OPEN_CLASSES, object)).astype(np.float64)
    family_sizes = np.bincount(families)[:, None]
    return np.array(
        [
            np.broadcast_to(np.log(prior), examples.shape),
            np.log(open_votes / prior + _VOTE_SMOOTHING),
            np.log(family_votes / prior + _VOTE_SMOOTHING)[families],
            suffix_scores,
            (_sum_rows(families, suffix_scores) / family_sizes)[families],
            _score_affixes([word[::-1] for word in headwords], family_examples, prior)[families],
            _score_affixes([word[:_MAX_PREFIX_LENGTH] for word in letters], examples, prior),
            context_scores,
            (_sum_rows(families, context_scores) / family_sizes)[families],
            (_sum_rows(families, hint_scores) / family_sizes)[families],
        ]
    )


def _score_affixes(words: Sequence[str], examples: FloatArray, prior: FloatArray) -> FloatArray:
    """Return log P(class | the word's first letters) / P(class), leaving out the word's own row of `examples`."""
    code_points = np.array(words, f"U{_MAX_AFFIX_LENGTH}").view(np.int32).reshape(len(words), _MAX_AFFIX_LENGTH)
    affix_ids, probabilities = np.zeros(len(words), np.int32), prior
    for column in code_points.T:
        if column.any():
            affix_ids = find_unique_pairs(affix_ids, column).inverse
            counts = (_sum_rows(affix_ids, examples)[affix_ids] - examples).clip(0) * (column > 0)[:, None]
            probabilities = (counts + _AFFIX_PRIOR_WEIGHT * probabilities) / (
                counts.sum(axis=1, keepdims=True) + _AFFIX_PRIOR_WEIGHT
            )
    return np.log(probabilities / prior + 0.02)


def _score_neighbors(corpus_side: CorpusSide, examples: FloatArray, prior: FloatArray) -> FloatArray:
    """Return the mean of log P(class | adjacent word) / P(class) over each word's distinct neighbors on both sides."""
    bigrams = find_unique_pairs(corpus_side.tokens[:-1], corpus_side.tokens[1:])
    scores = np.zeros_like(examples)
    for words, neighbors in ((bigrams.first, bigrams.second), (bigrams.second, bigrams.first)):
        is_rare = corpus_side.frequencies[words] <= _MAX_CONTEXT_WORD_COUNT
        words, neighbors = words[is_rare], neighbors[is_rare]
        own_examples = examples[words]
        counts = (_sum_rows(neighbors, own_examples)[neighbors] - own_examples).clip(0) + _AFFIX_PRIOR_WEIGHT * prior
        ratios = np.log(counts / counts.sum(axis=1, keepdims=True) / prior + 0.02)
        neighbor_counts = np.bincount(words, minlength=len(examples)).clip(1)[:, None]
        scores += _sum_rows(words, ratios, len(examples)) / neighbor_counts
    return scores


def _sum_rows(groups: IdArray, rows: FloatArray, group_count: int = 0) -> FloatArray:
    return np.column_stack([np.bincount(groups, column, group_count) for column in rows.T])
