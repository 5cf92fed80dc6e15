"""`kbuilder cypher` and `kbuilder sparql`."""

import json
import re
import sys
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from kbuilder.cli.common import JsonOption, StoreOption, opened
from kbuilder.cli.export import (
    BaseIriOption,
    EvidenceOption,
    GuessedDatesOption,
    MentionsOption,
    ProfileOption,
    TextOption,
)
from kbuilder.cli.output import print_json, print_table, say, warn
from kbuilder.errors import KBuilderError
from kbuilder.system import as_text

app = typer.Typer()

# No exponents: an id such as 12e45 must stay text.
_JSON_VALUE = re.compile(r'-?\d{1,18}(\.\d+)?|true|false|null|["\[{].*', re.DOTALL)


@app.command()
def cypher(
    query: Annotated[
        str | None,
        typer.Argument(
            metavar="[QUERY|NAME]",
            help="Cypher, a named query, a .cypher file, or - for standard input. "
            "Without it, the named queries are listed.",
        ),
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option("--param", "-p", metavar="NAME=VALUE", help="A parameter. May be repeated."),
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Let the query change the graph (Neo4j only).")
    ] = False,
    listing: Annotated[bool, typer.Option("--list", help="List the named queries.")] = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """Query the graph with Cypher."""
    from kbuilder import KnowledgeBase

    named = KnowledgeBase.named_queries()
    rows = [dict(one) for one in named]
    if query is not None and not listing:
        # A named query knows the kinds of its parameters.
        read = str if query in (one["name"] for one in named) else _guessed
        values = {name: read(text) for name, text in map(_pair, param or [])}
        source = _text(query, ".cypher")
        with opened(store) as kb:
            rows = (kb.write_cypher if write else kb.cypher)(source, **values)
    if as_json:
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), ([_shown(value) for value in row.values()] for row in rows))
    else:
        warn("No rows.")


@app.command()
def sparql(
    query: Annotated[
        str,
        typer.Argument(
            help="SELECT, ASK, CONSTRUCT or DESCRIBE; a .rq file; or - for standard input."
        ),
    ],
    files: Annotated[
        list[Path] | None,
        typer.Option("--with", metavar="FILE", help="Your own RDF, to join. May be repeated."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            metavar="NAME",
            help="json, xml, csv or tsv; for triples, turtle, ntriples or jsonld. "
            "sheet is CSV for a spreadsheet.",
        ),
    ] = None,
    as_json: JsonOption = False,
    profile: ProfileOption = None,
    base_iri: BaseIriOption = None,
    text: TextOption = False,
    evidence: EvidenceOption = False,
    mentions: MentionsOption = False,
    guessed_dates: GuessedDatesOption = False,
    store: StoreOption = None,
) -> None:
    """Query the RDF form of every event with SPARQL."""
    from pyoxigraph import QueryBoolean, QuerySolutions

    from kbuilder import EventFilter, ExportOptions
    from kbuilder.rdf_queries import plain_rows, print_results

    every = EventFilter(min_confidence=0)
    options = ExportOptions(every, False, profile, text, mentions, guessed_dates, evidence)
    source = _text(query, ".rq", ".sparql")
    with opened(store, base_iri=base_iri) as kb:
        results = kb.sparql(source, options, files or ())
    format = "json" if as_json else format
    if format is None and isinstance(results, QuerySolutions):
        print_table([variable.value for variable in results.variables], plain_rows(results))
    elif format is None and isinstance(results, QueryBoolean):
        say("true" if results else "false")
    else:
        print_results(results, (format or "turtle").lower(), kb.prefixes)


def _text(query: str, *extensions: str) -> str:
    is_file = query.lower().endswith(extensions) and "\n" not in query
    if query != "-" and not is_file:
        return query
    try:
        return (Path(query).read_bytes() if is_file else sys.stdin.buffer.read()).decode(
            "utf-8-sig"
        )
    except OSError as error:
        raise KBuilderError(f"Cannot read {query}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise KBuilderError("The query is not UTF-8. Save it as UTF-8.") from None


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name:
        raise typer.BadParameter(f"write NAME=VALUE, not {text!r}", param_hint="--param")
    return name.strip().removeprefix("$"), value


def _guessed(text: str) -> Any:
    """A date, a JSON value or else text. JSON's quotes keep "2010" as text."""
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return date.fromisoformat(text)
        if _JSON_VALUE.fullmatch(text):
            # Once more, as an escape such as \ud800 is valid JSON but no text.
            return json.loads(as_text(json.dumps(json.loads(text), ensure_ascii=False)))
    return text


def _shown(value: Any) -> object:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value
