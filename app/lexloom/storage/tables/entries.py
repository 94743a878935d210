"""User data of the lexicon: verdicts, entries, family assignments and imported dictionaries.

Every row belongs to a change, and the current row is the one from the latest applied change. Publishing, undoing or
redoing a change of any size therefore sets its `state`, and writes only the entries that other changes have edited.
"""

from typing import Annotated, Any, Literal

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from lexloom.formats.dictionary.records import SenseStatus
from lexloom.lexicon.resolver.records import AssignmentOrigin
from lexloom.morphology.records import WordCategory
from lexloom.storage.tables.base import AUTOINCREMENT_IDS, AuthorId, Base, CreatedAt, Id, KeyHistory, ProjectId
from lexloom.storage.tables.changesets import OptionalChangesetId

ChangeKind = Literal["verdict", "bulk", "entry", "family", "import", "alphabet"]
StoredChangeKind = Literal[ChangeKind, "replay"]
"""A "replay" is no user action. It holds the entries that result from undoing or redoing some of their fields."""
ChangeState = Literal["hidden", "applied", "undone"]

ChangeId = Annotated[int, mapped_column(ForeignKey("lexicon_changes.id", ondelete="CASCADE"), index=True)]


class LexiconChange(Base):
    __tablename__ = "lexicon_changes"
    __table_args__ = (Index(None, "project_id", "revision"), Index(None, "project_id", "kind"), AUTOINCREMENT_IDS)

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    author_id: Mapped[AuthorId]
    changeset_id: Mapped[OptionalChangesetId]
    """None for a replay, and while the change is hidden."""
    kind: Mapped[StoredChangeKind]
    summary: Mapped[str]
    state: Mapped[ChangeState] = mapped_column(default="hidden")
    revision: Mapped[int] = mapped_column(default=0)
    """The lexicon's revision when the state was last set."""
    details: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """A small change lists the keys of the words that it touches, under `source` and `target`."""
    created_at: Mapped[CreatedAt]


class Verdict(Base):
    """A verdict on two forms. One on two families is stored for each pair of their forms, to outlive regrouping."""

    __tablename__ = "verdicts"
    __table_args__ = (Index(None, "project_id", "source_key"), Index(None, "project_id", "target_key"))

    id: Mapped[Id]
    change_id: Mapped[ChangeId]
    project_id: Mapped[int]
    source_key: Mapped[str]
    target_key: Mapped[str]
    source: Mapped[str]
    target: Mapped[str]
    status: Mapped[SenseStatus]
    """`suggested` revokes an earlier verdict."""
    is_main: Mapped[bool]
    """Whether these are the two words that the user saw, and not other forms of them."""
    source_key_history: Mapped[KeyHistory]
    target_key_history: Mapped[KeyHistory]


class EntryVersion(Base):
    __tablename__ = "entry_versions"
    __table_args__ = (Index(None, "project_id", "entry_id"), Index(None, "project_id", "is_reference", "key"))

    id: Mapped[Id]
    change_id: Mapped[ChangeId]
    project_id: Mapped[int]
    entry_id: Mapped[str]
    is_reference: Mapped[bool]
    key: Mapped[str]
    """The normalized key of the corpus word that the entry describes. It survives a respelled headword."""
    content: Mapped[dict[str, Any] | None]
    """The serialized entry with the paths of the fields that it `writes`, or None if this change deleted it."""
    key_history: Mapped[KeyHistory]


class EntryTranslation(Base):
    """The search index of entries. An entry without translations has one row with an empty `target`."""

    __tablename__ = "entry_translations"
    __table_args__ = (
        Index(None, "project_id", "is_reference", "source_search"),
        Index(None, "project_id", "is_reference", "target_search"),
    )

    id: Mapped[Id]
    change_id: Mapped[ChangeId]
    project_id: Mapped[int]
    entry_id: Mapped[str]
    is_reference: Mapped[bool]
    source_key: Mapped[str]
    target_key: Mapped[str]
    source_search: Mapped[str]
    target_search: Mapped[str]
    source: Mapped[str]
    target: Mapped[str]
    part_of_speech: Mapped[str]
    is_approved: Mapped[bool]
    """False for a suggestion imported from a file."""
    form_searches: Mapped[str]
    """The search keys of the entry's other spellings and forms, with ` | ` between them."""
    source_key_history: Mapped[KeyHistory]
    target_key_history: Mapped[KeyHistory]


class FamilyAssignment(Base):
    """The headword, or else the part of speech, that a user has assigned to a form."""

    __tablename__ = "family_choices"

    id: Mapped[Id]
    change_id: Mapped[ChangeId]
    project_id: Mapped[int] = mapped_column(index=True)
    is_target: Mapped[bool]
    key: Mapped[str]
    head: Mapped[str]
    headword: Mapped[str]
    key_history: Mapped[KeyHistory]
    head_history: Mapped[KeyHistory]
    origin: Mapped[AssignmentOrigin] = mapped_column(server_default="family")
    part_of_speech: Mapped[str | None]
    """If not None, the row assigns only this, and `head` is the headword that the form had then."""


class CategoryAssignment(Base):
    """The category that a user has assigned to a form."""

    __tablename__ = "category_choices"

    id: Mapped[Id]
    change_id: Mapped[ChangeId]
    project_id: Mapped[int] = mapped_column(index=True)
    is_target: Mapped[bool]
    key: Mapped[str]
    category: Mapped[WordCategory]
    key_history: Mapped[KeyHistory]


class DictionaryRecord(Base):
    """An imported file. Its entries are the rows of its change."""

    __tablename__ = "dictionaries"

    change_id: Mapped[int] = mapped_column(ForeignKey("lexicon_changes.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str]
    licence: Mapped[str]
    is_reference: Mapped[bool]
    lift_header: Mapped[str]
    report: Mapped[dict[str, Any]]
