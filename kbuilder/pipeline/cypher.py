"""Cypher over a knowledge base: the user's own, or a named query from `cypher/`.

A named query opens with a comment line that says what it answers, and one for each parameter:
`// $since (date, default 0001-01-01): the first day`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kbuilder.errors import KBuilderError
from kbuilder.periods import read_day
from kbuilder.pipeline.events.places import find_place
from kbuilder.pipeline.lookup import find_entity, find_event, require_build
from kbuilder.pipeline.type_names import find_type
from kbuilder.records import Listing, NamedQuery
from kbuilder.resources import CYPHER
from kbuilder.store.protocol import Store
from kbuilder.system import as_text

_PARAMETER = re.compile(r"^// \$(\w+) \((\w+)(?:, default (\S+))?\): (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Parameter:
    kind: str  # number, date, event, entity, place or type
    default: str | None
    meaning: str


@dataclass(frozen=True)
class _Query:
    name: str
    question: str
    parameters: dict[str, Parameter]
    cypher: str


def list_queries() -> Listing[NamedQuery]:
    rows = (
        NamedQuery(name=one.name, parameters=list(one.parameters), question=one.question)
        for one in named_queries().values()
    )
    return Listing(NamedQuery, rows)


def named_queries() -> dict[str, _Query]:
    queries = {}
    for path in sorted(CYPHER.glob("*.cypher")):
        if path.stem != "schema":
            text = path.read_text(encoding="utf-8")
            parameters = {
                name: Parameter(kind, default or None, meaning)
                for name, kind, default, meaning in _PARAMETER.findall(text)
            }
            question = text.partition("\n")[0].removeprefix("// ")
            queries[path.stem] = _Query(path.stem, question, parameters, text)
    return queries


def cypher(
    store: Store, query: str, parameters: Mapping[str, Any] | None = None, *, write: bool = False
) -> list[dict[str, Any]]:
    """Run Cypher, or the named query of that name."""
    query, given = as_text(query), dict(parameters or {})
    if not re.fullmatch(r"[\w-]*", query.strip()):
        return store.query(query, given, write=write)
    queries = named_queries()
    named = queries.get(query.strip())
    if named is None:
        raise KBuilderError(f"No query is named {query!r}. Choose from {', '.join(queries)}.")
    if unknown := sorted(given.keys() - named.parameters.keys()):
        raise KBuilderError(
            f"{named.name} has no parameter {unknown[0]}. It takes {', '.join(named.parameters)}."
        )
    with store.reading():
        require_build(store)
        values = {
            name: _value(store, name, parameter, given.get(name, parameter.default))
            for name, parameter in named.parameters.items()
        }
        return store.query(named.cypher, values)


def _value(store: Store, name: str, parameter: Parameter, given: Any) -> str | float:
    """Names are looked up first, so that a misspelt one is an error and not an empty answer."""
    if given is None:
        raise KBuilderError(f"Give --param {name}=VALUE: {parameter.meaning}.")
    try:
        match parameter.kind:
            case "number":
                return float(given)
            case "date":
                return read_day(given, last=name == "until").isoformat()
            case "event":
                return str(find_event(store, str(given))["id"])
            case "entity":
                return str(find_entity(store, str(given))["id"])
            case "place":
                return find_place(store, str(given))
            case _:
                return find_type(store, str(given))
    except ValueError:
        raise KBuilderError(f"{name} must be a {parameter.kind}, not {given!r}.") from None
