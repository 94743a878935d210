"""Import pairs: write them in staged batches, then publish them in one transaction.

The n-th copy of a line is the same pair in every import, so the text is the multiset union of the published imports.
"""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, func, select
from sqlalchemy.orm import Session

from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH
from lexloom.common.sides import SIDES
from lexloom.formats.records import RawPair, SkippedRow
from lexloom.services.change_log.changesets import create_changeset
from lexloom.services.change_log.field_changes import record_field_change
from lexloom.services.corpus.pair_search import TermTokenizer, index_pairs
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.rows import get_inserted_ids, insert_row
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.pairs import IS_PAIR_VISIBLE, Import, Pair, PairProblem, SharedPair
from lexloom.text.tokenizer import tokenize_text

_PAIRS_PER_BATCH = 500
_MAX_LENGTH_RATIO = 5
_LENGTH_TOLERANCE = 40
"""In characters. Short pairs have extreme ratios: `Āe` can translate `Yes, that is right`."""
_EXCERPT_LENGTH = 120


def stage_import(
    store: Store, *, project_id: int, author_id: int, name: str, fingerprint: str, rows: Iterable[RawPair | SkippedRow]
) -> Import:
    """Write the pairs in batches and count each row's outcome. Call only from a job."""
    with store.read() as session:
        stored_pairs = _StoredPairs(session, project_id)
        term_tokenizers = [*map(TermTokenizer, load_profiles(session, project_id))]
    with store.write() as session:
        session.add(record := Import(project_id=project_id, author_id=author_id, name=name, fingerprint=fingerprint))
    counts: Counter[str] = Counter()
    for batch in iter_batches(rows, _PAIRS_PER_BATCH):
        notes = [("skipped", *row) for row in batch if isinstance(row, SkippedRow)]
        new_pairs, shared_rows = [], []
        for pair in (row for row in batch if isinstance(row, RawPair) and (row.source or row.target)):
            digest = compute_pair_digest(pair)
            if not (match := stored_pairs.consume_match(digest)):
                new_pairs.append((pair, digest))
                continue
            pair_id, is_visible = match
            shared_rows.append(_SharedRow(pair_id, is_visible, pair.file, pair.place))
            if is_visible:
                excerpt = (pair.source or pair.target)[:_EXCERPT_LENGTH]
                notes.append(("duplicate", pair.file, pair.place, "already in the project", excerpt))
            elif problem := detect_pair_problem(pair.source, pair.target):
                counts[problem] += 1
        prepared_rows = _prepare_pairs(new_pairs, term_tokenizers)
        counts.update(note[0] for note in notes)
        counts.update(row.problem for row in prepared_rows if row.problem)
        with store.write_batch() as connection:
            _insert_pairs(connection, record, prepared_rows, shared_rows)
            if notes:
                connection.exec_driver_sql(
                    "INSERT INTO import_notes (import_id, kind, file, place, reason, text) VALUES (?, ?, ?, ?, ?, ?)",
                    [(record.id, *note) for note in notes],
                )
    record.report = {"counts": dict(counts)}
    return record


def publish_import(
    session: Session, staged_import: Import, notes: list[str], changeset: Changeset | None = None
) -> Import:
    """Record the publication in `changeset`, or by default in a new changeset of the import's author."""
    record = session.get_one(Import, staged_import.id, populate_existing=True)
    record.report = staged_import.report | {"notes": notes}
    changeset = changeset or create_changeset(
        session,
        project_id=record.project_id,
        author_id=record.author_id,
        kind="text_import",
        summary=f"Added the text {record.name}",
    )
    record_field_change(session, changeset, record, "state", before="removed", after="published")
    return record


def add_pairs(
    session: Session,
    *,
    project_id: int,
    author_id: int,
    name: str,
    pairs: list[RawPair],
    removed_pair_ids: Mapping[RawPair, int] = frozendict(),
    changeset: Changeset | None = None,
) -> Import:
    """Add and publish a small number of pairs in the caller's transaction.

    Each is stored as a new pair, unless `removed_pair_ids` maps it to a removed pair with the same text.
    """
    new_pairs = [(pair, compute_pair_digest(pair)) for pair in pairs if pair not in removed_pair_ids]
    shared_rows = [_SharedRow(pair_id, False, pair.file, pair.place) for pair, pair_id in removed_pair_ids.items()]
    problems = filter(None, (detect_pair_problem(pair.source, pair.target) for pair in pairs))
    record = insert_row(
        session,
        Import(project_id=project_id, author_id=author_id, name=name, report={"counts": dict(Counter(problems))}),
    )
    term_tokenizers = [*map(TermTokenizer, load_profiles(session, project_id))]
    _insert_pairs(session.connection(), record, _prepare_pairs(new_pairs, term_tokenizers), shared_rows)
    return publish_import(session, record, [], changeset)


