"""`kbuilder ingest`, and the options that `build` shares with it."""

from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from kbuilder.cli.common import JsonOption, SchedulerOption, StoreOption, opened
from kbuilder.cli.output import print_json, say, warn
from kbuilder.errors import KBuilderError
from kbuilder.options import DateOrder, Format, ReadOptions
from kbuilder.records import IngestReport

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
EncodingOption = Annotated[
    str | None, _option("--encoding", "If it is not UTF-8, UTF-16 or Windows-1252.", "NAME")
]
# By field of ReadOptions
_FLAGS: dict[str, Any] = {
    "columns": Annotated[
        list[str] | None,
        _option(
            "--column",
            "Name the column for id, title, text, summary, date, source, url or language.",
            "FIELD=NAME",
        ),
    ],
    "date_order": Annotated[
        DateOrder | None,
        _option("--date-order", "How to read 01/02/2024, if its column cannot tell."),
    ],
    "timezone": Annotated[
        str | None, _option("--timezone", "Where UTC and epoch times were published.", "ZONE")
    ],
    "encoding": EncodingOption,
    "format": Annotated[Format | None, _option("--format", "Default: told from the content.")],
    "sheet": Annotated[
        str | None, _option("--sheet", "Default: every sheet that has a news table.", "NAME")
    ],
    "cypher": Annotated[
        str | None,
        _option("--cypher", "The query that returns a Neo4j source's articles.", "QUERY"),
    ],
    "follow_links": Annotated[
        bool, _option("--follow-links", "Download the page of each feed entry for its full text.")
    ],
    "timeout": Annotated[float, _option("--timeout", "For each download.", "SECONDS", min=0.1)],
    "rejected": Annotated[
        Path | None, _option("--rejected", "Write rejected rows here, as JSON Lines.", "FILE")
    ],
    "restore": Annotated[bool, _option("--restore", "Also store articles that were retracted.")],
    "attention": Annotated[
        Path | None,
        _option("--attention", "Daily page views or trend volumes of entities.", "FILE"),
    ],
}


def with_reading_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each field of ReadOptions, as its `**reading`."""

    @wraps(command)
    def run(columns: list[str] | None, **given: Any) -> None:
        command(columns=dict(map(_field_and_name, columns or ())), **given)

    *own, _ = signature(command).parameters.values()
    flags = [
        Parameter(
            name, Parameter.KEYWORD_ONLY, default=getattr(ReadOptions, name, None), annotation=kind
        )
        for name, kind in _FLAGS.items()
    ]
    vars(run)["__signature__"] = Signature([*own, *flags])
    return run


@app.command()
@with_reading_flags
def ingest(
    sources: SourcesArgument = None,
    scheduler: SchedulerOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
    **reading: Any,
) -> None:
    """Read, annotate and store articles."""
    if not sources and not reading["attention"]:
        raise KBuilderError("Name a source, as in `kbuilder ingest news.csv`.")
    with opened(store, scheduler=scheduler) as kb:
        report = kb.ingest(sources or (), **reading)
    lines = announce(report, sources, reading)
    if as_json:
        print_json(asdict(report) | {"rejections": [row._asdict() for row in report.rejections]})
    else:
        for line in lines:
            say(line)
    # Once the others are stored, so that a cron job hears of it and loses nothing
    if report.failures:
        raise typer.Exit(1)


def announce(report: IngestReport, sources: list[str] | None, reading: dict[str, Any]) -> list[str]:
    """Warn of what was left out, and return the lines that give the counts."""
    for line in _warnings(report, reading["rejected"]):
        warn(line)
    attention = f"Attention: {report.attention:,} counts stored."
    return [_summary(report)] * bool(sources) + [attention] * bool(reading["attention"])


def _field_and_name(mapping: str) -> tuple[str, str]:
    field, _, name = mapping.partition("=")
    if not name:
        raise KBuilderError(f"--column {mapping}: write it as FIELD=NAME, as in date=Day.")
    field = field.strip().lower()
    return "date" if field == "published" else field, name


def _warnings(report: IngestReport, rejected: Path | None) -> list[str]:
    lines = [f"Skipped: {failure}" for failure in report.failures] + report.notes
    lines += [f"Rejected: {rejection}" for rejection in report.rejections]
    if more := report.rejected - len(report.rejections):
        where = f"in {rejected}" if rejected else "written with --rejected FILE"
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
