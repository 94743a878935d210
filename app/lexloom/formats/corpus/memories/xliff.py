"""XLIFF 1.2 and 2.x. Unconfirmed matches, machine output, notes and glossaries are left out."""

import re
from collections.abc import Iterator

from lexloom.formats.corpus.memories.inline_codes import extract_segment_text
from lexloom.formats.corpus.memories.units import TranslationUnit, read_units
from lexloom.formats.corpus.pair_stream import PairStream
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.files.xml_stream import Element, iter_elements
from lexloom.formats.options import ReadOptions
from lexloom.text.language_tags import normalize_tag

_NOT_TRANSLATED = "not translated"
_MACHINE_OUTPUT = "unconfirmed machine translation"
_UNCONFIRMED_MATCH = "unconfirmed translation memory match"
_REJECTED = "rejected in review"
_SIGNED_OFF_STATES = ("signed-off", "final", "reviewed")
_MACHINE_QUALIFIER = re.compile(r"(?<![a-z])(?:n?mt|machine)(?![a-z])", re.IGNORECASE)
_MATCH_QUALIFIER = re.compile("fuzzy|leveraged|suggestion", re.IGNORECASE)
_SDL_SEGMENT = "{http://sdl.com/FileTypes/SdlXliff/1.0}seg"


def read_xliff(file: InputFile, options: ReadOptions) -> PairStream:
    return read_units(file.name, "XLIFF", lambda: _iter_units(file, options.encoding), options)


def _iter_units(file: InputFile, encoding: str | None) -> Iterator[TranslationUnit]:
    for unit in iter_elements(file, "trans-unit", "unit", encoding=encoding):
        source_tag = normalize_tag(_get_inherited_attribute(unit, "source-language", "srcLang") or "source")
        target_tag = normalize_tag(_get_inherited_attribute(unit, "target-language", "trgLang") or "target")
        if target_tag == source_tag:
            target_tag = "target"
        original_data = {
            data.get("id", ""): extract_segment_text(data, keep_line_breaks=True) or " "
            for data in unit.iterfind("{*}originalData/{*}data")
            if data.text or len(data)
        }
        sdl_segments = {segment.get("id"): segment for segment in unit.iter(_SDL_SEGMENT)}
        for source, target in _iter_segments(unit):
            text, translation = (
                "" if side is None else extract_segment_text(side, keep_line_breaks=False, original_data=original_data)
                for side in (source, target)
            )
            if _get_inherited_attribute(unit, "translate") == "no":
                skip_reason = "marked as not to be translated"
            elif unit.get("restype") == "x-gettext-domain-header":
                skip_reason = "the header of a PO catalogue"
            elif target is None or not translation:
                skip_reason = _NOT_TRANSLATED
            elif (sdl_segment := sdl_segments.get(target.get("mid"))) is not None:
                skip_reason = _find_sdl_skip_reason(sdl_segment, is_copy=text == translation)
            else:
                skip_reason = _find_state_skip_reason(target, is_copy=text == translation)
            yield TranslationUnit(f"line {source.sourceline}", {source_tag: text, target_tag: translation}, skip_reason)


def _find_state_skip_reason(target: Element, *, is_copy: bool) -> str:
    """Derive a skip reason from `state`, `state-qualifier` and `subState`; empty for a valid translation."""
    state = _get_inherited_attribute(target, "state") or ""
    qualifier = _get_inherited_attribute(target, "state-qualifier", "subState") or ""
    if _get_inherited_attribute(target, "equiv-trans") == "no":
        return "marked as not a direct translation"
    if state in _SIGNED_OFF_STATES or _get_inherited_attribute(target, "approved") == "yes":
        return ""
    if qualifier.startswith("rejected"):
        return _REJECTED
    if state == "translated":
        return ""
    if _MACHINE_QUALIFIER.search(qualifier):
        return _MACHINE_OUTPUT
    if _MATCH_QUALIFIER.search(qualifier):
        return _UNCONFIRMED_MATCH
    # `new` and `initial` are often left unchanged by hand editors, so only a copy of the source counts against them.
    if state in ("needs-translation", "needs-l10n") or (is_copy and state):
        return _NOT_TRANSLATED
    if state == "needs-review-translation" and _get_inherited_attribute(target, "datatype") == "po":
        return "marked fuzzy: an unchecked guess"
    return ""


def _find_sdl_skip_reason(segment: Element, *, is_copy: bool) -> str:
    """Trados Studio keeps a segment's state in `<sdl:seg>`."""
    confirmation, origin = segment.get("conf", "Draft"), segment.get("origin", "")
    if confirmation.startswith("Rejected"):
        return _REJECTED
    if confirmation not in ("Draft", "Unspecified"):
        return ""
    if is_copy:
        return _NOT_TRANSLATED
    if _MACHINE_QUALIFIER.search(origin):
        return _MACHINE_OUTPUT
    return _UNCONFIRMED_MATCH if origin == "tm" and segment.get("percent") != "100" else ""


def _iter_segments(unit: Element) -> Iterator[tuple[Element, Element | None]]:
    """Version 2.0 has segment elements; 1.2 may mark sentences inside a second copy of the source."""
    for container in unit.findall("{*}segment") or [unit]:
        source, target = container.find("{*}source"), container.find("{*}target")
        sentences, translations = map(_index_segment_markers, (container.find("{*}seg-source"), target))
        if sentences and translations:
            yield from ((sentence, translations.get(key)) for key, sentence in sentences.items())
        elif source is not None:
            yield source, target


def _index_segment_markers(element: Element | None) -> dict[str | None, Element]:
    markers = [] if element is None else element.iter("{*}mrk")
    return {marker.get("mid"): marker for marker in markers if marker.get("mtype") == "seg"}


def _get_inherited_attribute(element: Element | None, *attributes: str) -> str | None:
    while element is not None:
        for name in attributes:
            if value := element.get(name):
                return value
        element = element.getparent()
    return None
