"""A project: a language pair and its settings."""

import json
from datetime import datetime
from enum import IntFlag
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from lexloom.common.sides import SIDES, Side
from lexloom.storage.tables.base import AUTOINCREMENT_IDS, Base, CreatedAt, Id
from lexloom.text.languages import Language
from lexloom.text.profile import LanguageProfile, ProfilePair
from lexloom.text.profile_files import deserialize_profile


class Swap(IntFlag):
    """What a swap exchanges between the source and target sides."""

    TEXT = 1
    LANGUAGES = 2


class Project(Base):
    __tablename__ = "projects"
    __table_args__ = AUTOINCREMENT_IDS

    id: Mapped[Id]
    name: Mapped[str]
    has_automatic_name: Mapped[bool] = mapped_column(default=False, server_default="0")
    source_tag: Mapped[str]
    source_name: Mapped[str]
    target_tag: Mapped[str]
    target_name: Mapped[str]
    alignment_settings: Mapped[dict[str, Any]] = mapped_column(default=dict)
    public_key: Mapped[str | None] = mapped_column(unique=True)
    """The last segment of the published lexicon's URL; None while it is not published."""
    created_at: Mapped[CreatedAt]
    deleted_at: Mapped[datetime | None]
    orientation: Mapped[int] = mapped_column(default=0, server_default="0")
    """The requested `Swap` flags, relative to the project as it was created."""
    stored_orientation: Mapped[int] = mapped_column(default=0, server_default="0")
    """The orientation of the stored rows. A job makes it equal to `orientation`."""
    swap_count: Mapped[int] = mapped_column(default=0, server_default="0")
    """Incremented when a swap starts and ends, and when a profile changes the tokens or keys.

    A write from a page with another count is rejected.
    """
    swap_checkpoint: Mapped[list[Any] | None]
    """[step index, last rowid] while the rows are partly swapped, when nothing else may read or write them."""
    stored_profiles: Mapped[list[Any] | None]
    """The source and target profiles of the stored tokens and keys. None means the rules of release 0.1."""
    inferred_profiles: Mapped[list[Any] | None]
    """Per side, the `profile` that was inferred, its language `tag`, and whether the project `had_text`."""
    source_profile_settings: Mapped[dict[str, Any]] = mapped_column(default=dict, server_default="{}")
    """A manager's overrides of the inferred profile. A job makes `stored_profiles` follow both."""
    target_profile_settings: Mapped[dict[str, Any]] = mapped_column(default=dict, server_default="{}")
    has_stale_index: Mapped[bool] = mapped_column(default=False, server_default="0")
    """Whether the search index and the keys of reference dictionaries may still follow earlier profiles."""

    @property
    def profiles(self) -> ProfilePair:
        documents: list[Any] = self.stored_profiles or [{}, {}]
        source, target = (deserialize_profile(json.dumps(document)) for document in documents)
        return source, target

    def get_profile(self, side: Side) -> LanguageProfile:
        return self.profiles[SIDES.index(side)]

    @property
    def source(self) -> Language:
        return Language(self.source_tag, self.source_name)

    @property
    def target(self) -> Language:
        return Language(self.target_tag, self.target_name)

    @property
    def languages(self) -> list[list[str]]:
        """The [tag, name] of the source and the target, as the change log stores them."""
        return [[self.source_tag, self.source_name], [self.target_tag, self.target_name]]

    @languages.setter
    def languages(self, languages: list[list[str]]) -> None:
        (self.source_tag, self.source_name), (self.target_tag, self.target_name) = languages
        self.custom_name = self.custom_name

    @property
    def custom_name(self) -> str:
        """The name that a person typed, or "" if the name follows the languages."""
        return "" if self.has_automatic_name else self.name

    @custom_name.setter
    def custom_name(self, name: str) -> None:
        self.name, self.has_automatic_name = name or f"{self.source_name} and {self.target_name}", not name
