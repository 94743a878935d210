"""The response to a lexicon change: a notification with an undo button, and an htmx event that refreshes the page."""

from fastapi import Request, Response

from lexloom.services.history.reports import load_report
from lexloom.services.lexicon.repository.changes import find_latest_applied_change
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.entries import LexiconChange
from lexloom.web.rendering import render_template


def render_change_notification(
    request: Request, change: LexiconChange | None, reversal: Changeset | None = None
) -> Response:
    """`reversal` is the undo or redo of `change` that has just been made."""
    access = request.state.access
    with request.app.state.store.read() as session:
        return render_template(
            request,
            "lexicon/notification.html",
            change=change,
            reversal=reversal,
            report=reversal and load_report(session, reversal),
            latest_change=find_latest_applied_change(session, access.project.id, access.user.id),
            headers={"HX-Trigger": "lexicon-changed"},
        )
