"""Create, list and update projects."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_PROJECT_NAME_CHARACTERS, check_length
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.change_log.changesets import ensure_changeset
from lexloom.services.change_log.field_changes import record_field_change
from lexloom.services.corpus.pairs import has_pairs
from lexloom.services.profiles.requested_profiles import initialize_profiles
from lexloom.services.projects.import_removal import request_rebuild
from lexloom.storage.rows import insert_row
from lexloom.storage.tables.accounts import Member
from lexloom.storage.tables.projects import Project
from lexloom.text.languages import resolve_language


def create_project(session: Session, *, user_id: int, name: str, source_lang: str, target_lang: str) -> Project:
    """The languages are tags or names. An empty `name` follows the languages."""
    check_length("name", name, MAX_PROJECT_NAME_CHARACTERS)
    project = Project(has_automatic_name=True)
    project.languages = _resolve_languages(source_lang, target_lang, [])
    project.custom_name = name.strip()
    initialize_profiles(project)
    insert_row(session, project)
    session.add(Member(project_id=project.id, user_id=user_id, role="manager"))
    return project


def update_project(context: CommandContext, *, name: str, source_lang: str, target_lang: str) -> None:
    """An automatic name stays automatic if `name` is empty or unchanged."""
    session, project = context.session, context.project
    if name != project.name:
        check_length("name", name, MAX_PROJECT_NAME_CHARACTERS)
    new_values = {
        "custom_name": project.custom_name if name.strip() == project.name else name.strip(),
        "languages": _resolve_languages(source_lang, target_lang, project.languages),
    }
    changes = {field: value for field, value in new_values.items() if value != getattr(project, field)}
    for field, value in changes.items():
        summary = f"Changed the project's {' and '.join(name.removeprefix('custom_') for name in changes)}"
        changeset = ensure_changeset(context, "project", summary)
        record_field_change(session, changeset, project, field, before=getattr(project, field), after=value)
    if "languages" in changes and has_pairs(session, project.id):
        request_rebuild(session, project.id, context.user_id)


def _resolve_languages(source_lang: str, target_lang: str, current_languages: list[list[str]]) -> list[list[str]]:
    if not source_lang.strip() or not target_lang.strip():
        raise InputError("A project needs two languages. Type a name for each, such as Māori and English.")
    languages = []
    for index, (parameter, text) in enumerate({"source_lang": source_lang, "target_lang": target_lang}.items()):
        # A language name has no region subtag, so a current language keeps its stored tag, on its own side first.
        candidates = current_languages[::-1] if index else current_languages
        if not (language := next((candidate for candidate in candidates if candidate[1] == text), None)):
            check_length(parameter, text, MAX_PROJECT_NAME_CHARACTERS)
            resolved = resolve_language(text)
            language = [resolved.tag, resolved.name]
        languages.append(language)
    if languages[0] == languages[1]:
        raise InputError(f"Both languages are {languages[0][1]}. For two varieties of it, give each its own name.")
    return languages


def list_user_projects(session: Session, user_id: int) -> Sequence[Project]:
    query = select(Project).join(Member).where(Member.user_id == user_id, Project.deleted_at.is_(None))
    return session.scalars(query.order_by(Project.id.desc())).all()
