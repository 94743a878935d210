"""Per-word attributes of one corpus side: surface form, family, part of speech and function word flag."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lexloom.alignment.corpus import CorpusSide
from lexloom.lexicon.english_words import EnglishWords, analyze_english_words
from lexloom.lexicon.surface_forms import mask_tokens_after_words, select_surface_forms
from lexloom.morphology import english
from lexloom.morphology.categories import categorize_term
from lexloom.morphology.prefixes import truncate_words
from lexloom.morphology.records import Analyses, HeadwordSource, WordCategory
from lexloom.morphology.tagger import TagArray
from lexloom.numeric.grouping import BoolArray, IdArray, assign_ids
from lexloom.text.tokenizer import is_word

_FAMILY_PREFIX_LENGTH = 6
_POOLING_PREFIX_LENGTH = 4


class TermForm(NamedTuple):
    key: str
    text: str
    headword_key: str
    headword: str
    part_of_speech: str


@dataclass
class AnnotatedVocabulary:
    """Parallel lists, by word id. Terms are added after the words."""

    is_english: bool
    keys: list[str]
    texts: list[str]
    frequencies: np.ndarray
    is_function_word: BoolArray
    families: IdArray
    """Equal for the forms of one word. Outside English, they are initialized from a fixed-length prefix."""
    prefix_ids: IdArray
    """Equal for words with the same short prefix. Their link statistics are pooled, even across families."""
    headword_keys: list[str]
    headwords: list[str]
    headword_sources: list[HeadwordSource]
    parts_of_speech: list[str]
    part_of_speech_hints: list[str]
    """From a person, a dictionary or a profile's rule, or empty. A person's is final."""
    is_word: BoolArray
    """This field and the next exclude terms."""
    starts_with_letter: BoolArray
    token_tags: TagArray
    """By token offset: an index into `tagger.TAGS`. Empty outside English."""
    categories: list[WordCategory] = field(default_factory=list)
    possible_variants: dict[str, str] = field(default_factory=dict)
    """By headword key: a more frequent headword that may be another spelling of it."""

    def __len__(self) -> int:
        return len(self.keys)

    def is_base_form(self) -> BoolArray:
        return np.fromiter(map(str.__eq__, self.keys, self.headword_keys, strict=True), np.bool_)

    def mask_keys(self, keys: Iterable[str]) -> BoolArray:
        return np.fromiter(map(set(keys).__contains__, self.keys), np.bool_)

    def assign_headwords(self, analyses: Analyses) -> None:
        self.headword_keys, self.headwords, self.headword_sources, self.part_of_speech_hints = analyses
        self.families = assign_ids(self.headword_keys)

    def add_terms(self, term_forms: list[TermForm], frequencies: np.ndarray) -> None:
        headword_ids = len(self) + assign_ids([term_form.headword_key for term_form in term_forms])
        category_by_key = dict(zip(self.keys, self.categories, strict=False))
        self.categories += [
            categorize_term([category_by_key.get(key, "word") for key in term_form.key.split()])
            for term_form in term_forms
        ]
        self.keys += [term_form.key for term_form in term_forms]
        self.texts += [term_form.text for term_form in term_forms]
        self.parts_of_speech += [term_form.part_of_speech for term_form in term_forms]
        self.headword_keys += [term_form.headword_key for term_form in term_forms]
        self.headwords += [term_form.headword for term_form in term_forms]
        self.headword_sources += [""] * len(term_forms)
        self.part_of_speech_hints += [""] * len(term_forms)
        self.families = np.concatenate([self.families, headword_ids])
        self.prefix_ids = np.concatenate([self.prefix_ids, headword_ids])
        self.frequencies = np.concatenate([self.frequencies, frequencies])
        self.is_function_word = np.concatenate([self.is_function_word, np.zeros(len(headword_ids), np.bool_)])


def annotate_vocabulary(corpus_side: CorpusSide, language: str) -> AnnotatedVocabulary:
    keys = list(corpus_side.words)
    word_mask = np.fromiter(map(is_word, keys), np.bool_)
    follows_word = mask_tokens_after_words(corpus_side, word_mask)
    texts = select_surface_forms(corpus_side, follows_word)
    prefixes = truncate_words(keys, _FAMILY_PREFIX_LENGTH)
    vocabulary = AnnotatedVocabulary(
        is_english=english.is_english(language, keys, corpus_side.frequencies),
        keys=keys,
        texts=texts,
        frequencies=corpus_side.frequencies,
        is_function_word=np.zeros(len(keys), np.bool_),
        families=assign_ids(prefixes),
        prefix_ids=assign_ids([prefix[:_POOLING_PREFIX_LENGTH] for prefix in prefixes]),
        headword_keys=list(keys),
        headwords=list(texts),
        parts_of_speech=[""] * len(keys),
        headword_sources=[""] * len(keys),
        part_of_speech_hints=[""] * len(keys),
        is_word=word_mask,
        starts_with_letter=np.array([key[:1].isalpha() for key in keys], np.bool_),
        token_tags=np.zeros(0, np.int8),
    )
    if vocabulary.is_english:
        _add_english_grammar(vocabulary, analyze_english_words(corpus_side, texts, follows_word))
    return vocabulary


def _add_english_grammar(vocabulary: AnnotatedVocabulary, words: EnglishWords) -> None:
    keys = vocabulary.keys
    vocabulary.texts, vocabulary.parts_of_speech, vocabulary.headword_keys = words[:3]
    vocabulary.is_function_word, vocabulary.token_tags = words.is_function_word, words.token_tags
    text_of_key = dict(zip(keys, words.texts, strict=True))
    vocabulary.headwords = [
        text_of_key.get(lemma) or (text[: len(lemma)] if key.startswith(lemma) else lemma)
        for key, text, lemma in zip(keys, words.texts, words.lemmas, strict=True)
    ]
    vocabulary.families = assign_ids(words.lemmas)
