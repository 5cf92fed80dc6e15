"""Correcting events, and listing and undoing edits."""

from typing import Annotated

import typer

from kbuilder.cli.common import (
    EventArgument,
    JsonOption,
    NoteOption,
    StoreOption,
    opened,
    report_edit,
)
from kbuilder.cli.output import print_json, print_table, say, warn

app = typer.Typer()


@app.command()
def merge(
    event_ids: Annotated[list[str], typer.Argument(metavar="EVENT...", help="Two or more ids.")],
    note: NoteOption = None,
    store: StoreOption = None,
) -> None:
    """Make several events one."""
    with opened(store) as kb:
        number = kb.merge(*event_ids, note=note)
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
    note: NoteOption = None,
    store: StoreOption = None,
) -> None:
    """Take articles or sub-events out of an event."""
    with opened(store) as kb:
        report_edit(
            kb.split(event_id, *leaving or (), note=note), "`kbuilder diff` shows the new events."
        )


@app.command()
def rename(
    event_id: EventArgument,
    name: Annotated[str, typer.Argument(help="Its new name.")],
    note: NoteOption = None,
    store: StoreOption = None,
) -> None:
    """Give an event a name of your own."""
    with opened(store) as kb:
        report_edit(kb.rename(event_id, name, note=note), "Renamed.")


@app.command()
def retype(
    event_id: EventArgument,
    type: Annotated[str, typer.Argument(help="A type's name, or a synset such as 07428954-n.")],
    note: NoteOption = None,
    store: StoreOption = None,
) -> None:
    """Give an event one type in place of those found."""
    with opened(store) as kb:
        number = kb.retype(event_id, type, note=note)
        [chosen] = kb.event(event_id)["types"]
        report_edit(number, f"Its type is now {chosen['name']} ({chosen['wordnet']}).")


@app.command("set")
def set_facts(
    event_id: EventArgument,
    day: Annotated[
        str | None, typer.Option(metavar="DATE", help="When it began: a day, a month or a year.")
    ] = None,
    place: Annotated[
        list[str] | None, typer.Option(metavar="NAME|ID", help="Where. Repeat it for several.")
    ] = None,
    participant: Annotated[
        list[str] | None, typer.Option(metavar="NAME|ID", help="Who. Repeat it for several.")
    ] = None,
    note: NoteOption = None,
    store: StoreOption = None,
) -> None:
    """Give an event its day, places or participants, in place of those found."""
    with opened(store) as kb:
        number = kb.set_facts(
            event_id, day=day, places=place or (), participants=participant or (), note=note
        )
        report_edit(number, "Set.")


@app.command()
def link(
    event_id: EventArgument,
    known: Annotated[str, typer.Argument(help="An IRI, a Wikidata id, or a listed event's name.")],
    note: NoteOption = None,
    store: StoreOption = None,
) -> None:
    """Say that an event is one that your knowledge base has."""
    with opened(store) as kb:
        report_edit(kb.link(event_id, known, note=note), "Linked.")


@app.command()
def unlink(
    event_id: EventArgument,
    known: Annotated[str | None, typer.Argument(help="As for `link`. Default: all.")] = None,
    note: NoteOption = None,
    store: StoreOption = None,
) -> None:
    """Say that an event is not the known one that it is linked to."""
    with opened(store) as kb:
        report_edit(kb.unlink(event_id, known, note=note), "Unlinked.")


@app.command()
def hide(event_id: EventArgument, note: NoteOption = None, store: StoreOption = None) -> None:
    """Keep an event out of listings and exports."""
    with opened(store) as kb:
        report_edit(kb.hide(event_id, note=note), "Hidden.")


@app.command()
def edits(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the edits of events and entities."""
    with opened(store) as kb:
        made = kb.edits()
    if as_json:
        print_json(made)
    elif made:
        rows = [
            (e["number"], e["made_at"], e["summary"] + " (undone)" * e["undone"], e["note"])
            for e in made
        ]
        print_table(("Edit", "Made", "What", "Note"), rows)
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
