"""Opposite decisions on forms that were in different families when they were made, and now share a headword."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from sqlalchemy.orm import Session

from lexloom.formats.dictionary.records import SenseStatus
from lexloom.lexicon.resolver.merge import merge_decisions
from lexloom.lexicon.resolver.records import EntryTranslationRow, Headword, HeadwordTranslation, VerdictRow
from lexloom.services.lexicon.repository.changes import Authorship, load_authorships
from lexloom.services.lexicon.repository.verdicts import load_rejected_keys
from lexloom.services.lexicon.resolver.resolver import LexiconResolver, load_decisions


class CollidingDecision(NamedTuple):
    row: VerdictRow | EntryTranslationRow
    status: Literal[SenseStatus, "entry"]
    """`entry` is an entry that lists the translation."""
    authorship: Authorship


class VerdictCollision(NamedTuple):
    headword: Headword
    translation: HeadwordTranslation
    current: CollidingDecision
    overridden: CollidingDecision


def find_verdict_collisions(session: Session, project_id: int) -> list[VerdictCollision]:
    """Return the collisions of the whole lexicon, by source headword. Each involves a rejection."""
    if not (keys := load_rejected_keys(session, project_id)):
        return []
    resolver = LexiconResolver(session, project_id)
    headword_keys = set(map(resolver.families.get_headword_key, keys))
    search_keys = resolver.families.map_search_keys(headword_keys)
    decisions = load_decisions(session, project_id, "source", search_keys, with_references=False)
    return list_verdict_collisions(
        session, merge_decisions(resolver.direction, sorted(headword_keys), decisions).values()
    )


def list_verdict_collisions(session: Session, headwords: Iterable[Headword]) -> list[VerdictCollision]:
    matches = [
        (headword, translation, translation.current_verdict, overridden_row)
        for headword in headwords
        for translation in headword.translations
        if (overridden_row := translation.overridden_row)
    ]
    authorships = load_authorships(session, {row.change_id for _, _, *rows in matches for row in rows})

    def describe_row(row: VerdictRow | EntryTranslationRow) -> CollidingDecision:
        return CollidingDecision(
            row, row.status if isinstance(row, VerdictRow) else "entry", authorships[row.change_id]
        )

    return [
        VerdictCollision(headword, translation, describe_row(current), describe_row(overridden))
        for headword, translation, current, overridden in matches
    ]
