"""RDF as a stream of triples. In N-Triples and Turtle, a bad line costs that line alone.

The parser does not find its feet again after a fault, so it gets the text in blocks. A block that
it accepts ended where a statement does. One that it refuses is cut into statements.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from pyoxigraph import NamedNode, Quad, RdfFormat, parse

from kbuilder.sources import limits
from kbuilder.sources.opening import Input, undecoded
from kbuilder.sources.rdf_files import file_triples, syntax_of

Complaint = Callable[[int, str], None]  # takes a line's number, and what is wrong with it

_BLOCK = 1 << 16  # characters
_BY_LINE = (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS)
_LINE_END = re.compile(r"(?P<end>\n)")
# A full stop, and all that may hold one that ends no statement. A long string may be cut short.
_TURTLE = re.compile(
    r"""("{3}|'{3})(?:\\.|.)*?(?:\1|\Z)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|<[^<>\n]*>"""
    r"|\#[^\n]*|\\.|(?P<end>\.(?=[\s#]))",
    re.DOTALL,
)
_LAST_LINE = re.compile(r"\.\s*(?:#.*)?$")
_POSITION = re.compile(r"^Parser error [^:]*: ")


def stream_triples(path: Path, complain: Complaint) -> Iterator[Quad]:
    syntax = syntax_of(path)
    if syntax not in (*_BY_LINE, RdfFormat.TURTLE):
        yield from file_triples(path)
        return
    parser = _Parser(syntax, path.absolute().as_uri(), complain)
    with Input(path, str(path), "utf-8-sig").text() as text:
        rest, line = "", 1
        while block := _block(text, len(rest)):
            block = rest + block
            if len(block) > limits.RECORD_BYTES:
                raise limits.record_too_large(str(path), line)
            triples, rest = parser.whole_statements(block, line)
            yield from triples
            line += block.count("\n") - rest.count("\n")
        yield from parser.statement(rest, line)


def _block(text: TextIO, unfinished: int) -> str:
    """Whole lines, up to one that seems to end a statement."""
    lines = [text.read(max(_BLOCK, unfinished))]  # doubling keeps an endless statement linear
    size = 0
    while size < _BLOCK and (line := text.readline(limits.RECORD_BYTES)):
        lines.append(line)
        size += len(line)
        if _LAST_LINE.search(line[-200:]):
            break
    return "".join(lines).replace("\n\ufeff", "\n")  # files joined by `cat` keep their marks


class _Parser:
    """Parses piece after piece, and remembers the prefixes."""

    def __init__(self, syntax: RdfFormat, base: str, complain: Complaint) -> None:
        self._syntax, self._base, self._complain = syntax, base, complain
        self._prefixes = ""

    def whole_statements(self, block: str, line: int) -> tuple[list[Quad], str]:
        """Their triples, and the text that follows the last."""
        with suppress(SyntaxError):
            return self._parsed(block), ""
        triples, start = [], 0
        for token in (_LINE_END if self._syntax in _BY_LINE else _TURTLE).finditer(block):
            if token["end"]:
                triples += self.statement(block[start : token.end()], line)
                line += block.count("\n", start, token.end())
                start = token.end()
        return triples, block[start:]

    def statement(self, text: str, line: int) -> list[Quad]:
        """What can be saved of one statement."""
        try:
            return self._parsed(text)
        except SyntaxError as error:
            lines = text.rstrip().split("\n")
            at = min(error.lineno or 1, len(lines)) - 1
            reason = _POSITION.sub("", error.msg)[:200]
        if undecoded(text) or "\0" in text:
            reason = "it is not UTF-8, as RDF must be"
        with suppress(SyntaxError):
            triples = self._parsed(text, lenient=True)
            self._complain(line + at, reason)
            return list(filter(_has_valid_iris, triples))
        # A line that lacks its end is noticed only on the next.
        before = next((n for n in reversed(range(at)) if lines[n].strip()), at)
        for bad in (before, at):
            others = [*lines[:bad], "." * (bad == len(lines) - 1), *lines[bad + 1 :]]
            with suppress(SyntaxError):
                triples = self._parsed("\n".join(others))
                self._complain(line + bad, reason)
                return triples
        self._complain(line + at, reason)
        return []

    def _parsed(self, text: str, *, lenient: bool = False) -> list[Quad]:
        content = (self._prefixes + text).encode(errors="surrogateescape")
        parser = parse(content, self._syntax, base_iri=self._base, lenient=lenient)
        triples = list(parser)
        if not lenient:
            self._base = parser.base_iri or self._base
            self._prefixes = "".join(
                f"@prefix {name}: <{iri}> . " for name, iri in parser.prefixes.items()
            )
        return triples


def _has_valid_iris(triple: Quad) -> bool:
    try:
        for term in (triple.subject, triple.predicate, triple.object):
            if isinstance(term, NamedNode):
                NamedNode(term.value)
    except ValueError:
        return False
    return True
