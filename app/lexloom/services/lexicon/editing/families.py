"""Split and merge word families. A change stores the headword of every affected form, so it applies to later runs."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from lexloom.common.errors import ConflictError, InputError, NotFoundError
from lexloom.common.limits import MAX_PHRASE_CHARACTERS, check_length
from lexloom.common.sides import Side, order_by_side
from lexloom.lexicon.resolver.records import Assignment, AssignmentOrigin, Headword, VerdictRow, WordForm
from lexloom.services.access_control.commands import Command, CommandContext
from lexloom.services.lexicon.editing.verdicts import build_verdict_rows
from lexloom.services.lexicon.queries.variant_questions import list_open_pairs
from lexloom.services.lexicon.repository.assignments import record_assignments
from lexloom.services.lexicon.repository.verdicts import insert_verdicts
from lexloom.services.lexicon.resolver.resolver import LexiconResolver, open_resolver
from lexloom.storage.tables.entries import LexiconChange

MergedVerdict = Literal["approved", "rejected"]


class VerdictConflict(NamedTuple):
    """A translation that is approved for one headword and rejected for another."""

    key: str
    text: str
    approved_for: str
    rejected_for: str


class VerdictConflictError(ConflictError):
    def __init__(self, conflicts: list[VerdictConflict]) -> None:
        descriptions = (
            f"“{conflict.key}” is approved for “{conflict.approved_for}” and rejected for “{conflict.rejected_for}”."
            for conflict in conflicts
        )
        super().__init__(f"{' '.join(descriptions)} To merge them, list each translation in verdicts with its status.")
        self.conflicts = conflicts


def split_family(command: Command, side: Side, words: Collection[str]) -> LexiconChange:
    """Move `words` out of their family into a new one, whose headword is the most frequent of them."""
    if not words:
        raise InputError("Tick the forms that belong to another word.")
    with open_resolver(command, side) as (context, resolver):
        keys = set(map(resolver.normalize_key, words))
        headword, forms = _get_family(resolver, min(keys))
        removed_forms = [form for form in forms if form.key in keys]
        remaining_forms = [form for form in forms if form.key not in keys]
        if len(removed_forms) < len(keys):
            raise InputError(f"Not all of those are forms of “{headword.text}”.")
        if headword in removed_forms or not any(form.frequency for form in remaining_forms):
            raise InputError(f"The headword “{headword.text}” and at least one form must stay in the family.")
        listed_forms = ", ".join(form.text for form in removed_forms[:5])
        summary = f"Split {listed_forms}{'…' * (len(removed_forms) > 5)} from {headword.text}"
        new_headword = max(removed_forms, key=lambda form: form.frequency)
        return _store_overrides(context, resolver, summary, {headword: remaining_forms, new_headword: removed_forms})


def merge_families(
    command: Command, side: Side, *, word: str, into: str, verdicts: Mapping[str, MergedVerdict]
) -> LexiconChange:
    """Raise VerdictConflictError unless `verdicts` has the key of every translation with opposite verdicts."""
    with open_resolver(command, side) as (context, resolver):
        (merged_headword, merged_forms), (headword, forms) = _get_family(resolver, word), _get_family(resolver, into)
        if merged_headword == headword:
            raise InputError(f"“{word}” is already a form of “{headword.text}”.")
        resolved = resolver.resolve_headwords(
            [headword.key, merged_headword.key], with_noise=False, with_references=False
        )
        rows = _resolve_verdict_conflicts(resolver, resolved, verdicts)
        summary = f"Merged {merged_headword.text} into {headword.text}"
        return _store_overrides(context, resolver, summary, {headword: forms + merged_forms}, rows)


def answer_variant_question(
    command: Command, *, side: Side, standard: str, variant: str, is_same: bool, verdicts: Mapping[str, MergedVerdict]
) -> LexiconChange:
    """Merge `variant` into `standard`, or keep both families. `verdicts` is as for `merge_families`."""
    with open_resolver(command, side) as (context, resolver):
        (headword, forms), (other, other_forms) = _get_family(resolver, standard), _get_family(resolver, variant)
        if tuple(sorted((headword.key, other.key))) not in list_open_pairs(resolver):
            raise ConflictError(
                f"“{standard}” and “{variant}” are not an open question: someone may have answered it. Reload the page."
            )
        if not is_same:
            summary = f"Kept {headword.text} and {other.text} as different words"
            families = {headword: forms, other: other_forms}
            return _store_overrides(context, resolver, summary, families, get_origin=lambda _: "distinct")
        resolved = resolver.resolve_headwords([headword.key, other.key], with_noise=False, with_references=False)
        return _store_overrides(
            context,
            resolver,
            f"Made {other.text} a spelling of {headword.text}",
            {headword: forms + other_forms},
            _resolve_verdict_conflicts(resolver, resolved, verdicts),
            lambda form: "variant" if form == other or resolver.families.is_spelling_variant(form) else "follower",
        )


def set_headword(command: Command, side: Side, word: str) -> LexiconChange:
    with open_resolver(command, side) as (context, resolver):
        old_headword, forms = _get_family(resolver, word)
        headword = resolver.families.get_form(resolver.normalize_key(word))
        if headword == old_headword or headword not in forms:
            raise InputError(f"Choose another of the forms of “{old_headword.text}”.")
        summary = f"Made {headword.text} the headword in place of {old_headword.text}"
        return _store_overrides(context, resolver, summary, {headword: forms})


def _resolve_verdict_conflicts(
    resolver: LexiconResolver, headwords: list[Headword], verdicts: Mapping[str, MergedVerdict]
) -> list[VerdictRow]:
    """Return the rows that give both `headwords` the chosen verdicts."""
    conflicts, rows = [], []
    for approving, rejecting in (headwords, headwords[::-1]):
        for approved in approving.translations:
            rejected = rejecting.find_translation(approved.key) if approved.status == "approved" else None
            if not rejected or rejected.status != "rejected":
                continue
            conflicts.append(VerdictConflict(approved.key, approved.text, approving.text, rejecting.text))
            if status := verdicts.get(approved.key):
                rows += build_verdict_rows(resolver, approving, approved, status)
                rows += build_verdict_rows(resolver, rejecting, rejected, status)
    if any(conflict.key not in verdicts for conflict in conflicts):
        raise VerdictConflictError(conflicts)
    return rows


def _get_family(resolver: LexiconResolver, word: str) -> tuple[WordForm, list[WordForm]]:
    headword = resolver.families.get_form(resolver.families.get_headword_key(resolver.normalize_key(word)))
    if not (forms := resolver.families.get_forms(headword.key)):
        check_length("word", word, MAX_PHRASE_CHARACTERS)
        raise NotFoundError(f"The text does not have the word “{word}”.")
    return headword, list(dict.fromkeys([headword, *forms]))


def _store_overrides(
    context: CommandContext,
    resolver: LexiconResolver,
    summary: str,
    families: dict[WordForm, list[WordForm]],
    verdicts: Sequence[VerdictRow] = (),
    get_origin: Callable[[WordForm], AssignmentOrigin] = lambda _: "family",
) -> LexiconChange:
    overrides = resolver.families.assignments.headwords
    rows = [
        (form.key, Assignment(headword.key, headword.text, origin=get_origin(form)))
        for headword, forms in families.items()
        for form in forms
        # Repeating another change's assignment would keep it in force after that change is undone.
        if form == headword or form.key not in overrides or overrides[form.key][:2] != (headword.key, headword.text)
    ]
    keys = [form.key for headword, forms in families.items() for form in (headword, *forms)]
    translation_keys = {order_by_side(resolver.side, verdict.source_key, verdict.target_key)[1] for verdict in verdicts}
    change = record_assignments(context, resolver.side, summary, rows, keys, sorted(translation_keys))
    insert_verdicts(context.session.connection(), change, verdicts)
    return change
