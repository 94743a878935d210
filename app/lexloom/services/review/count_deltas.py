"""Deltas to the lexicon's link counts, from corrections made after the run started."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.services.review.pair_state import PairState
from lexloom.services.review.serialization import deserialize_state
from lexloom.storage.tables.reviews import PairVersion, RunBaseline
from lexloom.storage.tables.runs import MachineLinks

KeyPair = tuple[str, str]


def compute_count_deltas(before: PairState, after: PairState) -> Counter[KeyPair]:
    deltas = count_linked_keys(after)
    deltas.subtract(count_linked_keys(before))
    return Counter({keys: delta for keys, delta in deltas.items() if delta})


def record_count_deltas(session: Session, run_id: int, deltas: Counter[KeyPair]) -> None:
    if rows := [(run_id, *keys, delta) for keys, delta in deltas.items() if delta]:
        session.connection().exec_driver_sql(
            "INSERT INTO count_changes (run_id, source_key, target_key, change) VALUES (?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET change = change + excluded.change",
            rows,
        )


def record_concurrent_deltas(session: Session, project_id: int, run_id: int) -> None:
    """Record the deltas of saves made during the run. Call it in the transaction that publishes the run."""
    baseline = session.get_one(RunBaseline, run_id).last_version_id
    query = select(PairVersion.pair_id, func.min(PairVersion.version) - 1, func.max(PairVersion.version)).where(
        PairVersion.project_id == project_id, PairVersion.id > baseline, PairVersion.version > 0
    )
    # `pair_id + 0` disables its index, so SQLite reads only the versions after `baseline`.
    for pair_id, *version_numbers in session.execute(query.group_by(PairVersion.pair_id + 0)).all():
        before, after = (_load_state_in_run(session, run_id, pair_id, number) for number in version_numbers)
        record_count_deltas(session, run_id, compute_count_deltas(before, after))


def count_linked_keys(state: PairState) -> Counter[KeyPair]:
    """Count the key pairs of sure links, and of each token with the contiguous phrase that it links to."""
    if state.excluded:
        return Counter()
    links, source, target = sorted(state.gold.sure), state.source.keys, state.target.keys
    counts = Counter((source[i], target[j]) for i, j in links)
    counts.update((source[i], phrase) for i, phrase in _find_linked_phrases(links, target))
    counts.update((phrase, target[j]) for j, phrase in _find_linked_phrases(((j, i) for i, j in links), source))
    return counts


def _find_linked_phrases(links: Iterable[tuple[int, int]], keys: list[str]) -> list[tuple[int, str]]:
    linked_indexes = defaultdict(list)
    for token_index, linked_index in links:
        linked_indexes[token_index].append(linked_index)
    return [
        (token_index, " ".join(keys[indexes[0] : indexes[-1] + 1]))
        for token_index, indexes in linked_indexes.items()
        if 1 < len(indexes) == indexes[-1] - indexes[0] + 1
    ]


def _load_state_in_run(session: Session, run_id: int, pair_id: int, version_number: int) -> PairState:
    version = session.scalars(select(PairVersion).filter_by(pair_id=pair_id, version=version_number)).one()
    links = select(MachineLinks.links).filter_by(run_id=run_id, pair_id=pair_id, revision=version.revision)
    return deserialize_state(version.state, load_profiles(session, version.project_id)).with_machine_links(
        session.scalar(links)
    )
