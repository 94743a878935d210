"""Receive uploaded files and pasted text from a form."""

import io
from collections.abc import Callable, Coroutine, Sequence
from typing import Annotated, Any

from fastapi import HTTPException, Request, Response, UploadFile
from fastapi.routing import APIRoute

from lexloom.common.limits import MAX_FILE_BYTES, MAX_FILES, MAX_PASTED_BYTES, MEGABYTE, format_limit_message
from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.corpus.uploads import UploadedFile
from lexloom.web.dependencies import require_action

ManageTextAccess = Annotated[ProjectAccess, require_action("manage_text")]


class UploadRoute(APIRoute):
    """Rejects an oversized request before reading its body, and applies the form limits for text and files."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle_within_limits(request: Request) -> Response:
            content_length = request.headers.get("content-length", "")
            if content_length.isdecimal() and int(content_length) > MAX_FILE_BYTES + MEGABYTE:
                raise HTTPException(
                    413, format_limit_message("The upload", int(content_length), "bytes", MAX_FILE_BYTES)
                )
            if "form" in request.headers.get("content-type", ""):
                await request.form(max_files=MAX_FILES, max_part_size=MAX_PASTED_BYTES)
            return await handler(request)

        return handle_within_limits


def collect_incoming_files(files: Sequence[UploadFile | str], text: str, translation: str) -> list[UploadedFile]:
    """A file field that was left empty arrives as an empty string, or as a file without a name."""
    incoming_files = [
        UploadedFile(file.filename, file.file) for file in files if not isinstance(file, str) and file.filename
    ]
    for name, pasted_text in (("Pasted text", text), ("Pasted translation", translation)):
        if pasted_text.strip():
            incoming_files.append(UploadedFile(name, io.BytesIO(pasted_text.encode(errors="replace"))))
    return incoming_files
