"""Two translations of a Bible book in USFM, matched by verse. Notes, headings and introductions are left out."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

lazy from rapidfuzz.distance import Indel

from lexloom.common.errors import InputError
from lexloom.formats.corpus.pair_stream import PairRows, PairStream
from lexloom.formats.files.input_file import InputFile, TextFile
from lexloom.formats.options import ReadOptions
from lexloom.formats.records import RawPair, SkippedRow

_MARKER = re.compile(r"\\(\+?[a-z][a-z0-9-]*\*?|\*)")
_BOOK = re.compile(r"\\id\s+(\w{3})")
_VERSE = re.compile(r"\\v\s")
_NUMBER = re.compile(r"\s*(\d{1,4})[^\s\d,–-]*(?:[,–-]\u200f?(\d{1,4})[^\s\d,–-]*)*\s?")
_NOTE_MARKERS = {"f", "fe", "ef", "efe", "fm", "x", "ex", "fig", "rq", "va", "vp", "ca", "cat", "pro", "esb"}
_HEADING = re.compile(r"(id|ide|usfm|sts|rem|h|toca?|mte?|ms|mr|s|sr|r|d|sp|sd|cl|cp|cd|qa|lit|i(?!t$)[a-z]+)\d*")
_PARAGRAPH = re.compile(r"(p|m|po|pr|cls|pm[ocr]?|pi|mi|nb|pc|ph|b|q[rcmd]?|l[hif]|lim|tr|t[hc][rc]?|esbe)[\d-]*")
_NAMED_ATTRIBUTES = re.compile(r'\|\s*[\w-]+\s*=\s*".*')
_ENDS_WITH_DEFAULT_ATTRIBUTE = {"*", "w*", "rb*", "jmp*", "xt*", "ref*", "tl*", "wl*"}
_PERIPHERAL_BOOKS = {"FRT", "BAK", "OTH", "INT", "CNC", "GLO", "TDX", "NDX"}
_MONOLINGUAL_REASON = "this book is in one language only"
_NO_VERSES_REASON = "front or back matter, or a book without verses"


@dataclass
class VerseRange:
    """A verse, or several that a translation gives as one."""

    book: str
    chapter: int
    first_verse: int
    last_verse: int
    fragments: list[str] = field(default_factory=list)


def pair_books(
    files: Sequence[InputFile], options: ReadOptions
) -> tuple[list[tuple[InputFile, InputFile]], list[SkippedRow]]:
    """Return the two files of each book, and a report of the files that have no verses or no counterpart."""
    files_by_book: dict[str, list[InputFile]] = defaultdict(list)
    skipped = []
    for file in files:
        sample = TextFile(file, options.encoding).sample
        verse = _VERSE.search(sample)
        book = "".join(_BOOK.findall(sample[: verse.start()] if verse else sample)[-1:]).upper()
        if verse and book not in _PERIPHERAL_BOOKS:
            files_by_book[book].append(file)
        else:
            skipped.append(SkippedRow(file.name, f"book {book}".strip(), _NO_VERSES_REASON, file.name))
    unpaired = [group[0] for group in files_by_book.values() if len(group) == 1]
    if len(files_by_book) == len(unpaired) == 2:
        # Two files may each hold several books, starting with different ones.
        source_books, target_books = (
            {verse_range.book for verse_range in _parse_verse_ranges(TextFile(file, options.encoding))}
            for file in unpaired
        )
        if source_books & target_books:
            return [(unpaired[0], unpaired[1])], skipped
    pairs: list[tuple[InputFile, InputFile]] = []
    for book, group in files_by_book.items():
        if len(group) > 2:
            names = ", ".join(file.name for file in group)
            raise InputError(f"The book {book} is needed once in each of the two languages, but it is in: {names}.")
        if len(group) == 1:
            skipped.append(SkippedRow(group[0].name, f"book {book}".strip(), _MONOLINGUAL_REASON, group[0].name))
        else:
            pairs.append((group[1], group[0]) if pairs and _is_reversed(group, pairs[0]) else (group[0], group[1]))
    if not pairs:
        details = "; ".join(f"{row.file}, {row.place}: {row.reason}" for row in skipped[:4])
        raise InputError(f"No USFM book has verses in both languages ({details}). Add each book's translation.")
    return pairs, skipped


def _is_reversed(pair: Sequence[InputFile], reference: Sequence[InputFile]) -> bool:
    """Whether the file names match those of the `reference` pair better in the opposite order."""

    def measure_similarity(files: Sequence[InputFile]) -> int:
        return sum(
            Indel.similarity(file.name, reference_file.name)
            for file, reference_file in zip(files, reference, strict=True)
        )

    return measure_similarity(pair[::-1]) > measure_similarity(pair)


def read_usfm(source: TextFile, target: TextFile) -> PairStream:
    name = f"{source.file.name} + {target.file.name}"
    return PairStream(
        name, "USFM, matched by verse", lambda: _iter_pairs(source, target, name), encoding=source.encoding
    )


def _iter_pairs(source: TextFile, target: TextFile, name: str) -> PairRows:
    verse_ranges = [
        (verse_range, side) for side, text in enumerate((source, target)) for verse_range in _parse_verse_ranges(text)
    ]
    source_books, target_books = (
        {verse_range.book for verse_range, side in verse_ranges if side == index} for index in (0, 1)
    )
    for book in sorted(unpaired_books := source_books ^ target_books):
        file = source.file if book in source_books else target.file
        yield SkippedRow(file.name, f"book {book}".strip(), _MONOLINGUAL_REASON, file.name)
    verse_ranges = [(verse_range, side) for verse_range, side in verse_ranges if verse_range.book not in unpaired_books]
    book_indices = {
        book: index for index, book in enumerate(dict.fromkeys(verse_range.book for verse_range, _ in verse_ranges))
    }
    verse_ranges.sort(key=lambda item: (book_indices[item[0].book], item[0].chapter, item[0].first_verse))
    groups: list[tuple[VerseRange, tuple[list[str], list[str]]]] = []
    for verse_range, side in verse_ranges:
        span = groups[-1][0] if groups else None
        if (
            span
            and (span.book, span.chapter) == (verse_range.book, verse_range.chapter)
            and verse_range.first_verse <= span.last_verse
        ):
            span.last_verse = max(span.last_verse, verse_range.last_verse)
        else:
            groups.append((verse_range, ([], [])))
        groups[-1][1][side].extend("".join(verse_range.fragments).replace("~", "\u00a0").replace("//", " ").split(" "))
    for span, sides in groups:
        verses = f"{span.first_verse}-{span.last_verse}" if span.last_verse > span.first_verse else span.first_verse
        source_text, target_text = (" ".join(filter(None, words)) for words in sides)
        if source_text or target_text:
            yield RawPair(source_text, target_text, name, f"{span.book} {span.chapter}:{verses}".strip())


def _parse_verse_ranges(text: TextFile) -> list[VerseRange]:
    verse_ranges: list[VerseRange] = []
    book, chapter = "", 1
    current_range: VerseRange | None = None
    open_note, in_heading = "", False
    _, *parts = _MARKER.split(text.read_text().replace("\n", " ").replace("\t", " "))
    markers = [marker.removeprefix("+") for marker in parts[::2]]
    for marker, content, next_marker in zip(markers, parts[1::2], [*markers[1:], ""], strict=False):
        content = _strip_attributes(content, next_marker)
        if marker == "id":
            book, chapter, current_range, open_note = content.strip()[:3].upper(), 1, None, ""
        elif marker in ("c", "v"):
            if not (number_match := _NUMBER.match(content)):
                raise InputError(f"{text.file.name}, {book} chapter {chapter}: a \\{marker} marker has no number.")
            first_number, open_note, in_heading = int(number_match[1]), "", False
            if marker == "c":
                chapter, current_range = first_number, None
            else:
                current_range = VerseRange(
                    book,
                    chapter,
                    first_number,
                    max(first_number, int(number_match[2] or 0)),
                    [content[number_match.end() :]],
                )
                verse_ranges.append(current_range)
        elif open_note and marker != ("esbe" if open_note == "esb" else f"{open_note}*"):
            continue
        elif marker in _NOTE_MARKERS:
            open_note = marker
        else:
            open_note = ""
            starts_paragraph = _PARAGRAPH.fullmatch(marker)
            in_heading = bool(_HEADING.fullmatch(marker)) or (in_heading and not starts_paragraph)
            if current_range and not in_heading:
                # The space after an opening marker is part of it.
                words = content if marker.endswith("*") or starts_paragraph else content.removeprefix(" ")
                current_range.fragments.append(f" {words}" if starts_paragraph else words)
    if not verse_ranges:
        raise InputError(f"{text.file.name} has no verses: there is no \\v marker in it.")
    return verse_ranges


def _strip_attributes(content: str, next_marker: str) -> str:
    """Attributes run from a bar to the closing marker. Any other bar is text, such as a danda."""
    if next_marker in _ENDS_WITH_DEFAULT_ATTRIBUTE:
        return content.partition("|")[0]
    return _NAMED_ATTRIBUTES.sub("", content) if next_marker.endswith("*") else content
