"""Detect a file's type from its content, because file names are often wrong or missing."""

import re
import zipfile
from typing import Literal

from lexloom.common.errors import InputError
from lexloom.formats.files.archives import detect_office_kind
from lexloom.formats.files.input_file import InputFile, TextFile
lazy from lexloom.formats.files.xml_stream import get_local_name, read_root_element

FileKind = Literal["text", "spreadsheet", "docx", "tmx", "xliff", "lift", "tbx", "po", "subtitles", "usfm"]

_XML_ROOTS: frozendict[str, FileKind] = frozendict(
    {"tmx": "tmx", "xliff": "xliff", "lift": "lift", "martif": "tbx", "tbx": "tbx"}
)
_XML_START = re.compile(r"\s*<(\?xml|!DOCTYPE|!--|(tmx|xliff|lift|martif|tbx|html)[\s>])", re.IGNORECASE)
_TEXT_KINDS: frozendict[FileKind, re.Pattern[str]] = frozendict(
    {
        "usfm": re.compile(r"^\s*\\id\s+\w{3}(?!\S)|^\\c\s+\d+\s*$", re.MULTILINE),
        "po": re.compile(r'^msgid\s+".*\n(?:.*\n){0,200}?msgstr(\[0\])?\s+"', re.MULTILINE),
        "subtitles": re.compile(r"\A\s*(WEBVTT|\[Script Info\]|(\d+\s+)?\d+:\d\d:\d\d[,.]\d+\s*-->)"),
    }
)
_UNSUPPORTED_MEDIA_TYPES = frozendict(
    {
        "image": "a picture",
        "audio": "a recording",
        "video": "a video",
        "application/pdf": "a PDF",
    }
)
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_SAMPLE_CHARACTERS = 16_000


def detect_file_kind(file: InputFile) -> FileKind:
    signature = file.read_head(5)
    if signature.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(file.path) as archive:
            kind = detect_office_kind(archive)
        if kind == "odt":
            raise _build_unsupported_error(file, "an OpenDocument text")
        return kind or "spreadsheet"
    if signature.startswith(_OLE_SIGNATURE):
        if file.suffix in (".doc", ".docx"):
            raise InputError(f"{file.name} is in Word's old format, or has a password. Save it as DOCX, without one.")
        return "spreadsheet"
    if signature == b"{\\rtf":
        raise _build_unsupported_error(file, "an RTF document")
    media_type = file.best_detection["mime_type"] or ""
    if description := _UNSUPPORTED_MEDIA_TYPES.get(
        media_type.partition("/")[0], _UNSUPPORTED_MEDIA_TYPES.get(media_type)
    ):
        raise _build_unsupported_error(file, description)
    text = TextFile(file)
    sample = text.sample[:_SAMPLE_CHARACTERS].replace(text.line_end, "\n")
    if _XML_START.match(sample) and file.suffix not in (".tsv", ".csv"):
        return _detect_xml_kind(file, sample)
    return next((kind for kind, pattern in _TEXT_KINDS.items() if pattern.search(sample)), "text")


def _build_unsupported_error(file: InputFile, description: str) -> InputError:
    return InputError(f"{file.name} is {description}, which cannot be read. Give its text as TXT, DOCX or a table.")


def _detect_xml_kind(file: InputFile, sample: str) -> FileKind:
    root = (
        "html" if re.search(r"<html[\s>]", sample, re.IGNORECASE) else get_local_name(read_root_element(file)).lower()
    )
    if root not in _XML_ROOTS:
        raise InputError(f"{file.name} is XML of a kind that cannot be read (<{root}>): not TMX, XLIFF, LIFT or TBX.")
    return _XML_ROOTS[root]
