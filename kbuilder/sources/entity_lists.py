"""Reading a user's list of entities from a table or from RDF labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Store

from kbuilder.entities.entity import KINDS, ORGANISATION, OTHER, PERSON, PLACE
from kbuilder.errors import KBuilderError
from kbuilder.sources.rdf_files import load_file
from kbuilder.sources.rows import cell_text, plain_name
from kbuilder.sources.tables import TableRow, read_table
from kbuilder.text.folding import name_key

MAX_NAME = 300  # characters
MAX_IRI = 1_000

_RDF_SUFFIXES = {".ttl", ".nt", ".nq", ".trig", ".n3", ".rdf", ".owl", ".jsonld"}
_COLUMNS = {
    "name": ("name", "canonicalname", "label", "preflabel", "itemlabel", "entity", "title"),
    "variants": ("variants", "variant", "aliases", "alias", "altlabel", "altlabels", "synonyms"),
    "kind": ("kind", "type", "entitytype"),
    "iri": ("iri", "iris", "uri", "sameas", "item", "wikidata", "qid", "url"),
    "id": ("id", "entityid"),
}
_KINDS = {
    **dict.fromkeys(("per", "people", "human", "q5"), PERSON),
    **dict.fromkeys(("org", "organization", "company", "corporation", "q43229"), ORGANISATION),
    **dict.fromkeys(("loc", "gpe", "location", "country", "city", "q6256", "q515"), PLACE),
    **{kind: kind for kind in KINDS},
    "misc": OTHER,
}
# By the last part of a predicate's IRI, so that RDFS, SKOS, schema.org, FOAF and Wikidata all work.
_NAME_PREDICATES = {"prefLabel": 0, "label": 1, "name": 2}  # the lowest gives the main name
_VARIANT_PREDICATES = ("altLabel", "hiddenLabel", "alternateName")
_NOT_ENTITIES = ("class", "property", "objectproperty", "datatypeproperty", "ontology")
_ENGLISH = re.compile(r"(?:en|eng|mul)(?:-.*)?|")


class Listed(NamedTuple):
    identity: str  # the same for all rows about one entity
    name: str
    kind: str  # may be empty
    variants: list[str]
    same_as: list[str]


def read_entity_file(path: Path) -> list[Listed]:
    """The file's entities. Any fault refuses the whole file."""
    is_rdf = not _RDF_SUFFIXES.isdisjoint(suffix.lower() for suffix in path.suffixes[-2:])
    entries = combined(_from_rdf(path) if is_rdf else _from_table(path))
    if not entries:
        raise KBuilderError(
            f"{path} lists no entities. A table needs a header with `name` and rows under it; "
            "RDF needs English or untagged labels such as rdfs:label."
        )
    return entries


def combined(entries: Iterable[Listed]) -> list[Listed]:
    """One entry for each identity, with the first one's name and all the names and IRIs."""
    by_identity = defaultdict(list)
    for entry in entries:
        by_identity[entry.identity].append(entry)
    return [
        Listed(
            identity,
            same[0].name,
            next((entry.kind for entry in same if entry.kind), ""),
            sorted({name for e in same for name in (e.name, *e.variants)} - {same[0].name}),
            list(dict.fromkeys(iri for entry in same for iri in entry.same_as)),
        )
        for identity, same in by_identity.items()
    ]


def _from_table(path: Path) -> Iterator[Listed]:
    for row in read_table(path, _COLUMNS, ["name"]):
        try:
            yield _entry(row)
        except ValueError as error:
            raise row.refusal(error) from None


def _entry(row: TableRow) -> Listed:
    cells = {role: row.text(role) for role in _COLUMNS}
    name = " ".join(cells["name"].split())
    variants = [" ".join(text.split()) for text in re.split(r"[|;\n]", cells["variants"])]
    if not name_key(name):
        raise ValueError("the name is empty")
    if max(map(len, (name, *variants))) > MAX_NAME:
        raise ValueError(f"a name is longer than {MAX_NAME} characters")
    given = re.split(r"\s*[|\n]\s*|[;,]?\s+(?=<?https?:)|[;,](?=<?https?:)", cells["iri"])
    if re.match(r"<?https?://", cells["id"]):
        given.append(cells["id"])
    iris = [_iri(text) for text in given if text]
    # A `type` column may hold the user's own classes; the tagger then decides.
    kind = _KINDS.get(plain_name(cells["kind"]), "")
    if cells["kind"] and not kind and row.columns["kind"] == "kind":
        raise ValueError(f"the kind {cells['kind'][:40]} is not one of {', '.join(KINDS)}")
    identity = iris[0] if iris else f"{name_key(name)} {kind} {cells['id']}"
    return Listed(identity, name, kind, [text for text in variants if name_key(text)], iris)


def _iri(text: str) -> str:
    if re.fullmatch(r"Q\d+", text):
        return f"http://www.wikidata.org/entity/{text}"
    iri = text.removeprefix("<").removesuffix(">")
    try:
        # A prefixed name such as wd:Q76 is a valid IRI, but not the one that was meant.
        if len(iri) <= MAX_IRI and re.match(r"[\w+.-]+://|urn:|tag:", iri):
            return NamedNode(iri).value
    except ValueError:
        pass
    raise ValueError(f"{text[:80]} is not a full IRI, such as http://www.wikidata.org/entity/Q76")


def _from_rdf(path: Path) -> Iterator[Listed]:
    names: dict[str, list[tuple[int, str]]] = defaultdict(list)
    classes: dict[str, set[str]] = defaultdict(set)
    links: dict[str, set[str]] = defaultdict(set)
    load_file(graph := Store(), path)
    for quad in graph:
        subject, role, value = quad.subject, _last_part(quad.predicate), quad.object
        if not isinstance(subject, NamedNode) or len(subject.value) > MAX_IRI:
            continue
        if isinstance(value, Literal) and (role in _NAME_PREDICATES or role in _VARIANT_PREDICATES):
            name = " ".join(cell_text(value.value).split())
            if (
                _ENGLISH.fullmatch(value.language or "")
                and len(name) <= MAX_NAME
                and name_key(name)
            ):
                names[subject.value].append((_NAME_PREDICATES.get(role, 3), name))
        elif isinstance(value, NamedNode) and role in ("type", "P31"):
            classes[subject.value].add(_last_part(value).lower())
        elif isinstance(value, NamedNode) and role == "sameAs":
            links[subject.value].add(value.value)
    for iri, ranked in sorted(names.items()):
        # A Wikidata dump also names the Wikipedia article about each item.
        if classes[iri].isdisjoint((*_NOT_ENTITIES, "article")):
            name, *variants = (name for _, name in sorted(ranked))
            kinds = {_KINDS[word] for word in classes[iri] if word in _KINDS}
            kind = kinds.pop() if len(kinds) == 1 else ""
            yield Listed(iri, name, kind, variants, [iri, *sorted(links[iri])])


def _last_part(node: NamedNode) -> str:
    return node.value.rpartition("/")[2].rpartition("#")[2]
