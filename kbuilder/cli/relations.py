"""`kbuilder relations`, `clusters`, `entity` and `attention`."""

import shutil
from collections.abc import Sequence
from typing import Annotated

import typer

from kbuilder.cli.common import (
    JsonOption,
    LimitOption,
    SinceOption,
    StoreOption,
    UntilOption,
    opened,
    some_of,
)
from kbuilder.cli.drawing import draw_profile, when
from kbuilder.cli.output import print_json, print_table, say, warn
from kbuilder.records import Cluster, Dated, EntityDetails, EventSummary, Relation

app = typer.Typer()

OptionalEntity = Annotated[
    str | None, typer.Argument(metavar="[ENTITY]", help="An entity's name or id.")
]

_WINDOW_NAMES = {1: "day", 7: "week"}
_CHART_WIDTH = 120
_ENTITIES_SHOWN = 8
_KEYWORDS_SHOWN = 4
_EVENTS_SHOWN = 3


@app.command()
def relations(
    entity: OptionalEntity = None,
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="A second entity, to see one pair.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    limit: LimitOption = 20,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """List when entities were connected, and by which events."""
    with opened(store) as kb:
        found = kb.relations(entity, other, since, until, limit)
    if as_json:
        print_json(found)
    elif found:
        for relation in found:
            _print_relation(relation, _EVENTS_SHOWN)
    else:
        warn("No relation matches.")


@app.command()
def clusters(
    entity: OptionalEntity = None,
    since: SinceOption = None,
    until: UntilOption = None,
    limit: LimitOption = 20,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """List groups of entities that were in the news together."""
    with opened(store) as kb:
        found = kb.clusters(entity, since, until, limit)
    if as_json:
        print_json(found)
    elif found:
        for cluster in found:
            _print_cluster(cluster)
    else:
        warn("No cluster matches.")


@app.command()
def entity(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The entity's name or id.")],
    since: SinceOption = None,
    until: UntilOption = None,
    limit: LimitOption = 10,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """Show an entity's peaks, events and relations over time."""
    with opened(store) as kb:
        found = kb.entity(name, since, until, limit)
    if as_json:
        print_json(found)
    else:
        _print_entity(found, limit)


@app.command()
def attention(
    forget: Annotated[
        str | None, typer.Option(metavar="SERIES", help="Remove this series first.")
    ] = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """List or remove series of attention data."""
    with opened(store) as kb:
        if forget:
            kb.forget_attention(forget)
            warn(f"Removed {forget}. Run `kbuilder build` to update the relations.")
        found = kb.attention()
    if as_json:
        print_json(found)
    elif found:
        rows = ((row["series"], _period(row), row["days"], row["counts"]) for row in found)
        print_table(("Series", "Period", "Days", "Counts"), rows)
    else:
        warn("There is no attention data. Add some with `kbuilder ingest --attention FILE`.")


def _print_entity(found: EntityDetails, limit: int) -> None:
    say(found["name"], "bold")
    if found["description"]:
        say(found["description"])
    say(f"Kind: {found['kind']}. Articles: {found['articles']:,}. Id: {found['id']}")
    if variants := [name for name in found["variants"] or () if name != found["name"]]:
        say(f"Also called: {some_of(variants, _ENTITIES_SHOWN)}")
    if found["regions"]:
        say(f"In: {', '.join(found['regions'])}")
    if found["latitude"] is not None:
        say(f"Latitude and longitude: {found['latitude']}, {found['longitude']}")
    window = _WINDOW_NAMES.get(found["window_days"], f"{found['window_days']} days")
    width = min(shutil.get_terminal_size().columns, _CHART_WIDTH)
    for profile in found["profiles"]:
        if profile["windows"]:
            say()
            say(f"{profile['source'].capitalize()} per {window} (▲ marks a peak)", "bold")
            for line in draw_profile(profile["windows"], found["peaks"], width):
                say(line)
    if highest := sorted(found["peaks"], key=lambda peak: -peak["articles"])[: limit or None]:
        rows = sorted((_period(peak), peak["articles"]) for peak in highest)
        print_table(("Period", "Articles"), rows, "Highest peaks")
    if found["events"]:
        print_table(
            ("Id", "When", "Event", "Involvement"),
            (
                (event["id"], when(event), event["name"], f"{event['involvement']:.2f}")
                for event in found["events"]
            ),
            "Events",
        )
    if found["relations"]:
        say()
        say("Relations", "bold")
        for relation in found["relations"]:
            _print_relation(relation, 1)


def _print_relation(relation: Relation, events: int) -> None:
    _print_entry(
        f"{_period(relation)}  {relation['first']['name']} – {relation['second']['name']}",
        f"Strength {relation['strength']:.2f}. Articles: {len(relation['articles']):,}.",
        relation["events"],
        events,
    )


def _print_cluster(cluster: Cluster) -> None:
    names = [member["name"] for member in cluster["entities"]]
    _print_entry(
        f"{_period(cluster)}  {some_of(names, _ENTITIES_SHOWN)}",
        f"Confidence {cluster['confidence']:.2f}. Popularity {cluster['popularity']:.1f}. "
        f"Keywords: {', '.join(cluster['keywords'][:_KEYWORDS_SHOWN]) or 'none'}.",
        cluster["events"],
        _EVENTS_SHOWN,
    )


def _print_entry(heading: str, facts: str, events: Sequence[EventSummary], shown: int) -> None:
    """Lines, because a table of so much text would fold the events' ids."""
    say(heading, "bold")
    say(f"  {facts}" + f" Events: {len(events):,}." * (len(events) > shown))
    for event in events[:shown]:
        say(f"  {event['id']}  {event['name']}")


def _period(row: Dated) -> str:
    start, end = row["start_date"], row["end_date"]
    return str(start) if start == end else f"{start} to {end}"
