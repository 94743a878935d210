"""Extract the text of a TMX or XLIFF segment, without its inline formatting codes."""

import html
import re
from collections.abc import Iterator, Mapping

from lexloom.formats.files.xml_stream import Element, get_local_name, sanitize_xml_text
from lexloom.formats.tables.table import TRIMMED_CHARACTERS

_PAIRED_CODES = frozenset({"bpt", "ept", "it", "ut", "bx", "ex", "sc", "ec", "sm", "em"})
_PLACEHOLDERS = frozenset({"ph", "x"})
# Two noncharacters, which XML cannot hold, mark a code until its neighbours are known.
_BREAK, _OPAQUE = "\ufffe", "\uffff"
_MARKS_IN_WORD = re.compile(
    r"(?<=[^\s\ufffe\uffff])(?:\uffff*+\ufffe[\ufffe\uffff]*+(?=\S)|\uffff++(?=\w))",
)
_BREAK_TYPE = re.compile(r"(?:x-|xlf:)?(?:lb|pb|cb|br|tab|line-?break|nbsp)", re.IGNORECASE)
_FORMATTING_TYPE = re.compile(r"(?:x-|xlf:)?(?:fmt|bold|italic|ulined|underlined|scap|font|color|[biu])", re.IGNORECASE)
_BREAK_CODE = re.compile(
    r"""</?(?:\w+:)?(?:br|cr|hr|p|div|li|dt|dd|td|th|tr|h[1-6]|img|tab|line-?break)(?=[\s/>])|<text:s[\s/>]
    |\\(?:par|line|tab|page|cell)\b|\\[nrt~](?![a-z])""",
    re.IGNORECASE | re.VERBOSE,
)
_FORMATTING_CODE = re.compile(r"<.*>|\{?\\.*|\}", re.DOTALL)
_ENTITY = re.compile(r"&#?\w+;")
_INDENTATION = re.compile(r"[ \t]*\n[ \t\n]*")


def extract_segment_text(
    element: Element, *, keep_line_breaks: bool, original_data: Mapping[str, str] = frozendict()
) -> str:
    """`original_data` holds XLIFF 2 native codes by `dataRef`."""
    text = "".join(_iter_text(element, original_data)) if len(element) else element.text or ""
    if _BREAK in text or _OPAQUE in text:
        text = _MARKS_IN_WORD.sub(" ", text).replace(_BREAK, "").replace(_OPAQUE, "")
    if "\n" in text and not keep_line_breaks:
        text = _INDENTATION.sub(" ", text)
    return text.strip(TRIMMED_CHARACTERS)


def _iter_text(element: Element, original_data: Mapping[str, str]) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        name = get_local_name(child)
        if name == "cp":
            yield _decode_code_point(child.get("hex", ""))
        elif name in _PLACEHOLDERS or name in _PAIRED_CODES:
            native_code = child.text or original_data.get(child.get("dataRef", ""), "")
            yield _replace_code(child, native_code, default=_OPAQUE if name in _PLACEHOLDERS else "")
        elif child.get("mtype") != "x-sdl-deleted":
            yield from _iter_text(child, original_data)
        yield child.tail or ""


def _replace_code(code: Element, native_code: str, default: str) -> str:
    """A break divides words and formatting does not. A placeholder of unknown content divides words."""
    types = [value for name in ("subType", "ctype", "type") if (value := code.get(name))]
    equivalent = code.get("equiv") or code.get("equiv-text") or ""
    if any(map(_BREAK_TYPE.fullmatch, types)):
        return _BREAK
    for text in (native_code, equivalent):
        if text.isspace() or _BREAK_CODE.search(text):
            return _BREAK
    native_code = native_code.strip() or equivalent
    if _ENTITY.fullmatch(native_code) and len(character := html.unescape(native_code)) == 1:
        return _BREAK if character.isspace() else sanitize_xml_text(character).replace("\u00ad", "")
    return "" if _FORMATTING_CODE.fullmatch(native_code) or any(map(_FORMATTING_TYPE.fullmatch, types)) else default


def _decode_code_point(hex_value: str) -> str:
    """XLIFF 2 writes control characters as `<cp>`. Each divides words, as it does elsewhere in XML."""
    try:
        character = sanitize_xml_text(chr(int(hex_value, 16)))
    except ValueError, OverflowError:
        return _BREAK
    return _BREAK if character.isspace() else character
