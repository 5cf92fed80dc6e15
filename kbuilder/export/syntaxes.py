"""Writing a stream of triples in each RDF syntax."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import IO

from pyoxigraph import NamedNode, Quad, RdfFormat, Triple, serialize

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
_YAGO = f"<{PREFIXES['yago']}"


def write_rdf(
    triples: Iterable[Triple] | Iterable[Quad], syntax: str, mint: Minter, file: IO[bytes]
) -> None:
    """N-Quads puts every triple in the graph that the base IRI names."""
    if syntax == "tsv":
        file.writelines(map(_tsv_line, triples))
    elif syntax == "nquads":
        graph = NamedNode(mint.base)
        quads = (Quad(one.subject, one.predicate, one.object, graph) for one in triples)
        serialize(quads, file, RdfFormat.N_QUADS)
    else:
        serialize(triples, file, SYNTAXES[syntax], prefixes=safe_prefixes(mint.prefixes))


def safe_prefixes(prefixes: Mapping[str, str]) -> dict[str, str]:
    """Without `yago`: rdflib cannot read a prefixed name that ends in a dot, as "D.C." does."""
    return {prefix: iri for prefix, iri in prefixes.items() if prefix != "yago"}


def _tsv_line(triple: Triple | Quad) -> bytes:
    """Fact id, subject, predicate and object. The id is a hash of the fact, so it is stable."""
    parts = (triple.subject, triple.predicate, triple.object)
    fact = "\t".join(_tsv_term(str(part)) for part in parts).encode()
    return b"<id_%s>\t%s\n" % (hashlib.blake2b(fact, digest_size=10).hexdigest().encode(), fact)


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
