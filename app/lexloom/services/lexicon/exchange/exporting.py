"""Export the headwords that match a query as a file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.common.sides import order_by_side
from lexloom.formats.dictionary.files import serialize_dictionary
from lexloom.formats.dictionary.printable import filter_printable_entries
from lexloom.formats.dictionary.records import DictionaryMetadata, Entry, LexiconRow
from lexloom.services.lexicon.exchange.export_records import iter_dictionary_entries, iter_table_rows
from lexloom.services.lexicon.queries.concordance import ExampleLoader
from lexloom.services.lexicon.queries.search import LexiconQuery, find_headwords, resolve_summaries
from lexloom.services.lexicon.repository.alphabets import load_alphabet
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.tables.entries import DictionaryRecord, LexiconChange
from lexloom.storage.tables.projects import Project, Swap
from lexloom.text.alphabet import Alphabet

_HEADWORDS_PER_BATCH = 300
_MAX_PRINTED_FORMS = 8
_MAX_FORMS_FOR_EXACT_COUNT = 4000
_PREFIX_LENGTH = 3


class ExportQuery(LexiconQuery):
    format: Literal["csv", "xlsx", "lift", "tbx", "html"] = "csv"


def format_export_file_name(project: Project, export: ExportQuery) -> str:
    return f"{'-'.join(order_by_side(export.side, project.source_name, project.target_name))} lexicon.{export.format}"


def export_lexicon(
    store: Store, project: Project, export: ExportQuery, stylesheets: tuple[str, ...] = ()
) -> Iterator[bytes]:
    """Yield the file's bytes. They all come from one database snapshot."""
    with store.read() as session:
        metadata = DictionaryMetadata(
            *order_by_side(export.side, project.source, project.target),
            title=project.name,
            alphabet=load_alphabet(session, project, export.side),
            profile=project.get_profile(export.side),
            stylesheets=stylesheets,
            lift_header=_load_lift_header(session, project.id)
            if export.side == "source" or project.stored_orientation & Swap.TEXT
            else "",
        )
        resolver = LexiconResolver(session, project.id, export.side)
        yield from serialize_dictionary(_iter_export_records(resolver, export), export.format, metadata)


def count_printed_initials(
    resolver: LexiconResolver, query: LexiconQuery, alphabet: Alphabet
) -> tuple[Counter[str], bool]:
    """Return the printable page's entry count per initial letter, and whether the counts are exact.

    A large dictionary is estimated from its headwords, because an exact count takes as long as printing.
    """
    summaries = find_headwords(resolver, query)
    form_counts = (
        len(resolver.families.get_forms(summary.key)) or 1 for summary in summaries[: _MAX_FORMS_FOR_EXACT_COUNT + 1]
    )
    if is_exact := sum(form_counts) <= _MAX_FORMS_FOR_EXACT_COUNT:
        entries = iter_dictionary_entries(resolver, resolve_summaries(resolver, summaries, query), query)
        words = [entry.headword for entry in filter_printable_entries(entries)]
    else:
        words = [summary.text for summary in summaries if summary.confidence or summary.has_entry]
    initials: Counter[str] = Counter()
    prefix_counts = Counter(word if is_exact else word[:_PREFIX_LENGTH] for word in words)
    for prefix in sorted(prefix_counts, key=alphabet.to_sort_key):
        initials[alphabet.get_initial_letter(prefix)] += prefix_counts[prefix]
    return initials, is_exact


def _iter_export_records(resolver: LexiconResolver, export: ExportQuery) -> Iterator[Entry | LexiconRow]:
    examples = ExampleLoader(resolver)
    for summaries in iter_batches(find_headwords(resolver, export), _HEADWORDS_PER_BATCH):
        headwords = resolve_summaries(resolver, summaries, export)
        if export.format in ("csv", "xlsx"):
            yield from iter_table_rows(resolver, headwords, export, examples)
        elif export.format == "html":
            # The printable page has pinned examples only.
            entries = iter_dictionary_entries(resolver, headwords, export)
            yield from (
                replace(entry, forms=entry.forms[:_MAX_PRINTED_FORMS]) if entry.forms[_MAX_PRINTED_FORMS:] else entry
                for entry in entries
            )
        else:
            yield from iter_dictionary_entries(resolver, headwords, export, examples)


def _load_lift_header(session: Session, project_id: int) -> str:
    headers = (
        select(DictionaryRecord.lift_header)
        .join(LexiconChange)
        .where(~DictionaryRecord.is_reference, DictionaryRecord.lift_header != "")
    )
    headers = headers.where(LexiconChange.project_id == project_id, LexiconChange.state == "applied")
    return session.scalar(headers.order_by(LexiconChange.id.desc()).limit(1)) or ""
