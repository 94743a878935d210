"""Group rows into entries, invert entries, and merge an imported entry into a stored one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from lexloom.formats.dictionary.records import Entry, Example, LexiconRow, Sense, SenseStatus
from lexloom.formats.files.xml_stream import sanitize_xml_text
from lexloom.text.keys import to_phrase_key


def group_into_entries(items: Iterable[Entry | LexiconRow]) -> Iterator[Entry]:
    """Combine consecutive rows with one headword into an entry, with a sense for each translation."""
    for headword, group in groupby(items, lambda item: item.headword if isinstance(item, LexiconRow) else None):
        if headword is None:
            yield from (item for item in group if isinstance(item, Entry))
        elif rows := [item for item in group if isinstance(item, LexiconRow) and (item.target or item.note)]:
            yield _build_entry(headword, rows)


def combine_entries(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Combine entries with the same id, or with no id and the same headword and homograph number."""
    groups: dict[object, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.id or (entry.headword, entry.homograph), []).append(entry)
    for first_entry, *duplicates in groups.values():
        if duplicates:
            senses = dict.fromkeys(
                sense for entry in duplicates for sense in entry.senses if sense not in first_entry.senses
            )
            first_entry = replace(first_entry, senses=(*first_entry.senses, *senses))
        yield first_entry


def invert_entries(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Reverse the direction of a dictionary: each translation becomes a headword."""
    return combine_entries(
        Entry(translation, (_invert_sense(entry.headword, sense),))
        for entry in entries
        for sense in entry.senses
        for translation in sense.translations
    )


def merge_entry(stored: Entry, imported: Entry) -> Entry:
    """Return `stored` with the additions and changes in `imported`; it equals `stored` if there are none.

    Data absent from `imported` is retained: a table has only one example per sense, and an export may be filtered.
    Text is overwritten only if the two ids are equal.
    """
    if imported.senses == stored.senses and replace(imported, id=stored.id) == stored:
        return stored
    has_same_id = bool(imported.id) and imported.id == stored.id
    senses = list(stored.senses)
    unmatched_indices = list(range(len(senses)))
    for index, sense in enumerate(imported.senses):
        match_index = _find_matching_sense(sense, senses, unmatched_indices if has_same_id else range(len(senses)))
        if (
            match_index is None
            and has_same_id
            and index in unmatched_indices
            and _is_rewritten(senses[index], stored, imported)
        ):
            match_index = index
        if match_index is None:
            senses.append(sense)
            continue
        senses[match_index] = _merge_sense(senses[match_index], sense, overwrite=has_same_id)
        unmatched_indices = [candidate for candidate in unmatched_indices if candidate != match_index]
    return replace(
        stored,
        headword=_merge_text(stored.headword, imported.headword, has_same_id),
        homograph=imported.homograph if has_same_id and imported.homograph else stored.homograph,
        senses=tuple(senses),
        forms=_merge_phrases(stored.forms, imported.forms),
        kept=_merge_text(stored.kept, imported.kept, has_same_id),
    )


def _build_entry(headword: str, rows: list[LexiconRow]) -> Entry:
    counts: Counter[tuple[str, SenseStatus]] = Counter()
    best_rows: dict[tuple[str, SenseStatus], LexiconRow] = {}
    for row in rows:
        key = row.target_headword, row.status
        counts[key] += row.count
        if key not in best_rows or row.count > best_rows[key].count:
            best_rows[key] = row
    senses: Iterable[Sense] = (
        Sense((key[0],), row.part_of_speech, examples=(row.example,) if row.example else (), status=row.status)
        for key, row in sorted(best_rows.items(), key=lambda item: -counts[item[0]] * item[1].confidence)
    )
    if rows[0].note:
        senses = [Sense((), rows[0].part_of_speech, note=rows[0].note, status="suggested")]
    forms = dict.fromkeys(row.source for row in rows if row.source != headword)
    return Entry(headword, tuple(senses), forms=tuple(forms))


def _invert_sense(headword: str, sense: Sense) -> Sense:
    examples = tuple(Example(target, source, origin) for source, target, origin in sense.examples if target)
    return Sense((headword,), sense.part_of_speech, sense.definition, sense.note, examples, sense.status)


def _find_matching_sense(sense: Sense, senses: list[Sense], candidates: Iterable[int]) -> int | None:
    """Return the index of the most similar candidate that shares a translation or, without any, a definition."""

    def score_similarity(index: int) -> tuple[int, bool, bool, bool, bool]:
        candidate = senses[index]
        return (
            len(_collect_meaning_keys(sense) & _collect_meaning_keys(candidate)),
            sense.part_of_speech == candidate.part_of_speech,
            sense.status == candidate.status,
            _normalize_text(sense.definition) == _normalize_text(candidate.definition),
            _normalize_text(sense.note) == _normalize_text(candidate.note),
        )

    best_index = max(candidates, key=score_similarity, default=None)
    return best_index if best_index is not None and score_similarity(best_index)[0] else None


def _is_rewritten(sense: Sense, stored: Entry, imported: Entry) -> bool:
    """Whether `imported` has as many senses as `stored`, and none of them matches `sense`."""
    has_match = any(
        _collect_meaning_keys(sense) & _collect_meaning_keys(imported_sense) for imported_sense in imported.senses
    )
    return len(imported.senses) == len(stored.senses) and not has_match


def _collect_meaning_keys(sense: Sense) -> set[str]:
    return {to_phrase_key(_normalize_text(text)) for text in sense.translations or (sense.definition,)}


def _merge_sense(stored: Sense, imported: Sense, *, overwrite: bool) -> Sense:
    translations = _merge_phrases(stored.translations, imported.translations)
    if (
        overwrite
        and imported.translations
        and _list_distinct_texts(imported.translations) != _list_distinct_texts(translations)
    ):
        translations = imported.translations
    stored_sources = {_normalize_text(example.source) for example in stored.examples}
    return Sense(
        translations,
        _merge_text(stored.part_of_speech, imported.part_of_speech, overwrite),
        _merge_text(stored.definition, imported.definition, overwrite),
        _merge_text(stored.note, imported.note, overwrite),
        (
            *stored.examples,
            *(example for example in imported.examples if _normalize_text(example.source) not in stored_sources),
        ),
        imported.status if overwrite else stored.status,
        _merge_text(stored.kept, imported.kept, overwrite),
    )


def _merge_text(stored: str, imported: str, overwrite: bool) -> str:
    return (
        imported
        if imported and (not stored or (overwrite and _normalize_text(imported) != _normalize_text(stored)))
        else stored
    )


def _merge_phrases(stored: tuple[str, ...], imported: tuple[str, ...]) -> tuple[str, ...]:
    stored_keys = {to_phrase_key(_normalize_text(text)) for text in stored}
    return (*stored, *(text for text in imported if to_phrase_key(_normalize_text(text)) not in stored_keys))


def _list_distinct_texts(texts: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(map(_normalize_text, texts)))


def _normalize_text(text: str) -> str:
    """Normalize whitespace and control characters, which a round trip through a file can change."""
    return " ".join(sanitize_xml_text(text).split())
