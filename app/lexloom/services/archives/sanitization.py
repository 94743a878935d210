"""Validate the archived values that later take effect on the server."""

from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, StrictBool, TypeAdapter, ValidationError
from sqlalchemy import Table

from lexloom.common.errors import InputError
from lexloom.services.alignment_runs.settings import AlignmentChoices
from lexloom.text.profile_files import build_profile


def _validate_profile_settings(settings: dict[str, Any]) -> dict[str, Any]:
    try:
        build_profile(settings)
    except InputError as error:
        raise ValueError(str(error)) from None
    return settings


_ProfileSettings = Annotated[dict[str, Any], AfterValidator(_validate_profile_settings)]


class _InferredProfile(BaseModel):
    tag: str
    had_text: bool
    profile: _ProfileSettings


class _ProjectProfiles(BaseModel):
    stored_profiles: tuple[_ProfileSettings, _ProfileSettings] | None
    inferred_profiles: tuple[_InferredProfile, _InferredProfile] | None
    source_profile_settings: _ProfileSettings
    target_profile_settings: _ProfileSettings


_OBJECT_COLUMNS = ("import_id", "ban_id", "text_id")
_FIELD_VALIDATORS: frozendict[tuple[str, ...], TypeAdapter] = frozendict(
    {
        ("import_id", "state"): TypeAdapter(Literal["published", "removed"]),
        ("ban_id", "is_lifted"): TypeAdapter(StrictBool),
        ("text_id", "is_removed"): TypeAdapter(StrictBool),
        ("custom_name",): TypeAdapter(str),
        ("languages",): TypeAdapter(tuple[tuple[str, str], tuple[str, str]]),
        ("orientation",): TypeAdapter(Annotated[int, Field(strict=True, ge=0, le=3)]),
        ("alignment_settings",): TypeAdapter(dict[str, Any]),
        ("source_profile_settings",): TypeAdapter(_ProfileSettings),
        ("target_profile_settings",): TypeAdapter(_ProfileSettings),
    }
)
"""The attributes that an undo may set, by the column of their object, if it is not the project, and their name."""


def sanitize_alignment_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Validate `settings` and drop the encoder, so that an archive cannot trigger a model download."""
    try:
        choices = TypeAdapter(AlignmentChoices).validate_python(settings)
    except ValidationError:
        raise InputError("The archive's alignment settings are not ones that this release knows.") from None
    return {name: value for name, value in asdict(replace(choices, encoder=None)).items() if name in settings}


def validate_project_profiles(row: dict[str, Any]) -> None:
    try:
        _ProjectProfiles.model_validate(row)
    except ValidationError as error:
        raise InputError(f"The archive's language profiles are invalid: {error.errors()[0]['msg']}") from None


def validate_key_histories(table: Table, row: dict[str, Any]) -> None:
    for name, history in row.items():
        if history is not None and name.endswith("_history"):  # noqa: SIM102
            if not isinstance(history, dict) or not all(isinstance(key, str) for key in history.values()):
                raise InputError(f"The archive is damaged: {table.name}.jsonl has an invalid {name}.")


def sanitize_field_change(row: dict[str, Any]) -> None:
    """Validate a row of `field_changes` in place. An undo assigns its values to the attribute that it names."""
    for name in ("before", "after"):
        try:
            _FIELD_VALIDATORS[*filter(row.get, _OBJECT_COLUMNS), row["field"]].validate_python(row[name])
        except KeyError, ValidationError:
            raise InputError(
                f"The archive is damaged: field_changes.jsonl has an invalid change of {row['field'][:60]!r}."
            ) from None
        if row["field"] == "alignment_settings":
            row[name] = sanitize_alignment_settings(row[name])
