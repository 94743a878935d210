"""Convert headwords to the entries and rows of a lexicon file."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from operator import attrgetter

from lexloom.formats.dictionary.records import Entry, Example, LexiconRow, Sense, SenseStatus
from lexloom.lexicon.glosses import NO_TRANSLATION_NOTE
from lexloom.lexicon.resolver.records import STATUS_ORDER, FormLink, Headword, HeadwordTranslation, order_row_by_side
from lexloom.services.lexicon.queries.concordance import ExampleLoader
from lexloom.services.lexicon.queries.search import LexiconQuery
from lexloom.services.lexicon.resolver.resolver import LexiconResolver


def iter_table_rows(
    resolver: LexiconResolver, headwords: list[Headword], query: LexiconQuery, example_loader: ExampleLoader
) -> Iterator[Entry | LexiconRow]:
    """For tables: yield a row per form and translation, and the project's own entries."""
    own_entries = _load_own_entries(resolver, headwords, query)
    exported_links = {headword.key: _list_exported_links(headword, query) for headword in headwords}
    examples = example_loader.fetch_examples(
        {link.example_pair_id for links in exported_links.values() for _, link in links}
    )
    for headword in headwords:
        note = NO_TRANSLATION_NOTE if headword.has_no_translation else ""
        parts_of_speech = _map_parts_of_speech(resolver, headword)
        yield from (
            LexiconRow(
                link.form.text,
                link.translation.text,
                link.link_count,
                link.probability,
                link.confidence,
                headword.text,
                translation.text,
                parts_of_speech[link.form.key],
                translation.status,
                examples.get(link.example_pair_id),
                note,
                headword.get_form_category(link.form),
            )
            for translation, link in exported_links[headword.key]
        )
        yield from _iter_unlinked_form_rows(headword, exported_links[headword.key], parts_of_speech, note)
        unlinked = [
            candidate
            for candidate in headword.translations
            if not candidate.links and not candidate.entry_rows and query.should_export(candidate)
        ]
        if unlinked:
            yield Entry(headword.text, tuple(_build_sense(headword, translation, {}) for translation in unlinked))
        yield from own_entries[headword.key]


def _map_parts_of_speech(resolver: LexiconResolver, headword: Headword) -> dict[str, str]:
    """By form key. A form has the run's own, as in `iter_lexicon_rows`, unless people have decided on its word."""
    is_decided = headword.entry_rows or resolver.families.find_assigned_part_of_speech(headword.key)
    return {
        form.key: headword.part_of_speech if is_decided or form.headword_key != headword.key else form.part_of_speech
        for form in headword.forms
    }


def _iter_unlinked_form_rows(
    headword: Headword,
    exported_links: list[tuple[HeadwordTranslation, FormLink]],
    parts_of_speech: dict[str, str],
    note: str,
) -> Iterator[LexiconRow]:
    """Give each form that has no link the first exported translation of its headword."""
    linked_keys = {link.form.key for translation in headword.translations for link in translation.links}
    for translation, _ in exported_links[:1]:
        text = "" if note else translation.text
        for form in headword.forms:
            if form.key not in linked_keys:
                part_of_speech = parts_of_speech[form.key]
                yield LexiconRow(
                    form.text,
                    text,
                    0,
                    0.0,
                    0.0,
                    headword.text,
                    text,
                    part_of_speech,
                    translation.status,
                    note=note,
                    category=headword.get_form_category(form),
                )


def _list_exported_links(headword: Headword, query: LexiconQuery) -> list[tuple[HeadwordTranslation, FormLink]]:
    """Sort by descending form frequency, then status and rank. Each translation keeps its strongest link."""
    exported_links = (
        (translation, link)
        for translation in filter(query.should_export, headword.translations)
        for link in translation.links
        if query.with_noise or not link.is_noise or link is translation.strongest_link
    )
    return sorted(
        exported_links,
        key=lambda row: (-row[1].form.frequency, row[1].form.key, STATUS_ORDER[row[0].status], row[1].rank),
    )


