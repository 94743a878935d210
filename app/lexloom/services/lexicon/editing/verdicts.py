"""Approve and reject translations."""

from lexloom.common.errors import ConflictError
from lexloom.common.sides import Side, order_by_side
from lexloom.formats.dictionary.records import SenseStatus
from lexloom.lexicon.resolver.records import EntryTranslationRow, Headword, HeadwordTranslation, VerdictRow
from lexloom.services.access_control.commands import Command, CommandContext
from lexloom.services.lexicon.repository.changes import record_change
from lexloom.services.lexicon.repository.verdicts import insert_verdicts
from lexloom.services.lexicon.resolver.resolver import LexiconResolver, open_resolver
from lexloom.storage.tables.accounts import User
from lexloom.storage.tables.entries import LexiconChange

_SUMMARY_VERBS = {"approved": "Approved", "rejected": "Rejected", "suggested": "Took back the verdict on"}


def record_verdict(
    command: Command, *, side: Side, key: str, translation: str, status: SenseStatus, revision: int | None = None
) -> LexiconChange | None:
    """Record a verdict on a pair of word families. Return None if it is already the uncontested manual verdict.

    `revision` is the translation's as the user saw it. Another user's verdict with a different one is not replaced.
    """
    with open_resolver(command, side) as (context, resolver):
        headword = resolver.resolve_headword(resolver.normalize_key(key))
        current = resolver.get_translation(headword, translation)
        if current.status == status and not (current.is_bulk or current.overridden_row):
            return None
        label = f"{headword.text} → {current.text}"
        if revision not in (None, current.revision) and current.status not in (status, "suggested"):
            author = context.session.get_one(User, context.session.get_one(LexiconChange, current.revision).author_id)
            if author.id != context.user_id:
                raise ConflictError(
                    f"{author.name} has {current.status} {label} since you loaded it, so your verdict was not saved. "
                    "Give it again to replace theirs."
                )
        return store_verdict(context, resolver, headword, current, status)


def store_verdict(
    context: CommandContext,
    resolver: LexiconResolver,
    headword: Headword,
    translation: HeadwordTranslation,
    status: SenseStatus,
) -> LexiconChange:
    verdicts = build_verdict_rows(resolver, headword, translation, status)
    change = record_change(
        context,
        "verdict",
        f"{_SUMMARY_VERBS[status]} {headword.text} → {translation.text}",
        source=list(dict.fromkeys(verdict.source_key for verdict in verdicts)),
        target=list(dict.fromkeys(verdict.target_key for verdict in verdicts)),
    )
    insert_verdicts(context.session.connection(), change, verdicts)
    return change


def build_verdict_rows(
    resolver: LexiconResolver, headword: Headword, translation: HeadwordTranslation, status: SenseStatus
) -> list[VerdictRow]:
    """Return a row for the two headwords, and one per pair of their forms with a link, entry or verdict."""
    side = resolver.side
    main_pair = order_by_side(side, headword.key, translation.key)
    main_forms = (
        resolver.families.get_form(headword.key, headword.text),
        resolver.opposite_families.get_form(translation.key, translation.text),
    )
    texts = {main_pair: order_by_side(side, *(form.text for form in main_forms))}
    for link in translation.links:
        pair = order_by_side(side, link.form.key, link.translation.key)
        texts[pair] = order_by_side(side, link.form.text, link.translation.text)
    existing_rows: list[EntryTranslationRow | VerdictRow] = [*translation.entry_rows, *translation.verdicts]
    for row in existing_rows:
        texts.setdefault((row.source_key, row.target_key), (row.source, row.target))
    return [VerdictRow(*pair, *words, status, is_main=pair == main_pair) for pair, words in texts.items()]
