"""LIFT 0.13, the exchange format of FieldWorks and WeSay."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import islice
from typing import cast

from lxml import etree

from lexloom.formats.dictionary.language_selection import has_reversed_tags, resolve_requested_languages, select_tag
from lexloom.formats.dictionary.lift_fields import (
    LITERAL_ANNOTATION,
    LiftFields,
    build_lift_fields,
    derive_translations,
    mark_literal,
)
from lexloom.formats.dictionary.records import DictionaryFile, DictionaryMetadata, Entry, Sense, SenseStatus
from lexloom.formats.dictionary.xml_fragments import (
    extract_text,
    quote_attribute,
    serialize_element,
    split_start_tag,
)
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.files.xml_stream import XML_DECLARATION, Element, iter_elements
from lexloom.formats.options import ReadOptions
from lexloom.formats.records import SkippedRow

_SAMPLE_ENTRIES = 2_000
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True)
_NUMBER = re.compile("[0-9]{1,6}")
# Private attributes, which occur only in the residue: the XML stored in `Entry.kept` and `Sense.kept`.
_SOURCE, _TARGET, _HEADWORD, _DEPTH = "lexloom-source", "lexloom-target", "lexloom-headword", "lexloom-depth"
_NO_GLOSS = "lexloom-no-gloss"


def serialize_lift(entries: Iterable[Entry], metadata: DictionaryMetadata) -> Iterator[str]:
    yield XML_DECLARATION + '<lift version="0.13" producer="Lexloom">\n'
    if (header := _parse_residue(metadata.lift_header)) is not None:
        yield "".join(_split_residue(header, "header"))
    for entry in entries:
        yield _serialize_entry(entry, metadata)
    yield "</lift>\n"


def read_lift(file: InputFile, options: ReadOptions) -> DictionaryFile:
    header = ""
    headword_tags: Counter[str] = Counter()
    gloss_tags: Counter[str] = Counter()
    for element in islice(iter_elements(file, "header", "entry"), _SAMPLE_ENTRIES):
        if element.tag == "header":
            header = serialize_element(_normalize_element(element))
        for tags, paths in (
            (headword_tags, "lexical-unit/form citation/form"),
            (gloss_tags, ".//gloss .//definition/*"),
        ):
            tags.update(form.get("lang", "") for path in paths.split() for form in element.iterfind(path))
    headwords, glosses = ([tag for tag, _ in tags.most_common()] for tags in (headword_tags, gloss_tags))
    is_inverted = has_reversed_tags(headwords, glosses, options)
    source, target = resolve_requested_languages(options)[:: -1 if is_inverted else 1]
    selected_tags = select_tag(file.name, headwords, source), select_tag(file.name, glosses, target)
    file_tags = {
        _SOURCE: selected_tags[0] * (selected_tags[0] != source.tag),
        _TARGET: selected_tags[1] * (selected_tags[1] != target.tag),
    }
    skipped_rows: list[SkippedRow] = []
    return DictionaryFile(
        _iter_entries(file, build_lift_fields(*selected_tags), file_tags, skipped_rows),
        skipped_rows,
        is_inverted,
        header,
    )


def _iter_entries(
    file: InputFile, lift_fields: LiftFields, file_tags: dict[str, str], skipped_rows: list[SkippedRow]
) -> Iterator[Entry]:
    seen_ids = set()
    for element in iter_elements(file, "entry"):
        entry = _read_entry(_normalize_element(element), lift_fields, file_tags)
        if element.get("dateDeleted"):
            reason = "the entry is marked as deleted"
        elif not entry.headword:
            reason = "the entry has no headword in this language"
        elif entry.id and entry.id in seen_ids:
            reason = "an earlier entry has the same id"
        else:
            seen_ids.add(entry.id)
            yield entry
            continue
        text = " ".join(extract_text(element).split()) or entry.id
        skipped_rows.append(SkippedRow(file.name, f"line {element.sourceline}", reason, text))


def _read_entry(element: Element, lift_fields: LiftFields, file_tags: dict[str, str]) -> Entry:
    if headword := lift_fields.headwords["citation"].pop_first_value(element):
        element.set(_HEADWORD, "citation")
    else:
        headword = lift_fields.headwords["lexical-unit"].pop_first_value(element)
    entry_id = _pop_attribute(element, "id") or element.get("guid", "")
    order = _NUMBER.fullmatch(_pop_attribute(element, "order").strip())
    senses = tuple(_read_senses(element, lift_fields, 0))
    forms = lift_fields.forms.pop_values(element)
    element.attrib.update({name: tag for name, tag in file_tags.items() if tag})
    return Entry(headword, senses, entry_id, int(order[0]) if order else 0, forms, _serialize_residue(element))


def _read_senses(parent: Element, lift_fields: LiftFields, depth: int) -> Iterator[Sense]:
    """Each sense, followed by its subsenses."""
    for element in parent.findall("subsense" if depth else "sense"):
        parent.remove(element)
        subsenses = list(_read_senses(element, lift_fields, depth + 1))
        if depth:
            element.set(_DEPTH, str(depth))
        translations, definition = _pop_meanings(element, lift_fields)
        yield Sense(
            translations,
            lift_fields.part_of_speech.pop_first_value(element),
            definition,
            lift_fields.note.pop_first_value(element),
            lift_fields.examples.pop_values(element),
            cast(SenseStatus, lift_fields.status.pop_first_value(element) or "approved"),
            _serialize_residue(element),
        )
        yield from subsenses


def _pop_meanings(sense: Element, lift_fields: LiftFields) -> tuple[tuple[str, ...], str]:
    """The translations and the definition. Without a gloss, a short definition serves as both."""
    annotations = sense.findall(f"definition/form/{LITERAL_ANNOTATION}")
    for annotation in annotations:
        cast(Element, annotation.getparent()).remove(annotation)
    translations, definition = lift_fields.glosses.pop_values(sense), lift_fields.definition.pop_first_value(sense)
    if definition and not translations and not annotations and (translations := derive_translations(definition)):
        sense.set(_NO_GLOSS, "true")
    return translations, definition


def _serialize_entry(entry: Entry, metadata: DictionaryMetadata) -> str:
    residue = _parse_residue(entry.kept)
    lift_fields = build_lift_fields(
        _pop_attribute(residue, _SOURCE) or metadata.source.tag, _pop_attribute(residue, _TARGET) or metadata.target.tag
    )
    headword = lift_fields.headwords[_pop_attribute(residue, _HEADWORD) or "lexical-unit"]
    headword_xml = headword.serialize_values(residue, entry.headword) + lift_fields.forms.serialize_values(
        residue, *entry.forms
    )
    start_xml, end_xml = _split_residue(residue, "entry")
    attributes = (entry.id and f" id={quote_attribute(entry.id)}") + (
        f' order="{entry.homograph}"' if entry.homograph else ""
    )
    parts, open_end_tags = [start_xml.replace("<entry", f"<entry{attributes}", 1), headword_xml], [end_xml]
    sense_residues = [_parse_residue(sense.kept) for sense in entry.senses]
    _update_sense_order([element for element in sense_residues if element is not None and not element.get(_DEPTH)])
    for sense, residue in zip(entry.senses, sense_residues, strict=True):
        depth = int(_pop_attribute(residue, _DEPTH) or 0)
        while len(open_end_tags) > depth + 1:
            parts.append(open_end_tags.pop())
        sense_xml = _serialize_sense(sense, residue, lift_fields)
        start_xml, end_xml = _split_residue(residue, "sense" if len(open_end_tags) == 1 else "subsense")
        parts += start_xml, sense_xml
        open_end_tags.append(end_xml)
    return "".join([*parts, *reversed(open_end_tags)])


def _serialize_sense(sense: Sense, residue: Element | None, lift_fields: LiftFields) -> str:
    if residue is not None and sense.status != "approved":
        residue[:] = [child for child in residue if (child.tag, child.get("name")) != ("trait", "status") or len(child)]
    is_derived = _pop_attribute(residue, _NO_GLOSS) and sense.translations == derive_translations(sense.definition)
    definition = lift_fields.definition.serialize_values(residue, sense.definition)
    if not sense.translations and derive_translations(sense.definition):
        definition = mark_literal(definition)
    return (
        lift_fields.part_of_speech.serialize_values(residue, sense.part_of_speech)
        + lift_fields.glosses.serialize_values(residue, *(() if is_derived else sense.translations))
        + definition
        + lift_fields.examples.serialize_values(residue, *[example for example in sense.examples if example.source])
        + lift_fields.note.serialize_values(residue, sense.note)
        + lift_fields.status.serialize_values(residue, sense.status != "approved" and sense.status)
    )


def _update_sense_order(senses: list[Element]) -> None:
    """Update the `order` attributes of reordered senses, because other tools sort by them."""
    orders = [int(order) for sense in senses if _NUMBER.fullmatch(order := sense.get("order", ""))]
    if orders != sorted(orders):
        for index, sense in enumerate(senses):
            sense.set("order", str(index))


def _normalize_element(element: Element) -> Element:
    """Return a copy without indentation, repaired where real files violate the 0.13 schema."""
    element = deepcopy(element)
    etree.strip_elements(element, cast(str, etree.Entity), with_tail=False)
    for descendant in element.iter():
        if descendant.tag not in ("text", "span"):
            descendant.text = None
        if descendant.tag != "span":
            descendant.tail = None
        if href := descendant.get("href"):
            descendant.set("href", re.sub(r"^file://(?=[A-Za-z]:)", "file:///", href))
        if descendant.tag == "field" and "name" in descendant.attrib:
            descendant.set("tag" if element.tag == "header" else "type", descendant.attrib.pop("name", ""))
    return element


def _pop_attribute(element: Element | None, attribute: str) -> str:
    return "" if element is None else str(element.attrib.pop(attribute, ""))


def _serialize_residue(element: Element) -> str:
    """Serialize the unmapped content of `element`, with sorted children so that a round trip is idempotent."""
    if len(element) > 1:
        element[:] = sorted(element, key=lambda child: child.tag)
    return serialize_element(element) if len(element) or element.attrib else ""


def _parse_residue(residue: str) -> Element | None:
    return etree.fromstring(residue, _PARSER) if residue else None


def _split_residue(residue: Element | None, tag: str) -> tuple[str, str]:
    """Return the XML before and after an element's mapped fields. Indentation would change forms with markup."""
    if residue is None:
        return f"<{tag}>\n", f"</{tag}>\n"
    residue.tag = tag
    for descendant in residue.iter(tag, "ranges", "fields"):
        for child in descendant:
            child.tail = "\n"
    start, rest = split_start_tag(residue)
    return start + "\n", rest + "\n"
