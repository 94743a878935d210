"""The mapping between LIFT elements and entry fields.

Reading removes each element that writing reproduces exactly. The rest is the *residue*, stored in `Entry.kept`.
An element with more content, such as a gloss with markup, stays in the residue and is reused until its value changes.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import Any

from lexloom.formats.dictionary.records import Example
from lexloom.formats.dictionary.xml_fragments import (
    escape_content,
    extract_text,
    quote_attribute,
    serialize_element,
    split_start_tag,
)
from lexloom.formats.files.xml_stream import Element
from lexloom.text.language_tags import normalize_tag
from lexloom.text.tokenizer import is_word, tokenize_text

_STATUS_VALUES = frozendict({"suggested": "Pending", "rejected": "Disproved"})
"""As FieldWorks names them. A sense with another status, or none, is approved."""
LITERAL_ANNOTATION = "annotation[@name='lexloom-literal']"
"""Path of the annotation on a gloss that is one translation despite a semicolon, or a definition that is none."""
MAX_TRANSLATION_WORDS = 3
"""For a definition to serve as a translation."""
_TRANSLATION = re.compile(r"(?:\([^()]*\)|[^;；؛])+")


@dataclass(frozen=True)
class LiftField:
    tag: str
    read_value: Callable[[Element], Any]
    """Returns a falsy value for an element that does not belong to this field."""
    format_value: Callable[[Any], str]
    container: str = ""
    """The tag of the untyped child that contains the elements; empty if they are direct children."""

    def pop_values(self, parent: Element) -> tuple:
        container_element = self._find_container(parent)
        if container_element is None:
            return ()
        matches = self._pop_elements(container_element)
        if residue_children := [
            child for value, child in matches if serialize_element(child) != self.format_value(value)
        ]:
            container_element[:0] = residue_children
        if container_element is not parent and not len(container_element) and not container_element.attrib:
            parent.remove(container_element)
        return tuple([value for value, _ in matches])

    def pop_first_value(self, parent: Element) -> str:
        return next(iter(self.pop_values(parent)), "")

    def serialize_values(self, residue: Element | None, *values: Any) -> str:
        """Serialize `values`, one per line. This field's elements are removed from `residue` and reused."""
        container_element = None if residue is None else self._find_container(residue)
        original_xml: dict[object, list[str]] = {}
        for value, child in () if container_element is None else self._pop_elements(container_element):
            original_xml.setdefault(value, []).append(serialize_element(child))
        parts = [
            original_xml[value].pop(0) if original_xml.get(value) else self.format_value(value)
            for value in values
            if value
        ]
        if not self.container:
            return "\n".join([*parts, ""])
        if residue is None or container_element is None:
            return f"<{self.container}>{''.join(parts)}</{self.container}>\n" if parts else ""
        residue.remove(container_element)
        start, rest = split_start_tag(container_element)
        return f"{start}{''.join(parts)}{rest}\n"

    def _pop_elements(self, container_element: Element) -> list[tuple[Any, Element]]:
        """Remove this field's elements from `container_element`, and return (value, element) pairs."""
        matches = [
            (value, child) for child in container_element.iterchildren(self.tag) if (value := self.read_value(child))
        ]
        for _, child in matches:
            container_element.remove(child)
        return matches

    def _find_container(self, parent: Element) -> Element | None:
        if not self.container:
            return parent
        return next((child for child in parent.iterchildren(self.container) if not child.get("type")), None)


class GlossField(LiftField):
    """FieldWorks joins a sense's translations with semicolons. The gloss is written back until they change."""

    def pop_values(self, parent: Element) -> tuple:
        glosses = self._pop_elements(parent)
        parent[:0] = [
            child
            for text, child in glosses
            if serialize_element(child) != self.format_value(text) or _read_translations(text, child) != (text,)
        ]
        return tuple([translation for text, child in glosses for translation in _read_translations(text, child)])

    def serialize_values(self, residue: Element | None, *values: Any) -> str:
        originals = []
        for text, child in [] if residue is None else self._pop_elements(residue):
            if translations := _read_translations(text, child):
                originals.append((translations, serialize_element(child)))
            if translations != (text,):
                originals.append(((text,), mark_literal(serialize_element(child))))
        remaining, parts = tuple(filter(None, values)), []
        while remaining:
            match = next((original for original in originals if remaining[: len(original[0])] == original[0]), None)
            if match:
                originals.remove(match)
            translations, xml = match or (remaining[:1], self.format_value(remaining[0]))
            parts.append(xml)
            remaining = remaining[len(translations) :]
        return "\n".join([*parts, ""])


