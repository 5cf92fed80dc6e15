"""Writing a stream of triples in each RDF syntax."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain
from typing import IO

from pyoxigraph import Quad, RdfFormat, parse, serialize

from kbuilder.export.terms import PREFIXES, Minter

SYNTAXES = {
    "turtle": RdfFormat.TURTLE,
    "ntriples": RdfFormat.N_TRIPLES,
    "nquads": RdfFormat.N_QUADS,
    "jsonld": RdfFormat.JSON_LD,
}
# YAGO's files write these with prefixes, and YAGO's own names relative to its base.
_TSV_SHORT_FORMS = {
    f"<{PREFIXES[prefix]}": f"{prefix}:" for prefix in ("rdf", "rdfs", "owl", "xsd", "skos")
}
_END = " .\n"
_YAGO = f"<{PREFIXES['yago']}"


def write_rdf(text: Iterable[str], syntax: str, mint: Minter, file: IO[bytes]) -> None:
    """From pieces of N-Triples. N-Quads puts them in the graph that the base IRI names."""
    if syntax == "tsv":
        file.writelines(b"".join(map(_tsv_line, lines_of(piece))) for piece in text)
    elif syntax in ("ntriples", "nquads"):
        end = f" <{mint.base}> .\n" if syntax == "nquads" else _END
        file.writelines(piece.replace(_END, end).encode() for piece in text)
    else:
        serialize(parsed(text), file, SYNTAXES[syntax], prefixes=safe_prefixes(mint.prefixes))


def parsed(text: Iterable[str]) -> Iterator[Quad]:
    return chain.from_iterable(parse(piece, RdfFormat.N_TRIPLES) for piece in text)


def lines_of(text: str) -> list[str]:
    """Each triple without its final dot."""
    return text.split(_END)[:-1]


def safe_prefixes(prefixes: Mapping[str, str]) -> dict[str, str]:
    """Without `yago`: rdflib cannot read a prefixed name that ends in a dot, as "D.C." does."""
    return {prefix: iri for prefix, iri in prefixes.items() if prefix != "yago"}


def _tsv_line(triple: str) -> bytes:
    """Fact id, subject, predicate and object. The id is a hash of the fact, so it is stable."""
    fact = "\t".join(map(_tsv_term, triple.split(" ", 2))).encode()
    return b"<id_%s>\t%s\n" % (hashlib.blake2b(fact, digest_size=10).hexdigest().encode(), fact)


@lru_cache(maxsize=1 << 10)
def _tsv_term(text: str) -> str:
    """A term in N-Triples syntax, as YAGO's TSV files have it."""
    if text.startswith('"'):
        value, mark, datatype = text.rpartition('"^^')
        return value + mark + _tsv_term(datatype) if text.endswith(">") else text
    local = text.removeprefix(_YAGO)
    if local != text and ":" not in local:  # with a colon, it would read as an absolute IRI
        return f"<{local}"
    namespace, _, local = text.partition("#")
    prefix = _TSV_SHORT_FORMS.get(f"{namespace}#")
    return prefix + local[:-1] if prefix else text
