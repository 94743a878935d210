"""Correct a form's headword or part of speech, and answer the proposals that follow from a correction."""

from collections.abc import Collection, Iterator, Mapping

from lexloom.common.errors import ConflictError, InputError, NotFoundError
from lexloom.common.limits import MAX_PHRASE_CHARACTERS, check_length
from lexloom.common.sides import Side
from lexloom.lexicon.resolver.families import WordFamilies
from lexloom.lexicon.resolver.records import Assignment, AssignmentOrigin, WordForm
from lexloom.services.access_control.commands import Command
from lexloom.services.lexicon.queries.proposals import Proposal, get_correction, list_proposals
from lexloom.services.lexicon.repository.assignments import AssignmentRow, record_assignments
from lexloom.services.lexicon.resolver.resolver import LexiconResolver, load_decisions, open_resolver
from lexloom.storage.tables.entries import LexiconChange
from lexloom.text.tokenizer import has_letter_or_digit


def correct_form(
    command: Command,
    *,
    side: Side,
    key: str,
    headword: str | None = None,
    part_of_speech: str | None = None,
    revision: int | None = None,
) -> LexiconChange | None:
    """File the form `key` under `headword`, and give its family `part_of_speech`. None leaves either as it is.

    A headword's other forms move with it. Return None if people's corrections say all this already. `revision` is the
    form's as the user saw it.
    """
    if headword is None and part_of_speech is None:
        raise InputError("Give a headword, a part_of_speech or both.")
    if headword is not None and not has_letter_or_digit(headword):
        raise InputError("Type the headword. It needs a letter or a digit.")
    with open_resolver(command, side) as (context, resolver):
        families, form = resolver.families, get_correctable_form(resolver, key)
        old_key = families.get_headword_key(form.key)
        new_headword = families.get_form(old_key)
        rows, descriptions = [], []
        if headword is not None:
            new_headword = families.get_form(resolver.normalize_key(headword), " ".join(headword.split()))
            if new_headword.word_id < 0:
                new_headword = new_headword._replace(text=" ".join(headword.split()))
            if rows := _build_headword_rows(resolver, form, new_headword):
                descriptions.append(f"under {new_headword.text}" if form.key != new_headword.key else "as a headword")
        if part_of_speech is not None:
            value, current = " ".join(part_of_speech.split()), families.find_assigned_part_of_speech(new_headword.key)
            if not current or current.part_of_speech != value or current.origin == "accepted":
                assignment = Assignment(new_headword.key, new_headword.text, value, "follower")
                rows.append((form.key, assignment._replace(origin="correction")))
                rows += _build_family_rows(families, assignment, except_key=form.key)
                descriptions.append(f"({value or 'no part of speech'})")
        if not rows:
            return None
        if revision not in (None, families.get_form_revision(form.key)):
            raise ConflictError(
                f"“{form.text}” has been corrected since you loaded it, so your correction was not saved. "
                f"It is now under “{families.get_surface_form(old_key)}”. Reload the page to correct it again."
            )
        summary = f"{'Marked' if descriptions[0][0] == '(' else 'Filed'} {form.text} {' '.join(descriptions)}"
        keys = [form.key, new_headword.key, old_key, *(key for key, _ in rows)]
        return record_assignments(context, side, summary, rows, keys)


def answer_proposals(
    command: Command, change_id: int, *, accepted: Mapping[str, str], declined: Collection[str] = ()
) -> LexiconChange:
    """Answer proposals of the correction `change_id`, in one change. Those that no longer stand are left out.

    `accepted` maps a form's key to the key of the proposed headword, so that nothing is accepted unseen.
    """
    with command.store.read() as session:
        correction = get_correction(session, command.project_id, change_id)
        proposals = list_proposals(LexiconResolver(session, command.project_id, correction.side), correction)
    is_headword_rule, declined = correction.headword_key is not None, set(declined)
    with open_resolver(command, correction.side) as (context, resolver):
        get_correction(context.session, command.project_id, change_id)
        families = resolver.families

        def is_open(key: str) -> bool:
            if is_headword_rule:
                return key not in families.assignments.headwords
            return not families.find_assigned_part_of_speech(key)

        proposals = [proposal for proposal in proposals if is_open(proposal.form.key)]
        changes = [proposal for proposal in proposals if accepted.get(proposal.form.key) == proposal.headword_key]
        kept_keys = [item.form.key for item in proposals if item.form.key in declined and item.form.key not in accepted]
        if not changes and not kept_keys:
            raise ConflictError("None of these changes is proposed any more. Reload the page to see the current ones.")
        rows = list(_iter_accepted_rows(resolver, changes, is_headword_rule=is_headword_rule))
        for key in kept_keys:
            word = families.get_form(families.get_headword_key(key))
            value = None if is_headword_rule else families.get_part_of_speech(key)
            rows.append((key, Assignment(word.key, word.text, value, "declined")))
        counts = (("accepted", len(changes)), ("declined", len(kept_keys)))
        summary = " and ".join(f"{verb} {count:,}" for verb, count in counts if count).capitalize()
        noun = "change" if (len(kept_keys) or len(changes)) == 1 else "changes"
        summary += f" {noun} like that of {families.get_surface_form(correction.key)}"
        keys = [key for row_key, assignment in rows for key in (row_key, assignment.headword_key)]
        return record_assignments(context, correction.side, summary, rows, keys, is_answer=True)


