"""Phrase pairs for display, with their ban status, lexicon status and example sentences."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from sqlalchemy.orm import Session

from lexloom.common.errors import NotFoundError
from lexloom.common.sides import Side, order_by_side
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.corpus.pairs import get_token_spans, list_pairs_by_id
from lexloom.services.lexicon.editing.entries import add_translation
from lexloom.services.lexicon.repository.entries import find_entry_translations
from lexloom.services.translation.bans import ban_phrase, find_bans, revoke_ban
from lexloom.services.translation.constraints import load_constraints
from lexloom.text.keys import to_search_key
from lexloom.translation.inspection.phrase_occurrences import PhraseOccurrence, find_occurrences
from lexloom.translation.inspection.phrase_search import PhrasePair, read_phrase_pairs
from lexloom.translation.model import PhraseBasedModel
from lexloom.translation.phrase_table.table import read_phrase_rows
from lexloom.translation.translator import PhraseAlternative, Translator

MAX_ALTERNATIVES = 6
_CONTEXT_WORDS = 5

PhraseDecision = Literal["keep", "ban", "lift"]


class HighlightedSentence(NamedTuple):
    """A sentence, split at the two ends of a phrase."""

    before: str
    phrase: str
    after: str

    def trim_context(self) -> HighlightedSentence:
        before, after = self.before.split(" "), self.after.split(" ")
        return HighlightedSentence(
            "…\u00a0" * (len(before) > _CONTEXT_WORDS) + " ".join(before[-_CONTEXT_WORDS:]),
            self.phrase,
            " ".join(after[:_CONTEXT_WORDS]) + "\u00a0…" * (len(after) > _CONTEXT_WORDS),
        )


class PhraseExample(NamedTuple):
    pair_id: int
    text: HighlightedSentence
    translation: HighlightedSentence


class PhraseStatus(NamedTuple):
    ban_id: int | None
    in_lexicon: bool


def list_phrase_statuses(
    session: Session, project_id: int, side: Side, phrases: Sequence[tuple[str, str]]
) -> list[PhraseStatus]:
    """Each of `phrases` is (key on `side`, key on the opposite side)."""
    keys = {key for key, _ in phrases}
    bans = find_bans(session, project_id, side, keys)
    entry_rows = find_entry_translations(session, project_id, side, map(to_search_key, keys), with_references=False)
    lexicon_pairs = {order_by_side(side, row.source_key, row.target_key) for row in entry_rows}
    return [PhraseStatus(bans[pair].id if pair in bans else None, pair in lexicon_pairs) for pair in phrases]


def get_phrase_with_examples(
    session: Session, project_id: int, side: Side, model: PhraseBasedModel, row: int, limit: int
) -> tuple[PhrasePair, list[PhraseExample]]:
    if row >= len(model.phrase_table.target_starts):
        raise NotFoundError("The phrase table has no such row. It may have been built again.")
    row_indexes = np.array([row])
    (phrase_occurrences,) = find_occurrences(
        model, list(read_phrase_rows(model.phrase_table, model.bitext, row_indexes))
    )
    return read_phrase_pairs(model, row_indexes)[0], _load_examples(
        session, project_id, side, model, phrase_occurrences, limit
    )


def list_alternatives_with_examples(
    session: Session, project_id: int, side: Side, model: PhraseBasedModel, text: str, subword_span: tuple[int, int]
) -> list[tuple[PhraseAlternative, list[PhraseExample]]]:
    alternatives = Translator(model, load_constraints(session, project_id, side, [text])).list_alternatives(
        text, subword_span, MAX_ALTERNATIVES
    )
    phrase_occurrences = iter(
        find_occurrences(model, [alternative.row for alternative in alternatives if alternative.row is not None])
    )
    return [
        (
            alternative,
            []
            if alternative.row is None
            else _load_examples(session, project_id, side, model, next(phrase_occurrences), 1),
        )
        for alternative in alternatives
    ]


def _load_examples(
    session: Session,
    project_id: int,
    side: Side,
    model: PhraseBasedModel,
    phrase_occurrences: Iterator[PhraseOccurrence],
    limit: int,
) -> list[PhraseExample]:
    """Skip pairs whose token counts have changed since the model was trained."""
    occurrences_by_pair = {occurrence.pair_id: occurrence for occurrence in islice(phrase_occurrences, limit)}
    examples = []
    for pair in list_pairs_by_id(session, project_id, list(occurrences_by_pair)):
        occurrence = occurrences_by_pair[pair.id]
        texts = order_by_side(side, pair.source, pair.target)
        custom_spans = order_by_side(side, pair.source_spans, pair.target_spans)
        spans = [*map(get_token_spans, texts, custom_spans, (model.source_profile, model.target_profile), strict=True)]
        if tuple(map(len, spans)) == occurrence.sentence_lengths:
            highlighted = map(
                _highlight_phrase, texts, spans, (occurrence.source_span, occurrence.target_span), strict=True
            )
            examples.append(PhraseExample(pair.id, *highlighted))
    return examples


def _highlight_phrase(text: str, spans: Sequence[tuple[int, int]], token_range: tuple[int, int]) -> HighlightedSentence:
    start, end = spans[token_range[0]][0], spans[token_range[1] - 1][1]
    return HighlightedSentence(text[:start], text[start:end], text[end:])


def apply_phrase_decision(
    context: CommandContext, side: Side, keys: tuple[str, str], decision: PhraseDecision
) -> PhraseStatus:
    """Add the phrase pair to the lexicon, ban it or lift its ban, and return its new status."""
    session, project_id = context.session, context.project_id
    source, target = order_by_side(side, *keys)
    if decision == "keep":
        context.access.require("edit_lexicon")
        source_profile, target_profile = context.project.profiles
        source_text, target_text = source_profile.join_words(source.split()), target_profile.join_words(target.split())
        add_translation(context, source=source_text, target=target_text, key=source)
    elif decision == "ban":
        ban_phrase(context, source_key=source, target_key=target)
    elif ban := find_bans(session, project_id, side, keys[:1]).get(keys):
        revoke_ban(context, ban.id)
    session.flush()
    return list_phrase_statuses(session, project_id, side, [keys])[0]
