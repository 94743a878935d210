"""The entry editing form."""

from dataclasses import replace
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel, Field

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_ENTRY_CHARACTERS
from lexloom.formats.dictionary.records import Entry, Example, Sense
from lexloom.lexicon.entry_versions.merging import Resolution
from lexloom.lexicon.resolver.records import Headword
from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.lexicon.editing import entries
from lexloom.services.lexicon.repository.entries import StoredEntry
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.web.commands import EditLexiconCommand
from lexloom.web.dependencies import MAX_ID, ReadSession, require_action
from lexloom.web.fields import ENTRY_LIST_LIMIT, EntryPhrase, EntryText, Phrase, StoredKey, declare_max_length
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.route_support.lexicon_notifications import render_change_notification

router = APIRouter(prefix="/projects/{project_id}/lexicon")

WORD_SEPARATOR = "; "


class EntryForm(BaseModel):
    """Senses and examples are submitted as parallel lists. `example_sense` references a value in `sense`."""

    entry_id: StoredKey = ""
    version: int = Field(0, ge=0, le=MAX_ID)
    key: StoredKey = ""
    headword: EntryPhrase = ""
    homograph: str = Field("", pattern=r"^[0-9]{0,3}$")
    forms: EntryText = ""
    sense: Annotated[list[Phrase], ENTRY_LIST_LIMIT] = []
    """Each sense's index in `version`, or any other identifier for a new sense."""
    translations: Annotated[list[Annotated[str, declare_max_length(MAX_ENTRY_CHARACTERS)]], ENTRY_LIST_LIMIT] = []
    part_of_speech: Annotated[list[EntryPhrase], ENTRY_LIST_LIMIT] = []
    definition: Annotated[list[EntryText], ENTRY_LIST_LIMIT] = []
    note: Annotated[list[EntryText], ENTRY_LIST_LIMIT] = []
    example_sense: Annotated[list[Phrase], ENTRY_LIST_LIMIT] = []
    example_source: Annotated[list[EntryText], ENTRY_LIST_LIMIT] = []
    example_target: Annotated[list[EntryText], ENTRY_LIST_LIMIT] = []
    example_origin: Annotated[list[EntryPhrase], ENTRY_LIST_LIMIT] = []
    conflict: Annotated[list[Phrase], ENTRY_LIST_LIMIT] = []
    resolution: Annotated[list[Resolution], ENTRY_LIST_LIMIT] = []
    """Parallel to `conflict`."""
    resolved_version: int = Field(0, ge=0, le=MAX_ID)
    """The colleague's version that `resolution` was chosen against."""


@router.get("/entry")
def show_entry_form(
    request: Request,
    session: ReadSession,
    access: Annotated[ProjectAccess, require_action("edit_lexicon")],
    entry_id: StoredKey = "",
    key: StoredKey = "",
    homograph: bool = False,
) -> Response:
    resolver = LexiconResolver(session, access.project.id)
    if entry_id:
        draft = entries.get_entry(session, access.project.id, entry_id)
        resolver = resolver.create_opposite() if draft.entry.is_reversed else resolver
        headword = resolver.resolve_headword(draft.key)
    else:
        headword = resolver.resolve_headword(resolver.normalize_key(key))
        initial_entry = Entry(headword.text if headword.exists else key, () if homograph else _suggest_senses(headword))
        draft = StoredEntry(initial_entry, headword.key if headword.forms else "")
    return render_template(
        request, "lexicon/entry_form.html", side=resolver.side, draft=draft, headword=headword, empty_sense=Sense()
    )


