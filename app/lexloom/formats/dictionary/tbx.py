"""TBX, the termbase format of translation tools. Lexloom writes TBX-Basic in the `martif` form and also reads TBX 3.

A concept is one sense. Its `id` encodes the entry's id, so that entries survive a round trip.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, zip_longest
from urllib.parse import unquote

from lexloom.common.errors import InputError
from lexloom.formats.dictionary.entries import combine_entries
from lexloom.formats.dictionary.language_selection import resolve_requested_languages, select_tag
from lexloom.formats.dictionary.records import DictionaryFile, DictionaryMetadata, Entry, Example, Sense, SenseStatus
from lexloom.formats.dictionary.xml_fragments import escape_content, extract_text, quote_attribute
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.files.xml_stream import (
    XML_DECLARATION,
    XML_LANG,
    Element,
    get_local_name,
    iter_elements,
    read_root_element,
)
from lexloom.formats.options import ReadOptions
from lexloom.formats.records import SkippedRow
from lexloom.text.language_tags import find_alias_tags, match_tag, normalize_tag
from lexloom.text.languages import UNKNOWN_TAG, Language

_CONCEPTS, _LANGUAGES, _TERMS = ("termEntry", "conceptEntry"), ("langSet", "langSec"), ("tig", "ntig", "termSec")
_PARTS_OF_SPEECH = {name: name for name in ("noun", "verb", "adjective", "adverb")} | {"proper noun": "properNoun"}
_PART_OF_SPEECH_LABEL, _FORM_LABEL = "Part of speech: ", "Form: "
_STATUSES = frozendict({"approved": "preferredTerm", "suggested": "admittedTerm", "rejected": "deprecatedTerm"})
_REJECTED_STATUSES = ("deprecated", "superseded", "notRecommended", "obsolete")
_UNSAFE_IN_ID = re.compile(rb"[^A-Za-z0-9-]")
_LEXLOOM_ID = re.compile(
    r"lexloom\.\d+\.(?P<sense>\d{1,6})\.(?P<homograph>\d{1,6})\.(?P<id>(?:[A-Za-z0-9-]|_[0-9a-f]{2})*)"
)


def serialize_tbx(entries: Iterable[Entry], metadata: DictionaryMetadata) -> Iterator[str]:
    """Raise InputError before the first fragment if `entries` is empty, because TBX requires one concept."""
    entries = iter(entries)
    if (first_entry := next(entries, None)) is None:
        raise InputError("There are no entries to export, and a TBX file must have at least one.")
    return _iter_fragments(chain([first_entry], entries), metadata)


def read_tbx(file: InputFile, options: ReadOptions) -> DictionaryFile:
    """A term's concepts need not be adjacent, so the whole file is read before the first entry."""
    tag_sets: Counter[tuple[str, ...]] = Counter()
    is_lexloom_file = False
    for concept in iter_elements(file, *_CONCEPTS):
        tag_sets[tuple(map(_get_language_tag, _partition_children(concept, _LANGUAGES)[0]))] += 1
        is_lexloom_file = bool(_LEXLOOM_ID.fullmatch(concept.get("id", "")))
    counts = Counter(tag for tag_set in tag_sets.elements() for tag in tag_set)
    root_tag = _get_language_tag(read_root_element(file))
    main_tag = match_tag(root_tag, counts) or root_tag
    tags = sorted(counts, key=lambda tag: (tag != main_tag, -counts[tag]))
    source, target = resolve_requested_languages(options)
    # In a Lexloom export, concepts are senses of the main language's entries, which are assembled and then inverted.
    is_inverted = is_lexloom_file and (
        match_tag(target.tag, tags) == main_tag or match_tag(source.tag, tags) not in (main_tag, None)
    )
    if is_inverted:
        source, target = target, source
    reserved_tag = match_tag(target.tag, tags) if match_tag(target.tag, tags) != match_tag(source.tag, tags) else None
    source_tag = select_tag(file.name, _exclude_tag(tags, reserved_tag, source) or tags, source)
    target_tag = select_tag(
        file.name, _exclude_tag(tags, source_tag, target) or ([] if is_lexloom_file else tags), target
    )
    source_tags, target_tags = (
        {tag} | (find_alias_tags(tag, requested, list(tag_sets)) - {source_tag, target_tag})
        for tag, language in ((source_tag, source), (target_tag, target))
        for requested in [tag.partition("-")[0] if language.tag == UNKNOWN_TAG else language.tag]
    )
    skipped_rows: list[SkippedRow] = []
    return DictionaryFile(
        combine_entries(_iter_entries(file, source_tags, target_tags, skipped_rows)), skipped_rows, is_inverted
    )


