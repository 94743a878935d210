"""Change a word's category. A change stores it for every form, so that it outlives the run and any regrouping."""

from lexloom.common.errors import NotFoundError
from lexloom.common.limits import MAX_PHRASE_CHARACTERS, check_length
from lexloom.common.sides import Side, get_opposite_side
from lexloom.morphology.categories import CATEGORY_NAMES
from lexloom.morphology.records import WordCategory
from lexloom.services.access_control.commands import Command
from lexloom.services.access_control.revisions import check_revision
from lexloom.services.lexicon.repository.changes import record_change
from lexloom.services.lexicon.resolver.resolver import open_resolver
from lexloom.storage.tables.entries import CategoryAssignment, LexiconChange


def set_category(
    command: Command, *, side: Side, key: str, category: WordCategory, revision: int | None = None
) -> LexiconChange | None:
    """Return None if a person has already given the family of `key` this category."""
    with open_resolver(command, side) as (context, resolver):
        headword = resolver.resolve_headword(resolver.normalize_key(key))
        if not headword.forms and not headword.entry_rows:
            check_length("key", key, MAX_PHRASE_CHARACTERS)
            raise NotFoundError(f"“{key}” is not in the lexicon.")
        if headword.category_revision and headword.category == category:
            return None
        message = f"Someone has just marked “{headword.text}” as {CATEGORY_NAMES[headword.category]}. Reload the page."
        check_revision(revision, headword.category_revision, message)
        keys = list(resolver.families.map_search_keys({headword.key}))
        keys_by_side: dict[str, list[str]] = {side: keys, get_opposite_side(side): []}
        change = record_change(
            context, "family", f"Marked {headword.text} as {CATEGORY_NAMES[category]}", **keys_by_side
        )
        columns = {"change_id": change.id, "project_id": context.project_id, "is_target": side == "target"}
        context.session.add_all(CategoryAssignment(**columns, key=form_key, category=category) for form_key in keys)
        return change
