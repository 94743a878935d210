"""Load decoding constraints from the lexicon and the phrase bans, for each translation request."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.common.sides import Side
from lexloom.lexicon.resolver.records import order_row_by_side
from lexloom.services.lexicon.resolver.resolver import load_decisions
from lexloom.services.translation.bans import find_bans
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.entries import LexiconChange
from lexloom.storage.tables.projects import Project
from lexloom.text.keys import to_phrase_key, to_search_key
from lexloom.translation.decoder.constraints import TranslationConstraints
from lexloom.translation.phrase_table.extraction import MAX_PHRASE_WORDS


def load_constraints(session: Session, project_id: int, side: Side, texts: Iterable[str]) -> TranslationConstraints:
    """Manual entries and individual approvals are preferred. Imported entries only gloss unknown words."""
    profile = session.get_one(Project, project_id).get_profile(side)
    phrases = {
        " ".join(words[start : start + length])
        for words in (to_phrase_key(text, profile).split() for text in texts)
        for length in range(1, MAX_PHRASE_WORDS + 1)
        for start in range(len(words) - length + 1)
    }
    approved: defaultdict[str, dict[str, str]] = defaultdict(dict)
    rejected: defaultdict[str, set[str]] = defaultdict(set)
    glosses: defaultdict[str, list[str]] = defaultdict(list)

    search_keys = {phrase: to_search_key(phrase) for phrase in phrases}
    decisions = load_decisions(session, project_id, side, search_keys, with_references=True)
    entry_rows = [row for row in decisions.entry_rows if row.source and row.target and row.is_approved]
    manual_query = select(LexiconChange.id).where(
        build_in_clause(LexiconChange.id, {row.change_id for row in entry_rows}),
        (LexiconChange.kind == "entry") | LexiconChange.details["is_manual"].as_boolean(),
    )
    manual_change_ids = set(session.scalars(manual_query))
    for row in entry_rows:
        key, translation_key, _, translation = order_row_by_side(side, row)
        glosses[to_search_key(key)].append(translation)
        if row.change_id in manual_change_ids:
            approved[key][translation_key] = translation

    for verdict in decisions.verdicts:
        key, translation_key, _, translation = order_row_by_side(side, verdict)
        if verdict.status == "rejected":
            rejected[key].add(translation_key)
        elif not verdict.is_bulk:
            approved[key][translation_key] = translation
    for key, translation_key in find_bans(session, project_id, side, phrases):
        rejected[key].add(translation_key)

    allowed = {
        key: [text for translation_key, text in translations.items() if translation_key not in rejected.get(key, ())]
        for key, translations in approved.items()
    }
    return TranslationConstraints(allowed, dict(rejected), lambda key: glosses.get(to_search_key(key), ()))
