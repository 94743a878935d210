"""Answer the repeat of a request with the first response.

Responses are cached in memory only, because they can hold secrets. The command stores the key itself.
"""

import asyncio
import hashlib
from collections import OrderedDict
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_PHRASE_CHARACTERS, MEGABYTE, check_length
from lexloom.services.access_control.idempotency import IdempotencyKey

REPLAYED_HEADERS = frozendict({"Idempotent-Replayed": "true"})
MAX_CACHE_BYTES = 16 * MEGABYTE
_ENTRY_OVERHEAD_BYTES = 2048
_FORM_MEDIA_TYPES = ("multipart/form-data", "application/x-www-form-urlencoded")


class RecordedResponse(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


class RepeatedRequestError(Exception):
    """Skips the route. Its exception handler sends `response`."""

    def __init__(self, recorded: RecordedResponse) -> None:
        self.response = Response(recorded.body, recorded.status)
        self.response.raw_headers[:] = recorded.headers
        self.response.headers.update(dict(REPLAYED_HEADERS))


@dataclass
class _CacheEntry:
    key: IdempotencyKey
    response: Future[RecordedResponse | None] = field(default_factory=Future)
    """Pending while the first request runs. None if that committed nothing, so that a repeat runs in its place."""


class ResponseCache:
    def __init__(self) -> None:
        self._entries: dict[bytes, _CacheEntry] = {}
        self._size_by_digest: OrderedDict[bytes, int] = OrderedDict()
        self._total_size = 0

    async def claim_key(self, key: IdempotencyKey) -> None:
        """Wait for any running request with `key`. Raise RepeatedRequestError if one has committed."""
        while (entry := self._entries.setdefault(key.digest, _CacheEntry(key))).key is not key:
            if recorded := await asyncio.shield(asyncio.wrap_future(entry.response)):
                key.check_fingerprint(entry.key.fingerprint)
                raise RepeatedRequestError(recorded)

    def release_key(self, key: IdempotencyKey, recorded: RecordedResponse | None) -> None:
        if not recorded:
            self._entries.pop(key.digest).response.set_result(None)
            return
        self._entries[key.digest].response.set_result(recorded)
        self._size_by_digest[key.digest] = size = len(recorded.body) + _ENTRY_OVERHEAD_BYTES
        self._total_size += size
        while self._total_size > MAX_CACHE_BYTES:
            oldest_digest, size = self._size_by_digest.popitem(last=False)
            self._total_size -= size
            del self._entries[oldest_digest]


class IdempotencyMiddleware:
    """Records the response to each request whose route has claimed a key."""

    def __init__(self, app: ASGIApp, cache: ResponseCache) -> None:
        self.app, self.cache = app, cache

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        state, messages, recorded = scope.setdefault("state", {}), [], None

        async def record_and_send(message: Message) -> None:
            nonlocal recorded
            if (key := state.get("idempotency_key")) and key.is_committed:
                messages.append(message)
                if message["type"] == "http.response.body" and not message.get("more_body"):
                    start, *chunks = messages
                    body = b"".join(chunk.get("body", b"") for chunk in chunks)
                    recorded = RecordedResponse(start["status"], list(start["headers"]), body)
            await send(message)

        try:
            await self.app(scope, receive, record_and_send)
        finally:
            if key := state.pop("idempotency_key", None):
                self.cache.release_key(key, recorded)


async def claim_idempotency_key(request: Request) -> IdempotencyKey | None:
    """A form that the browser submits itself cannot set a header, so it has the key in its URL."""
    value = request.headers.get("idempotency-key", request.query_params.get("idempotency_key"))
    if value is None:
        return None
    if not value:
        raise InputError("Idempotency-Key is empty. Send a unique value, or omit the header.")
    check_length("Idempotency-Key", value, MAX_PHRASE_CHARACTERS)
    user = request.state.user
    identity = _hash_values(user and user.id, value)
    fingerprint = _hash_values(
        identity, request.method, request.scope["path"], request.scope["query_string"], await _hash_body(request)
    )
    # After Back, a page reuses its last key for whatever it sends first. Other content is then another request.
    key = IdempotencyKey(identity if request.scope["path"].startswith("/api/") else fingerprint, fingerprint)
    await request.app.state.response_cache.claim_key(key)
    request.state.idempotency_key = key
    return key


async def _hash_body(request: Request) -> bytes:
    """A form is hashed by its fields, since the multipart boundary differs between submissions."""
    if request.headers.get("content-type", "").lower().startswith(_FORM_MEDIA_TYPES):
        return await run_in_threadpool(_hash_form, await request.form())
    return hashlib.sha256(await request.body()).digest()


def _hash_form(form: FormData) -> bytes:
    fields: list[object] = []
    for name, value in form.multi_items():
        if isinstance(value, str):
            fields.append((name, value))
        else:
            fields.append((name, value.filename, hashlib.file_digest(value.file, "sha256").digest()))  # type: ignore[call-overload]
            value.file.seek(0)
    return _hash_values(*fields)


def _hash_values(*values: object) -> bytes:
    return hashlib.sha256(repr(values).encode()).digest()[:16]
