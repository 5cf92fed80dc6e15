"""`kbuilder events` and `kbuilder show`."""

from typing import Annotated, Any, Literal

import typer

from kbuilder.cli.common import (
    EventArgument,
    JsonOption,
    LimitOption,
    SinceOption,
    StoreOption,
    UntilOption,
    opened,
)

app = typer.Typer()

_RELATED = {"earlier": "Happened after", "later": "Happened before", "parts": "Sub-events"}


@app.command()
def events(
    text: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TEXT]...", help="Words in its name, keywords or participants."),
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    type: Annotated[
        str | None, typer.Option(metavar="NAME|ID", help="Of this type or a narrower one.")
    ] = None,
    entity: Annotated[
        str | None, typer.Option(metavar="NAME|ID", help="With this participant.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Doubtful events too.")] = False,
    sort: Annotated[Literal["popularity", "date"], typer.Option(help="The order.")] = "popularity",
    limit: LimitOption = 30,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """List and search events."""
    from kbuilder.cli.event_tables import print_events
    from kbuilder.cli.output import print_json, warn

    with opened(store) as kb:
        found = kb.events(
            " ".join(text or ()),
            since=since,
            until=until,
            type=type,
            entity=entity,
            all=every,
            sort=sort,
            limit=limit and limit + 1,
        )
    shown = found[: limit or None]
    if as_json:
        print_json(shown)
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
    from kbuilder.cli.output import print_json, warn

    with opened(store) as kb:
        event = kb.event(event_id)
    if event["id"] != event_id:
        warn(f"{event_id} is now {event['id']}.")
    if as_json:
        print_json(event)
    else:
        _print_facts(event)
        _print_lists(event, limit)


def _print_facts(event: dict[str, Any]) -> None:
    from kbuilder.cli.event_tables import when
    from kbuilder.cli.output import print_facts, say

    sentence, whole = event["date_sentence"], event["whole"]
    say(event["name"], "bold")
    print_facts(
        {
            "Id": event["id"] + " (hidden)" * event["hidden"],
            "When": when(event),
            "Dated by": f"“{sentence}”" if sentence else "publication only",
            "Types": ", ".join(f"{kind['name']} ({kind['score']:.2f})" for kind in event["types"]),
            "Part of": whole and f"{whole['name']} ({whole['id']})",
            "Reports": "{reports:,}, from {first_report} to {last_report}".format(**event),
            "Sources": f"{event['sources']:,} independent",
            "Confidence": f"{event['confidence']:.2f} ({event['bits']:.1f} bits saved)",
            "Keywords": ", ".join(event["keywords"]),
        }
    )


def _print_lists(event: dict[str, Any], limit: int) -> None:
    from kbuilder.cli.event_tables import print_events
    from kbuilder.cli.output import print_table

    def cut(key: str, title: str) -> tuple[list[dict[str, Any]], str]:
        shown = event[key][: limit or None]
        is_cut = len(shown) < len(event[key])
        return shown, title + f" (first {limit} of {len(event[key]):,})" * is_cut

    entities, title = cut("participants", "Participants")
    if entities:
        rows = [(one["name"], one["kind"], f"{one['involvement']:.2f}") for one in entities]
        print_table(("Name", "Kind", "Involvement"), rows, title)
    for key, heading in _RELATED.items():
        if event[key]:
            print_events(*cut(key, heading))
    articles, title = cut("articles", "Reports")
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