def _exclude_tag(tags: list[str], other_tag: str | None, language: Language) -> list[str]:
    """Without the other side's tag. For an unknown `language`, other varieties of that tag come last."""
    other_code = (other_tag or "").partition("-")[0]
    remaining = [tag for tag in tags if tag != other_tag]
    return sorted(remaining, key=lambda tag: language.tag == UNKNOWN_TAG and tag.partition("-")[0] == other_code)


def _iter_fragments(entries: Iterable[Entry], metadata: DictionaryMetadata) -> Iterator[str]:
    title = metadata.title and f"<titleStmt><title>{escape_content(metadata.title)}</title></titleStmt>"
    source, target = quote_attribute(metadata.source.tag), quote_attribute(metadata.target.tag)
    yield (
        f'{XML_DECLARATION}<!DOCTYPE martif SYSTEM "TBXBasiccoreStructV02.dtd">\n'
        f'<martif type="TBX-Basic" xml:lang={source}>\n<martifHeader>\n'
        f"<fileDesc>{title}<sourceDesc><p>Exported from Lexloom</p></sourceDesc></fileDesc>\n"
        '<encodingDesc><p type="XCSURI">TBXBasicXCSV02.xcs</p></encodingDesc>\n</martifHeader>\n<text><body>\n'
    )
    for entry_number, entry in enumerate(entries, 1):
        safe_id = _UNSAFE_IN_ID.sub(lambda match: b"_%02x" % match[0][0], entry.id.encode()).decode()
        for sense_number, sense in enumerate(entry.senses, 1) if entry.senses else [(0, Sense())]:
            concept = _format_concept(entry.headword, entry.forms if sense_number < 2 else (), sense, source, target)
            yield (
                f'<termEntry id="lexloom.{entry_number}.{sense_number}.{entry.homograph}.{safe_id}">'
                f"\n{concept}</termEntry>\n"
            )
    yield "</body></text>\n</martif>\n"


def _format_concept(headword: str, forms: tuple[str, ...], sense: Sense, source: str, target: str) -> str:
    term_notes = _format_term_notes(sense.part_of_speech, sense.status)
    details, target_contexts = [], []
    for example in sense.examples:
        origin = example.origin and _format_typed_element("admin", "source", example.origin)
        details.append(
            f"<descripGrp>{_format_typed_element('descrip', 'context', example.source)}{origin}</descripGrp>"
        )
        target_contexts.append(_format_typed_element("descrip", "context", example.target))
    # Tools that read every term would offer each inflected form, so they are listed with the headword instead.
    details += [_format_note(_FORM_LABEL + form) for form in forms]
    terms = [
        _format_term(text, term_notes, *(() if index else target_contexts))
        for index, text in enumerate(sense.translations)
    ]
    return (
        (sense.definition and _format_typed_element("descrip", "definition", sense.definition) + "\n")
        + (sense.note and _format_note(sense.note) + "\n")
        + f"<langSet xml:lang={source}>{_format_term(headword, term_notes, *details)}</langSet>\n"
        + (f"<langSet xml:lang={target}>{''.join(terms)}</langSet>\n" if terms else "")
    )


@lru_cache
def _format_term_notes(part_of_speech: str, status: SenseStatus) -> str:
    return (
        (
            part_of_speech
            and _format_typed_element("termNote", "partOfSpeech", _PARTS_OF_SPEECH.get(part_of_speech, "other"))
        )
        + _format_typed_element("termNote", "administrativeStatus", f"{_STATUSES[status]}-admn-sts")
        + (_format_typed_element("admin", "projectSubset", "suggested") if status == "suggested" else "")
        + (
            _format_note(_PART_OF_SPEECH_LABEL + part_of_speech)
            if part_of_speech and part_of_speech not in _PARTS_OF_SPEECH
            else ""
        )
    )


def _format_term(text: str, *details: str) -> str:
    return f"<tig><term>{escape_content(text)}</term>{''.join(details)}</tig>"


def _format_typed_element(tag: str, category: str, text: str) -> str:
    return f'<{tag} type="{category}">{escape_content(text)}</{tag}>'


def _format_note(text: str) -> str:
    return f"<note>{escape_content(text)}</note>"


class _DataCategories:
    """The descendants of `parents` by data category: their `type` or, as TBX 3 allows, their name."""

    def __init__(self, *parents: Element) -> None:
        self.elements: defaultdict[str, list[Element]] = defaultdict(list)
        for parent in parents:
            for element in parent.iter("*"):
                self.elements[element.get("type") or get_local_name(element)].append(element)

    def get_value(self, category: str) -> str:
        return extract_text(self.elements[category][0]) if self.elements.get(category) else ""

    def list_notes(self, label: str) -> tuple[str, ...]:
        return tuple(
            [note.removeprefix(label) for note in map(extract_text, self.elements["note"]) if note.startswith(label)]
        )


