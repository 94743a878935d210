"""The "Same word?" queue: the pairs of spellings that the run could not judge and no person has."""

from typing import NamedTuple

from lexloom.lexicon.resolver.records import Headword
from lexloom.morphology.variants import Spelling, select_standard_key
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.text.spelling_variants import VariantRules


class VariantQuestion(NamedTuple):
    standard: Headword
    """The proposed standard spelling."""
    variant: Headword


def list_open_pairs(resolver: LexiconResolver) -> list[tuple[str, str]]:
    """Return pairs of headword keys, by descending frequency of the rarer spelling."""
    families = resolver.families
    pairs = {
        tuple(sorted(map(families.get_headword_key, keys)))
        for keys in families.words.possible_variants
        if not all(key in families.assignments.headwords for key in keys)
    }
    ranked_pairs = (
        (sorted(map(families.sum_frequencies, (first, second))), first, second)
        for first, second in pairs
        if first != second
    )
    return [(first, second) for frequencies, first, second in sorted(ranked_pairs, reverse=True) if frequencies[0]]


def resolve_question(resolver: LexiconResolver, keys: tuple[str, str]) -> VariantQuestion:
    first, second = resolver.resolve_headwords(list(keys), with_noise=False)
    spellings = [
        Spelling(
            headword.key,
            headword.frequency,
            {},
            is_listed=any(headword.key in row[:2] for row in headword.related_entry_rows),
            is_final=bool(headword.entry_rows),
        )
        for headword in (first, second)
    ]
    is_first_standard = select_standard_key(spellings, VariantRules(resolver.profile, keys)) == first.key
    return VariantQuestion(first, second) if is_first_standard else VariantQuestion(second, first)
