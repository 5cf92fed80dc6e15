"""Reading a user's list of entities and events, from a table or from RDF."""

import logging
import re
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polars as pl
from pyoxigraph import BlankNode, Literal, NamedNode

from kbuilder.errors import KBuilderError
from kbuilder.sources.list_statements import Statements
from kbuilder.sources.list_tables import read_list_table
from kbuilder.sources.list_terms import (
    LINKING,
    MAX_IRI,
    MAX_NAME,
    NAMING,
    ROLES,
    WIKIDATA,
    term_of,
)
from kbuilder.sources.rdf_stream import Complaint, stream_triples
from kbuilder.sources.rows import cell_text
from kbuilder.store.schema import KNOWN_EVENT, LISTED

_RDF_SUFFIXES = {".ttl", ".nt", ".nq", ".trig", ".n3", ".rdf", ".owl", ".jsonld"}
_ENGLISH = re.compile(r"(?:en|eng|mul)(?:-.*)?")
_LETTER = re.compile(r"[^\W_]")
# Wikidata's dumps count an item's sitelinks on the page of its data.
_DATA_PAGE = "https://www.wikidata.org/wiki/Special:EntityData/"
_REPORTED_LINES = 20
_BATCH = 20_000

_log = logging.getLogger(__name__)


class Extract(NamedTuple):
    """Rows that lack their `id` and `list`."""

    things: pl.DataFrame  # of LISTED
    events: pl.DataFrame  # of KNOWN_EVENT


def read_entity_file(path: Path) -> Extract:
    """Bad lines are left out, and logged as warnings."""
    problems: list[str] = []
    count = 0

    def complain(line: int, reason: str) -> None:
        nonlocal count
        if (count := count + 1) <= _REPORTED_LINES:
            problems.append(f"{path}, line {line}: {reason.rstrip('.')}.")

    is_rdf = not _RDF_SUFFIXES.isdisjoint(suffix.lower() for suffix in path.suffixes[-2:])
    (_read_rdf if is_rdf else read_list_table)(path, statements := Statements(), complain)
    extract = _framed(statements)
    if extract.things.is_empty() and extract.events.is_empty():
        raise KBuilderError(
            f"{problems[0]} Mend it and try again."
            if problems
            else f"{path} lists no entities. A table needs a header with `name` and rows under it; "
            "RDF needs English or untagged labels such as rdfs:label."
        )
    for problem in problems:
        _log.warning("%s It was skipped.", problem)
    if count > len(problems):
        _log.warning("%s has %s such faults in all.", path, f"{count:,}")
    return extract


def _framed(statements: Statements) -> Extract:
    things, events, entries = [LISTED.frame()], [KNOWN_EVENT.frame()], statements.entries()
    while batch := list(islice(entries, _BATCH)):
        things.append(LISTED.frame(thing for thing, _ in batch if thing))
        events.append(KNOWN_EVENT.frame(event for _, event in batch if event))
    return Extract(pl.concat(things), pl.concat(events))


def _read_rdf(path: Path, statements: Statements, complain: Complaint) -> None:
    role_of, is_english = cache(_role_of), cache(_ENGLISH.fullmatch)
    for triple in stream_triples(path, complain):
        if not (role := role_of(triple.predicate)):
            continue
        term = triple.object
        if isinstance(term, Literal):
            if (language := term.language) and not is_english(language):
                continue
            if role in NAMING and language == "mul":  # an English label comes before it
                role = "variant" if role == "variant" else "name"
            value = _literal(role, term.value)
        else:
            value = "" if role in (*NAMING, "description") else _node(term)
        if value and (subject := _node(triple.subject)):
            if role == "prominence":
                subject = subject.replace(_DATA_PAGE, WIKIDATA)
            if not (role == "same_as" and value.startswith("_:")):
                statements.add(subject, role, value)


def _role_of(predicate: NamedNode) -> str | None:
    """Wikidata's full dumps use a property's number also for statements and their qualifiers."""
    iri = predicate.value
    is_indirect = "wikidata.org/prop/" in iri and "/prop/direct/" not in iri
    return None if is_indirect else ROLES.get(term_of(iri))


def _literal(role: str, text: str) -> str:
    text = " ".join(cell_text(text).split())
    if role in NAMING:
        return text if len(text) <= MAX_NAME and _LETTER.search(text) else ""
    return "" if role in LINKING and role not in ("place", "participant") else text[:MAX_NAME]


def _node(term: object) -> str:
    if isinstance(term, NamedNode):
        return iri if len(iri := term.value) <= MAX_IRI else ""
    return str(term) if isinstance(term, BlankNode) else ""
