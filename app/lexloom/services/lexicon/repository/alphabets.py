"""The editable collation order of each of a project's languages."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.common.sides import Side, order_by_side
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.lexicon.repository.changes import record_change
from lexloom.storage.tables.entries import LexiconChange
from lexloom.storage.tables.projects import Project
from lexloom.text.alphabet import Alphabet
from lexloom.text.profile_files import get_default_alphabet


def load_alphabet(session: Session, project: Project, side: Side) -> str:
    edits = select(LexiconChange.details).where(
        LexiconChange.project_id == project.id, LexiconChange.kind == "alphabet", LexiconChange.state == "applied"
    )
    custom_alphabets = (
        edit["letters"] for edit in session.scalars(edits.order_by(LexiconChange.id.desc())) if edit["side"] == side
    )
    return next(custom_alphabets, "") or get_default_alphabet(
        order_by_side(side, project.source_tag, project.target_tag)[0]
    )


def set_alphabet(context: CommandContext, side: Side, letters: str) -> None:
    """Record a change of alphabet. Empty `letters` restore the language's default."""
    letters = " ".join(letters.split())
    Alphabet(letters)  # Raises InputError if `letters` is invalid.
    project = context.project
    if letters != load_alphabet(context.session, project, side):
        summary = f"Changed the {order_by_side(side, project.source_name, project.target_name)[0]} alphabet"
        record_change(context, "alphabet", summary, side=side, letters=letters)
