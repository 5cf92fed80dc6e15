"""`kbuilder build` and `kbuilder diff`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

import typer

from kbuilder.cli.common import (
    AllOption,
    EntityOption,
    JsonOption,
    LimitOption,
    PlaceOption,
    SchedulerOption,
    StoreOption,
    TypeOption,
    UntilOption,
    WordsArgument,
    opened,
)
from kbuilder.cli.drawing import print_differences, print_stories, summarise_differences
from kbuilder.cli.ingest import (
    SourcesArgument,
    announce,
    with_reading_flags,
)
from kbuilder.cli.output import print_json, say, warn
from kbuilder.options import Clustering, Coarsening, PeakFinder, Strength
from kbuilder.records import BuildReport, Change, IngestReport, Listing, Story

app = typer.Typer()

_CHANGES_SHOWN = 20


def _method(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Method")


@app.command()
@with_reading_flags
def build(
    sources: SourcesArgument = None,
    full: Annotated[bool, typer.Option("--full", help="Redo everything.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and store nothing.")
    ] = False,
    coarsening: Annotated[
        Coarsening | None,
        _method("How reports are grouped: the last two are EVIN as published."),
    ] = None,
    seed: Annotated[int | None, _method("For randomized coarsening and sampling.", "N")] = None,
    window_days: Annotated[
        int | None, _method("Of entities' profiles. Default: 7, or 1 for a short corpus.", "DAYS")
    ] = None,
    peaks: Annotated[PeakFinder | None, _method("How peaks are found.")] = None,
    strength: Annotated[Strength | None, _method("How relations are weighed.")] = None,
    clusters: Annotated[Clustering | None, _method("How relations are clustered.")] = None,
    scheduler: SchedulerOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
    **reading: Any,
) -> None:
    """Ingest any sources, and bring the events up to date."""

    def on_ingest(ingested: IngestReport) -> None:
        for line in announce(ingested, sources, reading):
            warn(line)

    methods = {"coarsening": coarsening, "peaks": peaks, "strength": strength, "clusters": clusters}
    with opened(store, scheduler=scheduler, seed=seed, window_days=window_days, **methods) as kb:
        report = kb.build(
            sources or None, full=full, dry_run=dry_run, on_ingest=on_ingest, **reading
        )
        _print_build(report, dry_run, as_json, kb.top_stories)


@app.command()
def diff(
    text: WordsArgument = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="BUILD|DAY", help="Since this build, or the start of this day."),
    ] = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="Events from this date on.")
    ] = None,
    until: UntilOption = None,
    type: TypeOption = None,
    entity: EntityOption = None,
    place: PlaceOption = None,
    every: AllOption = False,
    limit: LimitOption = _CHANGES_SHOWN,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what the last build did to the events, or all that has changed since an earlier one."""
    from kbuilder import EventFilter

    wanted = EventFilter(" ".join(text or ()) or None, start, until, type, entity, place=place)
    with opened(store) as kb:
        if since is None and wanted == EventFilter():
            differences = kb.differences()
        else:
            wanted = replace(wanted, min_confidence=0) if every else wanted
            differences = kb.changes(since, wanted).to_polars()
    if as_json:
        print_json(differences.to_dicts())
    else:
        print_differences(differences, limit)


def _print_build(
    report: BuildReport, dry_run: bool, as_json: bool, top_stories: Callable[[], list[Story]]
) -> None:
    differences = report.differences
    if report.annotated_again:
        warn(f"Annotated {report.annotated_again:,} articles again, by the current rules.")
    if as_json:
        changes = Listing.of(Change, differences)
        print_json({"full": report.full, "articles": report.articles, "changes": changes})
    elif dry_run:
        print_differences(differences, _CHANGES_SHOWN)
        warn("This was a dry run: nothing was stored.")
    else:
        done = f"{'Full build of' if report.full else 'Update for'} {report.articles:,} articles."
        outcome = f"{done} Events: {summarise_differences(differences)}."
        warn(outcome if report.articles else "The events were up to date.")
        if stories := top_stories():
            print_stories(stories)
        else:
            say("No event is confident yet. `kbuilder events --all` lists the rest.")
