"""Reading the user's own RDF."""

from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import Quad, RdfFormat, Store, parse
from xopen import xopen

from kbuilder.errors import KBuilderError

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def load_file(graph: Store, path: Path) -> None:
    """Add every triple to the default graph, so that a plain pattern joins it with kbuilder's."""
    graph.bulk_extend(Quad(one.subject, one.predicate, one.object) for one in file_triples(path))


def syntax_of(path: Path) -> RdfFormat:
    name = path.stem if path.suffix.lower() in _COMPRESSED else path.name
    extension = Path(name).suffix.lower()[1:]
    syntax = RdfFormat.RDF_XML if extension == "owl" else RdfFormat.from_extension(extension)
    if syntax is None:
        raise KBuilderError(
            f"The name {path} does not tell its RDF syntax. "
            "End it in .ttl, .nt, .nq, .trig, .rdf or .jsonld."
        )
    return syntax


def file_triples(path: Path) -> Iterator[Quad]:
    """Any fault refuses the file."""
    syntax = syntax_of(path)
    try:
        with xopen(path, encoding="utf-8-sig", threads=0) as file:
            base = path.absolute().as_uri()
            yield from parse(file, syntax, base_iri=base, rename_blank_nodes=True)
    except UnicodeDecodeError:
        raise KBuilderError(f"{path} is not UTF-8, as RDF must be. Save it as UTF-8.") from None
    except SyntaxError as error:
        raise KBuilderError(f"{path} is not valid {syntax.name}: {error.msg}") from None
    except (OSError, EOFError) as error:
        raise KBuilderError(
            f"Cannot read {path}: {getattr(error, 'strerror', None) or error}."
        ) from None
