"""Listing entities, loading lists of them, and correcting them."""

from pathlib import Path
from typing import Annotated

import typer

from kbuilder.cli.common import (
    JsonOption,
    LimitOption,
    StoreOption,
    opened,
    report_edit,
)
from kbuilder.cli.output import print_json, print_table, say, warn
from kbuilder.records import Kind

app = typer.Typer()
entities = typer.Typer()
app.add_typer(entities, name="entities")

_SHOWN_VARIANTS = 4
EntityArgument = Annotated[str, typer.Argument(metavar="ENTITY", help="A name or an id.")]


@entities.callback(invoke_without_command=True)
def listing(
    context: typer.Context,
    search: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Only those with this in a name.")
    ] = None,
    kind: Annotated[Kind | None, typer.Option(help="Only those of this kind.")] = None,
    listed: Annotated[bool, typer.Option("--listed", help="Only those from your lists.")] = False,
    limit: LimitOption = 25,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """List, load or correct people, organisations and places."""
    if context.invoked_subcommand:
        return
    with opened(store) as kb:
        found = kb.entities(search, kind=kind, listed=listed, limit=limit)
    if as_json:
        print_json(found)
    elif found:
        rows = (
            (
                e["id"],
                e["name"],
                e["kind"],
                e["articles"],
                e["description"] or "",
                "; ".join(e["variants"][:_SHOWN_VARIANTS]),
            )
            for e in found
        )
        print_table(("Id", "Name", "Kind", "Articles", "Description", "Variants"), rows)
    else:
        warn("No entity matches.")


@entities.command()
def load(
    file: Annotated[Path, typer.Argument(help="A table with a `name` column, or RDF labels.")],
    store: StoreOption = None,
) -> None:
    """Link stored and future articles to your own list of entities."""
    with opened(store) as kb:
        report = kb.load_entities(file)
    if report.dropped:
        warn(f"This replaces the earlier {file.name}; entries dropped: {report.dropped:,}.")
    say(f"Entries loaded: {report.entries:,}. Listed entities in articles: {report.mentioned:,}.")


@entities.command()
def unload(
    file: Annotated[str, typer.Argument(help="The name of the file that was loaded.")],
    store: StoreOption = None,
) -> None:
    """Withdraw a list."""
    with opened(store) as kb:
        say(f"Entries withdrawn: {kb.unload_entities(file):,}.")


@entities.command()
def merge(
    entity: Annotated[str, typer.Argument(help="The one that keeps its name and id.")],
    others: Annotated[list[str], typer.Argument(metavar="OTHER...", help="Names or ids.")],
    store: StoreOption = None,
) -> None:
    """Make several entities one."""
    with opened(store) as kb:
        report_edit(kb.merge_entities(entity, *others), "Merged.")


@entities.command()
def split(
    entity: EntityArgument,
    variants: Annotated[
        list[str] | None,
        typer.Argument(metavar="[VARIANT]...", help="The names that leave it, together."),
    ] = None,
    article: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="An article that means a namesake. May be repeated."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The new entity's name.")] = None,
    kind: Annotated[Kind | None, typer.Option(help="The new entity's kind.")] = None,
    store: StoreOption = None,
) -> None:
    """Make a new entity of some variants, or of the mentions in some articles."""
    with opened(store) as kb:
        number = kb.split_entity(
            entity, *variants or (), articles=article or (), name=name, kind=kind
        )
    report_edit(number, "Split.")


@entities.command()
def alias(
    entity: EntityArgument,
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="As articles write them.")],
    store: StoreOption = None,
) -> None:
    """Give an entity more names."""
    with opened(store) as kb:
        report_edit(kb.alias_entity(entity, *names), "Added.")


@entities.command()
def block(
    names: Annotated[list[str], typer.Argument(metavar="ENTITY...", help="Names or ids.")],
    store: StoreOption = None,
) -> None:
    """Stop something from being an entity."""
    with opened(store) as kb:
        report_edit(kb.block_entities(*names), "Blocked.")
