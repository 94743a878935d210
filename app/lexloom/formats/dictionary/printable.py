"""A dictionary as one HTML page for printing, in two columns with a section per letter."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from html import escape
from itertools import groupby

from lexloom.formats.dictionary.records import DictionaryMetadata, Entry, Sense
from lexloom.formats.files.xml_stream import sanitize_xml_text
from lexloom.text.alphabet import Alphabet
from lexloom.text.languages import UNKNOWN_TAG, Language
from lexloom.text.profile_inference import infer_profile

STYLE = """
:root { color-scheme: light dark; }
body { max-width: 62rem; margin: 2rem auto; padding: 0 1.5rem;
  font: 1rem/1.45 "Noto Serif", "Noto Sans Malayalam", "Noto Sans Kannada", Georgia, serif; }
header, h2 { text-align: center; }
h1 { margin-bottom: .2em; }
nav { display: flex; flex-wrap: wrap; justify-content: center; gap: .2em .9em; margin-top: 1em; }
section { columns: 2 18rem; column-gap: 2.5em; column-rule: 1px solid #8885; }
h2 { column-span: all; break-after: avoid; margin: 1.3em 0 .6em; border-bottom: 1px solid #8888; }
section p { margin: 0 0 .4em; padding-inline-start: 1em; text-indent: -1em; orphans: 2; widows: 2;
  overflow-wrap: anywhere; }
dfn { font-style: normal; font-weight: 700; }
small { color: light-dark(#444, #bbb); }
@page { margin: 18mm 15mm; @bottom-center { content: counter(page); } }
@media print {
  :root { color-scheme: light; }
  body { max-width: none; margin: 0; padding: 0; font-size: 9.5pt; }
  section { columns: 2; }
  nav { display: none; }
}
"""
"""The whole of the page's one `<style>` element, so that a server can allow it by its hash."""


def serialize_printable(entries: Iterable[Entry], metadata: DictionaryMetadata) -> Iterator[str]:
    """Suggested senses are marked, and show their example only as the first sense of an entry."""
    printable_entries = list(filter_printable_entries(entries))
    profile = metadata.profile or infer_profile([entry.headword for entry in printable_entries], metadata.source.tag)
    alphabet = Alphabet(metadata.alphabet or profile.alphabet, profile)
    sorted_entries = sorted(
        printable_entries, key=lambda entry: (alphabet.to_sort_key(entry.headword), entry.homograph)
    )
    sections = [
        (letter, list(group))
        for letter, group in groupby(sorted_entries, lambda entry: alphabet.get_initial_letter(entry.headword))
    ]
    yield _render_header(metadata, sorted_entries, [letter for letter, _ in sections])
    source, target = _render_language_attributes(metadata.source), _render_language_attributes(metadata.target)
    for index, (letter, group) in enumerate(sections):
        yield f'<section id="s{index}" {source}><h2>{_escape_html(letter)}</h2>\n'
        yield from (_render_entry(entry, source, target) for entry in group)
        yield "</section>\n"
    yield "</main></body></html>\n"


def filter_printable_entries(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Omit rejected senses, suggested senses of a headword without letters, and entries that lose every sense."""
    for entry in entries:
        excluded_statuses = ("rejected",) if any(map(str.isalpha, entry.headword)) else ("rejected", "suggested")
        senses = [sense for sense in entry.senses if sense.status not in excluded_statuses]
        if len(senses) == len(entry.senses):
            yield entry
        elif senses:
            yield replace(entry, senses=tuple(senses))


def _render_header(metadata: DictionaryMetadata, entries: list[Entry], letters: list[str]) -> str:
    has_names = all(language.name not in ("", UNKNOWN_TAG) for language in (metadata.source, metadata.target))
    languages = f"{metadata.source.name}–{metadata.target.name}" if has_names else ""
    title = _escape_html(metadata.title or (f"{languages} dictionary" if has_names else "Dictionary"))
    subtitle_parts = [
        _escape_html(languages) if metadata.title else "",
        f"{len(entries):,} {'entry' if len(entries) == 1 else 'entries'}",
    ]
    if any(sense.status == "suggested" for entry in entries for sense in entry.senses):
        subtitle_parts.append("* suggested by machine, not yet checked")
    links = "".join(f'<a href="#s{index}">{_escape_html(letter)}</a>' for index, letter in enumerate(letters))
    fonts = "".join(f'<link rel="stylesheet" href="{_escape_html(url)}">' for url in metadata.stylesheets)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><title>{title}</title>'
        f"{fonts}<style>{STYLE}</style></head><body>\n<header><h1>{title}</h1>"
        f"{' · '.join(filter(None, subtitle_parts))}"
        f'<nav aria-label="Letters" {_render_language_attributes(metadata.source)}>{links}</nav></header><main>\n'
    )


def _render_entry(entry: Entry, source: str, target: str) -> str:
    parts = [f"<dfn>{_escape_html(entry.headword)}{f'<sup>{entry.homograph}</sup>' if entry.homograph else ''}</dfn>"]
    if entry.forms:
        parts.append(f"<small>({_escape_html(', '.join(entry.forms))})</small>")
    part_of_speech = ""
    for number, sense in enumerate(entry.senses, 1):
        if sense.part_of_speech not in ("", part_of_speech):
            part_of_speech = sense.part_of_speech
            parts.append(f'<i lang="en">{_escape_html(part_of_speech)}</i>')
        if sense.examples and sense.status == "suggested" and number > 1:
            sense = replace(sense, examples=())
        parts.append(
            (f"<b>{number}.</b>&nbsp;" if len(entry.senses) > 1 else "") + _render_sense(sense, source, target)
        )
    return f"<p>{' '.join(parts)}</p>\n"


def _render_sense(sense: Sense, source: str, target: str) -> str:
    translations = ", ".join(sense.translations) + "*" * (sense.status == "suggested" and bool(sense.translations))
    meaning = "; ".join(filter(None, (translations, sense.definition if sense.definition != translations else "")))
    parts = [f"<span {target}>{_escape_html(meaning)}</span>"]
    if sense.note:
        parts.append(f"<small {target}>[{_escape_html(sense.note)}]</small>")
    for example in sense.examples:
        origin = f" <bdi>({_escape_html(example.origin)})</bdi>" if example.origin else ""
        pair = f"<i {source}>{_escape_html(example.source)}</i> <span {target}>{_escape_html(example.target)}</span>"
        parts.append(f"<small>◇ {pair}{origin}</small>")
    return " ".join(parts)


def _render_language_attributes(language: Language) -> str:
    return f'lang="{_escape_html(language.tag)}" dir="{language.direction}"'


def _escape_html(text: str) -> str:
    return escape(sanitize_xml_text(text))
