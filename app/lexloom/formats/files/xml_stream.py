"""Incremental XML parsing that loads no external resource, and sanitizing of text for XML output."""

import re
from collections.abc import Iterator, Sequence
from typing import IO, Any

from lxml import etree

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_NESTED_ELEMENTS, format_limit_message
from lexloom.formats.files.input_file import InputFile

Element = etree._Element
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NOT_ALLOWED_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTROL_REFERENCE = re.compile(
    rb"&~#~(?:0~)*(?:x~(?:0~)*(?:1~[\da-f]|[0-8bcef])|[0-8]|1~[124-9]|2~\d|3~[01])~;".replace(b"~", b"\0?"),
    re.IGNORECASE,
)
"""`~` is where UTF-16 has a zero byte."""
_UTF16_SPACE = b"\0".join(bytes([byte]) for byte in b"&#32;")
_CONTROLS_TO_SPACES = bytes(byte if byte in b"\t\n\r" else max(byte, 32) for byte in range(256))
# Compiled into libxml2.
_LIBXML2_MAX_DEPTH, _LIBXML2_MAX_NAME_BYTES, _LIBXML2_MAX_VALUE_BYTES = 256, 50_000, 10_000_000
_MAX_REFERENCE_BYTES = 32
_BLOCK_BYTES = 32 * 1024


def iter_elements(file: InputFile, *names: str, encoding: str | None = None) -> Iterator[Element]:
    """Yield each complete element whose local name is in `names`. It is valid until the next iteration.

    Its ancestors and their attributes are readable. All other elements are discarded during parsing.
    """
    with file.path.open("rb") as stream:
        yield from stream_elements(stream, file.name, *names, encoding=encoding)


def stream_elements(stream: IO[bytes], file_name: str, *names: str, encoding: str | None = None) -> Iterator[Element]:
    tags = [_parse_root(stream, file_name, encoding).tag, *(f"{{*}}{name}" for name in names)]
    root = open_element = None
    buffered_count = 0
    for block, events in _parse_blocks(stream, file_name, encoding, tags):
        buffered_count += (opened_count := block.count(b"<") - block.count(b"</"))
        if buffered_count > MAX_NESTED_ELEMENTS and open_element is not None:
            raise InputError(
                f"{file_name}, line {open_element.sourceline}: <{get_local_name(open_element)}> has more than "
                f"{MAX_NESTED_ELEMENTS:,} XML elements; the maximum is {MAX_NESTED_ELEMENTS:,}."
            )
        for event, element in events:
            if root is None:
                root = element
            elif event == "end" and get_local_name(element) in names:
                yield element
        if (deepest_element := _prune_tree(root, names)) is not open_element or deepest_element is None:
            open_element, buffered_count = deepest_element, opened_count


def read_root_element(file: InputFile) -> Element:
    """Return the root element, of which only the name and attributes are reliable."""
    with file.path.open("rb") as stream:
        return _parse_root(stream, file.name, None)


def get_local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def sanitize_xml_text(text: str) -> str:
    """Replace each control character, which XML 1.0 cannot represent, with a space."""
    return _NOT_ALLOWED_IN_XML.sub(" ", text)


def escape_xml_text(text: str) -> str:
    """Escape sanitized `text` exactly as lxml does."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")


def _parse_root(stream: IO[bytes], file_name: str, encoding: str | None) -> Element:
    return next(element for _, events in _parse_blocks(stream, file_name, encoding, None) for _, element in events)


def _prune_tree(element: Element | None, names: Sequence[str]) -> Element | None:
    """Delete all but the last child at each level, down to an element in `names`, and return that element."""
    while element is not None and get_local_name(element) not in names:
        del element[:-1]
        element = next(iter(element), None)
    return element


def _parse_blocks(
    stream: IO[bytes], file_name: str, encoding: str | None, tags: list[str] | None
) -> Iterator[tuple[bytes, Iterator[tuple[str, Any]]]]:
    """Yield each block of `stream` from offset 0, with its start and end events for `tags`."""
    try:
        # Entities declared in the file itself are expanded, which libxml2 stops once they multiply its size.
        parser = etree.XMLPullParser(
            events=("start", "end"),
            tag=tags,
            encoding=encoding,
            resolve_entities="internal",  # type: ignore[arg-type]
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        for block in _iter_sanitized_blocks(stream):
            parser.feed(block)
            yield block, parser.read_events()
        parser.close()
        yield b"", parser.read_events()
    except LookupError:
        raise InputError(f"There is no text encoding called “{encoding}” for XML.") from None
    except etree.XMLSyntaxError as error:
        raise InputError(_format_syntax_error(error, file_name)) from None


def _format_syntax_error(error: etree.XMLSyntaxError, file_name: str) -> str:
    """libxml2's messages about its own limits recommend a parser option, and name neither value nor limit."""
    location = f"{file_name}, line {error.lineno}"
    if re.search("amplification|entity reference loop|entity nesting", error.msg):
        return f"{file_name} has XML entities that expand without bound, so it is refused."
    if "depth" in error.msg and "XML_PARSE_HUGE" in error.msg:
        return format_limit_message(f"{location}: XML nesting", _LIBXML2_MAX_DEPTH + 1, "levels", _LIBXML2_MAX_DEPTH)
    if re.search("XML_PARSE_HUGE|too big found|Name too long|length too long", error.msg):
        parameter, maximum = (
            ("name", _LIBXML2_MAX_NAME_BYTES)
            if "Name too long" in error.msg
            else ("text or attribute", _LIBXML2_MAX_VALUE_BYTES)
        )
        return f"{location}: an XML {parameter} has more than {maximum:,} bytes; the maximum is {maximum:,}."
    return f"{file_name} is not well-formed XML: {error.msg}"


def _iter_sanitized_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield blocks with a space for each control character, and for each reference to one such as `&#xB;`.

    XML forbids them, but translation tools write them for Word's line breaks and hyphens. lxml's `recover` option
    accepts them too, but it also discards text silently.
    """
    stream.seek(0)
    block = stream.read(_BLOCK_BYTES)
    is_utf16 = b"\0" in block[:8]
    while block:
        next_block = stream.read(_BLOCK_BYTES)
        if next_block and (split_offset := block.rfind(b"&", -_MAX_REFERENCE_BYTES)) > 0:
            block, next_block = block[:split_offset], block[split_offset:] + next_block
        block = _CONTROL_REFERENCE.sub(_UTF16_SPACE if is_utf16 else b" ", block)
        yield block if is_utf16 else block.translate(_CONTROLS_TO_SPACES)
        block = next_block
