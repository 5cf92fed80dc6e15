"""The layouts of data/layouts.toml: which one a row has, and what that says of its cells."""

import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from kbuilder.resources import DATA
from kbuilder.sources.rows import cell_text, plain_name
from kbuilder.sources.urls import site
from kbuilder.text.markup import blog_text
from kbuilder.text.mending import unspaced
from kbuilder.text.outlets import without_outlet

# Each gets the field's value and all the fields.
MENDERS: dict[str, Callable[[str, Mapping[str, str]], str]] = {
    "spaced punctuation": lambda title, _: unspaced(" ".join(title.split())),
    "outlet at the end": lambda title, fields: without_outlet(title, fields["source"]),
    "blog post": lambda text, _: blog_text(text),
    "site of the URL": lambda source, fields: source or site(fields["url"]),
}


@dataclass(frozen=True, eq=False)
class Layout:
    name: str
    marks: Sequence[str]
    within: Sequence[str] = ()
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    only: Mapping[str, Sequence[str]] = field(default_factory=dict)
    extra: Mapping[str, str] | None = None
    mend: Mapping[str, str] = field(default_factory=dict)

    def passes_over(self, cells: Mapping[str, Any]) -> bool:
        written = _by_plain_name(tuple(cells))
        return any(
            cell_text(cells[written[name]]).lower() not in values
            for column, values in self.only.items()
            if (name := plain_name(column)) in written
        )

    def flattened(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        """With the values that `columns` finds inside objects moved to columns of their own."""
        flat = dict(cells)
        for paths in self.columns.values():
            for path in paths:
                outer, _, inner = path.partition(".")
                if inner and (found := list(_values_at(flat.get(outer), inner))):
                    flat[path] = found[0] if len(found) == 1 else found
                    if isinstance(flat[outer], Mapping):
                        moved = inner.partition(".")[0]
                        flat[outer] = {k: v for k, v in flat[outer].items() if k != moved} or None
        return flat

    def kept(self, cells: dict[str, Any]) -> dict[str, Any]:
        """Of the cells that no field took"""
        if self.extra is None:
            return cells
        return {name: cells.get(column) for name, column in self.extra.items()}


_DESCRIBED = tomllib.loads((DATA / "layouts.toml").read_text(encoding="utf-8"))
LISTS, WRAPPERS = frozenset(_DESCRIBED["lists"]), frozenset(_DESCRIBED["wrappers"])
LAYOUTS = [Layout(**described) for described in _DESCRIBED["layout"]]
PLAIN = Layout("any other table", ())


@lru_cache(maxsize=256)
def layout_of(columns: tuple[str, ...]) -> Layout:
    names = _by_plain_name(columns).keys()
    return next((one for one in LAYOUTS if names >= set(map(plain_name, one.marks))), PLAIN)


def records_within(answer: Mapping[str, Any]) -> list[Any]:
    """The records that an API's answer has where their layout says."""
    if dict not in map(type, answer.values()):
        return []
    return [
        record
        for layout in LAYOUTS
        for path in layout.within
        for record in _values_at(answer, path)
        if isinstance(record, dict) and layout_of(tuple(record)) is layout
    ]


@lru_cache(maxsize=256)
def _by_plain_name(columns: tuple[str, ...]) -> dict[str, str]:
    return {plain_name(column): column for column in reversed(columns)}


def _values_at(value: Any, path: str) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _values_at(item, path)
    elif not path:
        if value is not None:
            yield value
    elif isinstance(value, Mapping):
        key, _, rest = path.partition(".")
        yield from _values_at(list(value.values()) if key == "*" else value.get(key), rest)
