"""A list as a table: the user's own, or an answer of Wikidata's query service."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path

import ijson

from kbuilder.entities.entity import KINDS
from kbuilder.errors import KBuilderError
from kbuilder.sources import limits
from kbuilder.sources.formats import detect_format
from kbuilder.sources.list_statements import Statements
from kbuilder.sources.list_terms import (
    CLASS_KINDS,
    EVENT,
    ITEM,
    LINKING,
    MAX_IRI,
    MAX_NAME,
    NAMING,
    ROLES,
    WIKIDATA,
    full_iri,
    point_of,
    unreadable,
)
from kbuilder.sources.opening import Input, RecordBytes
from kbuilder.sources.rdf_stream import Complaint
from kbuilder.sources.rows import Row, cell_text, plain_name
from kbuilder.sources.tables import table_rows
from kbuilder.text.english import COMPANY_SUFFIXES
from kbuilder.text.folding import name_key

# The preferred name first. Any other column may be named as in list_terms.toml.
_COLUMNS = {
    "name": ("name", "canonicalname", "label", "preflabel", "itemlabel", "entity", "title"),
    "variants": ("variants", "variant", "aliases", "alias", "altlabel", "altlabels", "synonyms"),
    "kind": ("kind", "type", "entitytype"),
    "iri": ("iri", "iris", "uri", "sameas", "item", "wikidata", "qid", "url"),
    "id": ("id", "entityid"),
}
_EXPECTED = {*chain(*_COLUMNS.values()), "itemaltlabel", "itemdescription"}
_SPARQL_RESULTS = re.compile(r'\s*\{\s*"(?:head"\s*:\s*\{|results"\s*:\s*\{\s*"bindings")')
_QUOTED = re.compile(r'"(.*)"(?:@[\w-]+|\^\^<.*>)|(.*)\^\^<.*>')  # as SPARQL's TSV has literals
_NAME_ENDINGS = {*COMPANY_SUFFIXES, "jr", "sr"}


def read_list_table(path: Path, statements: Statements, complain: Complaint) -> None:
    layouts = cache(_Layout)
    for row in _rows(Input(path, str(path))):
        try:
            if row.problem:
                raise ValueError(row.problem)
            said = list(layouts(tuple(row.cells)).statements(row))
        except ValueError as error:
            complain(row.line, str(error))
            continue
        for subject, role, value in said:
            if problem := unreadable(role, value):
                complain(row.line, problem)
            else:
                statements.add(subject, role, value)


def _rows(file: Input) -> Iterator[Row]:
    format = detect_format(file)
    if format in ("json", "jsonl"):
        with file.text() as text:
            if _SPARQL_RESULTS.match(text.read(1_000)):
                return _bindings(file)
    return table_rows(file, format, _EXPECTED)


def _bindings(file: Input) -> Iterator[Row]:
    number = 0
    with file.text() as text:
        stream = RecordBytes(lambda size: text.read(size).encode(errors="replace"), file.name)
        items = ijson.items(stream, "results.bindings.item", buf_size=limits.MEGABYTE)
        try:
            for number, bound in enumerate(items, 1):
                stream.size = 0
                try:
                    yield Row(number, {name: term["value"] for name, term in bound.items()})
                except (AttributeError, KeyError, TypeError):
                    yield Row(number, problem="it is not a row of SPARQL results")
        except ijson.JSONError:
            raise KBuilderError(
                f"{file.name} is not valid JSON after row {number}. If the query timed out, "
                "ask for fewer rows."
            ) from None


class _Layout:
    """Which column holds what."""

    def __init__(self, header: tuple[str, ...]) -> None:
        self._header = header
        written = {plain_name(column): column for column in reversed(header)}
        self._own = {
            role: written[name]
            for role, names in _COLUMNS.items()
            for name in names[::-1]
            if name in written
        }
        # The label service adds `xLabel`, `xAltLabel` and `xDescription` to any variable `x`.
        labelled = [name for name in map(plain_name, header) if f"{name}label" in written]
        item = "item" if "itemlabel" in written or not labelled else labelled[0]
        if "name" not in self._own and labelled:
            self._own |= {"name": written[f"{item}label"], "iri": written[item]}
        self._aliases = written.get(f"{item}altlabel")
        self._facts = [
            (role, written.get(term), written.get(f"{term}label"))
            for term, role in ROLES.items()
            if role not in (*NAMING, "same_as", "property") and term != item
            if term in written or f"{term}label" in written
        ]
        if description := written.get(f"{item}description"):
            self._facts.append(("description", description, None))

    def statements(self, row: Row) -> Iterator[tuple[str, str, str]]:
        if "name" not in self._own:
            raise ValueError(f"no column is called name; it has {', '.join(self._header)[:200]}")
        cells = {role: _text(row, self._own.get(role)) for role in _COLUMNS}
        name = " ".join(cells["name"].split())
        variants = [" ".join(text.split()) for text in re.split(r"[|;\n]", cells["variants"])]
        variants += _aliases(" ".join(_text(row, self._aliases).split()), name)
        if not name_key(name):
            raise ValueError("the name is empty")
        if max(map(len, (name, *variants))) > MAX_NAME:
            raise ValueError(f"a name is longer than {MAX_NAME} characters")
        given = re.split(r"\s*[|\n]\s*|[;,]?\s+(?=<?https?:)|[;,](?=<?https?:)", cells["iri"])
        if re.match(r"<?https?://", cells["id"]):
            given.append(cells["id"])
        iris = [full_iri(text) for text in given if text]
        if WIKIDATA + name in iris:  # the label service's stand-in for a missing label
            return
        kind = self._kind(cells["kind"], iris)
        subject = iris[0] if iris else f"{name_key(name)} {kind} {' '.join(cells['id'].split())}"
        yield subject, "title", name
        yield from ((subject, "variant", text) for text in variants if name_key(text))
        yield from ((subject, "same_as", iri) for iri in iris)
        if kind:
            yield subject, "class", kind
        for role, column, label_column in self._facts:
            yield from _facts(subject, role, _text(row, column), _text(row, label_column))

    def _kind(self, text: str, iris: list[str]) -> str:
        kind = CLASS_KINDS.get(plain_name(text), "")
        # A `type` column may hold the user's own classes; the tagger then decides.
        if text and plain_name(self._own["kind"]) == "kind":
            if kind not in (*KINDS, EVENT):
                raise ValueError(f"the kind {text[:40]} is not one of {', '.join(KINDS)}, event")
            if kind == EVENT and not iris:
                raise ValueError("an event needs an IRI")
        return kind if kind in (*KINDS, EVENT) else ""


def _facts(subject: str, role: str, cell: str, label: str) -> Iterator[tuple[str, str, str]]:
    cell, label = " ".join(cell.split()), " ".join(label.split())
    if point := point_of(cell):
        yield from ((subject, "latitude", point[0]), (subject, "longitude", point[1]))
    elif role in LINKING:
        for text in filter(None, map(str.strip, (cell or label).split("|"))):
            value = WIKIDATA + text if ITEM.fullmatch(text) else text.strip("<>")
            yield subject, role, value[:MAX_IRI]
            if cell and label and "|" not in cell and not ITEM.fullmatch(label):
                yield value, "called", label[:MAX_NAME]
    elif cell:
        yield subject, role, cell


def _text(row: Row, column: str | None) -> str:
    if column is None:
        return ""
    text = cell_text(row.cells[column])
    literal = _QUOTED.fullmatch(text)
    return literal[1] or literal[2] or "" if literal else text


def _aliases(cell: str, name: str) -> list[str]:
    """The service joins aliases with commas, and some hold one. No alias is the label itself.

    >>> _aliases("Paris, Texas, Paris TX, Acme, Inc.", "Paris")
    ['Paris, Texas', 'Paris TX', 'Acme, Inc.']
    """
    aliases: list[str] = []
    for piece in cell.split(", ") if cell else ():
        if aliases and (aliases[-1] == name or name_key(piece) in _NAME_ENDINGS):
            aliases[-1] += f", {piece}"
        else:
            aliases.append(piece)
    return aliases
