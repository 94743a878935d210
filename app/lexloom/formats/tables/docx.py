"""The paragraphs and tables of a Word document, as Word displays them with tracked changes accepted."""

import re
import string
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from lexloom.common.errors import InputError
from lexloom.formats.files.archives import ZIP_ERRORS
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.files.office_package import (
    find_related_part,
    find_word_document_part,
    get_attribute,
    iter_part_elements,
)
from lexloom.formats.files.xml_stream import Element, get_local_name, stream_elements
from lexloom.formats.tables.table import TRIMMED_CHARACTERS, Table, TableRow, resolve_sheet_name

_SPECIAL_CHARACTERS = frozendict({"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"})
_IGNORED_ELEMENTS = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "Fallback", "rt", "txbxContent"}
_PLACEHOLDER = "is-placeholder"
"""An attribute that the reader sets on a content control, whose properties are discarded during streaming."""
_MAX_STYLE_DEPTH = 50
_SYMBOL_FONT = str.maketrans(
    string.ascii_letters + "\xa3\xab\xac\xad\xae\xaf\xb3\xb4\xb7\xb8\xb9\xbb\xbc\xbe\xc6\xd2\xd3\xd4\xde",
    "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤↔←↑→↓≥×•÷≠≈…—∅®©™⇒",
)


@dataclass(frozen=True)
class WordDocument:
    file: InputFile
    paragraphs: list[str]
    """In reading order, those in tables too."""
    tables: list[list[TableRow]]
    """Every row has number 0 until `select_table` numbers it."""

    @property
    def is_mostly_table(self) -> bool:
        table_character_count = sum(
            len(cell) for table in self.tables for row in table if len(row.cells) > 1 for cell in row.cells
        )
        return 2 * table_character_count > sum(map(len, self.paragraphs))

    def select_table(self, requested_name: str | None) -> Table:
        """Return the requested table, or else all tables of the modal width joined: headings often split a table."""
        names = [f"Table {number}" for number in range(1, len(self.tables) + 1)]
        widths = [max(len(row.cells) for row in table) for table in self.tables]
        rows_by_width = Counter(width for table, width in zip(self.tables, widths, strict=True) for _ in table)
        modal_width = max((width for width in rows_by_width if width > 1), key=rows_by_width.__getitem__, default=None)
        if modal_width is None:
            raise InputError(f"{self.file.name} has no table with two columns. Add its translation as a second file.")
        sheet = resolve_sheet_name(self.file.name, names, requested_name) if requested_name else None
        selected_tables = {
            name: table
            for name, table, width in zip(names, self.tables, widths, strict=True)
            if (name == sheet if sheet else width == modal_width)
        }
        return Table(
            self.file.name,
            "table in a Word document",
            lambda: (row._replace(number=number) for number, row in enumerate(chain(*selected_tables.values()), 1)),
            sheets=names,
            sheet=sheet,
            unread_sheets=[] if sheet else [name for name in names if name not in selected_tables],
        )


def read_docx(file: InputFile) -> WordDocument:
    document = WordDocument(file, [], [])
    body_paragraphs: list[tuple[str, bool]] = []
    last_table = None
    try:
        with zipfile.ZipFile(file.path) as archive:
            file.check_fits_in_memory(sum(part.file_size for part in archive.infolist() if ".xml" in part.filename))
            if not (body_part := find_word_document_part(archive)):
                raise InputError(f"{file.name} is not a Word document.")
            reader = _TextReader(iter_part_elements(archive, find_related_part(archive, "styles", body_part), "style"))
            with archive.open(body_part) as stream:
                for element in stream_elements(stream, file.name, "p", "tr", "showingPlcHdr", "altChunk"):
                    name = get_local_name(element)
                    if name == "altChunk":
                        raise InputError(f"{file.name} embeds text in another format. Open it in Word and save it.")
                    if name == "showingPlcHdr":
                        control = next(element.iterancestors("{*}sdt"), None)
                        if control is not None and _is_enabled(element):
                            control.set(_PLACEHOLDER, "1")
                    elif not _is_displayed(element):
                        continue
                    elif name == "p":
                        body_paragraphs.append(reader.read_paragraph(element))
                    elif next(element.iterancestors("{*}tr"), None) is None:
                        table = next(element.iterancestors("{*}tbl"), None)
                        if table is not last_table or not document.tables:
                            document.tables.append([])
                        document.tables[-1].append(reader.read_row(element))
                        last_table = table
    except ZIP_ERRORS as error:
        raise InputError(f"{file.name} is damaged or incomplete: {error}.") from None
    document.paragraphs.extend(_join_paragraphs(body_paragraphs))
    return document


