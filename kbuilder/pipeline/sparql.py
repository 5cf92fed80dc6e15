"""SPARQL over a knowledge base: its RDF export, loaded into pyoxigraph."""

import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl
import pyoxigraph

from kbuilder.core.workers import in_threads
from kbuilder.errors import KBuilderError
from kbuilder.export.terms import Minter
from kbuilder.pipeline.export import ALL_EVENTS, ExportOptions, describer_of, quads, take_extract
from kbuilder.pipeline.snapshot import version_of
from kbuilder.progress import step
from kbuilder.rdf_queries import Results, check_sparql, evaluated, run_sparql
from kbuilder.records import Version
from kbuilder.settings import Settings
from kbuilder.sources.rdf_files import load_file
from kbuilder.store.protocol import Store, StoreChangedError
from kbuilder.store.schema import JOURNAL
from kbuilder.store.trail import Changed
from kbuilder.store.views import View, fork
from kbuilder.system import as_text

_BYTES_AT_ONCE = 40_000_000  # of N-Triples, for which the loader needs many times as much
_UNCHANGING = (".sst",)  # RocksDB never writes to such a file again
_FILES_OPENED_AT_ONCE = 16  # by RocksDB, which opens any others when a query needs them


class _Saved(NamedTuple):
    graph: pyoxigraph.Store
    is_all_open: bool  # so that lazy results outlast the removal of its files


def load_graph(
    store: Store,
    settings: Settings,
    options: ExportOptions = ALL_EVENTS,
    files: Iterable[str | Path] = (),
) -> pyoxigraph.Store:
    """An in-memory copy. Query it through `run_sparql`: its own `query` would obey SERVICE."""
    graph = pyoxigraph.Store()
    with step("Preparing SPARQL"):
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
    query, prefixes = as_text(query), Minter(settings.base_iri).prefixes
    check_sparql(query, prefixes)  # before the slow part
    files = list(files)
    if not files and (saved := store.cached_view(_view(store, settings, options), _open_saved)):
        with suppress(OSError):  # a commit has removed a file that was not open yet
            results = run_sparql(saved.graph, query, prefixes)
            return results if saved.is_all_open else evaluated(results)
    theirs = pyoxigraph.Store()
    for path in files:
        load_file(theirs, Path(path).expanduser())
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        _copy(store, settings, options, folder := Path(scratch, "graph"))
        graph = pyoxigraph.Store(folder)
        graph.bulk_extend(theirs)
        return evaluated(run_sparql(graph, query, prefixes))


def keep_up(store: Store, settings: Settings) -> None:
    """After a build, so that the next query need not. Nothing is made for those who never ask."""
    view = _view(store, settings, ALL_EVENTS)._replace(only_catches_up=True)
    with suppress(StoreChangedError):
        store.cached_view(view, Path.exists)


def save_graph(store: Store, settings: Settings, folder: Path) -> Version:
    """Make a folder with what `sparql` queries, from the store's own copy if it keeps one."""
    if folder.exists():
        raise KBuilderError(f"{folder} exists already. Name a new folder.")
    try:
        with store.reading():
            _copy(store, settings, ALL_EVENTS, folder)
            return version_of(store)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _copy(store: Store, settings: Settings, options: ExportOptions, folder: Path) -> None:
    def copied(view: Path) -> bool:
        fork(view, folder, sharing=_UNCHANGING)
        return True

    if not store.cached_view(view := _view(store, settings, options), copied):
        shutil.rmtree(folder, ignore_errors=True)  # a commit may have cut the copying short
        view.write(folder)


def _view(store: Store, settings: Settings, options: ExportOptions) -> View:
    made_of = (version("kbuilder"), pyoxigraph.__version__, settings.base_iri, options)
    # The journal keeps no earlier texts and lists.
    can_follow = not (options.text or options.mentions or options.events.text or options.new)
    return View(
        f"rdf-{sha256(repr(made_of).encode()).hexdigest()[:16]}",
        lambda view: _save(_text(store, settings, options), view),
        partial(_catch_up, store, settings, options) if can_follow else None,
        lacks_hidden=True,
    )


def _catch_up(
    store: Store,
    settings: Settings,
    options: ExportOptions,
    earlier: Path,
    view: Path,
    changed: Changed,
) -> None:
    from kbuilder.pipeline.delta import changed_triples  # late, as most queries need none of it
    from kbuilder.pipeline.earlier import before_entries

    past = before_entries(store, {"id": changed.ids(JOURNAL, JOURNAL)})
    gone, come = map(_parsed, changed_triples(past, settings, options))
    fork(earlier, view, sharing=_UNCHANGING)
    graph = pyoxigraph.Store(view)
    for quad in gone:
        graph.remove(quad)
    graph.extend(come)
    graph.flush()


def _parsed(triples: pl.DataFrame) -> Iterator[pyoxigraph.Quad]:
    lines = triples.select(pl.format("{} {} {} .\n", *triples.columns).str.join())
    return pyoxigraph.parse(lines.item(), pyoxigraph.RdfFormat.N_TRIPLES)


def _open_saved(view: Path) -> _Saved:
    files = [path for path in view.iterdir() if path.suffix == ".sst"]
    return _Saved(pyoxigraph.Store.read_only(str(view)), len(files) <= _FILES_OPENED_AT_ONCE)


def _text(store: Store, settings: Settings, options: ExportOptions) -> Iterator[str]:
    with store.reading():
        yield from describer_of(take_extract(store, options), settings, options).text()


def _save(text: Iterable[str], view: Path) -> None:
    """Each piece is loaded while the next is described."""
    graph = pyoxigraph.Store(view)
    load = partial(graph.bulk_load, format=pyoxigraph.RdfFormat.N_TRIPLES)
    with step("Preparing SPARQL"):
        deque(in_threads(load, zip(_joined(text)), threads=1), maxlen=0)
        graph.flush()


def _joined(text: Iterable[str]) -> Iterator[bytes]:
    piece = bytearray()
    for lines in text:
        piece += lines.encode()
        if len(piece) > _BYTES_AT_ONCE:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)
