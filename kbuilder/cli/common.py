"""Options that commands share, and the knowledge base that they open."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kbuilder.cli.output import say, showing_progress

if TYPE_CHECKING:
    from kbuilder.knowledge_base import KnowledgeBase


def _given_earlier(context: typer.Context, store: str | None) -> str | None:
    """`--store` may also stand before the command's name."""
    context.meta["store"] = found = store or context.meta.get("store")
    return found


StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="FOLDER|URI",
        callback=_given_earlier,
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
    str | None,
    typer.Option(
        "--since",
        "--from",
        metavar="DATE",
        help="From this year, month or day on.",
    ),
]
UntilOption = Annotated[
    str | None,
    typer.Option(
        "--until",
        "--to",
        metavar="DATE",
        help="Up to the end of this year, month or day.",
    ),
]
PlaceOption = Annotated[
    str | None,
    typer.Option("--place", metavar="NAME|ID", help="Events in this place, or anywhere inside it."),
]
WordsArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="[TEXT]...", help="Words in its name, keywords or participants."),
]
TypeOption = Annotated[
    str | None, typer.Option("--type", metavar="NAME|ID", help="Of this type or a narrower one.")
]
EntityOption = Annotated[
    str | None, typer.Option("--entity", metavar="NAME|ID", help="With this participant.")
]
AllOption = Annotated[bool, typer.Option("--all", help="Doubtful events too.")]
NoteOption = Annotated[str | None, typer.Option("--note", metavar="TEXT", help="Why, for the log.")]
LimitOption = Annotated[int, typer.Option("--limit", min=0, help="At most this many; 0 for all.")]


@contextmanager
def opened(store: str | None, **settings: Any) -> Iterator[KnowledgeBase]:
    """The knowledge base, with its progress shown on standard error."""
    from kbuilder.knowledge_base import KnowledgeBase  # late, so that --help starts at once

    with KnowledgeBase(store, **settings) as kb, showing_progress():
        yield kb


def report_edit(number: int, outcome: str) -> None:
    say(f"{outcome} This is edit {number}.")


def some_of(names: Sequence[str], shown: int, between: str = ", ") -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return between.join(names[:shown]) + more
