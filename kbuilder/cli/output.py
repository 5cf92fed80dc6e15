"""Printing. Users' text passes through `plain`, so it is never markup or an escape code."""

import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from kbuilder.progress import Advance, watcher

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")
_PIPE_WIDTH = 200
_WORTH_LOGGING = 1.0  # seconds


def plain(value: object) -> str:
    return "" if value is None else _CONTROL.sub(" ", str(value))


def say(line: object = "", style: str = "") -> None:
    """One line of results, on standard output."""
    Console(soft_wrap=True).print(Text(plain(line), style))


def warn(line: object) -> None:
    """One line on standard error."""
    Console(stderr=True, soft_wrap=True).print(Text(plain(line)))


def print_json(value: Any) -> None:
    """Dates come out as ISO."""
    print(json.dumps(value, indent=2, default=str))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None
) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="bold")
    for heading in headings:
        # An id that is folded or cut cannot be pasted into the next command.
        table.add_column(Text(plain(heading)), no_wrap=heading.lower() == "id", overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    if title:
        say()
        say(title, "bold")
    Console(width=table_width()).print(table)


def table_width() -> int:
    return Console().width if sys.stdout.isatty() else _PIPE_WIDTH


def print_facts(facts: Mapping[str, object]) -> None:
    """Labels and values in two columns, leaving out empty values."""
    width = max(map(len, facts))
    for label, value in facts.items():
        if value:
            say(f"{label:{width}}  {value}")


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show stages as bars on a terminal, and as one line each in a log."""
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    bars = Progress(
        *columns,
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )

    @contextmanager
    def show(description: str, total: int | None) -> Iterator[Advance]:
        began = time.perf_counter()
        task = bars.add_task(plain(description), total=total)
        bars.start()
        try:
            yield lambda steps: bars.advance(task, steps)
        finally:
            bars.remove_task(task)
            if not bars.tasks and not bars.disable:
                bars.stop()
        if (seconds := time.perf_counter() - began) >= _WORTH_LOGGING and not bars.tasks:
            warn(f"{description}: {seconds:.1f} s")

    token = watcher.set(show)
    try:
        yield
    finally:
        watcher.reset(token)
