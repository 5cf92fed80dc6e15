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
from kbuilder.export.pruning import Structure, prune, top_tenth
from kbuilder.export.rdf_profiles import PROFILES
from kbuilder.export.spreadsheets import write_articles_csv, write_events_csv
from kbuilder.export.syntaxes import SYNTAXES, write_rdf
from kbuilder.export.terms import Minter
from kbuilder.export.triples import Describer
from kbuilder.pipeline.approved import accepted_nesting, approved_only
from kbuilder.pipeline.events.selection import EventFilter, select_events
from kbuilder.pipeline.extract import Extract
from kbuilder.progress import step
from kbuilder.settings import Settings
from kbuilder.store.embedded.files import require_outside_stores
from kbuilder.store.protocol import Store
from kbuilder.store.schema import EVENT, HAPPENED_BEFORE, REPORTS, SUB_EVENT_OF, SUPPORTS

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
            return extract.rows.height
        describer = _describer(extract, settings, options)
        write_rdf(describer.quads(), name, Minter(settings.base_iri), file)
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
        yield from _describer(take_extract(store, options), settings, options).quads()


def event_triples(
    store: Store, settings: Settings, event_id: str, options: ExportOptions = ALL_EVENTS
) -> list[Triple]:
    """One event as the export has it, with its participants, types, articles and build.

    It links to the events around it without describing them. A hidden or unknown id gives none.
    """
    with store.reading():
        whole = take_extract(store, options)
        nothing = pl.lit(False)
        one = replace(
            whole,
            rows=whole.rows.filter(pl.col("id") == event_id),
            relation_filter=nothing,
            cluster_filter=nothing,
            tombstones=False,
        )
        return [quad.triple for quad in _describer(one, settings, options).quads()]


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


def take_extract(store: Store, options: ExportOptions, *, is_rdf: bool = True) -> Extract:
    """Call it inside `store.reading()`."""
    wanted = options.events
    if options.approved:  # without its links, a known event would pass for a new one
        store = approved_only(store, keeps_links=options.new)
    chosen = select_events(store, wanted)
    if options.new and not is_rdf:
        chosen = chosen.filter(pl.col("same_as").list.len() == 0)
    events = store.read(EVENT, ("id", "hidden", "bits"))
    if options.top_tenth:
        chosen = chosen.join(top_tenth(events.filter(~pl.col("hidden"))), on="id", how="semi")
    full = Structure(
        events["id"].sort().to_list(),
        store.read(SUB_EVENT_OF),
        store.read(REPORTS),
        store.read(HAPPENED_BEFORE),
    )
    structure = prune(full, chosen["id"].to_list(), events.filter("hidden")["id"].to_list())
    if options.approved:
        structure = structure._replace(nesting=accepted_nesting(store, structure.nesting))

    # Relations and clusters stand without events, so a low confidence alone does not remove them.
    relation_filter = cluster_filter = wanted.period.meets()
    by_subject = wanted.has_subject or options.top_tenth or options.new
    if by_subject:
        exported = pl.element().is_in(structure.reports["article"].implode())
        relation_filter &= pl.col("articles").list.eval(exported).list.any()
        supporting = store.read(SUPPORTS, ("cluster",), {"event": structure.events})
        cluster_filter &= pl.col("id").is_in(supporting["cluster"].implode())
    rows = chosen.filter(pl.col("id").is_in(structure.events))
    return Extract(
        store,
        rows,
        structure,
        relation_filter,
        cluster_filter,
        tombstones=not (by_subject or wanted.since or wanted.until),
        text=options.text,
        evidence=options.evidence or options.text,
        mentions=options.mentions,
    )


def _describer(extract: Extract, settings: Settings, options: ExportOptions) -> Describer:
    profile = PROFILES.get(_squeezed(options.profile or "yago45"))
    if profile is None:
        raise KBuilderError(f"No profile {options.profile!r}. Choose from {', '.join(PROFILES)}.")
    mint = Minter(settings.base_iri)
    if options.new:
        from kbuilder.export.additions import Additions  # late, as it loads scipy
        from kbuilder.pipeline.known_base import base_of

        base = base_of(extract)
        return Additions(extract, profile, mint, base, guessed_dates=options.guessed_dates)
    return Describer(extract, profile, mint, guessed_dates=options.guessed_dates)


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
