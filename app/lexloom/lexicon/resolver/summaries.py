"""A compact summary of each headword, for searching, filtering, sorting and counting."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from lexloom.lexicon.resolver.families import LexiconDirection, WordFamilies
from lexloom.lexicon.resolver.merge import get_entry_spelling, merge_decisions
from lexloom.lexicon.resolver.records import Decisions, EntryTranslationRow, order_row_by_side
from lexloom.morphology.records import WordCategory
from lexloom.text.keys import compute_search_key, to_search_key


@dataclass(slots=True)
class HeadwordSummary:
    key: str
    text: str
    search_text: str
    """The search key of each form, the headword first, written `| one | two |`."""
    frequency: int = 0
    confidence: float = 0.0
    is_function_word: bool = False
    is_multi_word: bool = False
    has_approved: bool = False
    has_rejected: bool = False
    has_entry: bool = False
    category: WordCategory = "word"
    part_of_speech: str = ""

    @property
    def search_keys(self) -> list[str]:
        return self.search_text[2:-2].split(" | ")


def summarize_headwords(
    direction: LexiconDirection, headword_keys: Iterable[str], decisions: Decisions
) -> dict[str, HeadwordSummary]:
    """Summarize by key those of `headword_keys` that occur in the corpus, and the headwords of `decisions`."""
    side, families, _ = direction
    summaries = {key: summary for key in headword_keys if (summary := _summarize_family(families, key)).frequency}
    judged_keys = {families.get_headword_key(order_row_by_side(side, verdict)[0]) for verdict in decisions.verdicts}
    # A word without a verdict needs no `Headword`, which would triple the time for a large dictionary.
    judged_rows, previous_word, word_summary = [], None, None
    get_word = attrgetter(f"{side}_key", side, "form_searches", "is_reference")
    for row in decisions.entry_rows:
        if (word := get_word(row)) != previous_word:
            previous_word, word_summary = word, _add_entry_word(direction, summaries, row, *word)
        if word_summary:
            word_summary.has_approved |= row.is_approved
            if word_summary.key in judged_keys:
                judged_rows.append(row)
    for key, headword in merge_decisions(direction, judged_keys, Decisions(judged_rows, decisions.verdicts)).items():
        if key in summaries or any(verdict.is_main for item in headword.translations for verdict in item.verdicts):
            summary = summaries[key] = summaries.get(key) or _summarize_family(families, key)
            statuses = {translation.status for translation in headword.translations}
            summary.text, summary.has_rejected = headword.text, "rejected" in statuses
            summary.has_approved = "approved" in statuses or any(
                row.is_approved and not (row.source and row.target) for row in headword.entry_rows
            )
    return summaries


def _summarize_family(families: WordFamilies, key: str) -> HeadwordSummary:
    word = families.get_form(key)
    frequency, search_text = 0, f"| {word.search_key} |"
    for form in families.get_forms(key):
        frequency += form.frequency
        if form is not word:
            search_text += f" {form.search_key} |"
    confidence = word.confidence if frequency else 0.0
    return HeadwordSummary(
        key,
        word.text,
        search_text,
        frequency,
        confidence,
        word.is_function_word,
        word.is_multi_word,
        category=families.get_category(key)[1],
        part_of_speech=families.get_part_of_speech(key),
    )


def _add_entry_word(
    direction: LexiconDirection,
    summaries: dict[str, HeadwordSummary],
    row: EntryTranslationRow,
    key: str,
    text: str,
    form_searches: str,
    is_reference: bool,
) -> HeadwordSummary | None:
    """Add the word on this side of `row` to its headword's summary, and return that unless the row is not listed."""
    if is_reference or not key:
        return None
    families = direction.families
    headword_key = families.get_headword_key(key)
    if not (summary := summaries.get(headword_key)):
        if headword_key in families.words.by_key or headword_key in families.overridden_families:
            summary = _summarize_family(families, headword_key)
        else:
            # Most words of a large dictionary are not in the corpus, and need no `WordForm`.
            summary = HeadwordSummary(key, text, f"| {to_search_key(key)} |", is_multi_word=" " in key, has_entry=True)
            summary.category, summary.part_of_speech = families.get_category(key)[1], row.part_of_speech
        summaries[headword_key] = summary
    indexed_text = summary.text
    if not summary.has_entry:
        if spelling := get_entry_spelling(direction, row, is_attested=bool(summary.frequency)):
            summary.text = spelling
            if not families.find_assigned_part_of_speech(headword_key):
                summary.part_of_speech = row.part_of_speech or summary.part_of_speech
        summary.has_entry = True
    if direction.side == "source" and (text != indexed_text or form_searches):
        for search_key in (compute_search_key(text), form_searches):
            if search_key and f"| {search_key} |" not in summary.search_text:
                summary.search_text += f" {search_key} |"
    return summary
