"""Options that several commands share. Typer has no way to declare them once."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

CommandFunction = Callable[..., None]
OutputOption = Annotated[Path, typer.Option("--output", "-o", help="Standard output unless given.", show_default=False)]


def create_option_group(name: str, factory: Callable[..., object]) -> Callable[[CommandFunction], CommandFunction]:
    """Return a decorator that replaces a command's parameter `name` with the parameters of `factory`.

    The command receives the result of `factory` as `name`.
    """
    group_parameters = inspect.signature(factory).parameters

    def add_options(command: CommandFunction) -> CommandFunction:
        command_parameters = [
            parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != name
        ]
        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for parameter in (*command_parameters, *group_parameters.values())
        ]

        @functools.wraps(command)
        def call_command(**arguments: Any) -> None:
            arguments[name] = factory(**{option: arguments.pop(option) for option in group_parameters})
            command(**arguments)

        call_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return call_command

    return add_options
