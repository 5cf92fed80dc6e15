"""The `kbuilder` command. Each module named in COMMANDS has a typer `app`."""

import gc
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from kbuilder.cli.common import StoreOption, leading_store
from kbuilder.errors import KBuilderError
from kbuilder.workers import collect_garbage_seldom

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
    "curate",
    "maintain",
    "evaluate",
)


class _Commands(TyperGroup):
    def format_help(self, *arguments: Any) -> None:
        self.rich_markup_mode = None  # loading rich would double the time of `kbuilder --help`
        super().format_help(*arguments)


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
    leading_store.set(store)


def main() -> None:
    collect_garbage_seldom()
    try:
        app()
    except (KBuilderError, OSError) as error:
        from kbuilder.cli.output import warn

        warn(f"Error: {error}")
        sys.exit(1)
    finally:
        gc.freeze()  # or leaving would search every module for garbage
