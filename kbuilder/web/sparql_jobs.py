"""What the SPARQL endpoint runs in worker processes."""

import io
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import pyoxigraph
from pyoxigraph import NamedNode, QueryBoolean, QueryTriples, RdfFormat

from kbuilder.errors import KBuilderError
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.rdf_queries import run_sparql, write_results, write_triples
from kbuilder.records import Version
from kbuilder.settings import Settings
from kbuilder.web.wording import web_link

# By media type. The first of each is the default.
TABLE_TYPES = {
    "application/sparql-results+json": "json",
    "application/sparql-results+xml": "xml",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "application/json": "json",
    "application/xml": "xml",
}
GRAPH_TYPES = {
    "text/turtle": RdfFormat.TURTLE,
    "application/n-triples": RdfFormat.N_TRIPLES,
    "application/ld+json": RdfFormat.JSON_LD,
    "application/rdf+xml": RdfFormat.RDF_XML,
}
MAX_RESULT_MEGABYTES = 50
PREVIEW_ROWS = 200
_PREVIEW_CHARACTERS = 1_000


class Cell(NamedTuple):
    text: str
    link: str | None = None


class Preview(NamedTuple):
    columns: list[str]
    rows: list[list[Cell]]
    has_more: bool = False
    are_triples: bool = False


def write_graph(settings: Settings, folder: str) -> Version:
    """Put the RDF in a folder, where a new worker can open it at once. Returns its version."""
    with KnowledgeBase(**settings.model_dump()) as kb:
        return kb.save_graph(folder)


def answer(
    folder: str,
    query: str,
    prefixes: Mapping[str, str],
    table_type: str | None,
    graph_type: str | None,
) -> tuple[str, bytes] | None:
    """The media type and the results; None if no type was given for their kind."""
    results, file = run_sparql(_opened(folder), query, prefixes), _BoundedFile()
    if isinstance(results, QueryTriples):
        if not graph_type:
            return None
        write_triples(results, GRAPH_TYPES[graph_type], file, prefixes)
        return graph_type, file.getvalue()
    if not table_type:
        return None
    write_results(results, TABLE_TYPES[table_type], file)
    return table_type, file.getvalue()


def sheet(folder: str, query: str, prefixes: Mapping[str, str]) -> bytes:
    write_results(run_sparql(_opened(folder), query, prefixes), "sheet", file := _BoundedFile())
    return file.getvalue()


def preview(folder: str, query: str, prefixes: Mapping[str, str]) -> Preview:
    """The first results, for the query page."""
    results = run_sparql(_opened(folder), query, prefixes)
    if isinstance(results, QueryBoolean):
        return Preview(["answer"], [[Cell(str(bool(results)).lower())]])
    if isinstance(results, QueryTriples):
        columns = ["subject", "predicate", "object"]
    else:
        columns = [variable.value for variable in results.variables]
    found: list[Any] = list(islice(results, PREVIEW_ROWS + 1))
    rows = [[_cell(term, prefixes) for term in row] for row in found[:PREVIEW_ROWS]]
    return Preview(columns, rows, len(found) > PREVIEW_ROWS, isinstance(results, QueryTriples))


def _cell(term: Any, prefixes: Mapping[str, str]) -> Cell:
    """An IRI is shortened if it can be, and an event's or entity's leads to its page."""
    text = "" if term is None else getattr(term, "value", str(term))
    if len(text) > _PREVIEW_CHARACTERS:
        return Cell(f"{text[:_PREVIEW_CHARACTERS]}…")
    if not isinstance(term, NamedNode):
        return Cell(text)
    for prefix, namespace in prefixes.items():
        if text.startswith(namespace):
            name = text.removeprefix(namespace)
            has_page = prefix in ("event", "entity") and "/" not in name
            return Cell(f"{prefix}:{name}", f"/{prefix}/{name}" if has_page else None)
    return Cell(text, web_link(text))


@lru_cache(maxsize=1)
def _opened(folder: str) -> pyoxigraph.Store:
    return pyoxigraph.Store.read_only(folder)


class _BoundedFile(io.BytesIO):
    def write(self, data: Any, /) -> int:
        if self.tell() + len(data) > MAX_RESULT_MEGABYTES << 20:
            raise KBuilderError(
                f"The results are over {MAX_RESULT_MEGABYTES} MB. "
                "Add a LIMIT, or use `kbuilder export`."
            )
        return super().write(data)
