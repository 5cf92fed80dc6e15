"""Labelled texts to train categories on, from a table or a MediaWiki export."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from kbuilder.errors import KBuilderError
from kbuilder.sources.articles import FIELDS
from kbuilder.sources.formats import detect_format
from kbuilder.sources.opening import Input
from kbuilder.sources.rows import cell_text
from kbuilder.sources.tables import read_table
from kbuilder.text.markup import without_entities, without_markup
from kbuilder.types.head_words import synset_of
from kbuilder.types.training import Example

LONGEST_NAME = 255  # MediaWiki's own limit

_LABELS = ("category", "categories", "label", "labels", "eventtype", "types", "type", "class")
_COLUMNS = {"category": _LABELS, **{role: FIELDS[role] for role in ("title", "text", "summary")}}
_SEPARATOR = re.compile(r"[;|\n]")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
# Wikipedia files people and firms under these. Their pages tell of lives, not of such events.
_NOT_OF_EVENTS = re.compile(r"\d\S*(?: century)?(?: BC)? (?:births|deaths|(?:dis)?establishments)")


def read_examples(path: Path, encoding: str | None = None) -> Iterator[Example]:
    if detect_format(Input(path, str(path), encoding)) == "mediawiki":
        from kbuilder.sources.mediawiki import read_pages

        for page in read_pages(path):
            names = (name for name in page.categories if not _NOT_OF_EVENTS.match(name))
            yield Example(page.title, page.text, _tidy(names, f"{path}, page {page.title}"))
        return
    roles: set[str] = set()
    header: tuple[str, ...] = ()
    for row in read_table(path, _COLUMNS, encoding=encoding):
        roles, header = roles | row.cells.keys(), row.header
        yield Example(
            without_entities(row.text("title")),
            without_markup(row.text("text") or row.text("summary")),
            _tidy(_names(row.cells.get("category")), row.place),
        )
    if header and not (roles > {"category"}):
        wanted = "text" if "category" in roles else "category"
        raise KBuilderError(
            f"{path} has no column named {wanted}. Rename one of: {', '.join(header[:10])}."
        )


def _names(value: object) -> list[str]:
    if isinstance(value, list):
        return list(map(cell_text, value))
    text = cell_text(value)
    if text.startswith("[") and text.endswith("]"):  # a list as pandas writes it to CSV
        return ["".join(quoted) for quoted in _QUOTED.findall(text)]
    return [name for part in _SEPARATOR.split(text) for name in _split_at_commas(part)]


def _split_at_commas(text: str) -> list[str]:
    """`flood, storm` is two names, and `Fires in Paris, Texas` is one."""
    parts = text.split(",")
    return parts if len(parts) > 1 and all(map(synset_of, parts)) else [text]


def _tidy(names: Iterable[str], place: str) -> list[str]:
    tidy = [" ".join(cell_text(name).replace("_", " ").split()) for name in names]
    if any(len(name) > LONGEST_NAME for name in tidy):
        raise KBuilderError(
            f"{place}: a category's name is longer than {LONGEST_NAME} characters. "
            "Separate names with ; or |."
        )
    return [name for name in tidy if name]
