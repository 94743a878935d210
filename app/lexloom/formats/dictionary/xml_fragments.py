"""XML helpers for LIFT and TBX. Both are written as strings, which is much faster than building trees."""

import re

from lxml import etree

from lexloom.formats.files.xml_stream import Element, escape_xml_text, sanitize_xml_text

_INDENTATION = re.compile(r"[ \t]*\n[ \t]+")


def escape_content(text: str) -> str:
    """Escape element content exactly as lxml does."""
    return escape_xml_text(_remove_indentation(sanitize_xml_text(text)))


def quote_attribute(text: str) -> str:
    """Escape and quote an attribute value exactly as lxml does."""
    value = escape_xml_text(sanitize_xml_text(text)).replace('"', "&quot;").replace("\n", "&#10;").replace("\t", "&#9;")
    return f'"{value}"'


def extract_text(element: Element | None) -> str:
    """Return the text of `element` and its descendants, without inline markup or indentation."""
    if element is None:
        return ""
    text = etree.tostring(element, method="text", encoding="unicode", with_tail=False) if len(element) else element.text
    return _remove_indentation(text or "")


def serialize_element(element: Element) -> str:
    return etree.tostring(element, encoding="unicode", with_tail=False)


def split_start_tag(element: Element) -> tuple[str, str]:
    """Serialize `element` as (start tag, remainder), so that children can be inserted before the existing ones."""
    element.text = ""
    start, bracket, rest = serialize_element(element).partition(">")
    return start + bracket, rest


def _remove_indentation(text: str) -> str:
    return (_INDENTATION.sub(" ", text) if "\n" in text else text).strip()
