"""Exports: choosing the events, and handing them to a format or a library."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, TYPE_CHECKING

import polars as pl
from pyoxigraph import Quad, RdfFormat, Triple, serialize

from kbuilder.errors import KBuilderError
from kbuilder.export import network
from kbuilder.export.content import Content
from kbuilder.export.destination import destination
from kbuilder.export.geojson import write_geojson
from kbuilder.export.jsonl import write_jsonl
from kbuilder.export.network import write_graphml
from kbuilder.export.rdf_profiles import PROFILES
from kbuilder.export.spreadsheets import write_articles_csv, write_events_csv
from kbuilder.export.syntaxes import SYNTAXES, write_rdf
from kbuilder.export.terms import Minter
from kbuilder.export.triples import Describer
from kbuilder.pipeline.events.selection import EventFilter
from kbuilder.pipeline.exported import Exported, Part
from kbuilder.pipeline.extract import Extract
from kbuilder.progress import step
from kbuilder.settings import Settings
from kbuilder.store.embedded.files import require_outside_stores
from kbuilder.store.protocol import Store
from kbuilder.store.schema import (
    EVENT,
    FORMER_EVENT,
)

if TYPE_CHECKING:
    import networkx
    import rdflib

_WRITERS: dict[str, Callable[[Content, IO[bytes]], None]] = {
    "jsonl": write_jsonl,
    "geojson": write_geojson,
    "graphml": write_graphml,
    "csv": write_events_csv,
    "articles-csv": write_articles_csv,
}
FORMATS = (*SYNTAXES, "tsv", *_WRITERS)
_EXTENSIONS = {"ttl": "turtle", "nt": "ntriples", "nq": "nquads", "ndjson": "jsonl"}
_ALIASES = _EXTENSIONS | {"yagotsv": "tsv", "eventscsv": "csv", "articlescsv": "articles-csv"}


@dataclass(frozen=True)
class ExportOptions:
    events: EventFilter = field(default_factory=EventFilter)
    top_tenth: bool = False  # of all events, by gain
    profile: str | None = None  # for RDF: yago45 unless given, or yago3 in TSV
    text: bool = False  # articles' text, and the evidence
    mentions: bool = False  # which entities each article mentions
    guessed_dates: bool = False  # for RDF: assert dates that are planned or in doubt
    evidence: bool = False  # the article and sentence that support each asserted fact
    approved: bool = False  # only the events and facts that a user accepted or gave
    new: bool = False  # only the events that the lists lack, and in RDF the facts that theirs lack


CONFIDENT_EVENTS = ExportOptions()
ALL_EVENTS = ExportOptions(EventFilter(min_confidence=0))


def export(
    store: Store,
    settings: Settings,
    format: str | None = None,
    output: str | Path | None = None,
    options: ExportOptions = CONFIDENT_EVENTS,
) -> int:
    """Write to `output`, or to standard output, and return how many events that is."""
    path = output_path(store, output)
    name = _format_name(format, path)
    if name == "tsv" and not options.profile:
        options = replace(options, profile="yago3")
    # The reading ends first: if the store changed meanwhile, the old file stays.
    with destination(path) as file, store.reading(), step("Exporting"):
        extract = take_extract(store, options, is_rdf=name not in _WRITERS)
        if name in _WRITERS:
            _WRITERS[name](extract, file)
            return len(extract.event_ids)
        describer = describer_of(extract, settings, options)
        write_rdf(describer.text(), name, Minter(settings.base_iri), file)
        return describer.count


def output_path(store: Store, output: str | Path | None) -> Path | None:
    """None stands for standard output."""
    path = None if output in (None, "-") else Path(str(output)).expanduser()
    if path:
        require_outside_stores(path, store.location)
    return path


def quads(
    store: Store, settings: Settings, options: ExportOptions = CONFIDENT_EVENTS
) -> Iterator[Quad]:
    """The export's triples, in the default graph."""
    with store.reading():
        yield from describer_of(take_extract(store, options), settings, options).quads()


