"""The headwords that a reference dictionary lists, under their own spelling or under a sure variant of it."""

from collections.abc import Collection

from lexloom.lexicon.resolver.records import Headword, order_row_by_side
from lexloom.morphology.variants import Judgement, judge_translations
from lexloom.services.lexicon.repository.entries import load_reference_keys
from lexloom.services.lexicon.resolver.cache import HeadwordCache
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.text.spelling_variants import VariantRules

_MIN_UNMARKED_WORDS, _MAX_MARKED_FRACTION = 200, 0.002


class ListedWords(HeadwordCache):
    headword_keys: set[str]

    def _rebuild_all(self, resolver: LexiconResolver) -> None:
        self._search_keys_by_key = load_reference_keys(resolver.session, resolver.project_id, resolver.side)
        self._search_keys = set(self._search_keys_by_key.values())
        self.headword_keys = set()
        if self._search_keys:
            families = resolver.families
            self._rules = VariantRules(resolver.profile, [*families.words.by_key, *self._search_keys_by_key])
            # If the text or the dictionary has no marks at all, their absence is no sign of another word.
            self._accepts_doubt = self._lacks_marks(families.words.by_key) or self._lacks_marks(
                self._search_keys_by_key
            )
            self._refresh_headwords(resolver, {*families.words.families, *families.overridden_families})

    def _refresh_headwords(self, resolver: LexiconResolver, headword_keys: set[str]) -> None:
        if not self._search_keys:
            return
        families, listed_keys, candidate_keys = resolver.families, set(), []
        for key in headword_keys:
            forms = [families.get_form(key), *families.get_forms(key)]
            if any(form.key in self._search_keys_by_key for form in forms):
                listed_keys.add(key)
            elif any(form.search_key in self._search_keys for form in forms):
                candidate_keys.append(key)
        for headword in resolver.resolve_headwords(candidate_keys, with_noise=False):
            judgement = self._judge_listed_variants(resolver, headword)
            if judgement == "same" or (judgement == "doubtful" and self._accepts_doubt):
                listed_keys.add(headword.key)
        self.headword_keys = (self.headword_keys - headword_keys) | listed_keys

    def _lacks_marks(self, keys: Collection[str]) -> bool:
        marked_count = sum(not key.isascii() and self._rules.count_marks(key) > 0 for key in keys)
        return len(keys) >= _MIN_UNMARKED_WORDS and marked_count <= _MAX_MARKED_FRACTION * len(keys)

    def _judge_listed_variants(self, resolver: LexiconResolver, headword: Headword) -> Judgement:
        to_variant_key, opposite_families = self._rules.to_variant_key, resolver.opposite_families
        variant_keys = {to_variant_key(key) for key in (headword.key, *(form.key for form in headword.forms))}
        rows = (order_row_by_side(resolver.side, row) for row in headword.related_entry_rows if row.is_reference)
        glosses = [gloss for key, gloss, _, _ in rows if to_variant_key(key) in variant_keys]
        if not glosses:
            return "different"
        weights = {item.key: item.count for item in headword.translations if item.count and item.status != "rejected"}
        gloss_keys = {opposite_families.get_headword_key(key) for gloss in glosses for key in (gloss, *gloss.split())}
        # A dictionary has no counts, so each of its glosses is as well attested as the whole word.
        return judge_translations(weights, dict.fromkeys(gloss_keys, sum(weights.values()) + 1), 0)
