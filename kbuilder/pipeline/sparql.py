"""SPARQL over a knowledge base: its RDF export, loaded into pyoxigraph."""

from collections.abc import Iterable
from hashlib import sha256
from importlib.metadata import version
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
    files = list(files)
    saved = None if files else _saved_graph(store, settings, options)
    graph = load_graph(store, settings, options, files) if saved is None else saved
    return run_sparql(graph, query, prefixes)


def _saved_graph(
    store: Store, settings: Settings, options: ExportOptions
) -> pyoxigraph.Store | None:
    """A copy on disk that serves every query until the next commit, if the store can keep one."""
    made_of = (version("kbuilder"), pyoxigraph.__version__, settings.base_iri, options)
    return store.cached_view(
        f"rdf-{sha256(repr(made_of).encode()).hexdigest()[:16]}",
        lambda view: _save(quads(store, settings, options), view),
        lambda view: pyoxigraph.Store.read_only(str(view)),
    )


def _save(content: Iterable[pyoxigraph.Quad], view: Path) -> None:
    with stage("Preparing SPARQL"):
        graph = pyoxigraph.Store(view)
        graph.bulk_extend(content)
        graph.flush()
