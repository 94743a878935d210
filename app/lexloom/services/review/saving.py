"""The only write path for pairs: their text, spans, links, counts and history change in one transaction."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from lexloom.common.limits import MAX_LINKS, check_count
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.change_log.changesets import ensure_changeset
from lexloom.services.corpus.current_run import get_current_run, load_machine_links
from lexloom.services.corpus.imports import detect_pair_problem
from lexloom.services.corpus.pair_search import build_sentence_terms, index_pairs
from lexloom.services.review.count_deltas import KeyPair, compute_count_deltas, record_count_deltas
from lexloom.services.review.pair_state import PairState
from lexloom.services.review.reviewed_pairs import ReviewedPair
from lexloom.services.review.serialization import serialize_state
from lexloom.storage.tables.base import get_utc_now
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.reviews import Review, ReviewAction

_SUMMARIES = frozendict(
    links="Changed the links of a pair",
    approve="Approved a pair",
    text="Edited the words of a pair",
    note="Changed the note or flag of a pair",
    exclude="Excluded or brought back a pair",
    restore="Restored an older version of a pair",
)


class _VersionRow(NamedTuple):
    version: int
    revision: int
    action: ReviewAction
    state: str


class _ReviewRow(NamedTuple):
    version: int
    status: str
    bulk: bool
    flagged: bool
    machine_offered: int
    machine_kept: int
    note: str


class PreparedSave(NamedTuple):
    """The serialized rows of one pair's next version."""

    pair_id: int
    versions: Sequence[_VersionRow]
    review: _ReviewRow
    pair_values: tuple[Any, ...] | None
    """The parameters of `_UPDATE_PAIR`, or None if the pair's row is unchanged."""
    search_terms: tuple[str, str] | None
    count_deltas: Counter[KeyPair]


# A save replaces the version that a job has staged, and the job then prepares that pair again.
_INSERT_VERSION = (
    f"INSERT OR REPLACE INTO pair_versions (pair_id, changeset_id, project_id, author_id, created_at, "
    f"{', '.join(_VersionRow._fields)}) VALUES (?, ?, ?, ?, ?{', ?' * len(_VersionRow._fields)})"
)
_UPSERT_REVIEW = (
    f"INSERT INTO reviews (pair_id, project_id, author_id, updated_at, {', '.join(_ReviewRow._fields)}) "
    f"VALUES (?, ?, ?, ?{', ?' * len(_ReviewRow._fields)}) ON CONFLICT DO UPDATE SET "
    + ", ".join(f"{column} = excluded.{column}" for column in ("author_id", "updated_at", *_ReviewRow._fields))
)
_UPDATE_PAIR = (
    "UPDATE pairs SET source = ?, source_spans = ?, target = ?, target_spans = ?, problem = ?, revision = ?, "
    "excluded = ? WHERE id = ?"
)


def save_pair_state(
    context: CommandContext, current: ReviewedPair, state: PairState, action: ReviewAction, *, is_forced: bool = False
) -> ReviewedPair:
    """Save `state` as the pair's next version, in a changeset of its own, unless it equals the current state."""
    session, pair = context.session, current.pair
    if state.follows_machine and state.has_same_tokens(current.state):
        state = state.with_machine_links(load_machine_links(session, pair.project_id, [pair]).get(pair.id))
    if not (save := prepare_save(current, state, action, is_forced=is_forced)):
        return current
    changeset = ensure_changeset(context, "pair", _SUMMARIES[action])
    insert_versions(session.connection(), changeset, [save])
    update_current_states(session.connection(), changeset, [save])
    if run := get_current_run(session, pair.project_id):
        record_count_deltas(session, run.id, save.count_deltas)
    if save.pair_values:
        session.refresh(pair)
    return ReviewedPair(pair, session.get_one(Review, pair.id, populate_existing=True), state)


def prepare_save(
    current: ReviewedPair, state: PairState, action: ReviewAction, *, is_forced: bool = False
) -> PreparedSave | None:
    """Return None if `state` equals the current state, unless `is_forced`, which stores it on the present tokens."""
    pair, before = current.pair, current.state
    if state == before and not is_forced:
        return None
    if len(state.annotations) > len(before.annotations) and action not in ("restore", "undo"):
        check_count(f"Pair {pair.id}", len(state.annotations), "links", MAX_LINKS)
    has_new_tokens = not state.has_same_tokens(before)
    revision = pair.revision + has_new_tokens
    versions = [_VersionRow(current.version + 1, revision, action, json.dumps(serialize_state(state)))]
    if not current.review:
        original = json.dumps(serialize_state(before))
        versions.insert(0, _VersionRow(0, pair.revision, "original", original))
    proposed = [annotation for annotation in state.annotations if annotation.confidence is not None]
    review = _ReviewRow(
        version=current.version + 1,
        status=state.status,
        bulk=state.approval == "bulk",
        flagged=state.flagged,
        machine_offered=len(proposed),
        machine_kept=sum(annotation.kind == "sure" for annotation in proposed),
        note=state.note,
    )
    source, target = state.source, state.target
    pair_values = search_terms = None
    if has_new_tokens or state.excluded != before.excluded:
        source_spans, target_spans = (
            None if sentence.custom_spans is None else json.dumps(sentence.custom_spans)
            for sentence in (source, target)
        )
        problem = detect_pair_problem(source.text, target.text)
        pair_values = source.text, source_spans, target.text, target_spans, problem, revision, state.excluded, pair.id
    if has_new_tokens:
        search_terms = (
            build_sentence_terms(source.text, source.custom_spans, source.profile),
            build_sentence_terms(target.text, target.custom_spans, target.profile),
        )
    return PreparedSave(pair.id, versions, review, pair_values, search_terms, compute_count_deltas(before, state))


def insert_versions(connection: Connection, changeset: Changeset, saves: Sequence[PreparedSave]) -> None:
    """The versions are invisible until `update_current_states`. Each pair must still be at its prepared version."""
    authorship = _build_authorship(changeset)
    rows = [
        (save.pair_id, changeset.id if row.version else None, *authorship, *row)
        for save in saves
        for row in save.versions
    ]
    if rows:
        connection.exec_driver_sql(_INSERT_VERSION, rows)


def update_current_states(connection: Connection, changeset: Changeset, saves: Sequence[PreparedSave]) -> None:
    authorship = _build_authorship(changeset)
    if saves:
        connection.exec_driver_sql(_UPSERT_REVIEW, [(save.pair_id, *authorship, *save.review) for save in saves])
    if pair_rows := [save.pair_values for save in saves if save.pair_values]:
        connection.exec_driver_sql(_UPDATE_PAIR, pair_rows)
    if search_rows := [(save.pair_id, *save.search_terms) for save in saves if save.search_terms]:
        index_pairs(connection, search_rows)


def _build_authorship(changeset: Changeset) -> tuple[int, int | None, str]:
    return changeset.project_id, changeset.author_id, get_utc_now().isoformat(" ", "microseconds")
