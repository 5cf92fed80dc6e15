"""`kbuilder events` and `kbuilder show`."""

from collections.abc import Sequence
from typing import Annotated, TypeVar, cast

import typer

from kbuilder.cli.common import (
    EventArgument,
    JsonOption,
    LimitOption,
    PlaceOption,
    SinceOption,
    StoreOption,
    UntilOption,
    opened,
)
from kbuilder.cli.drawing import print_events, when
from kbuilder.cli.output import print_facts, print_json, print_table, say, warn
from kbuilder.records import EventDetails, FoundEvent, Sort
from kbuilder.terms import asserted_facts, why_found

app = typer.Typer()

T = TypeVar("T")


@app.command()
def events(
    text: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TEXT]...", help='Words, "phrases" and dates to search for.'),
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    type: Annotated[
        str | None, typer.Option(metavar="NAME|ID", help="Of this type or a narrower one.")
    ] = None,
    entity: Annotated[
        str | None, typer.Option(metavar="NAME|ID", help="With this participant.")
    ] = None,
    place: PlaceOption = None,
    every: Annotated[bool, typer.Option("--all", help="Doubtful events too.")] = False,
    sort: Annotated[
        Sort, typer.Option(help="The order. Without TEXT, relevance is popularity.")
    ] = "relevance",
    limit: LimitOption = 30,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """List and search events."""
    with opened(store) as kb:
        found = kb.events(
            " ".join(text or ()),
            since=since,
            until=until,
            type=type,
            entity=entity,
            place=place,
            all=every,
            sort=sort,
            limit=limit and limit + 1,
        )
    shown = found[: limit or None]
    if as_json:
        print_json(shown)
    elif shown and "match" in shown[0]:
        _print_found(cast(list[FoundEvent], shown))
    elif shown:
        print_events(shown)
    else:
        warn("No event matches." + " Add --all for doubtful ones." * (not every))
    if len(found) > len(shown):
        warn(f"These are the first {limit}. `--limit 0` lists all.")


@app.command()
def show(
    event_id: EventArgument,
    limit: LimitOption = 20,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show one event with its participants, chain and reports."""
    with opened(store) as kb:
        event = kb.event(event_id)
    if successors := [f"{one['id']} ({one['name']})" for one in event["dissolved_into"]]:
        warn(f"{event_id} has dissolved into {', '.join(successors)}. This is {event['id']}.")
    elif event["id"] != event_id:
        warn(f"{event_id} is now {event['id']}.")
    if as_json:
        print_json(event)
    else:
        _print_facts(event)
        _print_lists(event, limit)


def _print_found(events: Sequence[FoundEvent]) -> None:
    rows = [
        (one["id"], when(one), one["name"], one["reports"], why_found(one["match"]))
        for one in events
    ]
    print_table(("Id", "When", "Event", "Reports", "Matches"), rows)


def _print_facts(event: EventDetails) -> None:
    sentence, whole = event["date_sentence"], event["whole"]
    say(event["name"], "bold")
    print_facts(
        {
            "Id": event["id"] + " (hidden)" * event["hidden"],
            "When": when(event),
            "Dated by": f"“{sentence}”" if sentence else "publication only",
            "Candidate types": ", ".join(f"{k['name']} ({k['score']:.2f})" for k in event["types"]),
            "Same as": ", ".join(event["same_as"]),
            "Part of": whole and f"{whole['name']} ({whole['id']})",
            "Reports": "{reports:,}, from {first_report} to {last_report}".format(**event),
            "Sources": f"{event['sources']:,} independent",
            "Confidence": f"{event['confidence']:.2f} ({event['bits']:.1f} bits saved)",
            "Review": event["review"],
            "Keywords": ", ".join(event["keywords"]),
        }
    )


def _print_lists(event: EventDetails, limit: int) -> None:
    def cut(items: Sequence[T], title: str) -> tuple[Sequence[T], str]:
        shown = items[: limit or None]
        return shown, title + f" (first {limit} of {len(items):,})" * (len(shown) < len(items))

    if facts := list(asserted_facts(event)):
        lines = [
            (one.about, one.value, one.probability and f"{one.probability:.2f}", *one[3:])
            for one in facts
        ]
        print_table(("Fact", "Value", "Probability", "Article", "Sentence"), lines, "Asserted")
    entities, title = cut(event["participants"], "Candidate participants")
    if entities:
        rows = [
            (one["name"], one["kind"], one["role"], f"{one['involvement']:.2f}") for one in entities
        ]
        print_table(("Name", "Kind", "Role", "Involvement"), rows, title)
    related = {
        "Happened after": event["earlier"],
        "Happened before": event["later"],
        "Sub-events": event["parts"],
    }
    for heading, others in related.items():
        if others:
            print_events(*cut(others, heading))
    articles, title = cut(event["articles"], "Reports")
    print_table(
        ("Id", "Published", "Source", "Title"),
        [
            (
                one["id"],
                one["published"],
                one["source"],
                one["title"] + " (a copy)" * bool(one["copy_of"]),
            )
            for one in articles
        ],
        title,
    )
