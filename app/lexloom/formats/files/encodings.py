"""Detect a text file's encoding from its first bytes."""

import codecs
import re
from collections.abc import Sequence
from contextlib import suppress

import chardet

from lexloom.formats.options import OptionRequiredError

ENCODINGS = frozendict(
    {
        "utf-8": "Unicode (UTF-8)",
        "utf-8-sig": "Unicode (UTF-8, with a byte-order mark)",
        "utf-16": "Unicode (UTF-16)",
        "utf-16-le": "Unicode (UTF-16, little-endian)",
        "utf-16-be": "Unicode (UTF-16, big-endian)",
        "utf-32": "Unicode (UTF-32)",
        "cp1252": "Western European (Windows-1252)",
        "cp1257": "Baltic, also used for macrons (Windows-1257)",
        "cp1250": "Central European (Windows-1250)",
        "iso8859-2": "Central European (ISO 8859-2)",
        "cp1251": "Cyrillic (Windows-1251)",
        "koi8-r": "Cyrillic (KOI8-R)",
        "koi8-u": "Cyrillic (KOI8-U)",
        "cp866": "Cyrillic (DOS 866)",
        "iso8859-5": "Cyrillic (ISO 8859-5)",
        "cp1253": "Greek (Windows-1253)",
        "iso8859-7": "Greek (ISO 8859-7)",
        "cp1254": "Turkish (Windows-1254)",
        "cp1255": "Hebrew (Windows-1255)",
        "cp1256": "Arabic (Windows-1256)",
        "cp1258": "Vietnamese (Windows-1258)",
        "cp874": "Thai (Windows-874)",
        "iso8859-15": "Western European (ISO 8859-15)",
        "cp850": "Western European (DOS 850)",
        "mac-roman": "Western European (old Mac)",
        "gb18030": "Chinese (GB 18030)",
        "big5hkscs": "Chinese (Big5)",
        "cp932": "Japanese (Shift JIS)",
        "euc_jis_2004": "Japanese (EUC-JP)",
        "iso2022_jp_2": "Japanese (ISO-2022-JP)",
        "cp949": "Korean (Windows-949)",
    }
)
"""The encodings that the preview offers and that detection may select, by codec name."""

SAMPLE_BYTES = 200_000
_MIN_CONFIDENCE = 0.1
_MIN_CONFIDENCE_MARGIN = 0.05
"""Of the best candidate over the best one that decodes to different text."""
_MAX_BYTES_PER_CHARACTER = 4
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARATION = re.compile(rb'^(?:msgstr\s*)?"Content-Type:[^"\n]*charset=([\w.-]+)|^\\ide[ \t]+([\w-]+)', re.MULTILINE)
"""A PO header, or USFM's `\\ide`."""
_CELL_END = re.compile(rb"[\t\r\n]")
_C1_CONTROL = re.compile("[\x80-\x9f]")

type EncodingCandidates = Sequence[chardet.DetectionDict]


def detect_candidates(sample: bytes) -> EncodingCandidates:
    """Rank all of chardet's encodings: with a shorter list, an unlisted encoding passes for a similar listed one."""
    if b"\0" not in sample and not is_utf8(sample):
        # ASCII cells, such as an English column, lower every confidence. A file signature is in the first cell.
        sample = b"\n".join(dict.fromkeys([_CELL_END.split(sample, maxsplit=1)[0], *_list_non_ascii_cells(sample)]))
    return chardet.detect_all(sample, ignore_threshold=True, compat_names=False, no_match_encoding=None)


def find_bom_encoding(sample: bytes) -> str | None:
    return next((encoding for mark, encoding in _BYTE_ORDER_MARKS if sample.startswith(mark)), None)


def find_declared_encoding(sample: bytes) -> str | None:
    """Ignore a placeholder such as `CHARSET`, and a declaration that was not updated on conversion to UTF-8."""
    declaration = _DECLARATION.search(sample)
    if declaration and (sample.isascii() or not is_utf8(sample)):
        with suppress(OptionRequiredError):
            encoding = resolve_encoding((declaration[1] or declaration[2]).decode().upper().replace("CP-", "CP"))
            return "utf-8" if encoding.startswith(("utf", "ascii")) else encoding
    return None


def select_encoding(sample: bytes, candidates: EncodingCandidates) -> str:
    """Return a legacy encoding only if it clearly outranks the others. Otherwise UTF-8, which fails where invalid."""
    best, confidence = candidates[0]["encoding"] or "utf-8", candidates[0]["confidence"]
    if best.startswith(("utf-16", "utf-32", "iso2022")):
        return best
    if confidence < _MIN_CONFIDENCE or is_utf8(sample) or contains_utf8(sample):
        return "utf-8"
    if sum(byte > 127 for cell in _list_non_ascii_cells(sample) for byte in cell) < _MAX_BYTES_PER_CHARACTER:
        return "utf-8"
    text = sample.decode(best, "replace")
    equivalents = []
    for candidate in candidates:
        if not (encoding := candidate["encoding"]) or candidate["confidence"] + _MIN_CONFIDENCE_MARGIN < confidence:
            continue
        if (alternative := sample.decode(encoding, "replace")) == text:
            equivalents.append(encoding)
        elif not _C1_CONTROL.search(alternative):
            return "utf-8"
    return next((encoding for encoding in ENCODINGS if encoding in equivalents), "utf-8")


def is_utf8(sample: bytes) -> bool:
    """A `sample` that was cut at `SAMPLE_BYTES` may end inside a character."""
    try:
        codecs.utf_8_decode(sample, "strict", len(sample) < SAMPLE_BYTES)
    except UnicodeDecodeError:
        return False
    return True


def contains_utf8(sample: bytes) -> bool:
    """Whether `sample` has more valid multibyte UTF-8 than legacy text has by chance."""
    text = sample.decode("utf-8", "replace")
    error_count = text.count("\ufffd")
    valid_count = len(text) - len(text.encode("ascii", "ignore")) - error_count
    cells = _list_non_ascii_cells(sample)
    valid_cell_count = sum(map(is_utf8, cells))
    return valid_count > 0 and (
        valid_count >= error_count or error_count <= _MAX_BYTES_PER_CHARACTER or 10 * valid_cell_count >= len(cells)
    )


def resolve_encoding(name: str) -> str:
    try:
        b"?".decode(name, "ignore")
    except LookupError, ValueError:
        raise OptionRequiredError(f"There is no text encoding called “{name}”.", "encoding") from None
    return codecs.lookup(name).name


def _list_non_ascii_cells(sample: bytes) -> list[bytes]:
    """Each distinct cell once: a repetition is no further evidence."""
    return [] if sample.isascii() else [cell for cell in dict.fromkeys(_CELL_END.split(sample)) if not cell.isascii()]
