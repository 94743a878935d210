"""Bounded types for the parameters of pages and the API."""

from typing import Annotated, Any

from fastapi import Form
from pydantic import Field

from lexloom.common import limits
from lexloom.common.sides import Side


def declare_max_length(maximum: int) -> Any:
    """Put in the schema a limit that a service enforces, after normalization or only for changed values."""
    return Field(json_schema_extra={"maxLength": maximum})


def declare_max_items(maximum: int) -> Any:
    """`declare_max_length` for a list."""
    return Field(json_schema_extra={"maxItems": maximum})


Phrase = Annotated[str, Field(max_length=limits.MAX_PHRASE_CHARACTERS)]
StoredKey = Annotated[str, Field(max_length=limits.MAX_LINE_CHARACTERS)]
"""Identifies a stored word or entry, which can be as long as a line of an imported file."""
PastedText = Annotated[str, Field(max_length=limits.MAX_PASTED_BYTES)]
UserName = Annotated[str, declare_max_length(limits.MAX_USER_NAME_CHARACTERS)]
Password = Annotated[str, declare_max_length(limits.MAX_PASSWORD_CHARACTERS)]
ProjectName = Annotated[str, declare_max_length(limits.MAX_PROJECT_NAME_CHARACTERS)]
BoxText = Annotated[str, declare_max_length(limits.MAX_TRANSLATION_INPUT_CHARACTERS)]
SavedText = Annotated[str, declare_max_length(limits.MAX_SAVED_CHARACTERS)]
EntryPhrase = Annotated[str, declare_max_length(limits.MAX_PHRASE_CHARACTERS)]
EntryText = Annotated[str, declare_max_length(limits.MAX_TEXT_CHARACTERS)]
ENTRY_LIST_LIMIT = declare_max_items(limits.MAX_ENTRY_ITEMS)

PhraseField = Annotated[Phrase, Form()]
SideField = Annotated[Side, Form()]
NameField = Annotated[UserName, Form()]
PasswordField = Annotated[Password, Form()]
