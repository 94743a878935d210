"""Import approved links from a file in Pharaoh format."""

import uuid
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from sqlalchemy.orm import Session

from lexloom.alignment.evaluation.gold_matching import map_overlapping_tokens, match_gold_rows, project_links
from lexloom.alignment.pharaoh import GoldRow
from lexloom.common.progress import ProgressCallback
from lexloom.formats.records import RawPair
from lexloom.services.access_control.commands import Command, CommandContext
from lexloom.services.change_log.changesets import publish_changeset
from lexloom.services.corpus.current_run import request_alignment
from lexloom.services.corpus.imports import publish_import, stage_import
from lexloom.services.corpus.pairs import build_import_filter, build_visible_pair_filter
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.services.jobs.job_queue import submit_job
from lexloom.services.review.bulk_saving import BulkSave, create_staging_changeset
from lexloom.services.review.link_export import format_pharaoh_row
from lexloom.services.review.link_remapping import drop_conflicting_null_links, remap_links
from lexloom.services.review.pair_state import Approval, LinkAnnotation, PairState, TokenizedSentence
from lexloom.services.review.project_corpus import load_pair_corpus
from lexloom.services.review.reviewed_pairs import ReviewedPair
from lexloom.storage.database import Store
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.jobs import Job
from lexloom.storage.tables.pairs import Import, Pair
from lexloom.text.keys import to_word_key

_RowOutcome = Literal["changed", "same", "kept", "excluded"]


class LinkImportOptions(NamedTuple):
    name: str
    by: Approval
    overwrite: bool


@dataclass
class LinkImportResult:
    added: int
    """The number of rows added as new pairs."""
    unmatched: int
    """The number of rows that match no pair and were not added."""
    changed: int = 0
    same: int = 0
    kept: int = 0
    """The number of pairs whose manual links were not overwritten."""
    excluded: int = 0


class StagedLinkImport(NamedTuple):
    changeset_id: int
    save: BulkSave[_RowOutcome]
    text_import: Import | None
    added_count: int
    unmatched_count: int


def request_link_import(command: Command, stream: BinaryIO, options: LinkImportOptions) -> Job:
    path = get_link_upload_path(command.store, command.project_id, uuid.uuid4().hex)
    with command.open_transaction_with_file(stream, path) as context:
        return submit_job(
            context.session,
            project_id=context.project_id,
            author_id=context.user_id,
            kind="import_links",
            title="Importing links",
            payload={"file": path.name, **options._asdict()},
        )


def get_link_upload_path(store: Store, project_id: int, name: str) -> Path:
    return store.get_project_directory(project_id) / "link-uploads" / name


def stage_link_import(
    command: Command, rows: Sequence[GoldRow], options: LinkImportOptions, progress: ProgressCallback
) -> StagedLinkImport:
    """Stage the approval of each row's pair, and the missing pairs if the author may add text. Call only from a job."""
    progress("Finding the pairs", 0)
    pair_ids, text_import = _match_pair_ids(command, rows, None), None
    missing_rows = [row for row, pair_id in zip(rows, pair_ids, strict=True) if pair_id is None]
    if missing_rows and command.access.can("manage_text"):
        text_import = _stage_missing_pairs(command, options.name, missing_rows)
        pair_ids = _match_pair_ids(command, rows, text_import)
    rows_by_pair_id = {pair_id: row for pair_id, row in zip(pair_ids, rows, strict=True) if pair_id}
    changeset_id = command.run(create_staging_changeset, "link_import", f"Imported links from {options.name}")
    save = BulkSave(command.project_id, "import", partial(_apply_rows, rows_by_pair_id, options))
    save.prepare_pairs(command.store, list(rows_by_pair_id), changeset_id, progress)
    added_count = len(missing_rows) - pair_ids.count(None)
    return StagedLinkImport(changeset_id, save, text_import if added_count else None, added_count, pair_ids.count(None))


def publish_link_import(context: CommandContext, staged: StagedLinkImport) -> LinkImportResult:
    publish_changeset(changeset := context.session.get_one(Changeset, staged.changeset_id))
    if staged.text_import:
        context.access.require("manage_text")
        publish_import(context.session, staged.text_import, [], changeset)
    changeset.change_count = staged.save.publish_pairs(context.session, changeset) or staged.added_count
    if changeset.change_count:
        request_alignment(context.session, project_id=context.project_id, author_id=context.user_id)
    outcome_counts: Counter[str] = Counter(staged.save.outcomes.values())
    return LinkImportResult(staged.added_count, staged.unmatched_count, **outcome_counts)


