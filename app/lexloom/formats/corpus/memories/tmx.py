"""Translation Memory eXchange: reads versions 1.1 to 1.4, and writes 1.4."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from xml.sax.saxutils import quoteattr

from lexloom.formats.corpus.memories.inline_codes import extract_segment_text
from lexloom.formats.corpus.memories.units import TranslationUnit, read_units
from lexloom.formats.corpus.pair_stream import PairStream
from lexloom.formats.files.chunks import encode_chunks
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.files.xml_stream import (
    XML_DECLARATION,
    XML_LANG,
    escape_xml_text,
    get_local_name,
    iter_elements,
    sanitize_xml_text,
)
from lexloom.formats.options import ReadOptions
from lexloom.formats.records import RawPair
from lexloom.text.language_tags import match_tag, normalize_tag
from lexloom.text.languages import UNKNOWN_TAG

_OMEGAT_LINE_BREAK = re.compile(r" *(?:<br\d+/>)+ *")
_OMEGAT_TAG = re.compile(r"</?[a-zA-Z]+\d+/?>")


def read_tmx(file: InputFile, options: ReadOptions) -> PairStream:
    return read_units(file.name, "TMX translation memory", lambda: _iter_units(file, options.encoding), options)


def serialize_tmx(pairs: Iterable[RawPair], source_tag: str, target_tag: str) -> Iterator[bytes]:
    if source_tag in (UNKNOWN_TAG, target_tag):
        source_tag += "-x-source"
    if target_tag == UNKNOWN_TAG:
        target_tag += "-x-target"
    yield (
        f'{XML_DECLARATION}<tmx version="1.4">\n'
        f'<header creationtool="Lexloom" creationtoolversion="{version("lexloom")}" segtype="sentence" '
        f'o-tmf="Lexloom" adminlang="en" srclang={quoteattr(source_tag)} datatype="plaintext"/>\n<body>\n'
    ).encode()
    start_tags = [f"  <tuv xml:lang={quoteattr(tag)}><seg>" for tag in (source_tag, target_tag)]
    yield from encode_chunks(
        f"<tu>\n{start_tags[0]}{escape_xml_text(sanitize_xml_text(source))}</seg></tuv>\n"
        f"{start_tags[1]}{escape_xml_text(sanitize_xml_text(target))}</seg></tuv>\n</tu>\n"
        for source, target, *_ in pairs
    )
    yield b"</body>\n</tmx>\n"


def _iter_units(file: InputFile, encoding: str | None) -> Iterator[TranslationUnit]:
    header_source_tag, is_omegat = "", False
    find_original_tag = cache(match_tag)
    for element in iter_elements(file, "header", "tu", encoding=encoding):
        if get_local_name(element) == "header":
            header_source_tag = element.get("srclang", "")
            is_omegat = element.get("creationtool", "").startswith("OmegaT")
            continue
        texts: dict[str, str] = {}
        for segment in element.iter("{*}seg"):
            if (variant := segment.getparent()) is not None:
                tag = normalize_tag(variant.get(XML_LANG) or variant.get("lang") or UNKNOWN_TAG)
                text = extract_segment_text(segment, keep_line_breaks=True)
                texts[tag] = texts.get(tag) or (_remove_omegat_tags(text) if is_omegat else text)
        if original_tag := find_original_tag(element.get("srclang", header_source_tag), tuple(texts)):
            texts = {original_tag: "", **texts}
        yield TranslationUnit(f"line {element.sourceline}", texts)


def _remove_omegat_tags(text: str) -> str:
    """OmegaT's own memories hold inline codes as text, such as `<f0>`."""
    return _OMEGAT_TAG.sub("", _OMEGAT_LINE_BREAK.sub(" ", text)).strip(" ")
