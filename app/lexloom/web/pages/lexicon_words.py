"""A word's page: its entries, translations, forms and examples."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel, Field

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_LIST_ITEMS, MAX_PHRASE_CHARACTERS, check_length
from lexloom.common.sides import Side, order_by_side
from lexloom.services.corpus.pairs import get_pair
from lexloom.services.lexicon.editing import entries as editing
from lexloom.services.lexicon.editing import families
from lexloom.services.lexicon.queries.concordance import build_concordance, to_example
from lexloom.services.lexicon.queries.filed_forms import list_form_filings
from lexloom.services.lexicon.queries.proposals import find_open_correction, list_proposals
from lexloom.services.lexicon.queries.verdict_collisions import list_verdict_collisions
from lexloom.services.lexicon.queries.word_page import (
    find_similar_headwords,
    group_by_dictionary,
    partition_translations,
    resolve_back_translations,
)
from lexloom.services.lexicon.repository.changes import find_latest_applied_change
from lexloom.services.lexicon.repository.entries import load_entries_by_id
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.text.tokenizer import has_letter_or_digit
from lexloom.web.commands import EditLexiconCommand
from lexloom.web.dependencies import MAX_ID, ReadSession, ViewerAccess
from lexloom.web.fields import SideField, StoredKey
from lexloom.web.rendering import render_template
from lexloom.web.route_support.lexicon_notifications import render_change_notification

router = APIRouter(prefix="/projects/{project_id}/lexicon")

KeyField = Annotated[StoredKey, Form()]


class SelectedForms(BaseModel):
    side: Side = "source"
    forms: list[StoredKey] = Field([], max_length=MAX_LIST_ITEMS)


class MergeForm(BaseModel):
    side: Side = "source"
    key: StoredKey
    word: StoredKey
    translation: list[StoredKey] = Field([], max_length=MAX_LIST_ITEMS)
    verdict: list[families.MergedVerdict] = Field([], max_length=MAX_LIST_ITEMS)
    """Parallel to `translation`."""


@router.get("/word")
def show_word(
    request: Request,
    session: ReadSession,
    access: ViewerAccess,
    key: StoredKey,
    side: Side = "source",
    translation: StoredKey = "",
) -> Response:
    resolver = LexiconResolver(session, access.project.id, side)
    headword = resolver.resolve_headword(resolver.normalize_key(key))
    correction = find_open_correction(session, access.project.id, access.user.id, side)
    if correction and headword.key not in correction.change.details.get(side, ()):
        correction = None
    if correction and not headword.exists:
        # The correction took the last form from a headword that is not in the text.
        headword = resolver.resolve_headword(correction.key)
    if not headword.exists:
        # htmx would not show the page after a deletion if it came as an error.
        status = 200 if "hx-request" in request.headers else 404
        return render_template(request, "lexicon/word_not_found.html", status_code=status, side=side, text=key)
    selected_translation = headword.find_translation(resolver.opposite_families.get_headword_key(translation))
    entries = load_entries_by_id(
        session, resolver.project_id, {row.entry_id for row in headword.entry_rows + headword.related_entry_rows}
    )
    own_entry_ids = set(headword.entry_ids)
    return render_template(
        request,
        "lexicon/word.html",
        side=side,
        headword=headword,
        correction=correction,
        proposals=list_proposals(resolver, correction) if correction and access.can("edit_lexicon") else [],
        form_filings=list_form_filings(resolver, headword, getattr(access.project, f"{side}_tag")),
        collisions=list_verdict_collisions(session, [headword]),
        selected_translation=selected_translation,
        translation_groups=partition_translations(headword),
        entries=sorted(
            (stored_entry for key, stored_entry in entries.items() if key in own_entry_ids),
            key=lambda stored_entry: stored_entry.entry.homograph,
        ),
        latest_change=find_latest_applied_change(session, access.project.id, access.user.id),
        related_entries=group_by_dictionary(
            session, [stored_entry for key, stored_entry in entries.items() if key not in own_entry_ids]
        ),
        concordance=build_concordance(resolver, headword, selected_translation),
        back_translations=resolve_back_translations(resolver, headword),
        similar_headwords=find_similar_headwords(resolver, headword),
    )


@router.get("/examples")
def list_examples(
    request: Request,
    session: ReadSession,
    access: ViewerAccess,
    key: StoredKey,
    side: Side = "source",
    translation: StoredKey = "",
    after: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
) -> Response:
    resolver = LexiconResolver(session, access.project.id, side)
    headword = resolver.resolve_headword(key)
    selected_translation = headword.find_translation(translation)
    concordance_page = build_concordance(resolver, headword, selected_translation, after)
    return render_template(
        request,
        "lexicon/examples.html",
        side=side,
        headword=headword,
        selected_translation=selected_translation,
        concordance=concordance_page,
    )


@router.post("/translations")
def add_translation(
    request: Request,
    command: EditLexiconCommand,
    key: KeyField,
    translation: KeyField,
    side: SideField = "source",
    pair_id: Annotated[int, Form(ge=0, le=MAX_ID)] = 0,
) -> Response:
    """Put a translation in the word's entry, and pin a pair to it if one is given."""
    if not has_letter_or_digit(translation):
        raise InputError("Type a translation first.")
    with command.store.read() as read_session:
        headword = LexiconResolver(read_session, command.project_id, side).resolve_headword(key)
        example = to_example(get_pair(read_session, command.project_id, pair_id)) if pair_id else None
    # Only stored words may exceed the limit. Others are rejected before they are tokenized under the write lock.
    if not headword.exists:
        check_length("key", key, MAX_PHRASE_CHARACTERS)
    if all(translation != stored.text for stored in headword.translations):
        check_length("translation", translation, MAX_PHRASE_CHARACTERS)
    source, target = order_by_side(side, headword.text, translation.strip())
    listed_source_keys = (row.source_key for row in headword.entry_rows if row.source == source)
    change = command.run(
        editing.add_translation,
        source=source,
        target=target,
        key=next(listed_source_keys, headword.key if side == "source" else ""),
        part_of_speech=headword.part_of_speech,
        example=example,
    )
    return render_change_notification(request, change)


@router.post("/families/split")
def split_family(
    request: Request,
    command: EditLexiconCommand,
    selection: Annotated[SelectedForms, Form()],
) -> Response:
    return render_change_notification(request, families.split_family(command, selection.side, selection.forms))


@router.post("/families/merge")
def merge_families(request: Request, command: EditLexiconCommand, form: Annotated[MergeForm, Form()]) -> Response:
    """If the families have opposite verdicts, respond with a form that asks which to keep."""
    verdicts = dict(zip(form.translation, form.verdict, strict=False))
    try:
        change = families.merge_families(command, form.side, word=form.word, into=form.key, verdicts=verdicts)
    except families.VerdictConflictError as error:
        return render_template(
            request, "lexicon/merge_conflicts.html", form=form, side=form.side, conflicts=error.conflicts
        )
    return render_change_notification(request, change)


@router.post("/families/headword")
def set_headword(
    request: Request,
    command: EditLexiconCommand,
    selection: Annotated[SelectedForms, Form()],
) -> Response:
    if len(selection.forms) != 1:
        raise InputError("Tick the one form that should be the headword.")
    return render_change_notification(request, families.set_headword(command, selection.side, selection.forms[0]))
