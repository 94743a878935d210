"""Add multi-word terms to a vocabulary, each inflected variant under the term's dictionary form."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexloom.alignment.corpus import CorpusSide
from lexloom.lexicon.term_candidates import HYPHENS, PARTICLES, TermCandidates
from lexloom.lexicon.vocabulary import AnnotatedVocabulary, TermForm
from lexloom.morphology.letters import decompose_word
from lexloom.numeric.grouping import IdArray, find_group_argmax, find_unique_pairs
from lexloom.text.markup import decode_references

_MAX_MODIFIER_INFLECTION_RATIO = 0.5
"""One end of a language's terms is the head if the other end varies at most this often in comparison."""
_PLURAL_HEADS = ("rights", "affairs", "relations", "forces", "studies", "resources", "arts", "times", "games")
"""English terms that end in these have no singular in the same sense: `human rights`."""


class _Variant(NamedTuple):
    """One sequence of words."""

    words: list[int]
    texts: list[str]
    span_count: int


def add_terms(
    spans: TermCandidates, occurrence_count: int, corpus_side: CorpusSide, vocabulary: AnnotatedVocabulary
) -> IdArray:
    """Add each distinct word sequence in `spans` to `vocabulary`, and return each span's word id.

    The first `occurrence_count` spans are all the occurrences of terms. The others translate the opposite side's
    terms; a sequence that is only among those gets frequency 0, so that it is a translation but no headword.
    """
    offsets = spans.compute_token_offsets()
    variant_ids, spelling_ids = (
        _assign_column_ids(spans.length, tokens[offsets]) for tokens in (corpus_side.tokens, corpus_side.form_tokens)
    )
    span_counts = np.bincount(variant_ids)
    best_spans = find_group_argmax(variant_ids, np.bincount(spelling_ids)[spelling_ids], len(span_counts))
    columns = spans.start[best_spans].tolist(), spans.length[best_spans].tolist(), span_counts.tolist()
    variants = [_read_variant(corpus_side, vocabulary, *row) for row in zip(*columns, strict=True)]
    families = [tuple(vocabulary.headword_keys[word] for word in variant.words) for variant in variants]
    variants_by_family = defaultdict(list)
    for family, variant in zip(families, variants, strict=True):
        variants_by_family[family].append(variant)
    head_index = _infer_head_index(list(variants_by_family.values()))
    headwords = {
        family: _build_dictionary_form(members, head_index, vocabulary)
        for family, members in variants_by_family.items()
    }
    term_forms = []
    for family, variant in zip(families, variants, strict=True):
        headword_keys, headword_texts, part_of_speech = headwords[family]
        key = " ".join(vocabulary.keys[word] for word in variant.words)
        text, headword = (_join_texts(corpus_side, texts) for texts in (variant.texts, headword_texts))
        term_forms.append(TermForm(key, text, " ".join(headword_keys), headword, part_of_speech))
    first_id = len(vocabulary)
    vocabulary.add_terms(term_forms, np.bincount(variant_ids[:occurrence_count], minlength=len(variants)))
    return first_id + variant_ids


def _read_variant(
    corpus_side: CorpusSide, vocabulary: AnnotatedVocabulary, start: int, length: int, span_count: int
) -> _Variant:
    words = corpus_side.tokens[start : start + length].tolist()
    texts = [decode_references(corpus_side.forms[form]) for form in corpus_side.form_tokens[start : start + length]]
    if texts[-1].islower():
        texts[0] = vocabulary.texts[words[0]]
    return _Variant(words, texts, span_count)


def _infer_head_index(families: Sequence[Sequence[_Variant]]) -> int | None:
    """Return 0 or -1, the end at which this language's terms inflect, or None if both do, as under agreement."""
    first_count, last_count = (
        sum(len({variant.words[index] for variant in variants}) > 1 for variants in families) for index in (0, -1)
    )
    if first_count <= _MAX_MODIFIER_INFLECTION_RATIO * last_count:
        return -1
    return 0 if last_count <= _MAX_MODIFIER_INFLECTION_RATIO * first_count else None


def _build_dictionary_form(
    variants: Sequence[_Variant], head_index: int | None, vocabulary: AnnotatedVocabulary
) -> tuple[list[str], list[str], str]:
    """Return the keys, texts and part of speech of the least inflected variant, with its head as a headword."""
    if vocabulary.is_english:
        head_index = _find_english_head(variants[0].words, vocabulary)

    def score_variant(variant: _Variant) -> tuple[int, int]:
        words = variant.words if head_index is None else [variant.words[head_index]]
        return sum(vocabulary.keys[word] == vocabulary.headword_keys[word] for word in words), variant.span_count

    words, texts, _ = max(variants, key=score_variant)
    keys, texts = [vocabulary.keys[word] for word in words], list(texts)
    names = [vocabulary.parts_of_speech[word] for word in words]
    is_uncased = texts[0].lower() == texts[0].upper()
    is_name = "proper noun" in names if is_uncased else texts[0][:1].isupper() and texts[-1][:1].isupper()
    part_of_speech = names[head_index] if head_index is not None else "noun" if "noun" in names else names[0]
    if vocabulary.is_english and keys[-1] in PARTICLES and len(keys) == 2:
        part_of_speech = "verb"
    if head_index is not None and (stem := _select_head_form(variants, head_index, is_name, vocabulary)):
        keys[head_index], text = stem
        is_capitalized = texts[head_index][:1].isupper()
        texts[head_index] = (text[:1].upper() if is_capitalized else text[:1].lower()) + text[1:]
    return keys, texts, "proper noun" if is_name else part_of_speech


def _find_english_head(words: list[int], vocabulary: AnnotatedVocabulary) -> int:
    """`went up` and `sons of Israel` inflect before their particle or `of`; other terms at their end."""
    keys = [vocabulary.keys[word] for word in words]
    if "of" in keys[1:]:
        return keys.index("of", 1) - 1
    return 0 if len(keys) == 2 and keys[1] in PARTICLES else -1


def _select_head_form(
    variants: Sequence[_Variant], head_index: int, is_name: bool, vocabulary: AnnotatedVocabulary
) -> tuple[str, str] | None:
    """Return the key and text that the head has in the dictionary form, or None if the attested form is kept."""
    heads = [variant.words[head_index] for variant in variants]
    head = min(heads, key=lambda word: len(vocabulary.keys[word]))
    key, headword = vocabulary.keys[head], (vocabulary.headword_keys[head], vocabulary.headwords[head])
    if vocabulary.is_english:
        if is_name and key.endswith("'s"):
            return key[:-2], vocabulary.texts[head][:-2]
        if head_index == 0 and vocabulary.keys[variants[0].words[-1]] in PARTICLES:
            return headword
        is_fixed = is_name or key in _PLURAL_HEADS
        return None if is_fixed or vocabulary.parts_of_speech[head] != "noun" else headword
    if vocabulary.headword_sources[head] in ("profile", "dictionary", "person"):
        return headword
    # An ending that every variant has may belong to the term, as the `i` does in Turkish `Avrupa Birliği`.
    if all(decompose_word(vocabulary.keys[word]).startswith(decompose_word(key)) for word in heads):
        return key, vocabulary.texts[head]
    return headword


def _join_texts(corpus_side: CorpusSide, texts: list[str]) -> str:
    text = corpus_side.profile.join_words(texts)
    for hyphen in HYPHENS:
        text = text.replace(f" {hyphen} ", hyphen)
    return text


def _assign_column_ids(ids: IdArray, rows: IdArray) -> IdArray:
    for row in rows:
        ids = find_unique_pairs(ids, row).inverse
    return ids
