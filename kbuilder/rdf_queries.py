"""Running SPARQL on pyoxigraph without ever leaving the machine, and writing its results."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import accumulate
from typing import IO

from pyoxigraph import (
    Literal,
    NamedNode,
    Quad,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    Store,
    Triple,
    parse_query_results,
    serialize,
)

from kbuilder.errors import KBuilderError
from kbuilder.export.destination import destination
from kbuilder.export.spreadsheets import write_csv, write_sheet
from kbuilder.export.syntaxes import SYNTAXES, safe_prefixes
from kbuilder.export.terms import PREFIXES
from kbuilder.sparql_mistakes import find_mistake

Results = QuerySolutions | QueryBoolean | QueryTriples

TABLE_FORMATS = {
    "json": QueryResultsFormat.JSON,
    "xml": QueryResultsFormat.XML,
    "csv": QueryResultsFormat.CSV,
    "tsv": QueryResultsFormat.TSV,
}
GRAPH_FORMATS = SYNTAXES | {"json": SYNTAXES["jsonld"]}
# The engine recurses over brackets and over conditions, and past some depth its stack overflows.
MAX_DEPTH = 64
MAX_CONDITIONS = 2_000


def _spelt(letters: str) -> str:
    """A pattern for these letters, each of which SPARQL also lets one write as an escape."""
    return "".join(rf"(?:{one}|\\u0*(?:{ord(one):x}|{ord(one.upper()):x}))" for one in letters)


_SERVICE = re.compile(f"({_spelt('ser')}){_spelt('v')}(?={_spelt('ice')})", re.IGNORECASE)
_SERVICE_CLAUSE = re.compile(r"(?<![\w?$:/#])service\s*(silent\s*)?([<?$#]|[\w-]*:)", re.IGNORECASE)
_UPDATE = re.compile(
    r"(?:^|>)\s*(insert|delete|load|clear|drop|create|copy|move|add|with)\b",
    re.IGNORECASE | re.MULTILINE,
)


def check_sparql(query: str, prefixes: Mapping[str, str] = PREFIXES) -> None:
    """Refuse anything but a valid query that stays on this machine.

    The engine has no switch for SERVICE, and a second parser could disagree with it about what is
    a string or a comment. So its own parser is shown the query with every "service" misspelt. That
    is harmless inside a name or a string, and a syntax error where it was the keyword.
    """
    depths = accumulate(1 if mark in "([{" else -1 for mark in re.findall(r"[][(){}]", query))
    if max(depths, default=0) > MAX_DEPTH:
        raise KBuilderError(f"The query nests brackets over {MAX_DEPTH} deep. Flatten it.")
    if query.count("||") + query.count("&&") > MAX_CONDITIONS:
        raise KBuilderError(f"The query has over {MAX_CONDITIONS} conditions. Use IN or VALUES.")
    complaint = partial(_complaint, prefixes=prefixes)
    if complaint(query):
        if _SERVICE_CLAUSE.search(query):
            raise KBuilderError(
                "SERVICE is not run: kbuilder calls no other host. "
                "Save that data to a file and join it with --with FILE."
            )
        if _UPDATE.search(query):
            raise KBuilderError("SPARQL only reads here. Use SELECT, ASK, CONSTRUCT or DESCRIBE.")
        raise find_mistake(query, prefixes, complaint)


def run_sparql(graph: Store, query: str, prefixes: Mapping[str, str] = PREFIXES) -> Results:
    """The prefixes need no declaring. Results are lazy, and belong to the calling thread."""
    check_sparql(query, prefixes)
    return graph.query(query, prefixes=dict(prefixes))


def evaluated(results: Results) -> Results:
    """The same results, which no longer need the graph that they came from."""
    if isinstance(results, QueryTriples):
        held = Store()
        held.bulk_extend(Quad(*triple) for triple in results)
        return held.query("CONSTRUCT WHERE { ?s ?p ?o }")
    answer = results.serialize(format=QueryResultsFormat.JSON)
    return parse_query_results(answer, QueryResultsFormat.JSON)


def write_results(
    results: Results, format: str, file: IO[bytes], prefixes: Mapping[str, str] = PREFIXES
) -> None:
    """In one of GRAPH_FORMATS for triples, else one of TABLE_FORMATS; or any as a "sheet"."""
    if format == "sheet":
        _write_sheet(results, file)
        return
    allowed = GRAPH_FORMATS if isinstance(results, QueryTriples) else TABLE_FORMATS
    if format not in allowed:
        raise KBuilderError(f"This query's results can be {', '.join(allowed)}, but not {format}.")
    if isinstance(results, QueryTriples):
        write_triples(results, GRAPH_FORMATS[format], file, prefixes)
    elif isinstance(results, QuerySolutions) and format == "csv":
        write_csv(file, [variable.value for variable in results.variables], plain_rows(results))
    else:
        results.serialize(file, TABLE_FORMATS[format])


def print_results(results: Results, format: str, prefixes: Mapping[str, str]) -> None:
    with destination(None) as output:
        write_results(results, format, output, prefixes)


def write_triples(
    triples: Iterable[Triple], syntax: RdfFormat, file: IO[bytes], prefixes: Mapping[str, str]
) -> None:
    serialize(triples, file, syntax, prefixes=safe_prefixes(prefixes))


def plain_rows(solutions: QuerySolutions | QueryTriples) -> Iterator[list[str | None]]:
    """Each term as SPARQL's CSV format has it: its value, without brackets, language or type."""
    for solution in solutions:
        yield [
            part.value if isinstance(part, NamedNode | Literal) else part and str(part)
            for part in solution
        ]


def _complaint(query: str, prefixes: Mapping[str, str]) -> str:
    """Empty if it parses."""
    try:
        Store().query(_SERVICE.sub(r"\1q", query), prefixes=dict(prefixes))
    except (SyntaxError, ValueError, RuntimeError) as error:
        return str(error) or type(error).__name__
    return ""


def _write_sheet(results: Results, file: IO[bytes]) -> None:
    if isinstance(results, QueryBoolean):
        write_sheet(file, ["answer"], [[bool(results)]])
    elif isinstance(results, QueryTriples):
        write_sheet(file, ["subject", "predicate", "object"], plain_rows(results))
    else:
        write_sheet(file, [variable.value for variable in results.variables], plain_rows(results))
