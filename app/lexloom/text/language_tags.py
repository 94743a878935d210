"""Parsing BCP 47 tags, and matching a requested tag against a file's tags. Every file format uses this matching."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

lazy import langcodes
lazy from babel.core import get_global

from lexloom.text.language_names import get_cldr_names

_POSIX_MODIFIERS = frozendict(latin="Latn", cyrillic="Cyrl", devanagari="Deva", arabic="Arab", euro="")
_TRANSCRIPTION_VARIANTS = frozenset(
    """fonipa fonupa fonnapa fonxsamp fonkirsh alalc97 pinyin wadegile jyutping hepburn""".split()  # noqa: SIM905
)
_AUDIO_SCRIPT = "Zxxx"
# CLDR keeps Bokmål apart from the macrolanguage Norwegian, but files use either code for it.
_EQUIVALENT_CODES = frozendict(nb="no")
_CACHE_SIZE = 4096


class ParsedTag(NamedTuple):
    """Equal for two spellings of one tag, such as `mri` and `mi`, or `sr-RS` and `sr-Cyrl-RS`."""

    language: str
    script: str | None
    """As given, or implied by the language and region."""
    region: str | None
    transcription: frozenset[str]
    """Subtags that mark a phonetic transcription, a transliteration or a recording."""
    variants: frozenset[str]
    """Other variant and private-use subtags."""


@lru_cache(_CACHE_SIZE)
def normalize_tag(tag: str) -> str:
    """BCP 47 case and separators: `en-US` for `EN_us`, and `sr-Latn-RS` for `sr_RS@latin`. No code is replaced."""
    locale, _, modifier = tag.strip().lower().partition("@")
    code, *subtags = re.split("[-_]", locale.partition(".")[0])
    if script := _POSIX_MODIFIERS.get(modifier):
        subtags.insert(0, script)
    elif modifier and modifier not in _POSIX_MODIFIERS:
        subtags += ["x", modifier[:8]]
    parts = [code]
    for subtag in subtags:
        is_extension = any(len(part) == 1 for part in parts)
        parts.append(subtag if is_extension else {2: subtag.upper(), 4: subtag.capitalize()}.get(len(subtag), subtag))
    return "-".join(parts)


@lru_cache(_CACHE_SIZE)
def parse_tag(tag: str) -> ParsedTag | None:
    """None for a malformed tag, or one with no language subtag."""
    parsed = _parse_subtags(tag)
    if parsed is None or not parsed.language:
        return None
    language = parsed.prefer_macrolanguage().language or parsed.language
    script = parsed.script or _find_likely_script(parsed.language, parsed.territory)
    variants = {*(parsed.variants or ()), *filter(None, [parsed.private])}
    transcription = variants & _TRANSCRIPTION_VARIANTS
    transcription |= {extension for extension in parsed.extensions or () if extension.startswith("t-")}
    if script == _AUDIO_SCRIPT or "x-audio" in variants:
        transcription.add("x-audio")
    return ParsedTag(
        _EQUIVALENT_CODES.get(language, language),
        script or _find_likely_script(language, parsed.territory),
        parsed.territory,
        frozenset(transcription),
        frozenset(variants - transcription),
    )


def is_same_tag(first: str, second: str) -> bool:
    return first == second or (parse_tag(first) or normalize_tag(first)) == (parse_tag(second) or normalize_tag(second))


def is_transcription(tag: str) -> bool:
    return bool((parsed := parse_tag(tag)) and parsed.transcription)


def match_tag(requested_tag: str, tags: Iterable[str]) -> str | None:
    """The one of `tags` to read for `requested_tag`. With a Counter, frequency decides where the request does not.

    Language, script and transcription must match. The closest region is chosen by CLDR's language distance.
    """
    requested = parse_tag(requested_tag)
    counts = Counter(tags)
    if requested is None:
        is_private = normalize_tag(requested_tag).startswith("und-")
        return next((tag for tag in counts if is_private and is_same_tag(tag, requested_tag)), None)
    ranks = {}
    for tag, count in counts.items():
        candidate = parse_tag(tag)
        if candidate is None or not _is_compatible(requested, candidate):
            continue
        if candidate.script != requested.script and not _is_script_allowed(requested_tag, candidate.script):
            continue
        distance = langcodes.tag_distance(_format_locale(requested), _format_locale(candidate))
        ranks[tag] = (
            candidate.script != requested.script,
            candidate.variants != requested.variants,
            candidate.region != requested.region,
            distance if requested.region else 0,
            normalize_tag(tag) != normalize_tag(requested_tag),
            -count,
            distance,
        )
    return min(ranks, key=ranks.__getitem__, default=None)


def find_alias_tags(matched_tag: str, requested_tag: str, tag_sets: Collection[Collection[str]]) -> set[str]:
    """The tags to read together with `matched_tag`, itself included. `tag_sets` holds the tags of each unit.

    A merged file labels one language `en-US` in some units and `en-GB` in others, and `en` requests both. Tags are
    different varieties, and are never combined, if one unit has both or the request names a region.
    """
    matched, requested = parse_tag(matched_tag), parse_tag(requested_tag)
    tags = dict.fromkeys(tag for tag_set in tag_sets for tag in sorted(tag_set))
    aliases = {matched_tag, *(tag for tag in tags if is_same_tag(tag, matched_tag))}
    for tag in tags:
        candidate = parse_tag(tag)
        if not (candidate and matched and requested) or candidate._replace(region=matched.region) != matched:
            continue
        is_parallel = any(tag in tag_set and not aliases.isdisjoint(tag_set) for tag_set in tag_sets)
        if not is_parallel and not (requested.region and candidate.region):
            aliases.add(tag)
    return aliases


def _parse_subtags(tag: str) -> langcodes.Language | None:
    try:
        return langcodes.get(normalize_tag(tag))
    except ValueError:
        return None


def _is_compatible(requested: ParsedTag, candidate: ParsedTag) -> bool:
    has_other_variant = requested.variants and candidate.variants and not requested.variants & candidate.variants
    is_same_language = (candidate.language, candidate.transcription) == (requested.language, requested.transcription)
    return is_same_language and not has_other_variant


def _is_script_allowed(requested_tag: str, script: str | None) -> bool:
    """A bare code names no script: `sr` accepts Latin, which is standard in some region, but `ru` does not."""
    requested = _parse_subtags(requested_tag)
    if script is None or requested is None:
        return True
    language = requested.prefer_macrolanguage().language or ""
    if requested.script:
        return False
    if language not in get_cldr_names():
        return True
    return not requested.territory and (language, script) in _list_regional_scripts()


def _format_locale(tag: ParsedTag) -> str:
    return "-".join(filter(None, (tag.language, tag.script, tag.region)))


def _find_likely_script(language: str, region: str | None) -> str | None:
    """From Babel, whose likely subtags cover ISO 639-3; langcodes answers Latin for every small language."""
    likely_subtags = get_global("likely_subtags")
    locale = likely_subtags.get(f"{language}_{region}") or likely_subtags.get(language)
    return locale.split("_")[1] if locale else None


@cache
def _list_regional_scripts() -> frozenset[tuple[str, str]]:
    return frozenset(
        (key.split("_")[0], locale.split("_")[1])
        for key, locale in get_global("likely_subtags").items()
        if re.fullmatch("[a-z]+_[A-Z]{2}", key)
    )
