"""Run the server and its worker on a data directory, or find the URL of the server that holds it."""

import errno
import gc
import logging
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

lazy import uvicorn

from lexloom.common.errors import ConflictError, InputError
from lexloom.storage.data_directory import acquire_server_lock
from lexloom.storage.database import Store
from lexloom.storage.temporary_files import redirect_temporary_files
from lexloom.web.site import format_url_host
from lexloom.worker.supervisor import run_supervised_worker
lazy from lexloom.web.application import create_app
lazy from lexloom.web.security_middleware import LOOPBACK_HOSTS

DEFAULT_PORTS = range(8421, 8441)
# A save releases the GIL at every query. At the default 5 ms, one CPU-bound thread would stall it dozens of times.
_SWITCH_INTERVAL_SECONDS = 0.0005
_WSAEACCES = 10013
_ADDRESS_FILE = "server.address"
_LOOPBACK_BY_WILDCARD_HOST = frozendict({"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"})

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ServerSettings:
    host: str
    port: int | None
    """None selects the first free port in `DEFAULT_PORTS`."""
    public_url: str | None
    scheduler: str | None


def run_server(store: Store, settings: ServerSettings, on_listening: Callable[[str], None]) -> None:
    """Serve until interrupted. Raise an error if another process holds the data directory's lock."""
    address_file = store.data_directory / _ADDRESS_FILE
    with acquire_server_lock(store.data_directory), redirect_temporary_files(store.data_directory, "server"):
        address_file.unlink(missing_ok=True)
        with (
            _open_listener(settings.host, settings.port) as listener,
            run_supervised_worker(store.data_directory, settings.scheduler),
        ):
            host = _LOOPBACK_BY_WILDCARD_HOST.get(settings.host, settings.host).lower()
            local_url = f"http://{format_url_host(host)}:{listener.getsockname()[1]}"
            address_file.write_text(settings.public_url or local_url, encoding="utf-8")

            # The lazy imports load here, while the worker starts, and not at all when a server is already running.
            gc.disable()
            application = create_app(store, LOOPBACK_HOSTS | {host}, settings.public_url)
            config = uvicorn.Config(
                application, log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=5
            )
            # The objects loaded so far are permanent; scanning them in every full collection would pause requests.
            gc.freeze()
            gc.enable()
            sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
            if settings.host in _LOOPBACK_BY_WILDCARD_HOST and not settings.public_url:
                logger.warning("Other computers are refused until --public-url gives the address that they use")
            logger.info("Listening on %s, with the data in %s", local_url, store.data_directory)
            # Uvicorn re-raises the signal after shutdown; the default handler would skip the context managers' cleanup.
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
            on_listening(settings.public_url or local_url)
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])


def wait_for_server_url(store: Store) -> str:
    """Return the URL of the server that holds the data directory, waiting up to 10 s for it to start."""
    for _ in range(100):
        with suppress(FileNotFoundError):
            if url := (store.data_directory / _ADDRESS_FILE).read_text(encoding="utf-8"):
                return url
        time.sleep(0.1)
    raise ConflictError(
        f"Another Lexloom command is working on {store.data_directory}. Try again when it has finished."
    )


def _open_listener(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in DEFAULT_PORTS if port is None else [port]:
        try:
            listener = socket.create_server((host, candidate), family=family, backlog=2048)
        except OSError as error:
            # Windows denies access to ports that Hyper-V has reserved or another program holds exclusively.
            is_reserved = port is None and (isinstance(error, PermissionError) or error.errno == _WSAEACCES)
            if error.errno != errno.EADDRINUSE and not is_reserved:
                raise InputError(f"Cannot listen on {host}, port {candidate}: {error.strerror}.") from error
        else:
            # Connections inherit this. With Nagle's algorithm, each response body is delayed 40 ms after its headers.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(f"Port {candidate} is in use by another program. Choose another with --port.")
