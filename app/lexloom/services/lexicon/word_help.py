"""The lexicon's translations and dictionary entries for one token of a pair."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from lexloom.common.errors import NotFoundError
from lexloom.common.sides import Side, order_by_side
from lexloom.lexicon.resolver.records import order_row_by_side
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.services.review.pair_state import PairState

_MAX_GLOSSES = 8


@dataclass(frozen=True)
class Gloss:
    text: str
    here: list[int]
    """The indexes of its forms in the opposite sentence."""
    count: int = 0
    part_of_speech: str = ""


@dataclass(frozen=True)
class WordHelp:
    key: str
    translations: list[Gloss]
    entries: list[Gloss]


def get_word_help(session: Session, project_id: int, state: PairState, side: Side, position: int) -> WordHelp:
    sentence, opposite_sentence = order_by_side(side, state.source, state.target)
    if position >= len(sentence.keys):
        raise NotFoundError(f"There is no {side} word {position} in this pair.")
    resolver = LexiconResolver(session, project_id, side)
    headword, get_headword_key = (
        resolver.resolve_headword(sentence.keys[position]),
        resolver.opposite_families.get_headword_key,
    )
    opposite_headword_keys = list(map(get_headword_key, opposite_sentence.keys))

    def find_form_indexes(key: str) -> list[int]:
        return [index for index, other_key in enumerate(opposite_headword_keys) if other_key == get_headword_key(key)]

    translations = [
        Gloss(translation.text, find_form_indexes(translation.key), translation.count)
        for translation in headword.translations
        if translation.count and translation.status != "rejected" and not translation.is_noise
    ]
    entries = {}
    for row in (*headword.entry_rows, *headword.related_entry_rows):
        _, key, _, text = order_row_by_side(side, row)
        if text:
            entries[key] = Gloss(text, find_form_indexes(key), part_of_speech=row.part_of_speech)
    return WordHelp(headword.key, _select_top_glosses(translations), _select_top_glosses(list(entries.values())))


def _select_top_glosses(glosses: list[Gloss]) -> list[Gloss]:
    """Keep _MAX_GLOSSES in their original order, preferring those that occur in the sentence."""
    selected = sorted(glosses, key=lambda gloss: not gloss.here)[:_MAX_GLOSSES]
    return [gloss for gloss in glosses if gloss in selected]