def _match_pair_ids(command: Command, rows: Sequence[GoldRow], staged_import: Import | None) -> list[int | None]:
    """Among pairs with the same text, a row matches an excluded one last."""
    is_visible = build_visible_pair_filter(command.project_id)
    conditions = [is_visible & ~Pair.excluded, is_visible & Pair.excluded]
    if staged_import:
        conditions.append(build_import_filter(staged_import.id) & ~is_visible)
    with command.store.read() as session:
        corpus, pair_ids, _ = load_pair_corpus(session, load_profiles(session, command.project_id), *conditions)
    return [
        int(pair_ids[index]) if index < len(pair_ids) else None
        for index in match_gold_rows(corpus, rows).pair_index_by_row
    ]


def _stage_missing_pairs(command: Command, name: str, rows: list[GoldRow]) -> Import:
    pairs = (
        RawPair(" ".join(row.source), " ".join(row.target), name, row.location.rpartition(", ")[2]) for row in rows
    )
    return stage_import(
        command.store, project_id=command.project_id, author_id=command.user_id, name=name, fingerprint="", rows=pairs
    )


def _apply_rows(
    rows_by_pair_id: Mapping[int, GoldRow], options: LinkImportOptions, _: Session, pairs: list[ReviewedPair]
) -> Iterator[tuple[PairState, _RowOutcome]]:
    for pair, _review, old in pairs:
        new = _apply_row(old, rows_by_pair_id[pair.id], options.by)
        if old.excluded:
            yield old, "excluded"
        elif old.approval in (options.by, "person") and format_pharaoh_row(old) == format_pharaoh_row(new):
            yield old, "same"
        elif not options.overwrite and _has_manual_decisions(old, new):
            yield old, "kept"
        else:
            yield new, "changed"


def _has_manual_decisions(old: PairState, new: PairState) -> bool:
    """Whether `old` was edited individually, or has a decision made word by word that `new` contradicts."""
    if old.approval == "person" or any(annotation.by == "person" for annotation in old.annotations):
        return True
    linked_endpoints = {annotation.endpoints for annotation in new.annotations if annotation.is_link}
    return any(
        annotation.is_link != (annotation.endpoints in linked_endpoints)
        for annotation in remap_links(old, new.source, new.target).annotations
        # After a bulk approval, the accepted links are no longer distinguishable from the machine's.
        if annotation.by == "bulk" and not (old.approval and annotation.is_link)
    )


def _apply_row(state: PairState, row: GoldRow, by: Approval) -> PairState:
    """Rejections and NULL alignments, which the file format lacks, are kept unless the row contradicts them."""
    source, target = (
        _apply_token_boundaries(state.source, row.source),
        _apply_token_boundaries(state.target, row.target),
    )
    token_mappings = map_overlapping_tokens(row.source, source.words), map_overlapping_tokens(row.target, target.words)
    links = [LinkAnnotation(i, j, "possible", by) for i, j in project_links(row.links.possible, *token_mappings)]
    links += [LinkAnnotation(i, j, "sure", by) for i, j in project_links(row.links.sure, *token_mappings)]
    state = state.with_annotations(annotation for annotation in state.annotations if not annotation.is_link)
    state = remap_links(state, source, target)
    return state.with_annotations(drop_conflicting_null_links([*state.annotations, *links])).with_approval(by)


def _apply_token_boundaries(sentence: TokenizedSentence, tokens: list[str]) -> TokenizedSentence:
    """Split `sentence` into `tokens`, so that an export reproduces the file's token indexes."""
    if [to_word_key(token, sentence.profile) for token in tokens] == sentence.keys:
        return sentence
    character_offsets = [index for index, character in enumerate(sentence.text) if not character.isspace()]
    ends = list(accumulate((len("".join(token.split())) for token in tokens), initial=0))
    if ends[-1] != len(character_offsets) or len(set(ends)) < len(ends):
        return sentence
    return sentence.with_text(
        sentence.text, ((character_offsets[start], character_offsets[end - 1] + 1) for start, end in pairwise(ends))
    )
