"""Resolve headwords from the run's suggestions, later link corrections, verdicts and entries."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from sqlalchemy.orm import Session

from lexloom.common.errors import NotFoundError
from lexloom.common.limits import MAX_PHRASE_CHARACTERS, check_length
from lexloom.common.sides import Side, get_opposite_side, order_by_side
from lexloom.formats.dictionary.entries import invert_entries
from lexloom.formats.dictionary.records import Entry
from lexloom.lexicon.resolver.families import LexiconDirection
from lexloom.lexicon.resolver.link_pooling import add_links
from lexloom.lexicon.resolver.merge import (
    apply_entry_spellings,
    attach_related_rows,
    merge_decisions,
    sort_translations,
)
from lexloom.lexicon.resolver.records import Decisions, Headword, HeadwordTranslation, order_row_by_side
from lexloom.services.access_control.commands import Command, CommandContext
from lexloom.services.corpus.current_run import get_current_run, get_lexicon_run
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.services.lexicon.repository.entries import (
    find_entry_spellings,
    find_entry_translations,
    load_entries_by_id,
)
from lexloom.services.lexicon.repository.suggestions import (
    load_families,
    load_link_count_deltas,
    load_packed_suggestions,
)
from lexloom.services.lexicon.repository.verdicts import load_current_verdicts
from lexloom.text.keys import normalize_phrase_key, to_phrase_key


class LexiconResolver:
    """A project's lexicon, read from one side within one session's snapshot."""

    def __init__(
        self, session: Session, project_id: int, side: Side = "source", *, allow_removed_text: bool = False
    ) -> None:
        """`allow_removed_text` uses a withheld run too. It is for callers that output none of the run's words."""
        self.session, self.project_id, self.side = session, project_id, side
        self.profiles = load_profiles(session, project_id)
        self.profile, self.opposite_profile = order_by_side(side, *self.profiles)
        self.run = (get_current_run if allow_removed_text else get_lexicon_run)(session, project_id)
        self.families = load_families(session, project_id, self.run, side)
        self.opposite_families = load_families(session, project_id, self.run, get_opposite_side(side))
        self.direction = LexiconDirection(side, self.families, self.opposite_families)

    def create_opposite(self) -> LexiconResolver:
        return LexiconResolver(self.session, self.project_id, get_opposite_side(self.side))

    def normalize_key(self, text: str) -> str:
        """Return the key of typed text. A key of the run is unchanged, to keep manual splits and joins."""
        return text if text in self.families.words.by_key else normalize_phrase_key(text, self.profile)

    def resolve_headword(self, key: str) -> Headword:
        """Resolve the headword of the family that contains `key`."""
        return self.resolve_headwords([self.families.get_headword_key(key)])[0]

    def get_translation(self, headword: Headword, text: str) -> HeadwordTranslation:
        """Return the translation of `headword` that is shown as `text`, or whose family has that form or key."""
        for key in (text, to_phrase_key(text, self.opposite_profile)):
            if match := headword.find_translation(self.opposite_families.get_headword_key(key)):
                return match
        if match := next((translation for translation in headword.translations if translation.text == text), None):
            return match
        check_length("translation", text, MAX_PHRASE_CHARACTERS)
        check_length("key", headword.text, MAX_PHRASE_CHARACTERS)
        raise NotFoundError(f"The lexicon does not give “{text}” as a translation of “{headword.text}”.")

    def resolve_headwords(
        self, headword_keys: list[str], *, with_noise: bool = True, with_references: bool = True
    ) -> list[Headword]:
        """Without `with_noise`, omit translations with only noise links and no verdict or entry."""
        session, side, opposite_families = self.session, self.side, self.opposite_families
        search_keys = self.families.map_search_keys(set(headword_keys))
        decisions = load_decisions(session, self.project_id, side, search_keys, with_references=with_references)
        headwords_by_key = merge_decisions(self.direction, headword_keys, decisions)
        headwords = headwords_by_key.values()
        word_ids = [form.word_id for headword in headwords for form in headword.forms]
        add_links(
            headwords,
            load_packed_suggestions(session, self.run, side, word_ids),
            load_link_count_deltas(session, self.run, side, search_keys, opposite_families.words.by_key),
            opposite_families,
            with_noise=with_noise,
        )
        if decisions.entry_rows:
            attach_related_rows(self.direction, headwords, decisions.entry_rows)
        for headword in headwords:
            sort_translations(headword, is_english=opposite_families.words.is_english)
        if side == "target":
            translations = [translation for headword in headwords for translation in headword.translations]
            searches = {opposite_families.get_search_key(item.key) for item in translations if not item.is_noise}
            apply_entry_spellings(
                translations, opposite_families, find_entry_spellings(session, self.project_id, searches)
            )
        return [headwords_by_key[key] for key in headword_keys]

    def load_entries(self, headwords: Collection[Headword]) -> dict[str, list[Entry]]:
        """Return each headword's own entries by its key, without examples from removed imports.

        An entry whose headword is on the opposite side is inverted.
        """
        entry_ids = {row.entry_id for headword in headwords for row in headword.entry_rows}
        stored = load_entries_by_id(self.session, self.project_id, entry_ids)
        return {
            headword.key: self._orient_entries(headword, [stored[entry_id].entry for entry_id in headword.entry_ids])
            for headword in headwords
        }

    def _orient_entries(self, headword: Headword, entries: list[Entry]) -> list[Entry]:
        is_target = self.side == "target"
        if not (opposite_entries := [entry for entry in entries if entry.is_reversed != is_target]):
            return entries
        spellings = {order_row_by_side(self.side, row)[2] for row in headword.entry_rows}
        inverted = [entry for entry in invert_entries(opposite_entries) if entry.headword in spellings]
        return [entry for entry in entries if entry.is_reversed == is_target] + inverted


@contextmanager
def open_resolver(command: Command, side: Side) -> Iterator[tuple[CommandContext, LexiconResolver]]:
    """Open the command's transaction with a resolver in it. The run's vocabulary is cached before the lock is taken."""
    with command.store.read() as session:
        LexiconResolver(session, command.project_id, side)
    with command.open_transaction() as context:
        yield context, LexiconResolver(context.session, command.project_id, side)


def load_decisions(
    session: Session, project_id: int, side: Side, search_keys: Mapping[str, str], *, with_references: bool
) -> Decisions:
    """`search_keys` is by key. Entries match by search key; verdicts by key, or by the key of a matching own entry."""
    entry_rows = find_entry_translations(
        session, project_id, side, search_keys.values(), with_references=with_references
    )
    keys = search_keys.keys() | {order_row_by_side(side, row)[0] for row in entry_rows if not row.is_reference}
    return Decisions(entry_rows, load_current_verdicts(session, project_id, keys, side).values())
