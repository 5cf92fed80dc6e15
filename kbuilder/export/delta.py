"""What turns one export into another, as SPARQL Update or as JSON Lines.

A delta never repeats what it takes away, since that may have been hidden or retracted. It names
the subjects and properties to empty, and then gives their values.
"""

import io
import json
import re
from collections.abc import Iterable
from itertools import islice
from typing import IO

import polars as pl
from pyoxigraph import Quad, RdfFormat, serialize

from kbuilder.export.content import Content
from kbuilder.export.jsonl import write_jsonl
from kbuilder.export.terms import Minter, literal, term

_ROWS_A_STATEMENT = 1_000
_QUADS_AT_ONCE = 100_000
_PAIR = ("subject", "property")
_ESCAPE = re.compile(r"\\\\([uU])?|\\u(\w{4})")


def write_update(old: Iterable[Quad], new: Iterable[Quad], mint: Minter, file: IO[bytes]) -> None:
    """Applying it twice does no harm."""
    before, after = _triples(old), _triples(new)
    gone = before.join(after, on=before.columns, how="anti")
    come = after.join(before, on=before.columns, how="anti")
    subject, articles = pl.col("subject"), f"{mint.base}article/"
    is_own = subject.str.starts_with(f"<{mint.base}")
    # The IRI of an article may be its address, so one that goes is found by what it lacks.
    is_withdrawn = subject.str.starts_with(f"<{articles}") & ~subject.is_in(
        after["subject"].implode()
    )
    emptied = gone.filter(is_own & ~is_withdrawn).select(_PAIR).unique()
    inserted = pl.concat([come, after.join(emptied, on=_PAIR, how="semi")]).unique()
    statements = [
        # Other bases' subjects may have the user's own values too.
        *_statements("DELETE DATA {{\n{}\n}}", gone.filter(~is_own), "{} {} {} ."),
        *_statements(
            "DELETE {{ ?s ?p ?o }} WHERE {{ VALUES (?s ?p) {{\n{}\n}} ?s ?p ?o }}",
            emptied,
            "({} {})",
        ),
        *_statements("INSERT DATA {{\n{}\n}}", inserted, "{} {} {} ."),
        f"DELETE {{ ?article ?p ?o }} WHERE {{\n"
        f"  {{ SELECT ?article WHERE {{ ?article a {term('schema:NewsArticle')}\n"
        f"    FILTER STRSTARTS(STR(?article), {literal(articles)})\n"
        f"    FILTER NOT EXISTS {{ ?event {term('prov:wasDerivedFrom')} ?article }} }} }}\n"
        "  ?article ?p ?o\n}",
    ]
    file.write(_ESCAPE.sub(_unmistakable, " ;\n".join(statements)).encode() + b"\n")


def write_jsonl_changes(old: Content, new: Content, file: IO[bytes]) -> None:
    """A line that deletes each event that is gone, and one that puts each new or changed one."""
    before, after = _lines(old), _lines(new)
    gone = [json.dumps({"op": "delete", "id": one}).encode() for one in before if one not in after]
    put = [b'{"op": "put", ' + line[1:] for one, line in after.items() if before.get(one) != line]
    file.writelines(line + b"\n" for line in (*gone, *put))


def _lines(content: Content) -> dict[str, bytes]:
    write_jsonl(content, file := io.BytesIO())
    return {json.loads(line)["id"]: line for line in file.getvalue().splitlines()}


def _triples(quads: Iterable[Quad]) -> pl.DataFrame:
    """Terms as N-Triples writes them, which SPARQL reads too."""
    batches, stream = [pl.Series([], dtype=pl.String)], iter(quads)
    while text := serialize(islice(stream, _QUADS_AT_ONCE), format=RdfFormat.N_TRIPLES):
        batches.append(pl.Series(text.decode().removesuffix(" .\n").split(" .\n")))
    terms = pl.concat(batches).str.splitn(" ", 3).struct.rename_fields([*_PAIR, "value"])
    return terms.struct.unnest()


def _unmistakable(escape: re.Match[str]) -> str:
    """SPARQL lets a parser expand code points first, even where the backslash is a user's text."""
    letter, digits = escape.groups()
    if digits:
        return f"\\U0000{digits}"
    return f"\\\\\\U{ord(letter):08X}" if letter else escape[0]


def _statements(template: str, rows: pl.DataFrame, line: str) -> list[str]:
    lines = rows.sort(rows.columns).select(pl.format(line, *rows.columns))
    return [
        template.format("\n".join(some.to_series()))
        for some in lines.iter_slices(_ROWS_A_STATEMENT)
    ]
