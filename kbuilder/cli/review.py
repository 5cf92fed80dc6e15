"""`kbuilder review`, `accept` and `reject`."""

from __future__ import annotations

import sys
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kbuilder.cli.common import (
    AllOption,
    EntityOption,
    EventArgument,
    JsonOption,
    NoteOption,
    SinceOption,
    StoreOption,
    TypeOption,
    UntilOption,
    WordsArgument,
    opened,
    report_edit,
)
from kbuilder.cli.drawing import when
from kbuilder.cli.output import print_json, print_table, say, warn
from kbuilder.records import CONFIDENT, Question

if TYPE_CHECKING:
    from kbuilder.knowledge_base import KnowledgeBase

app = typer.Typer()

_FACT_KEYS = "123456789bcdefghijklm"
_KEYS = "a accept · r reject · a fact's key: reject that fact · s skip · u undo · q quit"

FactsArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[FACT]...",
        help="day, type, place, actor or story, alone or as in place:Haiti. Default: the event.",
    ),
]


@app.command()
def accept(
    event_id: EventArgument,
    facts: FactsArgument = None,
    note: NoteOption = None,
    store: StoreOption = None,
) -> None:
    """Vouch for an event with all that is asserted of it, or for some facts."""
    with opened(store) as kb:
        report_edit(kb.accept(event_id, *facts or (), note=note), "Accepted.")


@app.command()
def reject(
    event_id: EventArgument,
    facts: FactsArgument = None,
    note: NoteOption = None,
    store: StoreOption = None,
) -> None:
    """Assert an event, or some of its facts, no more."""
    with opened(store) as kb:
        report_edit(kb.reject(event_id, *facts or (), note=note), "Rejected.")


@app.command()
def review(
    text: WordsArgument = None,
    since: SinceOption = None,
    until: UntilOption = None,
    type: TypeOption = None,
    entity: EntityOption = None,
    every: AllOption = False,
    limit: Annotated[int, typer.Option(min=0, help="At most this many events; 0 for all.")] = 100,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the queue to this CSV file.")
    ] = None,
    decisions: Annotated[
        Path | None, typer.Option(help="Apply the decisions in such a file, or its xlsx.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(help="Write all decisions to this CSV file, for `kbuilder fit`.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Of the file of decisions.")] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Decide on events with one key each, the popular and uncertain first."""
    from kbuilder import EventFilter

    wanted = EventFilter(
        " ".join(text or ()), since, until, type, entity, 0 if every else CONFIDENT
    )
    with opened(store) as kb:
        if decisions:
            say(f"Edits made: {len(kb.load_decisions(decisions, encoding)):,}.")
        if labels:
            warn(f"Wrote labels for {kb.export_labels(labels):,} articles.")
        if output:
            warn(f"Wrote {kb.export_queue(output, wanted, limit):,} events.")
        if as_json:
            print_json(kb.queue(wanted, limit))
        elif not (decisions or labels or output):
            _ask(kb, deque(one["id"] for one in kb.queue(wanted, limit)))


def _ask(kb: KnowledgeBase, waiting: deque[str]) -> None:
    made: list[tuple[int, str]] = []  # edits, with their events
    skipped: set[str] = set()
    while waiting:
        event = kb.question(waiting[0])
        # An earlier decision may have ended its id, which then leads to another event.
        if event["review"] in ("accepted", "rejected") or event["id"] in skipped:
            waiting.popleft()
            continue
        _show(event, len(waiting))
        facts = dict(zip(_FACT_KEYS, event["facts"], strict=False))
        key = _pressed({*"arsuq", *facts})
        if key == "q":
            break
        if key == "s":
            skipped.add(event["id"])
        elif key == "u" and made:
            number, again = made.pop()
            say(f"Undone: {kb.undo(number)}")
            waiting.appendleft(again)
        elif key == "a":
            made.append((kb.accept(event["id"]), waiting[0]))
        elif key != "u":
            named = [facts[key]["key"]] if key in facts else []
            made.append((kb.reject(event["id"], *named), waiting[0]))
    say(
        f"Decisions made: {len(made):,}."
        if made or waiting or skipped
        else "Nothing awaits review."
    )


def _pressed(keys: set[str]) -> str:
    """One of them. The end of the input, and Ctrl-C, are q."""
    while True:
        try:
            key = typer.getchar() if sys.stdin.isatty() else sys.stdin.read(1)
        except (EOFError, KeyboardInterrupt):
            key = ""
        if (key := key.lower() or "q") in keys:
            return key


def _show(event: Question, left: int) -> None:
    say()
    say(event["name"], "bold")
    changed = " · changed since it was reviewed" * (event["review"] == "changed")
    about = f"{event['reports']:,} reports · confidence {event['confidence']:.2f}"
    say(f"{event['id']} · {when(event)} · {about}{changed} · {left:,} to go")
    reports = [(one["published"], one["source"], one["title"]) for one in event["evidence"]]
    print_table(("Published", "Source", "Report"), reports)
    facts = [
        (
            key,
            one["about"],
            one["value"],
            one["review"] or f"{one['probability'] or 0:.2f}",
            one["sentence"],
        )
        for key, one in zip(_FACT_KEYS, event["facts"], strict=False)
    ]
    if facts:
        print_table(("Key", "Fact", "Value", "Probability", "Sentence"), facts, "Asserted")
    say(_KEYS, "dim")
