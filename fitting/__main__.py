"""`python -m fitting CORPORA STORES`. docs/fitting.md says where the corpora can be had."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from fitting.corpora import Corpora
from kbuilder.resources import WEIGHTS

FITS = (
    "name_kinds",
    "links",
    "grouping",
    "headlines",
    "firmness",
    "roles",
    "types",
    "days",
    "names",
    "known",
)


def main(
    corpora: Annotated[Path, typer.Argument(help="One subfolder for each corpus.")],
    stores: Annotated[Path, typer.Argument(help="Keeps the ingested corpora for next time.")],
    only: Annotated[str, typer.Option(help="Fit only these, with commas between.")] = "",
    without: Annotated[str, typer.Option(help="Leave out these batches and corpora.")] = "",
    output: Annotated[Path, typer.Option(help="A folder.")] = WEIGHTS,
) -> None:
    """Fit the shipped weights again."""
    given = Corpora(corpora, stores, without.split(","))
    output.mkdir(exist_ok=True)
    for name in only.split(",") if only else FITS:
        fitted = import_module(f"fitting.{name}").fit(given)
        for file, text in ({f"{name}.json": fitted} if isinstance(fitted, str) else fitted).items():
            (output / file).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
