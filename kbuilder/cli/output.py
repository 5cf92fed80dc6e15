"""Printing. Users' text passes through `plain`, so it is never markup or an escape code.

rich is imported late, since it would double the time of `kbuilder --help`.
"""

from __future__ import annotations

import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from kbuilder.progress import Advance, watcher

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")
_PIPE_WIDTH = 200
_WORTH_LOGGING = 1.0  # seconds


def plain(value: object) -> str:
    return "" if value is None else _CONTROL.sub(" ", str(value))


def say(line: object = "", style: str = "") -> None:
    """One line of results, on standard output."""
    _console(soft_wrap=True).print(_text(line, style))


def warn(line: object) -> None:
    """One line on standard error."""
    _console(stderr=True, soft_wrap=True).print(_text(line))


def print_json(value: Any) -> None:
    """Dates come out as ISO."""
    print(json.dumps(value, indent=2, default=str))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None
) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="bold")
    for heading in headings:
        # An id that is folded or cut cannot be pasted into the next command.
        table.add_column(_text(heading), no_wrap=heading.lower() == "id", overflow="fold")
    for row in rows:
        table.add_row(*map(_text, row))
    if title:
        say()
        say(title, "bold")
    _console(width=table_width()).print(table)


def table_width() -> int:
    return _console().width if sys.stdout.isatty() else _PIPE_WIDTH


def print_facts(facts: Mapping[str, object]) -> None:
    """Labels and values in two columns, leaving out empty values."""
    width = max(map(len, facts))
    for label, value in facts.items():
        if value:
            say(f"{label:{width}}  {value}")


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show stages as bars on a terminal, and as one line each in a log."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    console = _console(stderr=True)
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


def _console(**options: Any) -> Console:
    from rich.console import Console

    return Console(**options)


def _text(value: object, style: str = "") -> Text:
    from rich.text import Text

    return Text(plain(value), style)
