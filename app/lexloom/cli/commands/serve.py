"""`lexloom serve`."""

import logging
import os
import threading
from contextlib import closing
from typing import Annotated
lazy import webbrowser

import typer

from lexloom.cli.data_directory import DataDirectoryOption, resolve_data_directory
from lexloom.common.logging_config import configure_logging
lazy from lexloom.services.access_control import accounts
lazy from lexloom.storage.data_directory import DataDirectoryInUseError, open_store
lazy from lexloom.storage.database import Store
lazy from lexloom.web.server import ServerSettings, run_server, wait_for_server_url
lazy from lexloom.web.site import parse_public_url

commands = typer.Typer()

HostOption = Annotated[str, typer.Option(envvar="LEXLOOM_HOST", help="The address to listen on.")]
PortOption = Annotated[
    int | None,
    typer.Option(envvar="LEXLOOM_PORT", min=0, max=65535, show_default="the first free from 8421", help="The port."),
]
PublicUrlOption = Annotated[
    str | None,
    typer.Option(
        envvar="LEXLOOM_PUBLIC_URL", help="The address that your team uses, such as https://words.example.org"
    ),
]
SchedulerOption = Annotated[
    str | None, typer.Option(envvar="LEXLOOM_SCHEDULER", help="Align on the Dask cluster at this address.")
]
BrowserOption = Annotated[bool, typer.Option(envvar="LEXLOOM_BROWSER", help="Open the sign-in link in a browser.")]
LogRequestsOption = Annotated[
    bool, typer.Option("--log-requests", envvar="LEXLOOM_LOG_REQUESTS", help="Log every request.")
]


@commands.command("serve")
def run_serve(
    host: HostOption = "127.0.0.1",
    port: PortOption = None,
    data_dir: DataDirectoryOption = None,
    browser: BrowserOption = True,
    public_url: PublicUrlOption = None,
    scheduler: SchedulerOption = None,
    log_requests: LogRequestsOption = False,
) -> None:
    """Start Lexloom and open it in the browser. If it is running already, get a fresh sign-in link."""
    settings = ServerSettings(host, port, parse_public_url(public_url) if public_url else None, scheduler)
    os.umask(0o077)
    configure_logging()
    if log_requests:
        logging.getLogger("lexloom.requests").setLevel(logging.DEBUG)

    def print_sign_in_link(address: str) -> None:
        with store.write() as session:
            has_password = bool(accounts.ensure_owner(session).password_hash)
        # The output of a system service is logged, so it must not contain a sign-in secret.
        link = address if public_url and has_password else _create_sign_in_link(store, address)
        print(f"Sign in at {link}\nPress Ctrl+C to stop Lexloom.", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()

    with closing(open_store(resolve_data_directory(data_dir))) as store:
        try:
            run_server(store, settings, print_sign_in_link)
        except DataDirectoryInUseError:
            link = _create_sign_in_link(store, wait_for_server_url(store))
            print(
                f"Lexloom is already running on {store.data_directory}, and keeps its settings.\nSign in at {link}",
                flush=True,
            )
            if browser:
                webbrowser.open(link)


def _create_sign_in_link(store: Store, address: str) -> str:
    with store.write() as session:
        return f"{address}/sign-in/{accounts.issue_credential(session, accounts.ensure_owner(session).id, 'link')}"
