"""The project's pairs as a translation memory."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import bindparam, func
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError, InputError
from lexloom.common.limits import MAX_SAVED_CHARACTERS, MAX_SAVED_LINES, check_count, check_length
from lexloom.common.sides import Side, order_by_side
from lexloom.formats.records import RawPair
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.change_log.changesets import ensure_changeset
from lexloom.services.corpus.current_run import request_incremental_alignment
from lexloom.services.corpus.imports import add_pairs, compute_pair_digest
from lexloom.services.corpus.pair_search import (
    MAX_QUERY_WORDS,
    build_match_query,
    build_phrase_match,
    select_removed_ids_with_phrases,
)
from lexloom.services.corpus.pairs import list_pairs_by_id
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.storage.tables.pairs import Import, Pair
from lexloom.text.keys import to_phrase_key
from lexloom.text.profile import LanguageProfile
from lexloom.text.tokenizer import tokenize_text
from lexloom.translation.inspection.fuzzy_matching import find_similar_pairs
from lexloom.translation.model import PhraseBasedModel

SAVED_IMPORT_NAME = "Saved from the translate box"
_IMPORT_HINT = "Add it under Text instead."
_MAX_CANDIDATES = 50
_MAX_COMPARED_SENTENCES = 8


class TranslationMemoryMatch(NamedTuple):
    pair_id: int
    text: str
    translation: str
    similarity: float
    """1 for an exact match."""


def find_exact_matches(
    session: Session, project_id: int, side: Side, texts: Iterable[str]
) -> dict[str, TranslationMemoryMatch]:
    """Map each text to the newest pair with the same tokens, ignoring case and a final full stop."""
    profiles = load_profiles(session, project_id)
    profile, columns = order_by_side(side, *profiles)[0], order_by_side(side, Pair.source, Pair.target)
    has_similar_length = func.length(columns[0]).between(bindparam("min_length"), bindparam("max_length"))
    # Building a statement costs more than executing it, so all texts share one.
    query = build_match_query(project_id).add_columns(*columns).where(~Pair.excluded, has_similar_length)
    query = query.order_by(None).order_by(Pair.id.desc()).limit(_MAX_CANDIDATES)

    @cache
    def load_candidates(match: str, length: int) -> dict[str, TranslationMemoryMatch]:
        parameters = {"match": match, "min_length": 0.7 * length - 3, "max_length": 1.4 * length + 3}
        return {
            _to_match_key(text, profile): TranslationMemoryMatch(pair_id, text, translation, 1.0)
            for pair_id, text, translation in reversed(session.connection().execute(query, parameters).all())
            if translation.strip()
        }

    matches = {}
    for text in dict.fromkeys(texts):
        phrase_match = build_phrase_match(
            profiles, *order_by_side(side, [tokenize_text(text, profile)[:MAX_QUERY_WORDS]], [])
        )
        if match := load_candidates(phrase_match, len(text)).get(_to_match_key(text, profile)):
            matches[text] = match
    return matches


def find_fuzzy_matches(
    session: Session, project_id: int, side: Side, model: PhraseBasedModel, sentences: Sequence[str], limit: int
) -> list[TranslationMemoryMatch]:
    """Return the most similar training pairs for the last _MAX_COMPARED_SENTENCES of `sentences`."""
    scored_ids = [
        match
        for sentence in sentences[-_MAX_COMPARED_SENTENCES:]
        for match in find_similar_pairs(model, sentence, limit)
    ]
    similarities = dict(sorted(scored_ids, key=lambda match: match[1]))
    pairs = list_pairs_by_id(session, project_id, sorted(similarities, key=lambda pair_id: -similarities[pair_id]))
    return [
        TranslationMemoryMatch(
            pair.id, *order_by_side(side, pair.source, pair.target), min(similarities[pair.id], 0.99)
        )
        for pair in pairs
        if not pair.excluded
    ][:limit]


def save_translation(context: CommandContext, *, side: Side, text: str, translation: str) -> Import:
    """Add one pair per line if both have the same line count, otherwise a single pair."""
    session, project_id, author_id = context.session, context.project_id, context.user_id
    check_length("text with translation", text + translation, MAX_SAVED_CHARACTERS, _IMPORT_HINT)
    lines, translated = (
        [" ".join(line.split()) for line in passage.split("\n") if line.strip()] for passage in (text, translation)
    )
    if not lines or not translated:
        raise InputError("A pair needs both a text and its translation.")
    check_count("text", len(lines), "lines", MAX_SAVED_LINES, _IMPORT_HINT)
    if len(lines) != len(translated):
        lines, translated = [" ".join(lines)], [" ".join(translated)]
    matches = find_exact_matches(session, project_id, side, lines)
    new_pairs = [
        RawPair(*order_by_side(side, line, translated_line), SAVED_IMPORT_NAME)
        for line, translated_line in dict.fromkeys(zip(lines, translated, strict=True))
        if not (match := matches.get(line)) or match.translation != translated_line
    ]
    if not new_pairs:
        raise ConflictError("The project already has this pair.")
    request_incremental_alignment(session, project_id=project_id, author_id=author_id)
    removed_pair_ids: dict[RawPair, int] = {}
    for pair in new_pairs:
        # The newest pair for a text is its translation, so only a newer one than the current match can be reused.
        match = matches.get(order_by_side(side, pair.source, pair.target)[0])
        pair_id = _find_removed_copy(session, project_id, pair, match.pair_id if match else 0)
        if pair_id and pair_id not in removed_pair_ids.values():
            removed_pair_ids[pair] = pair_id
    summary = "Saved a corrected translation" + (f" of {len(new_pairs):,} lines" if len(new_pairs) > 1 else "")
    return add_pairs(
        session,
        project_id=project_id,
        author_id=author_id,
        name=SAVED_IMPORT_NAME,
        pairs=new_pairs,
        removed_pair_ids=removed_pair_ids,
        changeset=ensure_changeset(context, "saved_translation", summary),
    )


def _find_removed_copy(session: Session, project_id: int, pair: RawPair, after_id: int) -> int | None:
    """Return the id of a removed pair that has the text of `pair` and is not excluded."""
    profiles = load_profiles(session, project_id)
    source, target = (
        [tokenize_text(text, profile)[:MAX_QUERY_WORDS]] for text, profile in zip(pair[:2], profiles, strict=True)
    )
    query = select_removed_ids_with_phrases(project_id, profiles, source, target).where(
        Pair.id > after_id, Pair.digest == compute_pair_digest(pair), Pair.revision == 0, ~Pair.excluded
    )
    return session.scalar(query.limit(1))


def _to_match_key(text: str, profile: LanguageProfile) -> str:
    return to_phrase_key(text, profile).removesuffix(" .").removesuffix(" ।")
