"""The lexicon as supervision for alignment and translation, without bulk verdicts, which repeat model output."""

from itertools import chain

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.formats.records import DictionaryRow
from lexloom.lexicon.resolver.records import VerdictRow
from lexloom.morphology.records import Correction, MorphologySupervision, SupervisionBySide
from lexloom.services.lexicon.repository.assignments import load_assignments, select_evidence
from lexloom.services.lexicon.repository.entries import EntryKeys, select_own_rows, select_reference_change_ids
from lexloom.services.lexicon.repository.verdicts import load_current_verdicts
from lexloom.storage.cache import pause_garbage_collection
from lexloom.storage.tables.entries import EntryTranslation


@pause_garbage_collection()
def load_dictionary_rows(session: Session, project_id: int) -> list[DictionaryRow]:
    """Return approved translations, own entries and reference entries, except rejected pairs."""
    verdicts, keys = load_current_verdicts(session, project_id), EntryKeys.load_for_project(session, project_id)
    rows = {
        pair: _build_verdict_row(verdict, keys)
        for pair, verdict in verdicts.items()
        if verdict.status == "approved" and verdict.is_main and not verdict.is_bulk
    }
    table = EntryTranslation
    columns = table.source_key, table.target_key, table.source, table.target, table.part_of_speech
    is_usable = table.is_approved & (table.source != "") & (table.target != "")
    reference_query = (
        select(*columns)
        .where(table.change_id.in_(select_reference_change_ids(project_id)))
        .order_by(table.change_id, table.id)
    )
    own_rows = session.connection().execute(select_own_rows(table, project_id, *columns).where(is_usable)).all()
    keys.source.precompute_keys(source for key, _, source, _, _ in own_rows if source != key)
    # Use the corpus's spelling of a headword that its entry respells.
    corpus_spelled_rows = [
        (key, translation_key, text if text == key or keys.source[text] == key else key, *rest)
        for key, translation_key, text, *rest in own_rows
    ]
    rejected_pairs = {pair for pair, verdict in verdicts.items() if verdict.status == "rejected"}
    for source_key, target_key, *row in chain(
        session.connection().execute(reference_query.where(is_usable)).all(), corpus_spelled_rows
    ):
        if (source_key, target_key) not in rejected_pairs:
            rows[source_key, target_key] = DictionaryRow(*row)
    return list(rows.values())


@pause_garbage_collection()
def load_morphology_supervision(session: Session, project_id: int) -> SupervisionBySide:
    """Return people's family assignments, own entries and reference entries, for each side."""
    table, connection = EntryTranslation, session.connection()
    columns = table.source_key, table.target_key, table.part_of_speech
    entries = connection.execute(select_own_rows(table, project_id, *columns).where(table.is_approved)).all()
    query = select(*columns).where(table.change_id.in_(select_reference_change_ids(project_id)), table.is_approved)
    references = connection.execute(query.order_by(table.change_id, table.id)).all()
    source_corrections, target_corrections = (
        {
            key: Correction(headword_key)
            for key, headword_key in select_evidence(load_assignments(session, project_id, side)).items()
        }
        for side in ("source", "target")
    )
    reversed_rows = [(target, source, part_of_speech) for source, target, part_of_speech in (*entries, *references)]
    return (
        MorphologySupervision(source_corrections, entries, references, applies_corrections=False),
        MorphologySupervision(target_corrections, (), reversed_rows, applies_corrections=False),
    )


def load_rejected_rows(session: Session, project_id: int) -> list[DictionaryRow]:
    keys = EntryKeys.load_for_project(session, project_id)
    return [
        _build_verdict_row(verdict, keys)
        for verdict in load_current_verdicts(session, project_id).values()
        if verdict.status == "rejected" and not verdict.is_bulk
    ]


def _build_verdict_row(verdict: VerdictRow, keys: EntryKeys) -> DictionaryRow:
    """Use the key of a word that a change of profile has moved away from its stored spelling."""
    return DictionaryRow(
        verdict.source if keys.source[verdict.source] == verdict.source_key else verdict.source_key,
        verdict.target if keys.target[verdict.target] == verdict.target_key else verdict.target_key,
    )
