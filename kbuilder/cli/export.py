"""`kbuilder export`."""

from pathlib import Path
from typing import Annotated

import typer

from kbuilder.cli.common import PlaceOption, SinceOption, StoreOption, UntilOption, opened
from kbuilder.cli.output import warn
from kbuilder.records import CONFIDENT

app = typer.Typer()

ProfileOption = Annotated[
    str | None,
    typer.Option(
        "--profile",
        metavar="NAME",
        help="RDF terms: yago45 (the default), yago3 (also for YAGO 2) or sem (also for EventKG).",
    ),
]
BaseIriOption = Annotated[
    str | None,
    typer.Option("--base-iri", "--base", metavar="IRI", help="What every minted IRI starts with."),
]
TextOption = Annotated[
    bool, typer.Option("--text", help="Include articles' text, and the evidence.")
]
EvidenceOption = Annotated[
    bool, typer.Option("--evidence", help="Include the sentence that supports each asserted fact.")
]
MentionsOption = Annotated[
    bool, typer.Option("--mentions", help="Include the entities that each article mentions.")
]
GuessedDatesOption = Annotated[
    bool,
    typer.Option(
        "--guessed-dates",
        help="In RDF, also assert dates that are planned or in doubt.",
    ),
]


@app.command()
def export(
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            metavar="NAME",
            help="turtle, ntriples, nquads, jsonld, tsv, jsonl, geojson, graphml, csv or "
            "articles-csv. Default: by the output's extension.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="A file; .gz compresses it. Default: Turtle on standard output."
        ),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every event, not only the confident ones.")
    ] = False,
    min_confidence: Annotated[
        float | None, typer.Option(min=0, max=1, help="Events from this confidence up.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    type: Annotated[
        str | None, typer.Option(metavar="NAME", help="Events of this type or a narrower one.")
    ] = None,
    entity: Annotated[
        str | None, typer.Option(metavar="NAME", help="Events that this entity took part in.")
    ] = None,
    place: PlaceOption = None,
    search: Annotated[
        str | None, typer.Option(metavar="WORDS", help="As in `kbuilder events WORDS`.")
    ] = None,
    top_tenth: Annotated[
        bool, typer.Option("--top-tenth", help="The tenth of all events with the highest gain.")
    ] = False,
    new: Annotated[
        bool, typer.Option("--new", help="Only the events and facts that your lists lack.")
    ] = False,
    approved: Annotated[
        bool, typer.Option("--approved", help="Only the events and facts that you accepted.")
    ] = False,
    changes_since: Annotated[
        str | None,
        typer.Option(
            metavar="BUILD|DAY",
            help="Only what has changed since, as SPARQL Update (format sparql) or jsonl.",
        ),
    ] = None,
    profile: ProfileOption = None,
    base_iri: BaseIriOption = None,
    text: TextOption = False,
    evidence: EvidenceOption = False,
    mentions: MentionsOption = False,
    guessed_dates: GuessedDatesOption = False,
    store: StoreOption = None,
) -> None:
    """Write the events as RDF, JSON Lines, GeoJSON, GraphML or CSV."""

    from kbuilder import EventFilter, ExportOptions

    by_default = min_confidence is None and not everything
    least = CONFIDENT if by_default else min_confidence or 0
    wanted = EventFilter(search, since, until, type, entity, least, place)
    options = ExportOptions(
        wanted, top_tenth, profile, text, mentions, guessed_dates, evidence, approved, new
    )
    with opened(store, base_iri=base_iri) as kb:
        if changes_since is not None:
            build = kb.export_changes(output or "-", changes_since, format, options)
            warn(f"Exported the changes up to build {build}. Next time: --changes-since {build}")
            return
        written, state = kb.export(output or "-", format, options), kb.status()
    stored, last = state["events"], state["last_build"]
    has_more = by_default and not (approved or new) and written < stored
    warn(
        f"Exported {written:,} of {stored:,} events." + " --all adds the less confident." * has_more
    )
    warn(f"This is build {last and last['id']}.")
