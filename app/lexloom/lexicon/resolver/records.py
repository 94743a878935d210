"""The resolver's input rows, and its output: a headword with its forms and translations."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, NamedTuple

from lexloom.common.sides import Side
from lexloom.formats.dictionary.records import SenseStatus
from lexloom.lexicon.glosses import lacks_translation
from lexloom.morphology.records import HeadwordSource, WordCategory

KeyPair = tuple[str, str]
AssignmentOrigin = Literal["family", "correction", "follower", "accepted", "declined", "variant", "distinct"]
"""A split, merge or choice of headword; a correction of this form, or of its headword; an answer to a proposal;
an answer to whether two spellings are one word.
"""

STATUS_ORDER: frozendict[SenseStatus, int] = frozendict({"approved": 0, "suggested": 1, "rejected": 2})
_MIN_FREQUENT_WORD_COUNT = 50
_LINK_COUNT = attrgetter("link_count")


class WordForm(NamedTuple):
    """A word or term of a run. One that does not occur in the corpus has id -1 and frequency 0."""

    word_id: int
    key: str
    text: str
    search_key: str
    headword_key: str
    part_of_speech: str = ""
    frequency: int = 0
    is_function_word: bool = False
    is_multi_word: bool = False
    confidence: float = 0.0
    headword_source: HeadwordSource = ""
    """Why the run filed it under `headword_key`."""
    category: WordCategory = "word"
    possible_variant: str = ""


class Assignment(NamedTuple):
    """A person's headword for a form, or part of speech. A declined one holds the value that the form kept."""

    headword_key: str
    headword: str
    part_of_speech: str | None = None
    origin: AssignmentOrigin = "family"
    change_id: int = 0


class Assignments(NamedTuple):
    """The current assignments of one side, each by the form's key."""

    headwords: dict[str, Assignment]
    parts_of_speech: dict[str, Assignment]
    declined: dict[str, Assignment]
    categories: Mapping[str, tuple[int, WordCategory]] = frozendict()
    """Each with the id of its change."""


class VerdictRow(NamedTuple):
    source_key: str
    target_key: str
    source: str
    target: str
    status: SenseStatus
    is_main: bool
    change_id: int = 0
    is_bulk: bool = False


class EntryTranslationRow(NamedTuple):
    """One translation of one sense of an entry. The field names are columns of `entry_translations`."""

    source_key: str
    target_key: str
    source: str
    target: str
    part_of_speech: str
    is_approved: bool
    form_searches: str
    entry_id: str
    is_reference: bool
    change_id: int


class Decisions(NamedTuple):
    """The current user data about some words."""

    entry_rows: list[EntryTranslationRow]
    verdicts: Collection[VerdictRow]


def order_row_by_side(side: Side, row: EntryTranslationRow | VerdictRow) -> tuple[str, str, str, str]:
    """Return the row's two keys, then its two texts, each with `side` first."""
    return row[:4] if side == "source" else (row.target_key, row.source_key, row.target, row.source)


@dataclass(slots=True)
class FormLink:
    """The links between one form of a headword and one form of a translation."""

    form: WordForm
    translation: WordForm
    link_count: int
    probability: float
    confidence: float
    is_noise: bool
    example_pair_id: int
    """0 if there is no example."""
    rank: int


