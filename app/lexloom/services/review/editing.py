"""Validate and save edits of one pair."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError, InputError
from lexloom.common.limits import MAX_EDITED_WORDS, MAX_TEXT_CHARACTERS, check_count, check_length
from lexloom.services.access_control.commands import Command, CommandContext
from lexloom.services.review.link_remapping import remap_links, replace_sentence_text
from lexloom.services.review.pair_state import LinkAnnotation, PairState, TokenizedSentence
from lexloom.services.review.reviewed_pairs import ReviewedPair, get_reviewed_pair
from lexloom.services.review.saving import save_pair_state
from lexloom.storage.tables.reviews import ReviewAction
from lexloom.text.tokenizer import Span


class PairEdit(NamedTuple):
    """A field that is None is unchanged."""

    links: Sequence[LinkAnnotation] | None
    approved: bool | None
    flagged: bool | None
    note: str | None
    excluded: bool | None


class SentenceEdit(NamedTuple):
    """New text, new token spans, or both."""

    text: str | None
    spans: list[Span] | None


def get_pair_at_version(session: Session, project_id: int, pair_id: int, version: int) -> ReviewedPair:
    """Return the pair. Raise ConflictError if its current version is not `version`."""
    current = get_reviewed_pair(session, project_id, pair_id)
    if current.version != version:
        raise ConflictError(
            f"This pair is now at version {current.version}, but the change was made to version {version}. "
            "Nothing was saved."
        )
    return current


def edit_pair(context: CommandContext, pair_id: int, version: int, edit: PairEdit) -> ReviewedPair:
    current = get_pair_at_version(context.session, context.project_id, pair_id, version)
    state = apply_pair_edit(current.state, edit)
    return save_pair_state(context, current, state, _classify_action(current.state, state))


def apply_pair_edit(before: PairState, edit: PairEdit) -> PairState:
    state = before
    if edit.links is not None:
        _validate_annotations(edit.links, state)
        state = state.with_annotations(edit.links)
    if edit.approved or (edit.approved is None and before.approval == "person"):
        state = state.with_approval("person")
    elif edit.approved is not None or state.annotations != before.annotations:
        state = replace(state, approval=None)
    return replace(
        state,
        flagged=state.flagged if edit.flagged is None else edit.flagged,
        note=state.note if edit.note is None else edit.note,
        excluded=state.excluded if edit.excluded is None else edit.excluded,
    )


def edit_text(command: Command, pair_id: int, version: int, source: SentenceEdit, target: SentenceEdit) -> ReviewedPair:
    """Links are remapped before the write lock is taken, and the version is checked again under it."""
    with command.store.read() as session:
        state = get_pair_at_version(session, command.project_id, pair_id, version).state
    state = apply_text_edit(state, source, target)
    with command.open_transaction() as context:
        current = get_pair_at_version(context.session, context.project_id, pair_id, version)
        return current if state.has_same_tokens(current.state) else save_pair_state(context, current, state, "text")


def apply_text_edit(state: PairState, source: SentenceEdit, target: SentenceEdit) -> PairState:
    return remap_links(state, _apply_edit("source", state.source, source), _apply_edit("target", state.target, target))


def _apply_edit(side: str, old: TokenizedSentence, edit: SentenceEdit) -> TokenizedSentence:
    """The limits apply only to a side that changes, since an imported sentence may exceed them."""
    text, spans = old.text if edit.text is None else edit.text, edit.spans
    if text == old.text and spans in (None, old.spans):
        return old
    check_length(f"{side}.text", text, MAX_TEXT_CHARACTERS)
    check_count(f"{side}.text", len(old.with_text(text).spans if spans is None else spans), "words", MAX_EDITED_WORDS)
    if old.text.strip() and not text.strip():
        raise InputError("A sentence cannot be emptied. To leave this pair out, exclude it.")
    if spans is None:
        return replace_sentence_text(old, text)
    previous_end = 0
    for start, end in spans:
        if not previous_end <= start < end <= len(text) or not text[start:end].strip():
            raise InputError(f"The word from {start} to {end} is blank, out of order, or outside the sentence.")
        previous_end = end
    if text.strip() and not spans:
        raise InputError("A sentence needs at least one word.")
    return old.with_text(text, spans)


def _validate_annotations(annotations: Sequence[LinkAnnotation], state: PairState) -> None:
    for annotation in annotations:
        for side, index, sentence in (
            ("source", annotation.source, state.source),
            ("target", annotation.target, state.target),
        ):
            if index is not None and not 0 <= index < len(sentence.spans):
                raise InputError(
                    f"There is no {side} word {index}: that side has {len(sentence.spans)} words, counted from 0."
                )
        if annotation.endpoints == (None, None):
            raise InputError("A link needs a source word, a target word or both.")
        if None in annotation.endpoints and (annotation.kind != "sure" or annotation.confidence is not None):
            raise InputError("“No counterpart” cannot be possible, rejected or the machine's.")
        if annotation.by == "machine" and (annotation.kind != "sure" or annotation.confidence is None):
            raise InputError("A machine link is sure and has a confidence.")
    endpoints = {annotation.endpoints for annotation in annotations}
    if len(endpoints) < len(annotations):
        raise InputError("The same link is given twice.")
    for annotation in annotations:
        if annotation.is_link and endpoints.intersection(annotation.null_endpoints):
            raise InputError(
                f"The link {annotation.source}-{annotation.target} has a word that is also said to have no counterpart."
            )


def _classify_action(before: PairState, after: PairState) -> ReviewAction:
    if after.approval == "person" != before.approval:
        return "approve"
    if after.excluded != before.excluded:
        return "exclude"
    return "note" if (after.annotations, after.approval) == (before.annotations, before.approval) else "links"
