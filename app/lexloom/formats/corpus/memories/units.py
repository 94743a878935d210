"""Select two languages from translation units, and read them as pairs."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import batched, chain
from typing import NamedTuple

from lexloom.common.errors import InputError
from lexloom.formats.corpus.pair_stream import PairRows, PairStream
from lexloom.formats.options import ReadOptions
from lexloom.formats.records import RawPair, SkippedRow
from lexloom.formats.tables.layout import ColumnsRequiredError, format_labels, resolve_columns
from lexloom.text.language_tags import find_alias_tags, is_same_tag, is_transcription, match_tag, parse_tag
from lexloom.text.languages import UNKNOWN_TAG, Language, find_language, resolve_language

SAMPLE_UNITS = 2_000


class TranslationUnit(NamedTuple):
    location: str
    texts: dict[str, str]
    """By language tag, the original first."""
    skip_reason: str = ""
    """Empty for a valid translation."""


def read_units(
    name: str,
    format: str,
    units: Callable[[], Iterator[TranslationUnit]],
    options: ReadOptions,
    encoding: str | None = None,
) -> PairStream:
    languages = _get_requested_languages(options)
    tag_counts, tag_sets = _count_tags(units(), languages)
    tags = list(tag_counts)
    if not tags:
        raise InputError(f"{name} has no text to pair: it holds no translation units.")
    if len(tags) == 1:
        raise InputError(f"{name} has text in one language only ({tags[0]}), and no translations.")
    if options.columns:
        selected_columns, is_order_known = resolve_columns(tags, options.columns, name), True
        requested_tags = [tags[column] for column in selected_columns]
    else:
        selected_columns, is_order_known = _select_columns(name, tag_counts, languages)
        requested_tags = [
            language.tag if language else tags[column].partition("-")[0]
            for language, column in zip(languages, selected_columns, strict=True)
        ]
    source, target = (tags[column] for column in selected_columns)

    @cache
    def list_side_tags(unit_tags: tuple[str, ...]) -> list[list[str]]:
        """The tags to read for each side, in a unit that may have tags which the sample lacks."""
        return [
            [tag, *sorted(find_alias_tags(tag, requested_tag, [*tag_sets, unit_tags]) - {source, target})]
            for tag, requested_tag in zip((source, target), requested_tags, strict=True)
        ]

    source_tags, target_tags = list_side_tags(())
    unread_tags = [
        tag
        for tag in tags
        if tag not in source_tags + target_tags and _get_code(tag) in (_get_code(source), _get_code(target))
    ]
    notes = [f"{name} was read in {source} and {target}. Its text in {', '.join(unread_tags)} was left out."]
    return PairStream(
        name,
        format,
        lambda: _iter_pairs(name, units(), list_side_tags),
        encoding=encoding,
        columns=tags,
        selected_columns=selected_columns,
        is_order_known=is_order_known,
        notes=notes if unread_tags and not options.columns else [],
    )


def _count_tags(
    units: Iterator[TranslationUnit], languages: list[Language | None]
) -> tuple[Counter[str], list[tuple[str, ...]]]:
    """Units per tag, in order of first appearance, and the distinct sets of tags that units have.

    It reads past the sample only while a requested language, script or region is missing.
    """
    tag_counts: Counter[str] = Counter()
    tag_sets: dict[tuple[str, ...], None] = {}
    for batch in batched((tuple(unit.texts) for unit in units), SAMPLE_UNITS, strict=False):
        tag_counts.update(chain.from_iterable(batch))
        tag_sets |= dict.fromkeys(batch)
        if len(tag_counts) > 1 and all(_has_full_match(language, tag_counts) for language in languages if language):
            break
    return tag_counts, list(tag_sets)


def _has_full_match(language: Language, tag_counts: Counter[str]) -> bool:
    tag = match_tag(language.tag, tag_counts)
    return tag is not None and (language.tag == language.code or is_same_tag(tag, language.tag))


def _get_requested_languages(options: ReadOptions) -> list[Language | None]:
    languages = [resolve_language(tag) if tag else None for tag in (options.source_lang, options.target_lang)]
    return [language if language and language.code != UNKNOWN_TAG else None for language in languages]


def _get_code(tag: str) -> str:
    """The language subtag; the tag itself where it has none."""
    return parsed.language if (parsed := parse_tag(tag)) else tag


def _select_columns(
    name: str, tag_counts: Counter[str], languages: list[Language | None]
) -> tuple[tuple[int, int], bool]:
    """Indexes into the tags, and whether the requested languages decided their order."""
    tags = list(tag_counts)
    source, target = (match_tag(language.tag, tag_counts) if language else None for language in languages)
    if source and source == target and languages[0] and languages[1]:
        # Two varieties of one language: an exact match keeps the tag, and the other side needs another.
        other_tags = [tag for tag in tags if tag != source]
        if is_same_tag(source, languages[1].tag):
            source = match_tag(languages[0].tag, other_tags)
        else:
            target = match_tag(languages[1].tag, other_tags)
    if source and target:
        return (tags.index(source), tags.index(target)), True
    # One tag for each language: the matched one, or else the first that is no transcription.
    preferred_tags = sorted(tags, key=lambda tag: (tag not in (source, target), is_transcription(tag)))
    tag_by_code = {_get_code(tag): tag for tag in reversed(preferred_tags)}
    candidates = tags if len(tags) == 2 else [tag for tag in tags if tag in tag_by_code.values()]
    missing = [language for language, tag in zip(languages, (source, target), strict=True) if language and not tag]
    unlisted = [tag for tag in candidates if not ((language := find_language(_get_code(tag))) and language.is_listed)]
    if len(missing) > len(unlisted):
        raise ColumnsRequiredError(
            f"{name} has no text in {missing[0].name} ({missing[0].tag}). Its languages are: {format_labels(tags)}.",
            tags,
        )
    if len(candidates) != 2:
        raise ColumnsRequiredError(f"{name} has more than two languages: {format_labels(tags)}.", tags)
    first, second = candidates[::-1] if source == candidates[1] or target == candidates[0] else candidates
    return (tags.index(first), tags.index(second)), bool(source or target)


def _iter_pairs(
    name: str, units: Iterator[TranslationUnit], list_side_tags: Callable[[tuple[str, ...]], list[list[str]]]
) -> PairRows:
    for unit in units:
        if not any(unit.texts.values()):
            continue
        source, target = (
            next(filter(None, map(unit.texts.get, tags)), "") for tags in list_side_tags(tuple(unit.texts))
        )
        if unit.skip_reason or not (source or target):
            reason = unit.skip_reason or "in neither of the two languages"
            yield SkippedRow(name, unit.location, reason, next(filter(None, unit.texts.values())))
        else:
            yield RawPair(source, target, name, unit.location)
