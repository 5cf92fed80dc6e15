"""`kbuilder types`: the tree of event types, and training categories."""

from pathlib import Path
from typing import Annotated

import typer

from kbuilder.cli.common import JsonOption, StoreOption, opened, some_of
from kbuilder.cli.ingest import EncodingOption
from kbuilder.cli.output import print_json, print_table, say, warn
from kbuilder.records import TrainedCategory

app = typer.Typer()
types = typer.Typer()
app.add_typer(types, name="types")

_UNMAPPED_SHOWN = 8
_NEXT_STEP = "Run `kbuilder build` to type the events again."


@types.callback(invoke_without_command=True)
def tree(
    context: typer.Context,
    under: Annotated[
        str | None, typer.Option(metavar="TYPE", help="Only this type and narrower ones.")
    ] = None,
    everything: Annotated[
        bool,
        typer.Option("--all", help="Count events of any confidence, and show types with none."),
    ] = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """Show the tree of event types, or train your own."""
    if context.invoked_subcommand:
        return

    with opened(store) as kb:
        rows = kb.types(under, all=everything)
    if as_json:
        print_json(rows)
        return
    say(f"{'Id':10}  {'Events':>7}  {'Own':>6}  Type", "bold")
    for row in rows:
        counts = f"{row['events']:7,}  {row['own']:6,}"
        name = row["name"] + " (see above)" * row["repeated"]
        say(f"{row['id']}  {counts}  {'  ' * row['depth']}{name}")


@types.command()
def train(
    file: Annotated[
        Path,
        typer.Argument(help="A table with text and category columns, or a MediaWiki export."),
    ],
    mappings: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="CATEGORY=TYPE",
            help="The type of a category whose name does not give it. May be repeated.",
        ),
    ] = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """Learn categories from your labelled texts, besides the built-in ones."""
    pairs = [mapping.rpartition("=")[::2] for mapping in mappings or ()]
    if not all(name.strip() and type.strip() for name, type in pairs):
        raise typer.BadParameter('write it as "Obituaries=death"', param_hint="--map")
    with opened(store) as kb:
        training = kb.train_types(file, dict(pairs), encoding)
    _print_categories(training.categories, as_json)
    if training.skipped:
        warn(f"Texts left out for lack of a category or of words: {training.skipped:,}.")
    if unmapped := training.unmapped:
        warn(
            f"Categories left out, since their names are no kind of event: {len(unmapped):,} "
            f"({some_of(unmapped, _UNMAPPED_SHOWN, '; ')}). --map gives one a type."
        )
    warn(_NEXT_STEP)


@types.command()
def trained(as_json: JsonOption = False, store: StoreOption = None) -> None:
    """List the categories that you trained."""
    with opened(store) as kb:
        categories = kb.trained_types()
    _print_categories(categories, as_json)


@types.command()
def forget(
    names: Annotated[list[str] | None, typer.Argument(metavar="[CATEGORY]...")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every trained category.")] = False,
    store: StoreOption = None,
) -> None:
    """Remove categories that you trained."""
    if bool(names) == everything:
        raise typer.BadParameter("give either the names of categories or --all")
    with opened(store) as kb:
        removed = kb.forget_types(names or None)
    warn(f"Categories removed: {removed:,}. {_NEXT_STEP}")


def _print_categories(categories: list[TrainedCategory], as_json: bool) -> None:
    if as_json:
        print_json(categories)
    else:
        print_table(("Category", "Examples", "Type", "Id"), (list(c.values()) for c in categories))