class _TextReader:
    """Extracts visible text, given the document's styles."""

    def __init__(self, styles: Iterable[Element]) -> None:
        self.parent_styles: dict[str, str] = {}
        self.hidden_by_style: dict[str, bool] = {}
        for style in styles:
            style_id = get_attribute(style, "styleId")
            self.parent_styles[style_id] = get_attribute(style.find("{*}basedOn"), "val")
            if (vanish := style.find("{*}rPr/{*}vanish")) is not None:
                self.hidden_by_style[style_id] = _is_enabled(vanish)

    def read_row(self, row: Element) -> TableRow:
        """A merged cell counts once for each column that it spans."""
        cells, merged_columns = [""] * _parse_integer_value(row.find("{*}trPr/{*}gridBefore"), 0), []
        for cell in row.iter("{*}tc"):
            if next(cell.iterancestors("{*}tr")) is row:
                if (merge := cell.find("{*}tcPr/{*}vMerge")) is not None and "restart" not in merge.attrib.values():
                    merged_columns.append(len(cells))
                paragraphs = (part for part in cell.iter("{*}p") if next(part.iterancestors("{*}p"), None) is None)
                texts = _join_paragraphs(map(self.read_paragraph, filter(_is_displayed, paragraphs)))
                cells.append(" ".join(filter(None, texts)))
                cells += [""] * (_parse_integer_value(cell.find("{*}tcPr/{*}gridSpan"), 1) - 1)
        return TableRow(0, cells, merged_columns)

    def read_paragraph(self, paragraph: Element) -> tuple[str, bool]:
        """Return the text, and whether the paragraph mark is deleted or hidden, which joins the next paragraph."""
        is_style_hidden = self._is_style_hidden(paragraph, "{*}pPr/{*}pStyle")
        text = "".join(self._iter_text(paragraph, is_style_hidden, []))
        mark = paragraph.find("{*}pPr/{*}rPr")
        if mark is None:
            return text, False
        is_deleted = any(get_local_name(child) in ("del", "moveFrom") for child in mark)
        # `specVanish` marks a style separator, which follows a run-in heading.
        return text, is_deleted or (self._is_hidden(mark, is_style_hidden) and mark.find("{*}specVanish") is None)

    def _iter_text(self, element: Element, is_style_hidden: bool, open_fields: list[str]) -> Iterator[str]:
        """`open_fields` has `begin` for each field whose instruction is being read, and `separate` for its result."""
        is_hidden = get_local_name(element) == "r" and self._is_hidden(element.find("{*}rPr"), is_style_hidden)
        for child in element:
            name = get_local_name(child)
            if name == "fldChar":
                kind = get_attribute(child, "fldCharType")
                del open_fields[len(open_fields) - (kind != "begin") :]
                open_fields += [kind] * (kind != "end")
            elif is_hidden or name in _IGNORED_ELEMENTS or child.get(_PLACEHOLDER):
                continue
            elif len(child):
                yield from self._iter_text(child, is_style_hidden, open_fields)
            elif "begin" in open_fields:
                continue
            elif name == "t":
                yield child.text or ""
            elif name in ("sym", "symEx"):
                yield _decode_symbol(child)
            else:
                yield _SPECIAL_CHARACTERS.get(name, "")

    def _is_hidden(self, properties: Element | None, is_paragraph_style_hidden: bool) -> bool:
        """`vanish` is a toggle property (ECMA-376 part 1, 17.7.3): styles invert it, and direct formatting sets it."""
        if properties is None:
            return is_paragraph_style_hidden
        if (vanish := properties.find("{*}vanish")) is not None:
            return _is_enabled(vanish)
        return is_paragraph_style_hidden != self._is_style_hidden(properties, "{*}rStyle")

    def _is_style_hidden(self, element: Element, style_path: str) -> bool:
        if not self.hidden_by_style:
            return False
        style_id = get_attribute(element.find(style_path), "val")
        for _ in range(_MAX_STYLE_DEPTH):
            if not style_id or style_id in self.hidden_by_style:
                break
            style_id = self.parent_styles.get(style_id, "")
        return self.hidden_by_style.get(style_id, False)


def _join_paragraphs(paragraphs: Iterable[tuple[str, bool]]) -> Iterator[str]:
    fragments: list[str] = []
    for text, joins_next in paragraphs:
        fragments.append(text)
        if not joins_next:
            yield "".join(fragments).strip(TRIMMED_CHARACTERS)
            fragments.clear()
    if fragments:
        yield "".join(fragments).strip(TRIMMED_CHARACTERS)


def _is_displayed(element: Element) -> bool:
    """False for a paragraph or row that is deleted, in a placeholder, or a fallback copy for older versions of Word."""
    for ancestor in (element, *element.iterancestors()):
        name = get_local_name(ancestor)
        if name in ("Fallback", "del", "moveFrom") or (name == "sdt" and ancestor.get(_PLACEHOLDER)):
            return False
        if name == "tr" and ancestor.find("{*}trPr/{*}del") is not None:
            return False
    return True


def _is_enabled(switch: Element) -> bool:
    return get_attribute(switch, "val") not in ("0", "false", "off")


def _decode_symbol(symbol: Element) -> str:
    """Fonts other than Symbol have no standard mapping, so their characters keep their private-use code points."""
    code = get_attribute(symbol, "char")
    if not re.fullmatch(r"(?i)0*(?!d[89a-f]..$)[\da-f]{1,5}", code):
        return ""
    if get_attribute(symbol, "font") == "Symbol" and int(code, 16) >> 8 in (0, 0xF0):
        return chr(int(code, 16) & 0xFF).translate(_SYMBOL_FONT)
    return chr(int(code, 16))


def _parse_integer_value(element: Element | None, default: int) -> int:
    value = get_attribute(element, "val")
    return int(value) if value.isdecimal() and len(value) < 3 else default
