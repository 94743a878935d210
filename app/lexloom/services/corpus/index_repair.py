"""Bring a project's search index up to date with its profiles and its manual splits and joins."""

from sqlalchemy import column, select, table

from lexloom.services.corpus.pair_search import TermTokenizer, index_pairs
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.tables.pairs import Pair

_PAIRS_PER_BATCH = 250
_INDEX = table("pair_search", column("rowid"), column("source"), column("target"))


def repair_search_index(store: Store, project_id: int) -> None:
    """Rewrite the terms that differ, in batches. Call only from a job."""
    with store.read() as session:
        source_tokenizer, target_tokenizer = map(TermTokenizer, load_profiles(session, project_id))
        pair_ids = session.connection().scalars(select(Pair.id).filter_by(project_id=project_id)).all()
    query = select(
        Pair.id,
        Pair.revision,
        _INDEX.c.source,
        _INDEX.c.target,
        Pair.source,
        Pair.source_spans,
        Pair.target,
        Pair.target_spans,
    ).outerjoin(_INDEX, _INDEX.c.rowid == Pair.id)
    for batch in iter_batches(pair_ids, _PAIRS_PER_BATCH):
        with store.read() as session:
            rows = session.connection().execute(query.where(Pair.id.in_(batch))).all()
        source_terms = source_tokenizer.build_terms([row[4:6] for row in rows])
        target_terms = target_tokenizer.build_terms([row[6:8] for row in rows])
        terms = zip(source_terms, target_terms, strict=True)
        if stale_terms := {row[:2]: new for row, new in zip(rows, terms, strict=True) if row[2:4] != new}:
            with store.write_batch() as connection:
                # A save has indexed any pair whose revision has changed since the read.
                revisions = connection.execute(select(Pair.id, Pair.revision).where(Pair.id.in_(batch)))
                if updates := [(row.id, *stale_terms[row[:]]) for row in revisions if row[:] in stale_terms]:
                    index_pairs(connection, updates)
