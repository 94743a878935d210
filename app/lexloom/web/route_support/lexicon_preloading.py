"""Preload a project's lexicon into the cache in the background, before it is requested."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import BackgroundTasks, Depends, FastAPI, Request

from lexloom.services.lexicon.resolver.preloading import preload_latest_lexicon, preload_lexicon
from lexloom.web.dependencies import AppStore, ViewerAccess


@asynccontextmanager
async def preload_on_startup(application: FastAPI) -> AsyncIterator[None]:
    threading.Thread(target=preload_latest_lexicon, args=(application.state.store,), daemon=True).start()
    yield


def _schedule_preload(request: Request, tasks: BackgroundTasks, store: AppStore, access: ViewerAccess) -> None:
    """Preload only when the project or its ended job count changed: even a cache hit would slow the next request."""
    preload_key = access.project.id, request.state.ended_job_count
    if request.app.state.preload_key != preload_key:
        request.app.state.preload_key = preload_key
        tasks.add_task(preload_lexicon, store, access.project.id)


PRELOAD_LEXICON = Depends(_schedule_preload)