def event_triples(
    store: Store, settings: Settings, event_id: str, options: ExportOptions = ALL_EVENTS
) -> list[Triple]:
    """One event as the export has it, with its participants, types, articles and build.

    It links to the events around it without describing them. A hidden or unknown id gives none.
    """
    with store.reading():
        bare = take_extract(store, options, Part([event_id]))
        reports = bare.exported.hold([event_id]).reports.filter(event=event_id)
        former = store.read(FORMER_EVENT, ["id"], {"successor": [event_id]})
        part = Part([event_id], reports["article"].to_list(), former=former["id"].to_list())
        one = replace(bare, part=part)
        part = replace(
            part,
            entities=one.entities_in_use(),
            types=one.types_in_use(),
            builds=one.builds_in_use(),
        )
        describer = describer_of(replace(one, part=part), settings, options, alone=True)
        return [quad.triple for quad in describer.quads()]


def to_rdflib(
    store: Store, settings: Settings, options: ExportOptions = CONFIDENT_EVENTS
) -> rdflib.Graph:
    import rdflib

    graph = rdflib.Graph(bind_namespaces="core")
    for prefix, namespace in Minter(settings.base_iri).prefixes.items():
        graph.bind(prefix, namespace)
    data = serialize(quads(store, settings, options), format=RdfFormat.N_TRIPLES)
    return graph.parse(data=data, format="nt") if data else graph


def to_networkx(
    store: Store, options: ExportOptions = CONFIDENT_EVENTS
) -> networkx.MultiDiGraph[str]:
    """The graph that GraphML holds. A node's key is its label and id, as in `Event:7f3a`."""
    import networkx

    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    with store.reading():
        extract = take_extract(store, options, is_rdf=False)
        graph.add_nodes_from(network.nodes(extract))
        for edge in network.edges(extract):
            graph.add_edges_from([(edge.source, edge.target, edge.attributes)])
    return graph


def take_extract(
    store: Store, options: ExportOptions, part: Part | None = None, *, is_rdf: bool = True
) -> Extract:
    """Call it inside `store.reading()`."""
    exported = Exported(
        store, options.events, tenth=options.top_tenth, approved=options.approved, new=options.new
    )
    if options.new and not is_rdf:
        links = exported.store.read(EVENT, ("id", "same_as"))
        exported.restrict(links.filter(pl.col("same_as").list.len() == 0)["id"])
    return Extract(exported, part, options.text, options.evidence or options.text, options.mentions)


def describer_of(
    extract: Extract, settings: Settings, options: ExportOptions, *, alone: bool = False
) -> Describer:
    profile = PROFILES.get(_squeezed(options.profile or "yago45"))
    if profile is None:
        raise KBuilderError(f"No profile {options.profile!r}. Choose from {', '.join(PROFILES)}.")
    mint = Minter(settings.base_iri)
    if options.new:
        from kbuilder.export.additions import Additions  # late, as it loads scipy
        from kbuilder.pipeline.known_base import base_of

        base = base_of(extract)
        return Additions(extract, profile, mint, base, guessed_dates=options.guessed_dates)
    return Describer(extract, profile, mint, guessed_dates=options.guessed_dates, alone=alone)


def _format_name(given: str | None, path: Path | None) -> str:
    if given is None and path is None:
        return "turtle"
    name = _squeezed(given or Path(str(path).removesuffix(".gz")).suffix)
    name = _ALIASES.get(name, name)
    if name not in FORMATS:
        problem = f"No format {given!r}" if given else f"The name {path} does not tell the format"
        raise KBuilderError(f"{problem}. Give --format as one of {', '.join(FORMATS)}.")
    return name


def _squeezed(name: str) -> str:
    """So that JSON-LD is jsonld, and YAGO 4.5 is yago45."""
    return "".join(filter(str.isalnum, name.lower()))
