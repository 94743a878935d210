"""`lexloom token` and `lexloom reset-password`."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from lexloom.cli.data_directory import DataDirectoryOption, resolve_data_directory
from lexloom.common.errors import NotFoundError
lazy from lexloom.services.access_control import accounts
lazy from lexloom.services.access_control.passwords import hash_password
lazy from lexloom.storage.data_directory import open_existing_store
lazy from lexloom.storage.tables.accounts import User

commands = typer.Typer()


@commands.command("token")
def print_token(data_dir: DataDirectoryOption = None) -> None:
    """Print an API token for the owner. It can be revoked on the account page."""
    with closing(open_existing_store(resolve_data_directory(data_dir))) as store, store.write() as session:
        secret = accounts.issue_credential(session, accounts.ensure_owner(session).id, "token", "From the command line")
    print(secret)


@commands.command()
def reset_password(
    name: Annotated[str | None, typer.Argument(help="Whose password to set.", show_default="the owner")] = None,
    data_dir: DataDirectoryOption = None,
) -> None:
    """Set a password, typed or piped in. The person is signed out everywhere and loses their API tokens."""
    with closing(open_existing_store(resolve_data_directory(data_dir))) as store:
        with store.write() as session:
            name_key = accounts.to_sign_in_key(name or accounts.ensure_owner(session).name)
            users_by_key = {
                accounts.to_sign_in_key(account.name): account for account in accounts.list_accounts(session)
            }
        if not (user := users_by_key.get(name_key)):
            names = ", ".join(account.name for account in users_by_key.values()) or "none"
            raise NotFoundError(f"Nobody in {store.data_directory} is called {name}. The accounts are: {names}.")
        password_hash = hash_password(_read_password(user.name))
        with store.write() as session:
            accounts.set_password(session, session.get_one(User, user.id), password_hash)
    print(f"{user.name} can now sign in with the new password. Their sessions and API tokens are revoked.")


def _read_password(name: str) -> str:
    if sys.stdin.isatty():
        return typer.prompt(f"New password for {name}", hide_input=True, confirmation_prompt=True)
    return sys.stdin.readline().rstrip("\r\n")
