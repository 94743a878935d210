"""The project's own dictionary entries."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from lexloom.common.limits import MAX_PHRASE_CHARACTERS, check_length
from lexloom.formats.dictionary.records import Entry, Example, Sense
from lexloom.services.access_control.commands import Command
from lexloom.services.lexicon.editing import entries
from lexloom.services.lexicon.repository.entries import StoredEntry
from lexloom.text.keys import normalize_phrase_key
from lexloom.web.api.lexicon_changes import ChangeOut
from lexloom.web.commands import EditLexiconCommand
from lexloom.web.dependencies import MAX_ID, ReadSession, ViewerAccess
from lexloom.web.fields import ENTRY_LIST_LIMIT, EntryPhrase, EntryText, StoredKey

router = APIRouter(prefix="/projects/{project_id}/entries", tags=["Entries"])

_VERSION_DESCRIPTION = "As read. If the entry has changed since, the answer is 409"


class ExampleBody(BaseModel, from_attributes=True):
    source: EntryText
    target: EntryText = ""
    origin: EntryPhrase = ""


class SenseBody(BaseModel, from_attributes=True):
    translations: Annotated[list[EntryPhrase], ENTRY_LIST_LIMIT] = []
    part_of_speech: EntryPhrase = ""
    definition: EntryText = ""
    note: EntryText = ""
    examples: Annotated[list[ExampleBody], ENTRY_LIST_LIMIT] = []
    place: int | None = Field(
        None, description="Send it back as read, and the sense keeps its history and other LIFT fields"
    )


class EntryIn(BaseModel):
    headword: EntryPhrase
    key: EntryPhrase = Field(
        "", description="The word of the text that it is for, if the headword is spelt differently"
    )
    homograph: int = Field(0, ge=0, le=999, description="Given automatically if left at 0")
    forms: Annotated[list[EntryPhrase], ENTRY_LIST_LIMIT] = []
    senses: Annotated[list[SenseBody], ENTRY_LIST_LIMIT] = []


class EntryChange(EntryIn):
    version: int = Field(description=_VERSION_DESCRIPTION)


class EntryOut(EntryChange):
    id: str
    is_reversed: bool = Field(description="After a swap of the languages: the headword is in the target language")


@router.post("", status_code=201)
def add_entry(command: EditLexiconCommand, body: EntryIn) -> EntryOut:
    return _save_entry(command, StoredEntry(Entry(""), ""), body, version=0)


@router.get("/{entry_id:path}")
def read_entry(session: ReadSession, access: ViewerAccess, entry_id: StoredKey) -> EntryOut:
    """A headword of the lexicon lists the ids of its entries."""
    return _serialize_entry(entries.get_entry(session, access.project.id, entry_id))


@router.put("/{entry_id:path}")
def change_entry(command: EditLexiconCommand, entry_id: StoredKey, body: EntryChange) -> EntryOut:
    with command.store.read() as session:
        previous_entry = entries.get_entry(session, command.project_id, entry_id)
    return _save_entry(command, previous_entry, body, body.version)


@router.delete("/{entry_id:path}")
def delete_entry(
    command: EditLexiconCommand,
    entry_id: StoredKey,
    version: Annotated[int | None, Query(ge=0, le=MAX_ID, description=_VERSION_DESCRIPTION)] = None,
) -> ChangeOut:
    return ChangeOut.model_validate(command.run(entries.delete_entry, entry_id, version))


def _save_entry(command: Command, previous_entry: StoredEntry, body: EntryIn, version: int) -> EntryOut:
    key = previous_entry.key
    if body.key != key:  # A stored key may exceed the limit.
        check_length("key", body.key, MAX_PHRASE_CHARACTERS)
        key = normalize_phrase_key(body.key, command.access.project.profiles[previous_entry.entry.is_reversed])
    draft = StoredEntry(_apply_entry_body(previous_entry.entry, body), key, version)
    return _serialize_entry(command.run(entries.save_entry, draft))


def _apply_entry_body(previous_entry: Entry, body: EntryIn) -> Entry:
    previous_senses: dict[int | None, Sense] = dict(enumerate(previous_entry.senses))
    senses = tuple(
        replace(
            previous_senses.pop(sense.place, Sense()),
            translations=tuple(sense.translations),
            part_of_speech=sense.part_of_speech,
            definition=sense.definition,
            note=sense.note,
            examples=tuple(Example(**example.model_dump()) for example in sense.examples),
            status="approved",
        )
        for sense in body.senses
    )
    return replace(
        previous_entry, headword=body.headword, homograph=body.homograph, forms=tuple(body.forms), senses=senses
    )


def _serialize_entry(stored_entry: StoredEntry) -> EntryOut:
    entry = stored_entry.entry
    senses = [
        SenseBody.model_validate(sense).model_copy(update={"place": index}) for index, sense in enumerate(entry.senses)
    ]
    return EntryOut.model_construct(
        id=entry.id,
        is_reversed=entry.is_reversed,
        version=stored_entry.change_id,
        headword=entry.headword,
        key=stored_entry.key,
        homograph=entry.homograph,
        forms=list(entry.forms),
        senses=senses,
    )