def iter_dictionary_entries(
    resolver: LexiconResolver,
    headwords: list[Headword],
    query: LexiconQuery,
    example_loader: ExampleLoader | None = None,
) -> Iterator[Entry]:
    """For dictionaries: yield own entries with a sense per extra translation, rejected ones only on request."""
    own_entries = _load_own_entries(resolver, headwords, query, with_rejected=query.status == "rejected")
    extra_translations = {
        headword.key: [
            translation
            for translation in filter(
                query.should_export, headword.translations if query.with_noise else headword.list_summary_translations()
            )
            if not translation.entry_rows and (translation.status != "rejected" or query.status == "rejected")
        ]
        for headword in headwords
    }
    examples = (
        example_loader.fetch_examples(
            {candidate.example_pair_id for candidates in extra_translations.values() for candidate in candidates}
        )
        if example_loader
        else {}
    )
    for headword in headwords:
        senses = tuple(
            _build_sense(headword, translation, examples) for translation in extra_translations[headword.key]
        )
        if headword.has_no_translation and not senses and query.status in ("all", "unreviewed"):
            senses = (Sense((), headword.part_of_speech, note=NO_TRANSLATION_NOTE, status="suggested"),)
        if senses or own_entries[headword.key]:
            first_entry, *other_entries = own_entries[headword.key] or [Entry(headword.text)]
            known_forms = {first_entry.headword, *first_entry.forms}
            # Add no corpus forms to an entry from a LIFT file: its original tool would read them as variants.
            forms = [] if first_entry.kept else [form.text for form in headword.forms if form.text not in known_forms]
            yield Entry(
                first_entry.headword,
                first_entry.senses + senses,
                first_entry.id,
                first_entry.homograph,
                (*first_entry.forms, *forms),
                first_entry.kept,
            )
            yield from other_entries


def apply_verdicts(entry: Entry, get_verdict: Callable[[str], SenseStatus | None]) -> Entry:
    """Split each sense of `entry` by the verdicts on its translations. `get_verdict` takes a translation."""
    senses = []
    for sense in entry.senses:
        groups: dict[SenseStatus, list[str]] = {}
        for text in sense.translations:
            groups.setdefault(get_verdict(text) or sense.status, []).append(text)
        first, *others = sorted(groups, key=STATUS_ORDER.__getitem__) or [sense.status]
        senses.append(replace(sense, translations=tuple(groups.get(first, ())), status=first))
        senses += (Sense(tuple(groups[status]), sense.part_of_speech, status=status) for status in others)
    return replace(entry, senses=tuple(senses))


def _load_own_entries(
    resolver: LexiconResolver, headwords: list[Headword], query: LexiconQuery, *, with_rejected: bool = True
) -> dict[str, list[Entry]]:
    stored_entries = resolver.load_entries(headwords)
    statuses = [query.status] if query.status in STATUS_ORDER else [*STATUS_ORDER][: 2 + with_rejected]
    entries_by_key: dict[str, list[Entry]] = {headword.key: [] for headword in headwords}
    for headword in filter(attrgetter("entry_rows"), headwords):
        entries = stored_entries[headword.key]
        verdicts = {
            order_row_by_side(resolver.side, entry_row)[3]: translation.status
            for translation in headword.translations
            if translation.verdicts
            for entry_row in translation.entry_rows
        }
        for entry in sorted(entries, key=lambda entry: entry.homograph):
            if verdicts:
                entry = apply_verdicts(entry, verdicts.get)
            senses = tuple(sense for sense in entry.senses if sense.status in statuses)
            if senses or (not entry.senses and "approved" in statuses):
                entries_by_key[headword.key].append(entry if senses == entry.senses else replace(entry, senses=senses))
    return entries_by_key


def _build_sense(headword: Headword, translation: HeadwordTranslation, examples: dict[int, Example]) -> Sense:
    example = examples.get(translation.example_pair_id) if examples else None
    return Sense(
        (translation.text,), headword.part_of_speech, examples=(example,) if example else (), status=translation.status
    )
