"""`kbuilder review`, `accept` and `reject`."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kbuilder.cli.common import (
    AllOption,
    EntityOption,
    EventArgument,
    JsonOption,
    NoteOption,
    PlaceOption,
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
from kbuilder.records import CONFIDENT, OpenFact, Question

if TYPE_CHECKING:
    from kbuilder.knowledge_base import KnowledgeBase

app = typer.Typer()

_FACT_KEYS = "123456789bcdefghijklmnoptvwxyz"
_KEYS = "a accept · r reject · a fact's key: reject that fact · s skip · u undo · q quit"

FactsArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[FACT]...",
        help="day, type, place, actor, story or link, alone or as in place:Haiti.",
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
    place: PlaceOption = None,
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
        " ".join(text or ()), since, until, type, entity, 0 if every else CONFIDENT, place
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
            _ask(kb, deque(kb.queued(wanted, limit)))


def _ask(kb: KnowledgeBase, waiting: deque[str]) -> None:
    made: list[tuple[int | None, str]] = []  # edits, with their events
    # A story has to be described again when a part leaves it, which no step should wait for.
    leaving: list[str] = []
    skipped: set[str] = set()
    places: dict[str, list[str]] = {}
    try:
        while waiting:
            event = kb.question(waiting[0])
            if event["review"] in ("accepted", "rejected") or (own := event["id"]) in skipped:
                waiting.popleft()
                continue
            # A fact keeps its key while others are rejected.
            listed = places.setdefault(own, [one["key"] for one in event["facts"]])
            shown = {one["key"]: one for one in event["facts"] if _part_in(one, own) not in leaving}
            facts = {
                k: shown[one] for k, one in zip(_FACT_KEYS, listed, strict=False) if one in shown
            }
            _show(event, facts, len(waiting))
            key = _pressed({*"arsq", *facts, *"u" * bool(made)})
            if key == "q":
                break
            if key == "s":
                skipped.add(own)
            elif key == "u":
                number, again = made.pop()
                say(f"Undone: {kb.undo(number) if number else f'Reject part {leaving.pop()}'}")
                waiting.appendleft(again)
            elif key in facts and (part := _part_in(facts[key], own)):
                leaving.append(part)
                made.append((None, own))
            else:
                named = [facts[key]["key"]] if key in facts else []
                made.append(((kb.accept if key == "a" else kb.reject)(own, *named), own))
    finally:
        for part in leaving:
            if kb.event(part)["parent"]:
                kb.reject(part, "story")
    say(
        f"Decisions made: {len(made):,}."
        if made or waiting or skipped
        else "Nothing awaits review."
    )


def _part_in(fact: OpenFact, event: str) -> str | None:
    """If the fact is that an event is a part of a story: that event."""
    return {"story": event, "part": fact["key"].removeprefix("part:")}.get(fact["about"])


def _pressed(keys: set[str]) -> str:
    """One of them. The end of the input, and Ctrl-C, are q."""
    while True:
        try:
            key = typer.getchar() if sys.stdin.isatty() else sys.stdin.read(1)
        except (EOFError, KeyboardInterrupt):
            key = ""
        if (key := key.lower() or "q") in keys:
            return key


def _show(event: Question, facts: Mapping[str, OpenFact], left: int) -> None:
    say()
    say(event["name"], "bold")
    changed = " · changed since it was reviewed" * (event["review"] == "changed")
    about = f"{event['reports']:,} reports · confidence {event['confidence']:.2f}"
    say(f"{event['id']} · {when(event)} · {about}{changed} · {left:,} to go")
    reports = [(one["published"], one["source"], one["title"]) for one in event["evidence"]]
    print_table(("Published", "Source", "Report"), reports)
    rows = [
        (
            key,
            one["about"],
            one["value"],
            one["review"] or (one["probability"] and f"{one['probability']:.2f}"),
            one["sentence"],
        )
        for key, one in facts.items()
    ]
    if facts:
        print_table(("Key", "Fact", "Value", "Probability", "Sentence"), rows, "Asserted")
    say(_KEYS, "dim")