@router.post("/entry")
def submit_entry_form(request: Request, command: EditLexiconCommand, form: Annotated[EntryForm, Form()]) -> Response:
    """If a colleague has changed the same fields, respond with a fragment that asks which values to keep."""
    project_id = command.project_id
    with command.store.read() as session:
        base = entries.get_entry(session, project_id, form.entry_id, form.version).entry if form.entry_id else Entry("")
        resolver = LexiconResolver(session, project_id, "target" if base.is_reversed else "source")
        is_in_corpus = bool(resolver.resolve_headword(form.key).forms)
    keeps_key = is_in_corpus or (form.entry_id and form.headword == base.headword)
    draft = StoredEntry(_apply_entry_form(base, form), form.key if keeps_key else "", form.version)
    resolutions = dict(zip(form.conflict, form.resolution, strict=False))
    try:
        saved_entry = command.run(entries.save_merged_entry, draft, resolutions, form.resolved_version)
    except entries.EntryConflictError as error:
        return render_template(
            request, "lexicon/entry_conflicts.html", conflicts=error.conflicts, version=error.version
        )
    query = {"key": saved_entry.key} | ({"side": "target"} if base.is_reversed else {})
    return build_redirect(request, f"/projects/{project_id}/lexicon/word?{urlencode(query)}")


@router.post("/entry/delete")
def delete_entry(
    request: Request,
    command: EditLexiconCommand,
    entry_id: Annotated[StoredKey, Form()],
    version: Annotated[int | None, Form(ge=0, le=MAX_ID)] = None,
) -> Response:
    return render_change_notification(request, command.run(entries.delete_entry, entry_id, version))


def _suggest_senses(headword: Headword) -> tuple[Sense, ...]:
    """Return one sense per approved translation, or else one for the best translation."""
    candidates = [
        translation
        for translation in headword.translations
        if translation.status != "rejected" and not translation.entry_rows
    ]
    selected_translations = [
        translation for translation in candidates if translation.status == "approved"
    ] or candidates[:1]
    return tuple(Sense((translation.text,), headword.part_of_speech) for translation in selected_translations)


def _apply_entry_form(stored_entry: Entry, form: EntryForm) -> Entry:
    """Return `stored_entry` updated from `form`. Fields absent from the form, such as LIFT residue, are preserved."""
    sense_columns = form.sense, form.translations, form.part_of_speech, form.definition, form.note
    example_columns = form.example_sense, form.example_source, form.example_target, form.example_origin
    if any(len(set(map(len, columns))) > 1 for columns in (sense_columns, example_columns)):
        raise InputError("Part of the form is missing. Load the page again.")
    old_senses = {str(index): sense for index, sense in enumerate(stored_entry.senses)}
    old_examples = {
        Example(*map(_normalize_form_text, example)): example
        for sense in stored_entry.senses
        for example in sense.examples
    }
    examples_by_sense: dict[str, list[Example]] = {}
    for sense_name, *texts in zip(*example_columns, strict=True):
        if any(text.strip() for text in texts[:2]):
            example = Example(*map(_normalize_form_text, texts))
            examples_by_sense.setdefault(sense_name, []).append(old_examples.get(example, example))
    edited_senses = []
    for sense_name, translations, part_of_speech, definition, note in zip(*sense_columns, strict=True):
        old_sense = old_senses.pop(sense_name, None) or Sense(id=entries.create_sense_id())
        edited_senses.append(
            replace(
                old_sense,
                translations=_parse_word_list(translations, old_sense.translations),
                part_of_speech=_parse_text(part_of_speech, old_sense.part_of_speech),
                definition=_parse_text(definition, old_sense.definition),
                note=_parse_text(note, old_sense.note),
                examples=tuple(examples_by_sense.get(sense_name, ())),
                status="approved",
            )
        )
    forms = _parse_word_list(form.forms, stored_entry.forms)
    return replace(
        stored_entry,
        headword=form.headword,
        homograph=int(form.homograph or 0),
        forms=forms,
        senses=tuple(edited_senses),
    )


def _normalize_form_text(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def _parse_text(text: str, stored_text: str) -> str:
    """Keep `stored_text` if only the form's normalization differs, so that the field is not recorded as written."""
    text = _normalize_form_text(text)
    return stored_text if text == _normalize_form_text(stored_text) else text


def _parse_word_list(text: str, stored_words: tuple[str, ...]) -> tuple[str, ...]:
    """Split `text`, unless it is unchanged: an imported word may contain the separator."""
    if text == WORD_SEPARATOR.join(stored_words):
        return stored_words
    return tuple(filter(None, map(str.strip, text.split(WORD_SEPARATOR.strip()))))
