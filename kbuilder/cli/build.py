"""`kbuilder build` and `kbuilder diff`."""

from __future__ import annotations

from contextlib import ExitStack
from inspect import signature
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from kbuilder.cli import ingest as reading
from kbuilder.cli.common import JsonOption, LimitOption, SchedulerOption, StoreOption, opened
from kbuilder.options import ReadOptions

if TYPE_CHECKING:
    from kbuilder.knowledge_base import KnowledgeBase
    from kbuilder.pipeline.build.run import BuildReport

app = typer.Typer()

_NOT_OF_READING = {"sources", "scheduler", "store", "as_json"}
_READING = tuple(signature(reading.ingest).parameters.keys() - _NOT_OF_READING)
_TOP_STORIES = 12
_TOP_PARTS = 5
_CHANGES_SHOWN = 20


def _method(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Method")


@app.command()
def build(
    sources: reading.SourcesArgument = None,
    full: Annotated[bool, typer.Option("--full", help="Redo everything.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and store nothing.")
    ] = False,
    coarsening: Annotated[
        Literal["default", "greedy", "randomized"] | None,
        _method("How reports are grouped: the last two are EVIN as published."),
    ] = None,
    seed: Annotated[int | None, _method("For randomized coarsening and sampling.", "N")] = None,
    window_days: Annotated[
        int | None, _method("Of entities' profiles. Default: 7, or 1 for a short corpus.", "DAYS")
    ] = None,
    peaks: Annotated[
        Literal["rapid-rising", "rise-and-fall"] | None, _method("How peaks are found.")
    ] = None,
    strength: Annotated[
        Literal["normalised", "paper"] | None, _method("How relations are weighed.")
    ] = None,
    clusters: Annotated[
        Literal["gtc", "ltc", "trj"] | None, _method("How relations are clustered.")
    ] = None,
    column: reading.ColumnOption = None,
    date_order: reading.DateOrderOption = None,
    timezone: reading.TimezoneOption = None,
    encoding: reading.EncodingOption = None,
    format: reading.FormatOption = None,
    sheet: reading.SheetOption = None,
    cypher: reading.CypherOption = None,
    follow_links: reading.FollowLinksOption = False,
    timeout: reading.TimeoutOption = ReadOptions.timeout,
    rejected: reading.RejectedOption = None,
    restore: reading.RestoreOption = False,
    attention: reading.AttentionOption = None,
    scheduler: SchedulerOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ingest any sources, and bring the events up to date."""
    given = dict(locals())
    from kbuilder.settings import Settings

    settings = {name: given[name] for name in Settings.model_fields if name in given}
    with opened(**settings) as kb, ExitStack() as cleanup:
        if dry_run and (sources or attention or kb.store.is_read_only()):
            kb = cleanup.enter_context(kb.scratch_copy())
        if sources or attention:
            # The build links the names itself, and so need not read the links back.
            options = {name: given[name] for name in _READING}
            reading.run_ingest(kb, sources, link=False, **options)
        report = kb.build(full=full, dry_run=dry_run)
        _print_build(kb, report, dry_run, as_json)


@app.command()
def diff(
    limit: LimitOption = _CHANGES_SHOWN, store: StoreOption = None, as_json: JsonOption = False
) -> None:
    """Show what the last build did to the events."""
    from kbuilder.cli.event_tables import print_differences
    from kbuilder.cli.output import print_json

    with opened(store) as kb:
        differences = kb.diff()
    if as_json:
        print_json(differences)
    else:
        print_differences(differences, limit)


def _print_build(kb: KnowledgeBase, report: BuildReport, dry_run: bool, as_json: bool) -> None:
    from kbuilder.cli.event_tables import print_differences, print_stories, summarise_differences
    from kbuilder.cli.output import print_json, say, warn
    from kbuilder.pipeline.events.listing import top_stories

    differences = report.differences.to_dicts()
    if report.annotated_again:
        warn(f"Annotated {report.annotated_again:,} articles again, by the current rules.")
    if as_json:
        print_json({"full": report.full, "articles": report.articles, "changes": differences})
    elif dry_run:
        print_differences(differences, _CHANGES_SHOWN)
        warn("This was a dry run: nothing was stored.")
    else:
        done = f"{'Full build of' if report.full else 'Update for'} {report.articles:,} articles."
        outcome = f"{done} Events: {summarise_differences(differences)}."
        warn(outcome if report.articles else "The events were up to date.")
        if stories := top_stories(kb.store, _TOP_STORIES, _TOP_PARTS):
            print_stories(stories)
        else:
            say("No event is confident yet. `kbuilder events --all` lists the rest.")
