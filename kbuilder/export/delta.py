"""What turns one export into another, as SPARQL Update or as JSON Lines.

A delta never repeats what it takes away, since that may have been hidden or retracted. It names
the subjects and properties to empty, and then gives their values.
"""

import json
import re
from collections.abc import Iterable
from hashlib import blake2b
from typing import IO

import polars as pl

from kbuilder.core.shelf import Shelf
from kbuilder.export.content import Content
from kbuilder.export.jsonl import json_lines
from kbuilder.export.syntaxes import lines_of
from kbuilder.export.terms import Minter, literal, term

_ROWS_A_STATEMENT = 1_000
_PAIR = ("subject", "property")
_ESCAPE = re.compile(r"\\\\([uU])?|\\u(\w{4})")


def write_update(
    pieces: Iterable[tuple[pl.DataFrame, pl.DataFrame]], mint: Minter, file: IO[bytes]
) -> None:
    """A piece has the triples of some things, before and after. Applying it twice does no harm."""

    def write(template: str, rows: pl.DataFrame, line: str) -> None:
        lines = rows.sort(rows.columns).select(pl.format(line, *rows.columns))
        for some in lines.iter_slices(_ROWS_A_STATEMENT):
            statement = template.format("\n".join(some.to_series()))
            file.write(_ESCAPE.sub(_unmistakable, statement).encode() + b" ;\n")

    subject, articles = pl.col("subject"), f"{mint.base}article/"
    # Other bases' subjects may have the user's own values too, and an entity other events.
    is_shared = ~subject.str.starts_with(f"<{mint.base}") | (
        subject.str.starts_with(f"<{mint.base}entity/")
        & pl.col("value").str.starts_with(f"<{mint.base}event/")
    )
    inserted = Shelf()  # until all is deleted, since an id may pass from one piece to another
    for before, after in pieces:
        gone, come = lacking(before, after), lacking(after, before)
        # The IRI of an article may be its address, so one that goes is found by what it lacks.
        stays = subject.is_in(after["subject"].implode())
        is_withdrawn = subject.str.starts_with(f"<{articles}") & ~stays
        emptied = gone.filter(~is_shared, ~is_withdrawn).select(_PAIR).unique()
        write("DELETE DATA {{\n{}\n}}", gone.filter(is_shared), "{} {} {} .")
        write(
            "DELETE {{ ?s ?p ?o }} WHERE {{ VALUES (?s ?p) {{\n{}\n}} ?s ?p ?o }}",
            emptied,
            "({} {})",
        )
        rows = pl.concat([come, after.join(emptied, on=_PAIR, how="semi")]).unique()
        inserted.add(rows.sort(rows.columns))
    for rows in inserted:
        write("INSERT DATA {{\n{}\n}}", rows, "{} {} {} .")
    file.write(
        f"DELETE {{ ?article ?p ?o }} WHERE {{\n"
        f"  {{ SELECT ?article WHERE {{ ?article a {term('schema:NewsArticle')}\n"
        f"    FILTER STRSTARTS(STR(?article), {literal(articles)})\n"
        f"    FILTER NOT EXISTS {{ ?event {term('prov:wasDerivedFrom')} ?article }} }} }}\n"
        "  ?article ?p ?o\n}\n".encode()
    )


def write_jsonl_changes(old: Content, new: Content, file: IO[bytes]) -> None:
    """A line that deletes each event that is gone, and one that puts each new or changed one."""
    before, staying = {id: _digest(line) for id, line in json_lines(old)}, set(new.event_ids)
    for gone in (id for id in before if id not in staying):
        file.write(json.dumps({"op": "delete", "id": gone}).encode() + b"\n")
    for id, line in json_lines(new):
        if before.get(id) != _digest(line):
            file.write(b'{"op": "put", ' + line[1:])


def as_terms(text: Iterable[str]) -> pl.DataFrame:
    """Frame[subject, property, value] of N-Triples, whose terms SPARQL reads too."""
    terms = pl.Series(lines_of("".join(text)), dtype=pl.String).str.splitn(" ", 3)
    return terms.struct.rename_fields([*_PAIR, "value"]).struct.unnest()


def lacking(triples: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The triples that are not among the others."""
    return triples.join(others, on=triples.columns, how="anti")


def _digest(line: bytes) -> bytes:
    return blake2b(line, digest_size=16).digest()


def _unmistakable(escape: re.Match[str]) -> str:
    """SPARQL lets a parser expand code points first, even where the backslash is a user's text."""
    letter, digits = escape.groups()
    if digits:
        return f"\\U0000{digits}"
    return f"\\\\\\U{ord(letter):08X}" if letter else escape[0]
