"""Join the families whose headwords are spellings of one word, and record the doubtful pairs."""

from collections import Counter, defaultdict

import numpy as np

from lexloom.lexicon.link_arrays import LinkArrays
from lexloom.lexicon.vocabulary import AnnotatedVocabulary
from lexloom.morphology.library import load_library
from lexloom.morphology.records import MorphologySupervision
from lexloom.morphology.variants import Spelling, decide_variants
from lexloom.numeric.grouping import BoolArray, assign_ids, find_unique_pairs
from lexloom.text.keys import strip_accents, to_word_key
from lexloom.text.profile import LanguageProfile
from lexloom.text.spelling_variants import VariantRules

_FUNCTION_WORD_LINK_WEIGHT = 0.2


def join_spelling_variants(
    word_links: LinkArrays,
    vocabulary: AnnotatedVocabulary,
    target: AnnotatedVocabulary,
    language: str,
    profile: LanguageProfile,
    supervision: MorphologySupervision,
) -> None:
    """Update the headwords and `possible_variants` of the source `vocabulary` in place. It has no terms yet."""
    family_by_key = dict(zip(vocabulary.headword_keys, vocabulary.families.tolist(), strict=True))
    rules = VariantRules(profile, family_by_key)
    if not (key_groups := _group_candidates(list(family_by_key), rules, language)):
        return
    is_candidate = np.isin(vocabulary.families, [family_by_key[key] for keys in key_groups for key in keys])
    translations = _sum_translation_weights(word_links, is_candidate, vocabulary, target)
    frequencies, function_word_counts = (
        np.bincount(vocabulary.families, vocabulary.frequencies * mask) for mask in (True, vocabulary.is_function_word)
    )
    candidate_keys = {key for keys in key_groups for key in keys}
    listed_keys = {
        key
        for word, gloss, _ in supervision.references
        if (key := to_word_key(word, profile)) in candidate_keys
        and not translations[family_by_key[key]].keys().isdisjoint(strip_accents(gloss.casefold()).split())
    }
    final_keys = {to_word_key(row[0], profile) for row in (*supervision.entries, *supervision.corrections.values())}

    def describe_spelling(key: str) -> Spelling:
        family = family_by_key[key]
        is_function_word = bool(2 * function_word_counts[family] > frequencies[family])
        frequency = int(frequencies[family])
        return Spelling(key, frequency, translations[family], is_function_word, key in listed_keys, key in final_keys)

    decisions = decide_variants([list(map(describe_spelling, keys)) for keys in key_groups], rules)
    text_by_key = dict(zip(vocabulary.headword_keys, vocabulary.headwords, strict=True))
    for word_id in np.flatnonzero(is_candidate).tolist():
        key = vocabulary.headword_keys[word_id]
        if standard_key := decisions.standard_keys.get(key):
            vocabulary.headword_keys[word_id], vocabulary.headwords[word_id] = standard_key, text_by_key[standard_key]
            if vocabulary.keys[word_id] == key:
                vocabulary.headword_sources[word_id] = "variant"
    vocabulary.families = assign_ids(vocabulary.headword_keys)
    vocabulary.possible_variants = decisions.doubtful_keys


def _group_candidates(keys: list[str], rules: VariantRules, language: str) -> list[list[str]]:
    """Group `keys` by variant key. Spellings that a library lists separately are different words."""
    keys = [key for key in keys if key[:1].isalpha() and "\n" not in key]
    variant_keys = rules.to_variant_key("".join([f"{key}\n" for key in keys])).split("\n")[:-1]
    counts, groups = Counter(variant_keys), defaultdict(list)
    for key, variant_key in zip(keys, variant_keys, strict=True):
        if counts[variant_key] > 1:
            groups[variant_key].append(key)
    library = load_library(language) if groups else None
    return [group for group in groups.values() if not library or len(set(library.find_lemmas(group)) - {""}) < 2]


def _sum_translation_weights(
    word_links: LinkArrays, is_candidate: BoolArray, vocabulary: AnnotatedVocabulary, target: AnnotatedVocabulary
) -> defaultdict[int, dict[str, float]]:
    """Return the link weights of each candidate family, by the translation's headword without accents."""
    is_selected = is_candidate[word_links.source]
    senses = find_unique_pairs(vocabulary.families[word_links.source[is_selected]], word_links.target[is_selected])
    weights = senses.sum_values(word_links.confidence[is_selected])
    weights = weights * np.where(target.is_function_word[senses.second], _FUNCTION_WORD_LINK_WEIGHT, 1)
    translations: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for family, target_id, weight in zip(senses.first.tolist(), senses.second.tolist(), weights.tolist(), strict=True):
        key = strip_accents(target.headword_keys[target_id])
        translations[family][key] = translations[family].get(key, 0) + weight
    return translations
