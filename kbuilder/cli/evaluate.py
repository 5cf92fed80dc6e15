"""`kbuilder evaluate` and `kbuilder fit`."""

from pathlib import Path
from typing import Annotated

import typer

from kbuilder.cli.common import JsonOption, StoreOption, opened, some_of
from kbuilder.cli.output import print_json, print_table, warn

app = typer.Typer()

_RATIOS = ("precision", "recall", "f1")
_SHOWN = 5


@app.command()
def evaluate(
    labels: Annotated[
        Path | None,
        typer.Argument(
            metavar="[LABELS]",
            help="JSON Lines or CSV: an article's id, and its event, story or types.",
        ),
    ] = None,
    true_events: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Dated events with their entities, for DROP's measures."),
    ] = None,
    overlap: Annotated[
        float,
        typer.Option(
            metavar="SHARE",
            help="With --true-events: how much a match must overlap a true event, from 0 to 1.",
        ),
    ] = 0.0,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """Score the knowledge base against your labels."""
    with opened(store) as kb:
        result = kb.evaluate(labels, true_events=true_events, overlap=overlap)
    if labels:
        warn(f"Labelled articles scored: {result.articles:,}.")
    if missing := some_of(result.missing, _SHOWN):
        warn(f"Left out, as they have no event in the store: {missing}.")
    if unseen := some_of(result.unseen_types, _SHOWN):
        warn(f"Types that no event has, counted as missed: {unseen}.")
    if as_json:
        print_json(result.scores)
    else:
        _print_scores(result.scores)


@app.command()
def fit(
    labels: Annotated[
        Path, typer.Argument(metavar="LABELS", help="An article's id, and its event and story.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="For the weights.")
    ],
    store: StoreOption = None,
) -> None:
    """Fit the grouping's weights to your labels."""
    with opened(store) as kb:
        count = kb.fit(labels, output)
    warn(f"Fitted to {count:,} articles. To use the weights, set KBUILDER_WEIGHTS to {output}.")


def _print_scores(scores: dict[str, float]) -> None:
    measures: dict[str, dict[str, str]] = {}
    for key, value in scores.items():
        measure, _, part = key.rpartition(".")
        shown = f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
        measures.setdefault(measure, {})[part] = shown
    rows = [
        [
            measure,
            *(parts.get(ratio) for ratio in _RATIOS),
            ", ".join(f"{part} {shown}" for part, shown in parts.items() if part not in _RATIOS),
        ]
        for measure, parts in measures.items()
    ]
    print_table(["Measure", "Precision", "Recall", "F1", ""], rows)
