"""Reject a request body that exceeds the size limit of its route."""

from fastapi import params
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message, Receive

from lexloom.common.limits import MAX_FILE_BYTES, MAX_REQUEST_BYTES, MAX_SIGNED_OUT_REQUEST_BYTES, MEGABYTE

MAX_UPLOAD_BYTES = 2 * MAX_FILE_BYTES + MEGABYTE


def limit_body_size(request: Request, receive: Receive) -> Receive:
    received_bytes = 0

    async def receive_within_limit() -> Message:
        nonlocal received_bytes
        limit, content_length = _select_body_limit(request), request.headers.get("content-length", "")
        if not (content_length.isdecimal() and int(content_length) > limit):
            message = await receive()
            received_bytes += len(message.get("body", b""))
            if received_bytes <= limit:
                return message
        size = f"{int(content_length):,}" if content_length.isdecimal() else f"at least {received_bytes:,}"
        hint = " Upload long text as a file." if limit == MAX_REQUEST_BYTES else ""
        raise HTTPException(413, f"The request body has {size} bytes; the maximum is {limit:,}.{hint}")

    return receive_within_limit


def _select_body_limit(request: Request) -> int:
    """Routing precedes the first body read. Only multipart files are spooled to disk, so only they may be large."""
    if not request.state.user:
        return MAX_SIGNED_OUT_REQUEST_BYTES
    body = getattr(request.scope.get("route"), "body_field", None)
    accepts_form = body is None or isinstance(body.field_info, params.Form)
    is_multipart = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
    return MAX_UPLOAD_BYTES if accepts_form and is_multipart else MAX_REQUEST_BYTES
