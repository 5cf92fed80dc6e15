"""SPARQL over a knowledge base: its RDF export, loaded into pyoxigraph."""

from collections.abc import Iterable
from pathlib import Path

import pyoxigraph

from kbuilder.pipeline.export import ALL_EVENTS, ExportOptions, quads
from kbuilder.progress import stage
from kbuilder.rdf.files import load_file
from kbuilder.rdf.sparql import Results, check_sparql, run_sparql
from kbuilder.rdf.terms import Minter
from kbuilder.settings import Settings
from kbuilder.store.protocol import Store


def load_graph(
    store: Store,
    settings: Settings,
    options: ExportOptions = ALL_EVENTS,
    files: Iterable[str | Path] = (),
) -> pyoxigraph.Store:
    """An in-memory copy. Query it through `run_sparql`: its own `query` would obey SERVICE."""
    graph = pyoxigraph.Store()
    with stage("Preparing SPARQL"):
        for path in files:
            load_file(graph, Path(path).expanduser())
        graph.bulk_extend(quads(store, settings, options))
    return graph


def sparql(
    store: Store,
    settings: Settings,
    query: str,
    options: ExportOptions = ALL_EVENTS,
    files: Iterable[str | Path] = (),
) -> Results:
    """One query, over every event that is not hidden and the user's RDF files."""
    prefixes = Minter(settings.base_iri).prefixes
    check_sparql(query, prefixes)  # before the slow part
    return run_sparql(load_graph(store, settings, options, files), query, prefixes)
