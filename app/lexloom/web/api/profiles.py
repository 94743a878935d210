"""A project's language profiles: the rules for what a word is."""

from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from lexloom.common.limits import MAX_ALPHABET_CHARACTERS, MAX_PROFILE_ITEM_LENGTH, MAX_PROFILE_ITEMS
from lexloom.common.sides import Side
from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.profiles.previews import ExampleTopic, list_profile_examples, preview_profile_change
from lexloom.services.profiles.requested_profiles import change_profile, has_pending_profiles, load_requested_profile
from lexloom.text.profile import CaseRule, JoiningRule, LanguageProfile
from lexloom.text.profile_files import ProfileSettings, serialize_profile
from lexloom.web.api.jobs import JobOut
from lexloom.web.commands import ChangeSettingsCommand
from lexloom.web.dependencies import ReadSession, require_action
from lexloom.web.rendering import stream_download

router = APIRouter(prefix="/projects/{project_id}/settings/profile", tags=["Language profiles"])

SettingsAccess = Annotated[ProjectAccess, require_action("change_settings")]
Item = Annotated[str, Field(max_length=MAX_PROFILE_ITEM_LENGTH)]


class ProfileFields(BaseModel, extra="forbid"):
    """The fields of a profile file. In a change, a field that is absent or null stays as it is."""

    letter_marks: list[Item] | None = Field(None, max_length=MAX_PROFILE_ITEMS)
    marked_words: list[Item] | None = Field(None, max_length=MAX_PROFILE_ITEMS)
    hyphens: JoiningRule | None = None
    apostrophes: JoiningRule | None = None
    elisions: list[Item] | None = Field(None, max_length=MAX_PROFILE_ITEMS)
    case: CaseRule | None = None
    spellings: list[tuple[Item, Item]] | None = Field(
        None, max_length=MAX_PROFILE_ITEMS, description="All replacements in order, each as [spelling, replacement]"
    )
    zero_width_spaces: JoiningRule | None = None
    spaced: bool | None = None
    markup: bool | None = None
    alphabet: str | None = Field(None, max_length=MAX_ALPHABET_CHARACTERS)

    def to_settings(self) -> ProfileSettings:
        settings = self.model_dump(exclude_none=True)
        return settings if self.spellings is None else settings | {"spellings": dict(self.spellings)}


class ProfileOut(BaseModel):
    profile: ProfileFields
    is_pending: bool = Field(description="Whether a job has still to apply a change of either profile")
    examples: dict[ExampleTopic, list[list[str]]] = Field(description="Frequent pieces of the text, as tokens")


class BoundaryChangeOut(BaseModel):
    old_tokens: list[str]
    new_tokens: list[str]
    sentence: str


class ProfilePreviewOut(BaseModel):
    profile: ProfileFields
    pair_count: int
    changed_pair_count: int
    boundary_changes: list[BoundaryChangeOut]
    merged_spellings: list[list[str]]
    separated_spellings: list[list[str]]


class ProfileChangeOut(BaseModel):
    job: JobOut | None = Field(description="The job that applies the change; null if no rule for words changed")


@router.get("")
def read_profile(session: ReadSession, access: SettingsAccess, side: Side = "source") -> ProfileOut:
    return ProfileOut(
        profile=_serialize_fields(load_requested_profile(session, access.project, side)),
        is_pending=has_pending_profiles(access.project),
        examples=list_profile_examples(session, access.project, side),
    )


@router.post("/preview")
def preview_profile(
    session: ReadSession, access: SettingsAccess, body: ProfileFields, side: Side = "source"
) -> ProfilePreviewOut:
    """What a change would do to the project's text. Nothing is saved."""
    preview = preview_profile_change(session, access.project, side, body.to_settings())
    changes: list[dict[str, Any]] = [change._asdict() for change in preview.boundary_changes]
    return ProfilePreviewOut(
        **vars(preview) | {"profile": _serialize_fields(preview.profile), "boundary_changes": changes}
    )


@router.patch("")
def update_profile(command: ChangeSettingsCommand, body: ProfileFields, side: Side = "source") -> ProfileChangeOut:
    """One change in the history, where it can be undone."""
    job = command.run(change_profile, side, body.to_settings())
    return ProfileChangeOut(job=JobOut.model_validate(job) if job else None)


@router.get("/export")
def download_profile(session: ReadSession, access: SettingsAccess, side: Side = "source") -> Response:
    """The TOML file that `--source-profile` and `--target-profile` take."""
    document = serialize_profile(load_requested_profile(session, access.project, side))
    name = f"{getattr(access.project, side).name} profile.toml"
    return stream_download([document], name=name, media_type="application/toml")


def _serialize_fields(profile: LanguageProfile) -> ProfileFields:
    return ProfileFields(**profile.to_json() | {"spellings": list(profile.spellings.items())})
