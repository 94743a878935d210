"""The `lexloom` command. Each module in `commands` defines subcommands, and imports the engine lazily."""

import gc
import importlib
import io
import logging
import os
import signal
import sys

import typer

from lexloom.cli.console import WARNING_HANDLER
from lexloom.cli.error_messages import format_error_message

_MODULES_BY_HELP_PANEL = frozendict(
    {
        "The application": ("serve",),
        "On files": ("lexicon", "align", "evaluate", "train", "translate", "convert", "profile"),
        "On a data folder": ("accounts", "backup"),
    }
)
"""The modules of `commands`, as `--help` lists them."""

cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@cli.callback()
def init_command_group() -> None:
    """Turn translated text into a bilingual lexicon."""
    logging.getLogger("lexloom.api").addHandler(WARNING_HANDLER)


for panel, modules in _MODULES_BY_HELP_PANEL.items():
    for module in modules:
        for command in importlib.import_module(f"lexloom.cli.commands.{module}").commands.registered_commands:
            command.rich_help_panel = panel
            cli.registered_commands.append(command)


def main() -> None:
    # Our thread pool uses every core. A high threshold stops the garbage collector from slowing down imports.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)
    # A redirected stream would otherwise use the code page on Windows, if Python's UTF-8 mode is off.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    # The server handles these signals itself. Other commands unwind, which deletes their temporary files.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if sys.argv[1:2] != ["serve"] else ():
        if (signal_number := getattr(signal, name, None)) and signal.getsignal(signal_number) == signal.SIG_DFL:
            signal.signal(signal_number, lambda signal_number, _: sys.exit(128 + signal_number))
    try:
        cli()
    except Exception as error:
        if (message := format_error_message(error)) is None:
            raise
        _flush_or_discard_output()
        sys.exit(f"lexloom: {message}")
    finally:
        gc.freeze()


def _flush_or_discard_output() -> None:
    """Python flushes standard output again at exit, and would report a full disk a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
