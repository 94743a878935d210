"""Translate input text, using the translation memory where it has an exact match and the model otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from sqlalchemy.orm import Session

from lexloom.common.limits import MAX_TRANSLATION_INPUT_CHARACTERS, check_length
from lexloom.common.sides import Side
from lexloom.numeric.kernel import map_parallel
from lexloom.services.translation.constraints import load_constraints
from lexloom.services.translation.models import open_model
from lexloom.services.translation.translation_memory import (
    TranslationMemoryMatch,
    find_exact_matches,
    find_fuzzy_matches,
)
from lexloom.storage.database import Store
from lexloom.text.keys import to_word_key
from lexloom.text.sentences import find_sentence_spans
from lexloom.text.tokenizer import is_word
from lexloom.translation.model import PhraseBasedModel
from lexloom.translation.translator import SentenceTranslation, TranslatedSegment, Translator

MAX_FUZZY_MATCHES = 5


class TranslatedSentence(NamedTuple):
    start: int
    """The code point offset in the input text. Segment offsets are relative to it."""
    source: str
    translations: list[SentenceTranslation]
    """Best first."""
    match: TranslationMemoryMatch | None


TranslatedLine = list[TranslatedSentence]


@dataclass(frozen=True)
class TranslatedPassage:
    lines: list[TranslatedLine]
    matches: list[TranslationMemoryMatch]
    """Exact matches first."""
    unknown_fraction: float
    """The fraction of words that are not in the model's vocabulary."""

    @property
    def text(self) -> str:
        return "\n".join(map(format_line, self.lines))

    @property
    def sentences(self) -> list[TranslatedSentence]:
        return [sentence for line in self.lines for sentence in line]


def translate_passage(
    store: Store, session: Session, project_id: int, side: Side, text: str, nbest_size: int = 1
) -> TranslatedPassage:
    check_length("text", text, MAX_TRANSLATION_INPUT_CHARACTERS, "Translate it as a file instead.")
    model = open_model(store, session, project_id, side)
    lines = translate_lines(session, project_id, side, model, text.split("\n"), nbest_size)
    sentences = [sentence for line in lines for sentence in line]
    exact_matches = {sentence.match.pair_id: sentence.match for sentence in sentences if sentence.match}
    fuzzy_matches = find_fuzzy_matches(
        session, project_id, side, model, [sentence.source for sentence in sentences], MAX_FUZZY_MATCHES
    )
    words = [
        to_word_key(word, model.source_profile)
        for sentence in sentences
        if not sentence.match
        for word in model.tokenize_text(sentence.source, "source")
        if is_word(word)
    ]
    return TranslatedPassage(
        lines,
        [*exact_matches.values(), *(match for match in fuzzy_matches if match.pair_id not in exact_matches)],
        sum(word not in model.source_ids for word in words) / max(len(words), 1),
    )


def preload_model(model: PhraseBasedModel) -> None:
    """Load the kernels and build the word indexes, to reduce the latency of the first translation."""
    Translator(model).translate_sentence(f"{model.source_words[0]} unheardof")


def translate_lines(
    session: Session, project_id: int, side: Side, model: PhraseBasedModel, lines: Sequence[str], nbest_size: int = 1
) -> list[TranslatedLine]:
    """Each distinct sentence is looked up and decoded once."""
    line_spans = {line: find_sentence_spans(line) for line in lines}
    translator = Translator(model, load_constraints(session, project_id, side, line_spans))
    matches = find_exact_matches(
        session, project_id, side, (line.strip() for line, spans in line_spans.items() if len(spans) > 1)
    )
    # A line with an exact match is not split into sentences.
    for line, spans in line_spans.items():
        if len(spans) > 1 and (match := matches.get(line.strip())):
            start, end = spans[0][0], spans[-1][1]
            line_spans[line], matches[line[start:end]] = [(start, end)], match
    sources = list(dict.fromkeys(line[start:end] for line, spans in line_spans.items() for start, end in spans))
    matches |= find_exact_matches(session, project_id, side, (source for source in sources if source not in matches))

    def translate_sentence(source: str) -> list[SentenceTranslation]:
        if not (match := matches.get(source)):
            return translator.translate_nbest(source, nbest_size)
        stored_translation = SentenceTranslation(
            [TranslatedSegment(" ".join(match.translation.split()), False, 0, len(source), (0, 0), "text")], 0.0
        )
        return [stored_translation, *(translator.translate_nbest(source, nbest_size - 1) if nbest_size > 1 else ())]

    translations = dict(zip(sources, map_parallel(translate_sentence, sources), strict=True))
    return [
        [
            TranslatedSentence(line_offset + start, source, translations[source], matches.get(source))
            for start, end in line_spans[line]
            for source in [line[start:end]]
        ]
        for line, line_offset in zip(lines, accumulate((len(line) + 1 for line in lines), initial=0), strict=False)
    ]


def format_line(line: TranslatedLine) -> str:
    return " ".join(sentence.translations[0].text for sentence in line)
