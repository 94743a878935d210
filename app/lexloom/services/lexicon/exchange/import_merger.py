"""Compute what an imported file adds to the project's own lexicon. Importing an export of it adds nothing."""

import uuid
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import count

from lexloom.common.sides import Side, order_by_side
from lexloom.formats.dictionary.entries import merge_entry
from lexloom.formats.dictionary.records import Entry, Sense, SenseStatus
from lexloom.lexicon.resolver.records import KeyPair, VerdictRow
from lexloom.services.lexicon.exchange.export_records import apply_verdicts
from lexloom.services.lexicon.repository.entries import REFERENCE_PREFIX, EntryKeys, StoredEntry, iter_own_entries
from lexloom.services.lexicon.repository.verdicts import load_current_verdicts
from lexloom.services.lexicon.resolver.resolver import LexiconResolver


class ImportMerger:
    """Accumulates the entries and verdicts to store, from a file's entries."""

    def __init__(self, resolver: LexiconResolver, keys: EntryKeys) -> None:
        self.changed: dict[str, StoredEntry] = {}
        self.verdicts: dict[KeyPair, VerdictRow] = {}
        self.counts: Counter[str] = Counter()
        self._sources, self._targets, self._keys = resolver.families, resolver.opposite_families, keys
        # Ascending ids append to the id index, which makes a large import much faster.
        prefix = str(uuid.uuid4())[:24]
        self._new_ids = (f"{prefix}{number:012x}" for number in count())
        self._entries: dict[str, StoredEntry] = {}
        self._ids_by_spelling: dict[str, list[str]] = defaultdict(list)
        self._statuses: dict[KeyPair, SenseStatus] = {}
        """The current status of each pair of headword keys."""
        stored = list(iter_own_entries(resolver.session, resolver.project_id))
        keys.precompute_keys(stored_entry.entry for stored_entry in stored)
        for stored_entry in stored:
            side: Side = "target" if stored_entry.entry.is_reversed else "source"
            translation_keys = keys.order_by_entry(stored_entry.entry)[1]
            if side == "source":
                self._index_entry(stored_entry)
            for sense in stored_entry.entry.senses:
                if sense.status == "approved":
                    self._statuses |= {
                        self._get_headword_keys(
                            *order_by_side(side, stored_entry.key, translation_keys[text])
                        ): "approved"
                        for text in sense.translations
                    }
        self._verdicts = load_current_verdicts(resolver.session, resolver.project_id)
        for pair, verdict in sorted(self._verdicts.items(), key=lambda item: item[1].change_id):
            self._statuses[self._get_headword_keys(*pair)] = verdict.status

    def add_entry(self, entry: Entry) -> None:
        if entry.id.startswith(REFERENCE_PREFIX):
            entry = replace(entry, id="")
        key = self._keys.source[entry.headword]
        if not entry.id and not entry.homograph and len(self._ids_by_spelling.get(key, ())) > 1 and entry.senses:
            # The file does not distinguish the homographs, so each sense is matched separately.
            for sense in entry.senses:
                self._merge_entry(replace(entry, senses=(sense,)), key)
        else:
            self._merge_entry(entry, key)

    def _merge_entry(self, entry: Entry, key: str) -> None:
        stored = self._find_stored_entry(entry, key)
        key = stored.key if stored else key
        stored_translations = (
            {text for sense in stored.entry.senses for text in sense.translations} if stored and entry.id else set()
        )
        senses = tuple(
            sense
            for sense in entry.senses
            if stored_translations.intersection(sense.translations) or not self._is_known_sense(key, sense)
        )
        new_rejections = [
            self._record_rejections(entry.headword, key, sense) for sense in senses if sense.status == "rejected"
        ]
        if stored and self._has_additions(stored, additions := self._extract_additions(stored, entry, senses)):
            self.counts["changed"] += stored.entry.id not in self.changed
            self._record_changed_entry(stored._replace(entry=merge_entry(stored.entry, additions)))
        elif not stored and (not entry.senses or any(_should_store_sense(sense) for sense in senses)):
            self.counts["added"] += 1
            entry_id = entry.id or next(self._new_ids)
            self._record_changed_entry(
                StoredEntry(Entry(entry.headword, senses, entry_id, entry.homograph, entry.forms, entry.kept), key)
            )
        elif not any(new_rejections):
            self.counts["known"] += 1

    def _find_stored_entry(self, entry: Entry, key: str) -> StoredEntry | None:
        """Match by id; without an id, return the most similar entry with the same key."""
        if entry.id or key not in self._ids_by_spelling:
            return self._entries.get(entry.id)
        translations = {text for sense in entry.senses for text in sense.translations}

        def score_match(stored_entry: StoredEntry) -> tuple[bool, bool]:
            has_common_translation = any(
                translations.intersection(sense.translations) for sense in stored_entry.entry.senses
            )
            return has_common_translation, stored_entry.entry.headword == entry.headword

        candidates = (self._entries[entry_id] for entry_id in self._ids_by_spelling[key])
        return max(
            (stored for stored in candidates if entry.homograph in (0, stored.entry.homograph)),
            key=score_match,
            default=None,
        )

    def _is_known_sense(self, key: str, sense: Sense) -> bool:
        """Whether `sense` only repeats the lexicon's current state, as a row of an export does."""
        if sense.definition or sense.note or sense.kept or not sense.translations:
            return False
        if sense.status != "suggested" and not self._statuses:
            return False
        return all(self._is_known_pair((key, self._keys.target[text]), sense) for text in sense.translations)

    def _is_known_pair(self, pair: KeyPair, sense: Sense) -> bool:
        headword_keys = self._get_headword_keys(*pair)
        if sense.status == "suggested":
            is_in_corpus = self._sources.get_forms(headword_keys[0]) and self._targets.get_forms(headword_keys[1])
            return bool(is_in_corpus) or headword_keys in self._statuses
        if self._statuses.get(headword_keys) != sense.status:
            return False
        has_manual_verdict = pair in self._verdicts and not self._verdicts[pair].is_bulk and not sense.examples
        return has_manual_verdict or any(example.origin for example in sense.examples)

    def _record_rejections(self, headword: str, key: str, sense: Sense) -> bool:
        """Record a rejected sense as verdicts. Return whether any of them is new."""
        pairs = {(key, self._keys.target[text]): text for text in sense.translations}
        new_pairs = {
            pair: text
            for pair, text in pairs.items()
            if self._statuses.get(self._get_headword_keys(*pair)) != "rejected"
        }
        self.verdicts |= {
            pair: VerdictRow(*pair, headword, text, "rejected", is_main=True) for pair, text in new_pairs.items()
        }
        return bool(new_pairs)

    def _extract_additions(self, stored: StoredEntry, entry: Entry, senses: tuple[Sense, ...]) -> Entry:
        """Return `entry` with only `senses`, and without the corpus forms that an export adds."""
        get_headword_key = self._sources.get_headword_key
        forms = (
            form
            for form in entry.forms
            if form in stored.entry.forms or get_headword_key(self._keys.source[form]) != get_headword_key(stored.key)
        )
        return replace(entry, senses=senses, forms=tuple(forms))

    def _has_additions(self, stored: StoredEntry, entry: Entry) -> bool:
        """Whether `entry` adds anything to `stored` in its exported form."""
        if merge_entry(stored.entry, entry) == stored.entry:
            return False
        exported_entry = apply_verdicts(
            stored.entry, lambda text: self._statuses.get(self._get_headword_keys(stored.key, self._keys.target[text]))
        )
        unrejected = replace(
            exported_entry, senses=tuple(sense for sense in exported_entry.senses if sense.status != "rejected")
        )
        return all(merge_entry(version, entry) != version for version in (exported_entry, unrejected))

    def _get_headword_keys(self, source_key: str, target_key: str) -> KeyPair:
        return self._sources.get_headword_key(source_key), self._targets.get_headword_key(target_key)

    def _record_changed_entry(self, stored_entry: StoredEntry) -> None:
        self.changed[stored_entry.entry.id] = stored_entry
        self._index_entry(stored_entry)

    def _index_entry(self, stored_entry: StoredEntry) -> None:
        if stored_entry.entry.id not in self._entries:
            for spelling in {stored_entry.key, self._keys.source[stored_entry.entry.headword]}:
                self._ids_by_spelling[spelling].append(stored_entry.entry.id)
        self._entries[stored_entry.entry.id] = stored_entry


def _should_store_sense(sense: Sense) -> bool:
    return sense.status != "rejected" or bool(sense.definition or sense.note)
