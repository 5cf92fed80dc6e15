"""The query operation of the SPARQL 1.1 Protocol, and the query page at the same address."""

from urllib.parse import parse_qsl

from starlette.datastructures import MultiDict
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from kbuilder.sparql_mistakes import SparqlSyntaxError
from kbuilder.web import parameters, sparql_jobs
from kbuilder.web.responses import download, page
from kbuilder.web.sparql_engine import SparqlEngine
from kbuilder.web.sparql_jobs import GRAPH_TYPES, TABLE_TYPES

_NO_UPDATES = "This endpoint only reads. Use SELECT, ASK, CONSTRUCT or DESCRIBE."
# For links, which cannot set Accept: a media type for tables and one for triples.
_FORMATS = {
    "json": ("application/sparql-results+json", "application/ld+json"),
    "xml": ("application/sparql-results+xml", "application/rdf+xml"),
    "csv": ("text/csv", None),
    "tsv": ("text/tab-separated-values", None),
    "turtle": (None, "text/turtle"),
}


async def sparql(request: Request) -> Response:
    query, engine = await _query(request), request.app.state.sparql
    if query and request.query_params.get("format") == "sheet":
        sheet, request.state.is_stale = await engine.run(sparql_jobs.sheet, query)
        return download(sheet, "results")
    named = _FORMATS.get(request.query_params.get("format", ""))
    if not named and parameters.accepted(request, [*TABLE_TYPES, "text/html"]) == "text/html":
        return await _query_page(request, engine, query)
    if not query:
        raise HTTPException(400, "Give a SPARQL query, as the parameter `query`.")
    types = named or [parameters.accepted(request, [*kind]) for kind in (TABLE_TYPES, GRAPH_TYPES)]
    found, request.state.is_stale = await engine.run(sparql_jobs.answer, query, *types)
    if not found:
        raise HTTPException(
            406,
            f"SELECT and ASK give {', '.join(TABLE_TYPES)}. "
            f"CONSTRUCT and DESCRIBE give {', '.join(GRAPH_TYPES)}.",
        )
    media_type, body = found
    return Response(body, media_type=media_type)


async def _query(request: Request) -> str:
    """The query of a GET, a form's POST or a direct POST; empty if there is none."""
    given = MultiDict(request.query_params.multi_items())
    if request.method == "POST":
        for name, value in _posted(request.headers.get("content-type", ""), await request.body()):
            given.append(name, value)
    if "update" in given:
        raise HTTPException(400, _NO_UPDATES)
    if any(given.getlist("default-graph-uri") + given.getlist("named-graph-uri")):
        raise HTTPException(400, "There is only the default graph. Leave out the graph's URI.")
    if len(given.getlist("query")) > 1:
        raise HTTPException(400, "Give one query at a time.")
    return str(given.get("query", "")).strip()


EXAMPLES = {
    "Most reported events": """\
SELECT ?event ?name ?start ?dated_by ?reports WHERE {
  ?event kb:reportCount ?reports ; a kb:Event ; kb:confidence ?confidence ;
         rdfs:label ?name ; kb:start ?start ; kb:dateBasis ?dated_by .
  FILTER(?confidence >= 0.5)
}
ORDER BY DESC(?reports)
LIMIT 20""",
    "Events by type": """\
SELECT ?type (COUNT(?event) AS ?events) WHERE {
  ?event a kb:Event, ?class ; kb:confidence ?confidence .
  ?class rdfs:label ?type .
  FILTER(?confidence >= 0.5)
}
GROUP BY ?type
ORDER BY DESC(?events)
LIMIT 20""",
    "Busiest participants": """\
SELECT ?entity ?name (COUNT(?event) AS ?events) WHERE {
  ?event yago:participant ?entity .
  ?entity rdfs:label ?name .
}
GROUP BY ?entity ?name
ORDER BY DESC(?events)
LIMIT 20""",
    "What followed what": """\
SELECT ?earlier ?earlier_name ?later ?later_name WHERE {
  ?later yago:follows ?earlier ; rdfs:label ?later_name .
  ?earlier rdfs:label ?earlier_name .
}
LIMIT 20""",
}


def _posted(content_type: str, body: bytes) -> list[tuple[str, str]]:
    try:
        match content_type.partition(";")[0].strip().lower():
            case "application/sparql-query":
                return [("query", body.decode("utf-8-sig"))]
            case "application/x-www-form-urlencoded":
                return parse_qsl(body.decode(), errors="strict")
            case "application/sparql-update":
                raise HTTPException(400, _NO_UPDATES)
    except UnicodeDecodeError:
        raise HTTPException(400, "Send the query in UTF-8.") from None
    raise HTTPException(415, "POST application/sparql-query or application/x-www-form-urlencoded.")


async def _query_page(request: Request, engine: SparqlEngine, query: str) -> Response:
    status, problem, results, marked = 200, None, None, None
    if query:
        try:
            results, request.state.is_stale = await engine.run(sparql_jobs.preview, query)
        except HTTPException as error:
            status, problem = error.status_code, error.detail
        except SparqlSyntaxError as error:
            status, problem = 400, str(error)
            marked = query[: error.start], query[error.start : error.stop], query[error.stop :]
    return page(
        request,
        "sparql.html",
        status,
        query=query or next(iter(EXAMPLES.values())),
        examples=EXAMPLES,
        prefixes=engine.prefixes,
        seconds=engine.seconds,
        problem=problem,
        marked=marked,
        results=results,
    )
