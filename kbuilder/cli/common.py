"""Options that commands share, and the knowledge base that they open."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from kbuilder.knowledge_base import KnowledgeBase

# `--store` given before the command's name
leading_store: ContextVar[str | None] = ContextVar("leading_store", default=None)


def parse_day(text: str, *, last: bool) -> date:
    """The first or last day of 2010, 2010-01 or 2010-01-12."""
    from calendar import monthrange

    try:
        year, *rest = map(int, text.split("-"))
        month = rest[0] if rest else 12 if last else 1
        [day] = rest[1:] or [monthrange(year, month)[1] if last else 1]
        return date(year, month, day)
    except (ValueError, OverflowError):
        raise typer.BadParameter("write a date as 2010, 2010-01 or 2010-01-12") from None


StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="FOLDER|URI",
        help="A folder, or a bolt:// or neo4j:// URI. Default: KBUILDER_STORE, else ./kb.",
    ),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Share the work with this Dask cluster."),
]
EventArgument = Annotated[str, typer.Argument(metavar="EVENT", help="An event's id, old or new.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
SinceOption = Annotated[
    date | None,
    typer.Option(
        "--since",
        "--from",
        metavar="DATE",
        parser=lambda text: parse_day(text, last=False),
        help="From this year, month or day on.",
    ),
]
UntilOption = Annotated[
    date | None,
    typer.Option(
        "--until",
        "--to",
        metavar="DATE",
        parser=lambda text: parse_day(text, last=True),
        help="Up to the end of this year, month or day.",
    ),
]
LimitOption = Annotated[int, typer.Option("--limit", min=0, help="At most this many; 0 for all.")]


@contextmanager
def opened(store: str | None, **settings: Any) -> Iterator[KnowledgeBase]:
    """The knowledge base, with its progress shown on standard error."""
    # Imported late, like all heavy modules in the commands, so that --help starts at once.
    from kbuilder.cli.output import showing_progress
    from kbuilder.knowledge_base import KnowledgeBase

    with KnowledgeBase(store or leading_store.get(), **settings) as kb, showing_progress():
        yield kb


def report_edit(number: int, outcome: str) -> None:
    from kbuilder.cli.output import say

    say(f"{outcome} This is edit {number}.")


def some_of(names: Sequence[str], shown: int, between: str = ", ") -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return between.join(names[:shown]) + more
