"""Correcting events, and listing and undoing edits."""

from typing import Annotated

import typer

from kbuilder.cli.common import EventArgument, JsonOption, StoreOption, opened, report_edit
from kbuilder.cli.output import print_json, print_table, say, warn

app = typer.Typer()


@app.command()
def merge(
    event_ids: Annotated[list[str], typer.Argument(metavar="EVENT...", help="Two or more ids.")],
    store: StoreOption = None,
) -> None:
    """Make several events one."""
    with opened(store) as kb:
        number = kb.merge(*event_ids)
        report_edit(number, f"They are now {kb.event(event_ids[0])['id']}.")


@app.command()
def split(
    event_id: EventArgument,
    leaving: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ARTICLE|PART]...",
            help="Ids of what leaves it, together. With none, a super-event is dissolved.",
        ),
    ] = None,
    store: StoreOption = None,
) -> None:
    """Take articles or sub-events out of an event."""
    with opened(store) as kb:
        report_edit(kb.split(event_id, *leaving or ()), "`kbuilder diff` shows the new events.")


@app.command()
def rename(
    event_id: EventArgument,
    name: Annotated[str, typer.Argument(help="Its new name.")],
    store: StoreOption = None,
) -> None:
    """Give an event a name of your own."""
    with opened(store) as kb:
        report_edit(kb.rename(event_id, name), "Renamed.")


@app.command()
def retype(
    event_id: EventArgument,
    type: Annotated[str, typer.Argument(help="A type's name, or a synset such as 07428954-n.")],
    store: StoreOption = None,
) -> None:
    """Give an event one type in place of those found."""
    with opened(store) as kb:
        number = kb.retype(event_id, type)
        [chosen] = kb.event(event_id)["types"]
        report_edit(number, f"Its type is now {chosen['name']} ({chosen['wordnet']}).")


@app.command()
def link(
    event_id: EventArgument,
    known: Annotated[str, typer.Argument(help="An IRI, a Wikidata id, or a listed event's name.")],
    store: StoreOption = None,
) -> None:
    """Say that an event is one that your knowledge base has."""
    with opened(store) as kb:
        report_edit(kb.link(event_id, known), "Linked.")


@app.command()
def unlink(
    event_id: EventArgument,
    known: Annotated[str | None, typer.Argument(help="As for `link`. Default: all.")] = None,
    store: StoreOption = None,
) -> None:
    """Say that an event is not the known one that it is linked to."""
    with opened(store) as kb:
        report_edit(kb.unlink(event_id, known), "Unlinked.")


@app.command()
def hide(event_id: EventArgument, store: StoreOption = None) -> None:
    """Keep an event out of listings and exports."""
    with opened(store) as kb:
        report_edit(kb.hide(event_id), "Hidden.")


@app.command()
def edits(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the edits of events and entities."""
    with opened(store) as kb:
        made = kb.edits()
    if as_json:
        print_json(made)
    elif made:
        rows = [(e["number"], e["made_at"], e["summary"] + " (undone)" * e["undone"]) for e in made]
        print_table(("Edit", "Made", "What"), rows)
    else:
        warn("There are no edits.")


@app.command()
def undo(
    number: Annotated[int, typer.Argument(help="From `kbuilder edits`.")],
    store: StoreOption = None,
) -> None:
    """Withdraw one edit."""
    with opened(store) as kb:
        say(f"Undone: {kb.undo(number)}")
