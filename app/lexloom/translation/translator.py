"""Translate raw text of any length into detokenized text, with the source span of each output phrase."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.text.characters import APOSTROPHES
from lexloom.text.keys import to_word_key
from lexloom.text.sentences import SENTENCE_TERMINATORS
from lexloom.text.tokenizer import Span, find_token_spans, has_letter_or_digit, is_word
from lexloom.translation.decoder.constraints import TranslationConstraints
from lexloom.translation.decoder.decoding import (
    DEFAULT_BEAM,
    NBEST_BEAM,
    PreparedSentence,
    decode_sentence,
    prepare_sentence,
)
from lexloom.translation.decoder.features import FEATURE_INDEX, to_weight_vector
from lexloom.translation.decoder.options import OptionOrigin
from lexloom.translation.detokenization import capitalize_sentences, predict_spaces
from lexloom.translation.model import PhraseBasedModel

MAX_CLAUSE_WORDS = 100
"""Longer input is split, at punctuation if possible, so that decoding time is linear in its length."""
_MAX_CACHED_CHARACTERS, _MAX_CACHED_TEXTS = 100, 10_000
_PROTECTED_PATTERN = re.compile(r"\b(?:(?:https?://|www\.)\S*[\w/]|[\w.+-]{1,64}@[\w.-]*\w|\d+(?:[:/]\d+)+)")
_CLAUSE_DELIMITERS = (SENTENCE_TERMINATORS, frozenset(";:"), frozenset(",，、"))


class TranslatedSegment(NamedTuple):
    """A phrase of the translation."""

    text: str
    space_before: bool
    source_start: int
    source_end: int
    """The span of its source words, in code points of the input text."""
    subword_span: tuple[int, int]
    """The span of its source tokens, relative to the first token of those words."""
    origin: OptionOrigin


class SentenceTranslation(NamedTuple):
    segments: list[TranslatedSegment]
    score: float

    @property
    def text(self) -> str:
        return "".join(" " * segment.space_before + segment.text for segment in self.segments)

    @property
    def marked_text(self) -> str:
        """The text with `*` before each unknown word that was copied from the source."""
        return "".join(
            " " * segment.space_before + "*" * (segment.origin == "unknown") + segment.text for segment in self.segments
        )


class PhraseAlternative(NamedTuple):
    """One candidate translation of a source phrase."""

    text: str
    origin: OptionOrigin
    probability: float
    row: np.void | None
    """Its row in the phrase table, if it has one."""


class _OutputPhrase(NamedTuple):
    words: list[str]
    first_word: int
    last_word: int
    subword_span: tuple[int, int]
    origin: OptionOrigin


@dataclass(frozen=True)
class Translator:
    model: PhraseBasedModel
    constraints: TranslationConstraints = field(default_factory=TranslationConstraints)
    _cache: dict[tuple[str, int], list[SentenceTranslation]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )
    """Short texts recur, and their decoding time is mostly fixed overhead."""

    def translate_sentence(self, text: str) -> SentenceTranslation:
        return self.translate_nbest(text, 1)[0]

    def translate_nbest(self, text: str, count: int) -> list[SentenceTranslation]:
        """Return up to `count` distinct translations, in descending score."""
        if len(text) * count > _MAX_CACHED_CHARACTERS:
            return self._decode_text(text, count)
        if (translations := self._cache.get((text, count))) is None:
            if len(self._cache) >= _MAX_CACHED_TEXTS:
                self._cache.clear()
            translations = self._cache[text, count] = self._decode_text(text, count)
        return list(translations)

    def _decode_text(self, text: str, count: int) -> list[SentenceTranslation]:
        spans = self._find_token_spans(text)
        words = [text[start:end] for start, end in spans]
        if not any(map(has_letter_or_digit, words)):
            copied = (
                [TranslatedSegment(text.strip(), False, spans[0][0], spans[-1][1], (0, len(words)), "text")]
                if words
                else []
            )
            return [SentenceTranslation(copied, 0.0)]

        clauses = [self._translate_clause(words[start:end], start, count) for start, end in _split_clauses(words)]
        # Each alternative differs from the best in one clause.
        substitutions = sorted(
            (nbest[0][0] - nbest[k][0], n, k) for n, nbest in enumerate(clauses) for k in range(n > 0, len(nbest))
        )
        starts_sentence = not self._starts_in_lower_case(words)
        translations = []
        for _, changed_clause, rank in substitutions[:count]:
            selected = [nbest[rank if n == changed_clause else 0] for n, nbest in enumerate(clauses)]
            segments = self._build_segments(
                [phrase for _, phrases in selected for phrase in phrases], spans, starts_sentence
            )
            translations.append(SentenceTranslation(segments, sum(score for score, _ in selected)))
        return translations

    def list_alternatives(self, text: str, subword_span: tuple[int, int], count: int) -> list[PhraseAlternative]:
        """Return up to `count` translations of a segment's source: approved first, then by probability."""
        if not (words := [text[start:end] for start, end in self._find_token_spans(text)[:MAX_CLAUSE_WORDS]]):
            return []
        sentence = prepare_sentence(self.model, words, self.constraints)
        options = sentence.options
        span_options = np.flatnonzero((options.starts == subword_span[0]) & (options.ends == subword_span[1]))
        forward, approved = (
            options.features[:, FEATURE_INDEX["forward"]],
            options.features[:, FEATURE_INDEX["approved"]],
        )
        alternatives: dict[str, PhraseAlternative] = {}
        for option in sorted(
            span_options.tolist(), key=lambda n: (-approved[n], n < len(options.synthetic_options), -forward[n])
        ):
            if (phrase := self._build_output_phrase(sentence, option, 0)).words:
                target_text = "".join(
                    " " * space + word
                    for space, word in zip(self._predict_spaces(phrase.words), phrase.words, strict=True)
                )
                row = (
                    options.rows[option - len(options.synthetic_options)]
                    if option >= len(options.synthetic_options)
                    else None
                )
                alternatives.setdefault(
                    to_word_key(target_text, self.model.target_profile),
                    PhraseAlternative(target_text, phrase.origin, float(np.exp(forward[option])), row),
                )
        return list(alternatives.values())[:count]

    @cached_property
    def _weights(self) -> NDArray[np.float64]:
        return to_weight_vector(self.model.weights)

    def _starts_in_lower_case(self, words: Sequence[str]) -> bool:
        profile = self.model.source_profile
        first_word = next(filter(is_word if profile.markup else has_letter_or_digit, words), "")
        return (first_word.lstrip(APOSTROPHES) if profile.has_letter_apostrophe else first_word)[:1].islower()

    def _find_token_spans(self, text: str) -> list[Span]:
        """Return token spans, with each URL, email address or time merged into one token that is copied verbatim."""
        spans = find_token_spans(text, self.model.source_profile, pretokenized=self.model.pretokenized)
        protected_ends = (
            {} if self.model.pretokenized else dict(match.span() for match in _PROTECTED_PATTERN.finditer(text))
        )
        merged_spans: list[Span] = []
        for start, end in spans:
            if merged_spans and start < protected_ends.get(merged_spans[-1][0], 0):
                merged_spans[-1] = merged_spans[-1][0], end
            else:
                merged_spans.append((start, end))
        return merged_spans

    def _translate_clause(
        self, words: Sequence[str], word_offset: int, count: int
    ) -> list[tuple[float, list[_OutputPhrase]]]:
        sentence = prepare_sentence(self.model, words, self.constraints)
        decoded = decode_sentence(self.model, sentence, self._weights, count, NBEST_BEAM if count > 1 else DEFAULT_BEAM)
        return [
            (
                score,
                [
                    self._build_output_phrase(sentence, option, word_offset)
                    for option in decoded.list_path_options(path)
                ],
            )
            for path, score in enumerate(decoded.scores.tolist())
        ]

    def _build_output_phrase(self, sentence: PreparedSentence, option: int, word_offset: int) -> _OutputPhrase:
        options, source = sentence.options, sentence.source
        start, end = int(options.starts[option]), int(options.ends[option])
        first, last = int(source.word_indices[start]), int(source.word_indices[end - 1])
        origin: OptionOrigin = "text"
        if option < len(options.synthetic_options):
            words, origin = list(options.synthetic_options[option].words), options.synthetic_options[option].origin
        else:
            row = options.rows[option - len(options.synthetic_options)]
            words = self._restore_case(int(row["target_start"]), int(row["target_length"]))
        if options.features[option, FEATURE_INDEX["approved"]] > 0:
            origin = "approved"
        elif origin == "text" and any(source.is_unknown[first : last + 1]):
            origin = "guess"
        elif origin == "unknown" and not any(map(str.isalpha, source.words[first])):
            origin = "text"
        first_token = int(source.offsets[first])
        return _OutputPhrase(
            words, first + word_offset, last + word_offset, (start - first_token, end - first_token), origin
        )

    def _restore_case(self, target_start: int, length: int) -> list[str]:
        """Phrase-internal words keep their corpus form (New Zealand); others take their most frequent form."""
        model = self.model
        corpus_forms = [
            model.target_forms[form] for form in model.target.forms[target_start : target_start + length].tolist()
        ]
        default_forms = [
            model.target_forms[form]
            for form in model.target.default_forms[model.bitext.target[target_start : target_start + length]].tolist()
        ]
        starts_name = length > 1 and corpus_forms[1][0].isupper() and self._is_after_word(target_start)
        return [
            form
            if not has_letter_or_digit(form) or (has_letter_or_digit(corpus_forms[n - 1]) if n else starts_name)
            else default_forms[n]
            for n, form in enumerate(corpus_forms)
        ]

    def _is_after_word(self, target_start: int) -> bool:
        target, offsets = self.model.bitext.target, self.model.bitext.target_offsets
        return offsets[offsets.searchsorted(target_start)] != target_start and has_letter_or_digit(
            self.model.target_words[target[target_start - 1]]
        )

    def _predict_spaces(self, words: Sequence[str]) -> list[bool]:
        return (
            [n > 0 for n in range(len(words))]
            if self.model.pretokenized
            else predict_spaces(words, self.model.spacing_rules, self.model.target_profile)
        )

    def _build_segments(
        self, phrases: Sequence[_OutputPhrase], spans: Sequence[Span], starts_sentence: bool
    ) -> list[TranslatedSegment]:
        words = [word for phrase in phrases for word in phrase.words]
        spaces = self._predict_spaces(words)
        if self.model.has_capitalization:
            words = capitalize_sentences(words, self.model.target_profile, starts_sentence=starts_sentence)
        segments = []
        for phrase, end in zip(phrases, accumulate(len(phrase.words) for phrase in phrases), strict=True):
            if (start := end - len(phrase.words)) < end:
                text = words[start] + "".join(" " * spaces[n] + words[n] for n in range(start + 1, end))
                source = spans[phrase.first_word][0], spans[phrase.last_word][1]
                segments.append(TranslatedSegment(text, spaces[start], *source, phrase.subword_span, phrase.origin))
        return segments


def _split_clauses(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    start = 0
    while len(words) - start > MAX_CLAUSE_WORDS:
        ends = range(start + MAX_CLAUSE_WORDS, start + MAX_CLAUSE_WORDS // 4, -1)
        end = next((end for delimiters in _CLAUSE_DELIMITERS for end in ends if words[end - 1] in delimiters), ends[0])
        yield start, end
        start = end
    yield start, len(words)