def detect_pair_problem(source: str, target: str) -> PairProblem | None:
    if not source.strip() or not target.strip():
        return "one_sided"
    if _is_too_long(source) or _is_too_long(target):
        return "too_long"
    if source.casefold().split() == target.casefold().split() and any(map(str.isalpha, source)):
        return "copied"
    shorter, longer = sorted((len(source), len(target)))
    return "unequal" if longer > _MAX_LENGTH_RATIO * shorter + _LENGTH_TOLERANCE else None


def compute_pair_digest(pair: RawPair) -> int:
    """The digest is invariant to Unicode normalization and whitespace."""
    text = unicodedata.normalize("NFC", " ".join((*pair.source.split(), "\t", *pair.target.split())))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _is_too_long(text: str) -> bool:
    return len(text) > MAX_SENTENCE_LENGTH and sum(map(_count_tokens, text.split())) > MAX_SENTENCE_LENGTH


@lru_cache(maxsize=100_000)
def _count_tokens(chunk: str) -> int:
    return len(tokenize_text(chunk))


class _StoredPairs:
    """The project's pairs by digest, removed ones too. Each matches one new line, so further repeats are stored."""

    def __init__(self, session: Session, project_id: int) -> None:
        import_ids = select(Import.id).where(Import.project_id == project_id, Import.state != "hidden")
        share_count = select(func.count()).where(SharedPair.pair_id == Pair.id).scalar_subquery()
        query = select(Pair.digest, Pair.id, IS_PAIR_VISIBLE, share_count).where(Pair.import_id.in_(import_ids))
        records = np.fromiter(
            map(tuple, session.connection().execute(query)),
            [("digest", np.int64), ("id", np.int64), ("is_visible", np.bool_), ("share_count", np.int32)],
        )
        # Among identical pairs, the first copy is the one that most imports contain.
        order = np.lexsort((records["id"], -records["share_count"], records["digest"]))
        self.digests, self.pair_ids, self.is_visible = (records[name][order] for name in ("digest", "id", "is_visible"))
        self.consumed_counts = np.zeros(len(order), np.int32)

    def consume_match(self, digest: int) -> tuple[int, bool] | None:
        """Return the id of the next unmatched pair with `digest`, and whether it is visible."""
        if not len(self.digests) or (first_index := int(self.digests.searchsorted(digest))) == len(self.digests):
            return None
        copy_index = first_index + self.consumed_counts[first_index]
        if copy_index == len(self.digests) or self.digests[copy_index] != digest:
            return None
        self.consumed_counts[first_index] += 1
        return int(self.pair_ids[copy_index]), bool(self.is_visible[copy_index])


class _SharedRow(NamedTuple):
    pair_id: int
    is_duplicate: bool
    file: str
    place: str


class _PreparedPair(NamedTuple):
    """The values computed before the write lock is acquired."""

    pair: RawPair
    digest: int
    problem: PairProblem | None
    source_terms: str
    target_terms: str


def _prepare_pairs(rows: list[tuple[RawPair, int]], term_tokenizers: list[TermTokenizer]) -> list[_PreparedPair]:
    sources, targets = (
        tokenizer.build_terms([(getattr(pair, side), None) for pair, _ in rows])
        for side, tokenizer in zip(SIDES, term_tokenizers, strict=True)
    )
    return [
        _PreparedPair(pair, digest, detect_pair_problem(pair.source, pair.target), source, target)
        for (pair, digest), source, target in zip(rows, sources, targets, strict=True)
    ]


def _insert_pairs(
    connection: Connection, record: Import, rows: list[_PreparedPair], shared_rows: list[_SharedRow]
) -> None:
    added_count = len(rows) + sum(not row.is_duplicate for row in shared_rows)
    connection.exec_driver_sql("UPDATE imports SET pair_count = pair_count + ? WHERE id = ?", (added_count, record.id))
    if shared_rows:
        connection.exec_driver_sql(
            "INSERT INTO shared_pairs (import_id, pair_id, is_duplicate, file, place) VALUES (?, ?, ?, ?, ?)",
            [(record.id, *row) for row in shared_rows],
        )
    if not rows:
        return
    parent_ids = record.project_id, record.id
    connection.exec_driver_sql(
        "INSERT INTO pairs (project_id, import_id, source, target, file, place, digest, problem) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [(*parent_ids, *row.pair, row.digest, row.problem) for row in rows],
    )
    pair_ids = get_inserted_ids(connection, len(rows))
    index_pairs(
        connection, [(pair_id, row.source_terms, row.target_terms) for pair_id, row in zip(pair_ids, rows, strict=True)]
    )