def get_correctable_form(resolver: LexiconResolver, word: str) -> WordForm:
    """Return the form of the corpus, or the headword of such forms, that `word` spells."""
    families, key = resolver.families, resolver.normalize_key(word)
    if key not in families.words.by_key and not families.get_forms(key):
        check_length("key", word, MAX_PHRASE_CHARACTERS)
        raise NotFoundError(f"The text does not have the word “{word}”.")
    return families.get_form(key)


def _build_headword_rows(resolver: LexiconResolver, form: WordForm, headword: WordForm) -> list[AssignmentRow]:
    families, assigned = resolver.families, resolver.families.assignments.headwords
    assignment, old_key = (
        Assignment(headword.key, headword.text, origin="follower"),
        families.get_headword_key(form.key),
    )
    current = assigned.get(form.key)
    if old_key == headword.key and current and current.origin == "correction" and current[:2] == assignment[:2]:
        return []
    moved_keys = []
    if form.key == old_key != headword.key:
        moved_keys = [member.key for member in families.get_forms(old_key) if member.key != form.key]
    elif old_key != headword.key:
        moved_keys = _list_abandoned_headwords(resolver, {form.key: headword.key})
    previous = assigned.get(headword.key)
    if previous and previous.headword_key != headword.key and headword.key not in (form.key, *moved_keys):
        filed_under = families.get_surface_form(families.get_headword_key(headword.key))
        if previous.origin in ("family", "correction") and families.get_headword_key(headword.key) != form.key:
            raise InputError(
                f"“{headword.text}” is not a headword: a person has filed it under “{filed_under}”. "
                f"Type “{filed_under}”, or correct “{headword.text}” first."
            )
        moved_keys.append(headword.key)
    return [(form.key, assignment._replace(origin="correction")), *((key, assignment) for key in moved_keys)]


def _build_family_rows(families: WordFamilies, assignment: Assignment, except_key: str = "") -> list[AssignmentRow]:
    """A part of speech is stored for each form, so that it outlives the headword."""
    keys = dict.fromkeys([assignment.headword_key, *(form.key for form in families.get_forms(assignment.headword_key))])
    return [(key, assignment) for key in keys if key != except_key]


def _iter_accepted_rows(
    resolver: LexiconResolver, proposals: Collection[Proposal], *, is_headword_rule: bool
) -> Iterator[AssignmentRow]:
    origin: AssignmentOrigin = "accepted"
    by_headword = {proposal.headword_key: proposal for proposal in proposals}
    for key, proposal in by_headword.items():
        if proposal.part_of_speech is not None:
            assignment = Assignment(key, proposal.headword, proposal.part_of_speech, origin)
            yield from _build_family_rows(resolver.families, assignment)
    if is_headword_rule:
        moves, families = {item.form.key: item.headword_key for item in proposals}, resolver.families
        destinations = {families.get_headword_key(key): headword_key for key, headword_key in reversed(moves.items())}
        moves |= {key: destinations[key] for key in _list_abandoned_headwords(resolver, moves)}
        for key, headword_key in moves.items():
            yield key, Assignment(headword_key, by_headword[headword_key].headword, None, origin)


def _list_abandoned_headwords(resolver: LexiconResolver, moves: Mapping[str, str]) -> list[str]:
    """Return the headwords that `moves` leaves with verdicts but with no form and no entry. They follow their forms."""
    families = resolver.families
    old_keys = set(map(families.get_headword_key, moves)).difference(moves, moves.values())
    search_keys = {
        key: families.get_search_key(key)
        for key in old_keys
        if all(form.key in moves or not form.frequency for form in families.get_forms(key))
    }
    side = resolver.side
    decisions = load_decisions(resolver.session, resolver.project_id, side, search_keys, with_references=False)
    judged_keys, entry_keys = (
        {getattr(row, f"{side}_key") for row in rows} for rows in (decisions.verdicts, decisions.entry_rows)
    )
    return sorted(search_keys.keys() & judged_keys - entry_keys)