@dataclass(slots=True)
class HeadwordTranslation:
    """One word family of the opposite side, as a translation of a headword."""

    key: str
    text: str
    count: int = 0
    share: float = 0.0
    confidence: float = 0.0
    is_noise: bool = True
    status: SenseStatus = "suggested"
    is_bulk: bool = False
    links: list[FormLink] = field(default_factory=list)
    verdicts: list[VerdictRow] = field(default_factory=list)
    entry_rows: list[EntryTranslationRow] = field(default_factory=list)
    """The rows of the project's own entries that list it."""
    in_reference: bool = False

    @property
    def revision(self) -> int:
        """The id of the latest change that bears on `status`, or 0."""
        return max((row.change_id for row in self.verdicts or self.entry_rows), default=0)

    @property
    def current_verdict(self) -> VerdictRow:
        """The verdict in force, if `verdicts` is not empty: the latest, and a manual one before any bulk one."""
        return max(self.verdicts, key=lambda row: (not row.is_bulk, row.change_id, row.is_main))

    @property
    def overridden_row(self) -> VerdictRow | EntryTranslationRow | None:
        """A manual verdict or an entry that contradicts `status`, and was about forms of another family when made."""
        if not self.verdicts:
            return None
        if rows := [row for row in self.verdicts if row.status != self.status and not row.is_bulk]:
            return max(rows, key=attrgetter("change_id", "is_main"))
        judged_pairs = {row[:2] for row in self.verdicts}
        entry_rows = (row for row in self.entry_rows if row.is_approved and row[:2] not in judged_pairs)
        return next(entry_rows, None) if self.status == "rejected" else None

    @property
    def strongest_link(self) -> FormLink:
        return max(self.links, key=_LINK_COUNT)

    @property
    def example_pair_id(self) -> int:
        """The example pair of the strongest link that has one, or 0."""
        links = [link for link in self.links if link.example_pair_id]
        return max(links, key=_LINK_COUNT).example_pair_id if links else 0


@dataclass(slots=True)
class Headword:
    key: str
    text: str
    part_of_speech: str
    frequency: int
    forms: list[WordForm]
    """The forms that occur in the corpus, by descending frequency."""
    translations: list[HeadwordTranslation] = field(default_factory=list)
    """Sorted by `STATUS_ORDER`, then by descending confidence and count, except as `find_first_gloss` says."""
    entry_rows: list[EntryTranslationRow] = field(default_factory=list)
    """From the project's own entries for this word."""
    related_entry_rows: list[EntryTranslationRow] = field(default_factory=list)
    """From reference dictionaries, and from entries for other spellings."""
    category: WordCategory = "word"
    category_revision: int = 0
    """The id of the change in which a person assigned `category`, or 0."""
    variants: Sequence[str] = ()
    """The forms that are other spellings of the headword itself."""

    def get_form_category(self, form: WordForm) -> WordCategory:
        return self.category if self.category_revision else form.category

    @property
    def confidence(self) -> float:
        return max((translation.confidence for translation in self.translations), default=0.0)

    @property
    def has_no_translation(self) -> bool:
        """Whether it is a common word, such as a particle, with no regular translation and none that people gave."""
        return (
            bool(self.forms)
            and not self.entry_rows
            and lacks_translation(self.forms[0].is_function_word, self.frequency, self.confidence)
            and all(translation.status != "approved" for translation in self.translations)
        )

    @property
    def exists(self) -> bool:
        return bool(self.forms or self.translations or self.entry_rows or self.related_entry_rows)

    @property
    def entry_ids(self) -> list[str]:
        return list(dict.fromkeys(row.entry_id for row in self.entry_rows))

    def list_main_translations(self, count: int | None = None, min_share: float = 0.02) -> list[HeadwordTranslation]:
        """Return up to `count` translations that are first, approved, in an entry or at least `min_share`.

        Up to `count` rejected translations follow them.
        """
        rejected = [candidate for candidate in self.translations if candidate.status == "rejected"]
        main_translations = [
            candidate
            for rank, candidate in enumerate(self.translations[: len(self.translations) - len(rejected)])
            if not rank or candidate.status == "approved" or candidate.entry_rows or candidate.share >= min_share
        ]
        return main_translations[:count] + rejected[:count]

    def list_summary_translations(self, count: int | None = None) -> list[HeadwordTranslation]:
        """Like `list_main_translations`, without a frequent word's suggestions that have only one link.

        A word that `has_no_translation` has only its rejected ones.
        """
        if self.has_no_translation:
            return [candidate for candidate in self.translations if candidate.status == "rejected"][:count]
        is_frequent = self.frequency >= _MIN_FREQUENT_WORD_COUNT
        return [
            candidate
            for candidate in self.list_main_translations(count)
            if not (
                is_frequent and candidate.count == 1 and candidate.status == "suggested" and not candidate.entry_rows
            )
        ]

    def find_translation(self, key: str) -> HeadwordTranslation | None:
        return next((candidate for candidate in self.translations if candidate.key == key), None)
