"""Namespaces, literals, and the IRIs that kbuilder mints."""

import re
from datetime import date
from functools import cache, lru_cache
from json.encoder import encode_basestring
from typing import Any
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode

from kbuilder.errors import KBuilderError

PREFIXES = {
    "dbo": "http://dbpedia.org/ontology/",
    "dcterms": "http://purl.org/dc/terms/",
    "kb": "urn:kbuilder:ontology#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "http://schema.org/",  # YAGO's spelling: the https one would join with nothing
    "sem": "http://semanticweb.cs.vu.nl/2009/11/sem/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "wn30": "http://wordnet-rdf.princeton.edu/wn30/",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "yago": "http://yago-knowledge.org/resource/",
}
# Not articles: as prefixed names, users' own ids would need escapes that some parsers misread.
_KINDS = ("build", "cluster", "entity", "event")
_SUFFIXES = {
    kind: f"^^<{PREFIXES['xsd']}{name}>"
    for kind, name in {bool: "boolean", int: "integer", float: "double", date: "date"}.items()
}
_TRUTHS = [f'"{word}"{_SUFFIXES[bool]}' for word in ("false", "true")]
_LANGUAGE = re.compile("[a-z]{2,3}")
_NOT_IN_IRIS = re.compile(r'[\x00-\x20"<>\\^`{|}\x7f-\x9f]|%(?![0-9A-Fa-f]{2})')


class Term(str):
    """An IRI or a literal in N-Triples syntax. Any other string is a user's text."""

    __slots__ = ()


@cache
def term(name: str) -> Term:
    """The IRI of a prefixed name such as `schema:Event`."""
    prefix, _, local = name.partition(":")
    return Term(f"<{PREFIXES[prefix]}{local}>")


def supplied_iri(text: str) -> Term | None:
    """A user's IRI, with what IRIs forbid percent-encoded; None if that does not make it one."""
    try:
        return Term(NamedNode(_NOT_IN_IRIS.sub(lambda found: quote(found[0]), text.strip())))
    except ValueError:
        return None


def literal(value: str | float | date) -> str:
    """A Python value in N-Triples syntax. Printable text is escaped as in JSON, which is faster."""
    if isinstance(value, str):
        return encode_basestring(value) if value.isprintable() else str(Literal(value))
    if isinstance(value, bool):
        return _TRUTHS[value]
    return f'"{value}"{_SUFFIXES[type(value)]}'


def typed(text: str | None, datatype: str) -> Term | None:
    return Term(f"{literal(text)}^^{term(datatype)}") if text else None


def tagged(text: str | None, language: str | None = None) -> Term | None:
    tag = language if language and _LANGUAGE.fullmatch(language) else "en"
    return Term(f"{literal(text)}@{tag}") if text else None


def about(subject: Term, *statements: tuple[str, Any]) -> str:
    """A triple for each value, or each item of a list. Missing and empty values give none."""
    lines = ""
    for name, values in statements:
        if values is not None:
            for value in dict.fromkeys(values) if type(values) is list else (values,):
                if type(value) is Term:
                    lines += f"{subject} {term(name)} {value} .\n"
                elif value is not None and value != "":
                    lines += f"{subject} {term(name)} {literal(value)} .\n"
    return lines


class Minter:
    """IRIs under the user's base. Each depends on ids alone, so it is as stable as they are."""

    def __init__(self, base: str) -> None:
        self.base = base if base.endswith(("/", "#", ":")) else f"{base}/"
        try:
            NamedNode(f"{self.base}event/1")
        except ValueError:
            raise KBuilderError(
                f"The base IRI {base!r} is not an absolute IRI. "
                "Give one such as https://example.org/kb/."
            ) from None
        self.prefixes = PREFIXES | {kind: f"{self.base}{kind}/" for kind in _KINDS}

    def __call__(self, *path: str) -> Term:
        return Term(f"<{self.base}{'/'.join(map(_segment, path))}>")


@lru_cache(maxsize=1 << 16)
def _segment(text: str) -> str:
    return quote(text, safe="")
