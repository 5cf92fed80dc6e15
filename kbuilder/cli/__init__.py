"""The `kbuilder` command. Each module named in COMMANDS has a typer `app`."""

import gc
import logging
import os
import sys
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from kbuilder.cli.common import StoreOption
from kbuilder.cli.encoding import decode_arguments, tolerate_any_encoding
from kbuilder.cli.output import warn
from kbuilder.errors import KBuilderError
from kbuilder.system import collect_garbage_seldom

COMMANDS = (
    "ingest",
    "build",
    "browse",
    "explain",
    "relations",
    "entities",
    "types",
    "query",
    "export",
    "serve",
    "review",
    "curate",
    "maintain",
    "evaluate",
)


class _Commands(TyperGroup):
    def format_help(self, *arguments: Any) -> None:
        self.rich_markup_mode = None  # loading rich would double the time of `kbuilder --help`
        super().format_help(*arguments)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


# Tracebacks with local variables could show a password.
app = typer.Typer(
    cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
for _name in COMMANDS:
    app.add_typer(import_module(f"kbuilder.cli.{_name}").app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kbuilder {version('kbuilder')}")
        raise typer.Exit


@app.callback()
def _options(
    store: StoreOption = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Turn dated news into a knowledge base of named events."""


decode_arguments(app)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, against our own
    tolerate_any_encoding()
    collect_garbage_seldom()
    logging.getLogger("kbuilder").addHandler(_Warnings())
    try:
        app()
    except (KBuilderError, OSError) as error:
        _fail(str(error))
    except UnicodeError as error:  # such as a path in kbuilder.toml that the locale cannot hold
        _fail(f"{error}. Use a UTF-8 locale, and give all text in UTF-8.")
    finally:
        gc.freeze()  # or leaving would search every module for garbage


def _fail(message: str) -> NoReturn:
    warn(f"Error: {message}")
    sys.exit(1)
