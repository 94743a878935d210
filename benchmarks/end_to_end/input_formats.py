"""A corpus in each format that Lexloom reads but does not write."""

import io
import json
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import docx

from benchmarks.corpora import read_pairs
from benchmarks.end_to_end.case import BenchmarkCase

VERSES_PER_CHAPTER = 100
ODF_NAMESPACE = "urn:oasis:names:tc:opendocument:xmlns"

Pairs = list[list[str]]


def write_input_formats(case: BenchmarkCase) -> dict[str, list[Path]]:
    pairs, languages = list(read_pairs(case.corpus)), ("en", case.target_lang)
    sides = list(zip(*pairs, strict=True))
    contents = {
        "ods": [_build_ods(pairs)],
        "docx": [_build_docx(pairs)],
        "xliff": [_build_xliff(pairs, case.target_lang).encode()],
        "po": [_build_po(pairs, case.target_lang).encode()],
        "srt": [_build_srt(side).encode() for side in sides],
        "usfm": [_build_usfm(side).encode() for side in sides],
    }
    files: dict[str, list[Path]] = {}
    for file_format, parts in contents.items():
        for language, content in zip(languages, parts, strict=False):
            (path := case.directory / f"foreign.{language}.{file_format}").write_bytes(content)
            files.setdefault(file_format, []).append(path)
    return files


def _format_xml_rows(pairs: Pairs, row_template: str, cell_template: str) -> str:
    return "".join(row_template.format("".join(cell_template.format(escape(text)) for text in pair)) for pair in pairs)


def _build_zip(members: dict[str, str | bytes]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def _build_ods(pairs: Pairs) -> bytes:
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    namespaces = " ".join(f'xmlns:{name}="{ODF_NAMESPACE}:{name}:1.0"' for name in ("office", "table", "text"))
    sheet = (
        f'<office:document-content {namespaces}><office:body><office:spreadsheet><table:table table:name="Text">'
        f"{_format_xml_rows(pairs, '<table:table-row>{}</table:table-row>', cell)}"
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    manifest = f'<manifest:manifest xmlns:manifest="{ODF_NAMESPACE}:manifest:1.0"/>'
    media_type = "application/vnd.oasis.opendocument.spreadsheet"
    return _build_zip({"mimetype": media_type, "content.xml": sheet, "META-INF/manifest.xml": manifest})


def _build_docx(pairs: Pairs) -> bytes:
    """Insert the table into an empty document as XML text, since python-docx takes minutes to fill one."""
    docx.Document().save(empty_document := io.BytesIO())
    with zipfile.ZipFile(empty_document) as archive:
        members: dict[str, str | bytes] = {name: archive.read(name) for name in archive.namelist()}
        body = archive.read("word/document.xml").decode()
    rows = _format_xml_rows(pairs, "<w:tr>{}</w:tr>", "<w:tc><w:p><w:r><w:t>{}</w:t></w:r></w:p></w:tc>")
    return _build_zip(members | {"word/document.xml": body.replace("<w:body>", f"<w:body><w:tbl>{rows}</w:tbl>")})


def _build_xliff(pairs: Pairs, target_lang: str) -> str:
    units = "".join(
        f'<trans-unit id="{number}"><source>{escape(source)}</source><target>{escape(target)}</target></trans-unit>\n'
        for number, (source, target) in enumerate(pairs)
    )
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file original="text" datatype="plaintext" source-language="en" target-language="{target_lang}">'
        f"<body>{units}</body></file></xliff>"
    )


def _build_po(pairs: Pairs, target_lang: str) -> str:
    quoted = ([json.dumps(text, ensure_ascii=False) for text in pair] for pair in pairs)
    header = f'msgid ""\nmsgstr "Language: {target_lang}\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'
    return header + "".join(
        f'msgctxt "{n}"\nmsgid {source}\nmsgstr {target}\n\n' for n, (source, target) in enumerate(quoted)
    )


def _build_srt(lines: tuple[str, ...]) -> str:
    """Write one cue per second, so that the largest corpus stays under the format's limit of 100 hours."""
    timestamps = (f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}" for n in range(len(lines)))
    cues = enumerate(zip(timestamps, lines, strict=True), 1)
    return "".join(f"{number}\n{timestamp},000 --> {timestamp},900\n{line}\n\n" for number, (timestamp, line) in cues)


def _build_usfm(lines: tuple[str, ...]) -> str:
    verse_references = (divmod(number, VERSES_PER_CHAPTER) for number in range(len(lines)))
    return "\\id GEN\n" + "".join(
        (f"\\c {chapter + 1}\n\\p\n" if not verse else "") + f"\\v {verse + 1} {line}\n"
        for (chapter, verse), line in zip(verse_references, lines, strict=True)
    )
