"""Making every command independent of the locale and of the terminal's encoding."""

import io
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import typer

from kbuilder.system import as_text

# Parameters that may name a file, though their type is not Path
_LOCATIONS = {"store", "to", "sources", "file", "query"}


def tolerate_any_encoding() -> None:
    """What a stream cannot hold becomes an escape. JSON is ASCII, and exports bypass this."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "backslashreplace":
            stream.reconfigure(errors="backslashreplace")


def decode_arguments(app: typer.Typer) -> None:
    """Have the app's commands get valid text only, or not run."""
    for command in app.registered_commands:
        command.callback = command.callback and _decoding(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            decode_arguments(group.typer_instance)
    if (own := app.registered_callback) and own.callback:
        own.callback = _decoding(own.callback)


def _decoding(command: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(command)
    def run(**given: Any) -> Any:
        return command(**{n: v if n in _LOCATIONS else _decoded(v) for n, v in given.items()})

    return run


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return [_decoded(item) for item in value]
    return as_text(value) if isinstance(value, str) else value
