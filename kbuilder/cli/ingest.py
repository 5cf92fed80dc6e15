"""`kbuilder ingest`, and the options that `build` shares with it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from kbuilder.cli.common import JsonOption, SchedulerOption, StoreOption, opened
from kbuilder.errors import KBuilderError
from kbuilder.options import DateOrder, Format, ReadOptions

if TYPE_CHECKING:
    from kbuilder.knowledge_base import KnowledgeBase
    from kbuilder.pipeline.articles.ingest import IngestReport

app = typer.Typer()


def _option(name: str, help: str, metavar: str | None = None, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel="Reading", **more)


SourcesArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[SOURCE]...",
        help="Files, folders, feed URLs, a Neo4j URI with --cypher, or - for standard input.",
        show_default=False,
    ),
]
ColumnOption = Annotated[
    list[str] | None,
    _option(
        "--column",
        "Name the column for id, title, text, summary, date, source, url or language.",
        "FIELD=NAME",
    ),
]
DateOrderOption = Annotated[
    DateOrder | None, _option("--date-order", "How to read 01/02/2024, if its column cannot tell.")
]
TimezoneOption = Annotated[
    str | None, _option("--timezone", "Where UTC and epoch times were published.", "ZONE")
]
EncodingOption = Annotated[
    str | None, _option("--encoding", "If it is not UTF-8, UTF-16 or Windows-1252.", "NAME")
]
FormatOption = Annotated[Format | None, _option("--format", "Default: told from the content.")]
SheetOption = Annotated[
    str | None, _option("--sheet", "Default: every sheet that has a news table.", "NAME")
]
CypherOption = Annotated[
    str | None, _option("--cypher", "The query that returns a Neo4j source's articles.", "QUERY")
]
FollowLinksOption = Annotated[
    bool, _option("--follow-links", "Download the page of each feed entry for its full text.")
]
TimeoutOption = Annotated[float, _option("--timeout", "For each download.", "SECONDS", min=0.1)]
RejectedOption = Annotated[
    Path | None, _option("--rejected", "Write rejected rows here, as JSON Lines.", "FILE")
]
RestoreOption = Annotated[bool, _option("--restore", "Also store articles that were retracted.")]
AttentionOption = Annotated[
    Path | None, _option("--attention", "Daily page views or trend volumes of entities.", "FILE")
]


@app.command()
def ingest(
    sources: SourcesArgument = None,
    column: ColumnOption = None,
    date_order: DateOrderOption = None,
    timezone: TimezoneOption = None,
    encoding: EncodingOption = None,
    format: FormatOption = None,
    sheet: SheetOption = None,
    cypher: CypherOption = None,
    follow_links: FollowLinksOption = False,
    timeout: TimeoutOption = ReadOptions.timeout,
    rejected: RejectedOption = None,
    restore: RestoreOption = False,
    attention: AttentionOption = None,
    scheduler: SchedulerOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read, annotate and store articles."""
    if not sources and not attention:
        raise KBuilderError("Name a source, as in `kbuilder ingest news.csv`.")
    with opened(store, scheduler=scheduler) as kb:
        run_ingest(
            kb,
            sources,
            column=column,
            date_order=date_order,
            timezone=timezone,
            encoding=encoding,
            format=format,
            sheet=sheet,
            cypher=cypher,
            follow_links=follow_links,
            timeout=timeout,
            rejected=rejected,
            restore=restore,
            attention=attention,
            show="json" if as_json else "result",
        )


def run_ingest(
    kb: KnowledgeBase,
    sources: Sequence[str] | None,
    *,
    column: Sequence[str] | None = None,
    attention: Path | None = None,
    link: bool = True,
    show: Literal["result", "json", "log"] = "log",
    **options: Any,
) -> IngestReport:
    """Ingest with the flags' values, and print the counts: with "log", on standard error."""
    from kbuilder.cli.output import print_json, say, warn
    from kbuilder.pipeline.articles.ingest import IngestReport, ingest

    if attention and not attention.exists():
        raise KBuilderError(f"{attention} does not exist. Check the path.")
    reading = ReadOptions(columns=dict(map(_field_and_name, column or ())), **options)
    report = IngestReport()
    if sources:
        report = ingest(kb.store, kb.settings, sources, reading, link=link)
    for line in _warnings(report, reading):
        warn(line)
    lines = [_summary(report)] if sources else []
    counts = asdict(report) | {"rejections": [row._asdict() for row in report.rejections]}
    if attention:
        from kbuilder.pipeline.attention import ingest_attention

        counts["attention"] = ingest_attention(kb.store, kb.settings, attention, reading)
        lines.append(f"Attention: {counts['attention']:,} counts stored.")
    if show == "json":
        print_json(counts)
    else:
        for line in lines:
            (say if show == "result" else warn)(line)
    return report


def _field_and_name(mapping: str) -> tuple[str, str]:
    field, _, name = mapping.partition("=")
    if not name:
        raise KBuilderError(f"--column {mapping}: write it as FIELD=NAME, as in date=Day.")
    field = field.strip().lower()
    return "date" if field == "published" else field, name


def _warnings(report: IngestReport, options: ReadOptions) -> list[str]:
    lines = [f"Skipped: {failure}" for failure in report.failures] + report.notes
    lines += [f"Rejected: {rejection}" for rejection in report.rejections]
    if more := report.rejected - len(report.rejections):
        where = f"in {options.rejected}" if options.rejected else "written with --rejected FILE"
        lines.append(f"Rejected: {more:,} more. All are {where}.")
    return lines


def _summary(report: IngestReport) -> str:
    line = (
        f"Articles: {report.new:,} new, {report.updated:,} updated, "
        f"{report.unchanged:,} unchanged, {report.rejected:,} rejected."
    )
    if report.retracted:
        line += f" {report.retracted:,} skipped as retracted (--restore stores them)."
    if languages := report.other_languages:
        commonest = ", ".join(f"{code} {count:,}" for code, count in list(languages.items())[:5])
        line += f" {sum(languages.values()):,} in other languages than English ({commonest})."
    return line
