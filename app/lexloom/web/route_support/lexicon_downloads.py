"""Lexicon files as responses, for the pages and the API."""

import base64
import hashlib
from itertools import chain

from fastapi.responses import StreamingResponse

from lexloom.formats.dictionary.files import MEDIA_TYPES
from lexloom.formats.dictionary.printable import STYLE
from lexloom.services.lexicon.exchange.exporting import ExportQuery, export_lexicon, format_export_file_name
from lexloom.storage.database import Store
from lexloom.storage.tables.projects import Project
from lexloom.web.rendering import stream_download

_FONT_STYLESHEET_URL = "/static/vendor/fonts/fonts.css"
_STYLE_HASH = base64.b64encode(hashlib.sha256(STYLE.encode()).digest()).decode()
_PRINT_SECURITY_POLICY = (
    f"default-src 'none'; style-src 'self' 'sha256-{_STYLE_HASH}'; font-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def stream_lexicon_export(store: Store, project: Project, export: ExportQuery) -> StreamingResponse:
    """Stream HTML inline, and every other format as an attachment."""
    is_page = export.format == "html"
    chunk_iterator = export_lexicon(store, project, export, (_FONT_STYLESHEET_URL,) * is_page)
    # Generate the first chunk now: an error response is only possible before the headers are sent.
    chunks = chain([next(chunk_iterator)], chunk_iterator)
    if is_page:
        return StreamingResponse(
            chunks, media_type=MEDIA_TYPES["html"], headers={"Content-Security-Policy": _PRINT_SECURITY_POLICY}
        )
    return stream_download(chunks, name=format_export_file_name(project, export), media_type=MEDIA_TYPES[export.format])