def _iter_entries(
    file: InputFile, source: set[str], target: set[str], skipped_rows: list[SkippedRow]
) -> Iterator[Entry]:
    for concept in iter_elements(file, *_CONCEPTS):
        sections, concept_elements = _partition_children(concept, _LANGUAGES)
        notes = [extract_text(element) for element in concept_elements if get_local_name(element) == "note"]
        sides = [[element for element in sections if _get_language_tag(element) in tags] for tags in (source, target)]
        if source == target:
            sides = [sides[0][:1], sides[0][1:]]
        headwords: list[_DataCategories] = []
        translations: list[_DataCategories] = []
        for side, terms in ((sides[1], translations), (sides[0], headwords)):
            for section in side:
                term_sections, other_children = _partition_children(section, _TERMS)
                terms += [term for term in map(_DataCategories, term_sections) if term.get_value("term")]
                concept_elements += other_children
        id_match = _LEXLOOM_ID.fullmatch(concept.get("id", ""))
        if not headwords or not (translations or id_match):
            text = "; ".join(extract_text(element) for element in concept.iter("{*}term"))
            reason = f"no term in the language “{min(target if headwords else source)}”"
            skipped_rows.append(SkippedRow(file.name, f"line {concept.sourceline}", reason, text))
            continue
        definition = next(
            filter(None, map(extract_text, _DataCategories(*concept_elements).elements["definition"])), ""
        )
        for headword in headwords:
            senses = _read_senses(headword, translations, definition, "\n".join(notes), is_lexloom_file=bool(id_match))
            entry_id, homograph = (
                (_decode_entry_id(id_match["id"]), int(id_match["homograph"])) if id_match else ("", 0)
            )
            # Sense number 0 marks the concept of an entry without senses.
            has_senses = not id_match or int(id_match["sense"]) > 0
            yield Entry(
                headword.get_value("term"),
                senses if has_senses else (),
                entry_id,
                homograph,
                headword.list_notes(_FORM_LABEL),
            )


def _decode_entry_id(safe_id: str) -> str:
    return unquote(safe_id.replace("_", "%"))


def _read_senses(
    headword: _DataCategories, translations: list[_DataCategories], definition: str, note: str, *, is_lexloom_file: bool
) -> tuple[Sense, ...]:
    """Return one sense per status, so that deprecated translations form a rejected sense."""
    status = _read_status(headword)
    by_status: dict[SenseStatus, list[str]] = {} if translations else {status: []}
    for term in translations:
        by_status.setdefault(status if status == "rejected" else _read_status(term), []).append(term.get_value("term"))
    part_of_speech = next(filter(None, map(_read_part_of_speech, [headword, *translations])), "")
    # Only Lexloom exports pair the contexts; elsewhere the two languages' sentences need not translate each other.
    contexts = zip_longest(
        headword.elements["context"], translations[0].elements["context"] if is_lexloom_file and translations else ()
    )
    examples = tuple(
        Example(text, extract_text(target_context), _read_origin(source_context))
        for source_context, target_context in contexts
        if (text := extract_text(source_context))
    )
    return tuple(
        Sense(tuple(terms), part_of_speech, definition, note, examples, status) for status, terms in by_status.items()
    )


def _read_status(term: _DataCategories) -> SenseStatus:
    declared_status = (
        term.get_value("administrativeStatus")
        or term.get_value("usageStatus")
        or term.get_value("normativeAuthorization")
    )
    if declared_status.startswith(_REJECTED_STATUSES):
        return "rejected"
    is_suggested = term.get_value("projectSubset") == "suggested" and not declared_status.startswith("preferred")
    return "suggested" if is_suggested else "approved"


def _read_part_of_speech(term: _DataCategories) -> str:
    return next(
        iter(term.list_notes(_PART_OF_SPEECH_LABEL)),
        term.get_value("partOfSpeech").replace("properNoun", "proper noun"),
    )


def _read_origin(context: Element) -> str:
    group = context.getparent()
    return (
        _DataCategories(group).get_value("source")
        if group is not None and get_local_name(group) == "descripGrp"
        else ""
    )


def _partition_children(parent: Element, names: tuple[str, ...]) -> tuple[list[Element], list[Element]]:
    """The children with these names, and the others."""
    children: tuple[list[Element], list[Element]] = [], []
    for child in parent.iterchildren("*"):
        children[get_local_name(child) not in names].append(child)
    return children


def _get_language_tag(element: Element) -> str:
    return normalize_tag(element.get(XML_LANG) or element.get("lang", ""))
