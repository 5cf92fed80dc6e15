"""Cypher on the embedded store, through a disposable LadybugDB copy of its public tables.

LadybugDB can lose data when it is killed while writing, so it is never the record.
"""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import ladybug

from kbuilder.errors import KBuilderError
from kbuilder.store.cypher_files import catch_up, open_view, write_view
from kbuilder.store.protocol import Store
from kbuilder.store.schema import ARTICLE
from kbuilder.store.views import View

_LONGEST_PATH = 10_000  # the default silently ends `*` at 30 hops
# LadybugDB walks every path of a `*`, even under DISTINCT. Neo4j reads this hint as a comment.
_ANY_PATH = "/* any path */"
_QUOTED = re.compile(r"""//.*|/\*(?s:.*?)\*/|`[^`]*`|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""")
# The property by any spelling, or all properties. A date's basis is compared with 'text' too.
_READS_TEXT = re.compile(r"""(?<![=>] ['"])(?<![=>]['"])\btext\b|\.\s*\*""", re.IGNORECASE)
# Read-only mode still lets COPY and EXPORT write files.
_ONE_READ = re.compile(r"\s*(MATCH|OPTIONAL|RETURN|WITH|UNWIND|CALL|EXPLAIN)\b[^;]*[;\s]*", re.I)


def query_view(store: Store, cypher: str, parameters: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Call it inside `store.reading()`."""
    if not _ONE_READ.fullmatch(_QUOTED.sub(" ", cypher)):
        raise KBuilderError(
            "The embedded store runs one reading query at a time, such as MATCH ... RETURN ..."
        )
    cypher = _QUOTED.sub(lambda part: " SHORTEST " if part[0] == _ANY_PATH else part[0], cypher)
    with_text = bool(_READS_TEXT.search(cypher)) or "text" in parameters.values()
    view = View(
        f"{'text' if with_text else 'cypher'}-{ladybug.__version__}",
        partial(write_view, store, with_text=with_text),
        partial(catch_up, store, with_text=with_text),
        lacks_hidden=False,
    )
    try:
        with ExitStack() as stack:
            if (database := store.cached_view(view, open_view)) is None:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()), "view")
                view.write(folder)
                database = open_view(folder)
            stack.enter_context(closing(database))
            connection = stack.enter_context(closing(ladybug.Connection(database)))
            connection.execute(f"CALL var_length_extend_max_depth={_LONGEST_PATH}")
            result = connection.execute(cypher, dict(parameters))
            assert not isinstance(result, list)
            names, rows = result.get_column_names(), result.get_all()
    except (RuntimeError, OSError) as error:
        raise KBuilderError(f"Cypher failed: {error}") from error
    articles = list(_articles_in(rows))
    texts = dict(store.read(ARTICLE, ("id", "text"), {"id": {a["id"] for a in articles}}).rows())
    for article in articles:
        article["text"] = texts[article["id"]]
    return [dict(zip(names, map(_plain, row), strict=True)) for row in rows]


def _articles_in(value: Any) -> Iterator[dict[str, Any]]:
    """Whole nodes, which get their text from the store, since most views lack it."""
    match value:
        case {"_LABEL": ARTICLE.name, "_ID": _}:
            yield value
        case dict():
            yield from _articles_in([*value.values()])
        case list():
            for item in value:
                yield from _articles_in(item) if isinstance(item, dict | list) else ()


def _plain(value: Any) -> Any:
    """A value as Neo4j would give it."""
    match value:
        case Decimal():
            return int(value) if value == int(value) else float(value)
        case {"_NODES": nodes, "_RELS": links}:
            return {"nodes": _plain(nodes), "relationships": _plain(links)}
        case {"_LABEL": _}:
            return {k: _plain(v) for k, v in value.items() if v is not None and k[0] != "_"}
        case dict():
            return {name: _plain(item) for name, item in value.items()}
        case list():
            return [_plain(item) for item in value]
    return value