@dataclass(frozen=True)
class LiftFields:
    headwords: dict[str, LiftField]
    """By container: a citation form takes precedence over the lexical unit."""
    forms: LiftField
    glosses: GlossField
    part_of_speech: LiftField
    definition: LiftField
    note: LiftField
    examples: LiftField
    status: LiftField


@cache
def build_lift_fields(source: str, target: str) -> LiftFields:
    """The fields for headwords and translations with these language tags."""

    def build_text_field(tag: str, lang: str, container: str = "") -> LiftField:
        start, end = f"<{tag} lang={quote_attribute(lang)}><text>", f"</text></{tag}>"
        return LiftField(
            tag,
            lambda element: extract_text(next(element.iterchildren("text"), None)) if _has_tag(element, lang) else "",
            lambda text: start + escape_content(text) + end,
            container,
        )

    source_form, target_form = build_text_field("form", source), build_text_field("form", target)

    def read_example(element: Element) -> Example | None:
        translations = (
            _read_first_value(target_form, translation) for translation in element.iterchildren("translation")
        )
        text = _read_first_value(source_form, element)
        return Example(text, next(filter(None, translations), ""), element.get("source", "")) if text else None

    def format_example(example: Example) -> str:
        origin = example.origin and f" source={quote_attribute(example.origin)}"
        translation = example.target and f"<translation>{target_form.format_value(example.target)}</translation>"
        return f"<example{origin}>{source_form.format_value(example.source)}{translation}</example>"

    gloss = build_text_field("gloss", target)

    def format_gloss(text: str) -> str:
        return (
            gloss.format_value(text)
            if split_translations(text) == (text.strip(),)
            else mark_literal(gloss.format_value(text))
        )

    statuses = {value: status for status, value in _STATUS_VALUES.items()}
    return LiftFields(
        {container: build_text_field("form", source, container) for container in ("citation", "lexical-unit")},
        LiftField(
            "variant",
            lambda element: _read_first_value(source_form, element),
            lambda text: f"<variant>{source_form.format_value(text)}</variant>",
        ),
        GlossField(gloss.tag, gloss.read_value, format_gloss),
        LiftField(
            "grammatical-info",
            lambda element: element.get("value"),
            lambda value: f"<grammatical-info value={quote_attribute(value)}/>",
        ),
        build_text_field("form", target, "definition"),
        build_text_field("form", target, "note"),
        LiftField("example", read_example, format_example),
        LiftField(
            "trait",
            lambda element: element.get("name") == "status" and statuses.get(element.get("value", "")),
            lambda status: f'<trait name="status" value="{_STATUS_VALUES[status]}"/>',
        ),
    )


def split_translations(text: str) -> tuple[str, ...]:
    """Split at semicolons outside parentheses."""
    return tuple(filter(None, map(str.strip, _TRANSLATION.findall(text))))


def derive_translations(definition: str) -> tuple[str, ...]:
    """The leading short parts of a definition. WeSay stores a sense's translations there, with no gloss."""
    parts = split_translations(definition.removesuffix("."))
    return tuple(takewhile(lambda part: 0 < sum(map(is_word, tokenize_text(part))) <= MAX_TRANSLATION_WORDS, parts))


def mark_literal(xml: str) -> str:
    """Add the literal annotation to the first form or gloss in `xml`."""
    return xml.replace("</text>", '</text><annotation name="lexloom-literal"/>', 1)


def _read_translations(text: str, gloss: Element) -> tuple[str, ...]:
    translations = split_translations(text)
    return translations if translations == (text,) or gloss.find(LITERAL_ANNOTATION) is None else (text,)


def _has_tag(form: Element, tag: str) -> bool:
    form_tag = form.get("lang", "")
    return form_tag == tag or normalize_tag(form_tag) == normalize_tag(tag)


def _read_first_value(field: LiftField, parent: Element) -> str:
    return next(filter(None, map(field.read_value, parent.iterchildren(field.tag))), "")
