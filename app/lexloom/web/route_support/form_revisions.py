"""Forms over shared state. Such a form sends every field, but saves only those that the person changed."""

import hashlib
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import Query
from pydantic import Field

from lexloom.common.errors import ConflictError, InputError
from lexloom.common.limits import MAX_PHRASE_CHARACTERS
from lexloom.services.access_control.revisions import merge_fields

FormRevision = Annotated[str, Field(max_length=MAX_PHRASE_CHARACTERS)]
"""A digest of each field as the form showed it."""

ExpectedRevision = Annotated[
    str | None,
    Query(max_length=MAX_PHRASE_CHARACTERS, description="The `revision` as read. If it has changed: 409"),
]


def encode_form_revision(fields: Mapping[str, Any]) -> str:
    return ".".join(_hash_fields(fields).values())


def merge_form(
    revision: str, submitted: Mapping[str, Any], current: Mapping[str, Any], labels: Mapping[str, str]
) -> dict[str, Any]:
    """Return `current` with the person's edits. Raise ConflictError if someone else changed an edited field."""
    base_digests = (revision or encode_form_revision(current)).split(".")
    if len(base_digests) != len(current):
        raise InputError(f"revision has {len(base_digests)} fields; this form has {len(current)}. Reload the page.")
    submitted_digests = _hash_fields({name: submitted[name] for name in current})
    merged_digests, conflicts = merge_fields(
        dict(zip(current, base_digests, strict=True)), submitted_digests, _hash_fields(current)
    )
    if conflicts:
        changed_fields = " and ".join(labels[name] for name in conflicts)
        raise ConflictError(
            f"Someone else has changed {changed_fields} since you opened this page, so nothing was saved. "
            "Reload the page to see the change."
        )
    return {name: (submitted if merged_digests[name] == submitted_digests[name] else current)[name] for name in current}


def _hash_fields(fields: Mapping[str, Any]) -> dict[str, str]:
    return {name: hashlib.sha256(repr(value).encode()).hexdigest()[:16] for name, value in fields.items()}
