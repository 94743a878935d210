"""Create a run: align a project's corpus, store the derived data, and replace the current run."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from lexloom.alignment.aligner import align_new_pairs, align_words
from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.links import Alignment
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.alignment.stop_words import learn_stop_words
from lexloom.common.errors import InputError
from lexloom.common.progress import ProgressCallback, ignore_progress, scale_progress
from lexloom.services.alignment_runs.settings import get_alignment_choices
from lexloom.services.alignment_runs.staleness import count_pairs_by_import
from lexloom.services.corpus.current_run import build_current_links_filter, get_links_run
from lexloom.services.corpus.pairs import build_visible_pair_filter
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.services.lexicon.queries.supervision import (
    load_dictionary_rows,
    load_morphology_supervision,
    load_rejected_rows,
)
from lexloom.services.lexicon.repository.suggestion_writer import store_lexicon
from lexloom.services.review.count_deltas import record_concurrent_deltas
from lexloom.services.review.project_corpus import (
    ProjectCorpus,
    load_project_corpus,
    to_sentence_input,
)
from lexloom.services.review.review_snapshot import store_queues
from lexloom.storage.database import BATCH_ROWS, Store, iter_batches
from lexloom.storage.tables.base import get_utc_now
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.runs import AlignmentRun, MachineLinks
from lexloom.text.keys import to_word_key
from lexloom.text.profile import ProfilePair
from lexloom.text.tokenizer import TOKENIZER_VERSION

MAX_INCREMENTAL_PAIRS = 5000
"""With more unaligned pairs than this, they wait for a full run."""


def build_align_settings(store: Store, project: Project) -> AlignSettings:
    choices = get_alignment_choices(project)
    return AlignSettings(
        method=choices.method,
        symmetrisation=choices.symmetrisation,
        skip_stop_words=choices.skip_stop_words,
        encoder=choices.encoder,
        encoder_cache=store.get_project_directory(project.id) / "encoder",
        source_lang=project.source_tag,
        target_lang=project.target_tag,
        scheduler=os.environ.get("LEXLOOM_SCHEDULER") or None,
    )


def serialize_align_settings(settings: AlignSettings) -> dict[str, Any]:
    """Return the settings that affect the result, without those that only control execution."""
    return {
        name: value for name, value in asdict(settings).items() if name not in ("encoder_cache", "scheduler", "threads")
    }


def load_supervision(session: Session, project_corpus: ProjectCorpus) -> AlignmentSupervision:
    """Load approved links, dictionaries, verdicts and stop words."""
    choices = get_alignment_choices(session.get_one(Project, project_corpus.project_id))
    source_stop_words, target_stop_words = (
        frozenset(to_word_key(word, profile) for word in words)
        for words, profile in zip(choices.stop_words or ([], []), project_corpus.corpus.profiles, strict=True)
    )
    return AlignmentSupervision(
        dictionary=load_dictionary_rows(session, project_corpus.project_id),
        rejected=load_rejected_rows(session, project_corpus.project_id),
        corrections=project_corpus.reviews.corrections,
        stop_words=choices.stop_words and (source_stop_words, target_stop_words),
    )


def create_staged_run(
    store: Store, project_id: int, progress: ProgressCallback, profiles: ProfilePair | None = None
) -> AlignmentRun:
    """A run with `profiles` other than the stored ones must be published together with them."""
    progress("Reading the text", 0)
    started_at = get_utc_now()
    with store.read() as session:
        settings = build_align_settings(store, session.get_one(Project, project_id))
        project_corpus = load_project_corpus(session, project_id, profiles)
        supervision = load_supervision(session, project_corpus)
        pair_counts = count_pairs_by_import(session, project_id)
        morphology_supervision = load_morphology_supervision(session, project_id)
    run = AlignmentRun(
        project_id=project_id,
        settings=serialize_align_settings(settings) | {"pair_counts_by_import": pair_counts},
        tokeniser_version=TOKENIZER_VERSION,
        pair_count=len(project_corpus.corpus),
        correction_count=len(supervision.corrections),
        log_likelihoods={},
        stop_words=list(learn_stop_words(project_corpus.corpus)),
        created_at=started_at,
    )
    with store.write() as session:
        session.add(run)
    result = align_words(
        project_corpus.corpus,
        settings,
        supervision,
        scale_progress(progress, 0.05, 0.7),
        _get_model_directory(store, run),
    )
    with store.write() as session:
        session.get_one(AlignmentRun, run.id).log_likelihoods = result.log_likelihoods
    _store_links(
        store,
        run.id,
        zip(project_corpus.pair_ids.tolist(), project_corpus.revisions.tolist(), strict=True),
        result.alignment,
        scale_progress(progress, 0.7, 0.75),
    )
    store_queues(store, run.id, project_corpus.corpus, result.alignment, project_corpus.reviews)
    corrected_alignment = project_corpus.reviews.apply_to_alignment(result.alignment)
    store_lexicon(
        store,
        run,
        project_corpus.corpus,
        project_corpus.pair_ids,
        corrected_alignment,
        morphology_supervision,
        scale_progress(progress, 0.75, 1),
    )
    return run


def align_pairs_incrementally(store: Store, project_id: int) -> None:
    """Align the pairs added or edited since the current run, using its saved model."""
    with store.read() as session:
        run = get_links_run(session, project_id)
        if not run or not _get_model_directory(store, run).is_dir():
            return
        has_links = exists().where(build_current_links_filter(run.id))
        max_pair_count = min(MAX_INCREMENTAL_PAIRS, run.pair_count)
        pairs = session.scalars(
            select(Pair)
            .where(build_visible_pair_filter(project_id), ~Pair.excluded, ~has_links)
            .limit(max_pair_count + 1)
        ).all()
        if not 0 < len(pairs) <= max_pair_count:
            return
        supervision = AlignmentSupervision(
            load_dictionary_rows(session, project_id), load_rejected_rows(session, project_id)
        )
        profiles = load_profiles(session, project_id)
    corpus = build_corpus(
        (
            (to_sentence_input(pair.source, pair.source_spans), to_sentence_input(pair.target, pair.target_spans))
            for pair in pairs
        ),
        profiles,
    )
    # A damaged or incompatible model only delays these links until the next run.
    with suppress(InputError):
        alignment = align_new_pairs(_get_model_directory(store, run), corpus, supervision)
        _store_links(store, run.id, [(pair.id, pair.revision) for pair in pairs], alignment, ignore_progress)


def publish_run(session: Session, run: AlignmentRun) -> None:
    session.execute(
        update(AlignmentRun)
        .where(AlignmentRun.project_id == run.project_id, AlignmentRun.state == "current")
        .values(state="replaced")
    )
    session.execute(update(AlignmentRun).where(AlignmentRun.id == run.id).values(state="current"))
    record_concurrent_deltas(session, run.project_id, run.id)


def load_alignment(session: Session, project_corpus: ProjectCorpus) -> Alignment | None:
    """Return the current run's machine links, or None unless it has them for the current revision of every pair."""
    if not (run := get_links_run(session, project_corpus.project_id)):
        return None
    query = select(MachineLinks.links).select_from(Pair).join(MachineLinks, build_current_links_filter(run.id))
    query = query.where(build_visible_pair_filter(project_corpus.project_id), ~Pair.excluded).order_by(Pair.id)
    packed_links = session.connection().scalars(query).all()
    return Alignment.from_packed(packed_links) if len(packed_links) == len(project_corpus.corpus) else None


def _get_model_directory(store: Store, run: AlignmentRun) -> Path:
    return store.get_run_directory(run.project_id, run.id) / "alignment"


def _store_links(
    store: Store,
    run_id: int,
    pair_revisions: Iterable[tuple[int, int]],
    alignment: Alignment,
    progress: ProgressCallback,
) -> None:
    """`pair_revisions` has the id and revision of each pair of `alignment`."""
    for batch_index, batch in enumerate(iter_batches(zip(pair_revisions, alignment.iter_packed_links(), strict=True))):
        progress("Saving the links", batch_index * BATCH_ROWS / len(alignment))
        with store.write_batch() as connection:
            connection.exec_driver_sql(
                "INSERT OR REPLACE INTO machine_links (run_id, pair_id, revision, links) VALUES (?, ?, ?, ?)",
                [(run_id, pair_id, revision, links) for (pair_id, revision), links in batch],
            )
