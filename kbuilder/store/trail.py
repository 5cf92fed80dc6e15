"""The trail: which rows the latest commits changed, so that copies of a store can catch up.

Each commit adds a step, which leads from the revision before it to its own. A commit that is too
large, that the journal does not know, or that must leave nothing behind, removes all steps.
"""

import json
import uuid
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from kbuilder.store.changes import Changes
from kbuilder.store.protocol import Store
from kbuilder.store.schema import ARTICLE, BUILD, EVENT, JOURNAL, PUBLIC, TRAIL
from kbuilder.store.table import TEXT, Table

MOST_KEYS = 100_000  # in all steps together
MOST_STEPS = 200

_FOLLOWED = (*PUBLIC, JOURNAL)


class Step(NamedTuple):
    id: str
    next: str
    size: int
    hides: bool


@dataclass(frozen=True)
class Changed:
    """What some commits in a row have changed."""

    hides: bool  # whether something that was shown before them may be hidden now
    _steps: list[dict[str, dict[str, list[str]]]]

    def keys(self, table: Table) -> pl.DataFrame:
        """Of the rows that were written or deleted, also along with a node."""
        empty = pl.DataFrame(schema=dict.fromkeys(table.key, TEXT))
        own = (pl.DataFrame(step[table.name]) for step in self._steps if table.name in step)
        keys = pl.concat([empty, *own]).unique().sort(table.key)
        return keys.with_columns(
            pl.col(name).str.to_date("%F") for name in table.key if table.columns[name] != TEXT
        )

    def ids(self, nodes: Table, *tables: Table) -> set[str]:
        """The ids of these nodes in the keys of those tables."""
        return {
            id_
            for table in tables
            for column, end in (table.ends or {"id": table}).items()
            if end is nodes
            for id_ in self.keys(table)[column]
        }


def changed_since(store: Store, revision: str) -> Changed | None:
    """None if the trail does not reach back to it. Call it inside `store.reading()`."""
    if (steps := ways_to(store, store.revision()).get(revision)) is None:
        return None
    texts = store.read(TRAIL, ["changed"], {"id": [step.id for step in steps]})["changed"]
    return Changed(any(step.hides for step in steps), [json.loads(text) for text in texts])


def ways_to(store: Store, revision: str) -> dict[str, list[Step]]:
    """The steps to it from each revision that has any, the nearest first."""
    leading = {row[1]: Step(*row) for row in store.read(TRAIL, Step._fields).rows()}
    ways: dict[str, list[Step]] = {revision: []}
    while step := leading.pop(revision, None):
        ways[step.id], revision = [step, *ways[revision]], step.id
    return ways


def stage_step(store: Store, changes: Changes) -> str:
    """Add their own step to the changes, and return the revision that they lead to."""
    revision, kept = uuid.uuid4().hex, []
    if (keys := _changed_keys(store, changes)) is not None:
        step = {
            "id": (last := store.revision()),
            "next": revision,
            "size": (size := sum(rows.height for rows in keys.values())),
            "hides": any(rows["hidden"].any() for rows in changes.batches_to_put(EVENT)),
            "changed": json.dumps(
                {t.name: rows.cast(TEXT).to_dict(as_series=False) for t, rows in keys.items()}
            ),
        }
        kept = [
            start
            for start, way in ways_to(store, last).items()
            if len(way) < MOST_STEPS and size + sum(one.size for one in way) <= MOST_KEYS
        ]
        changes.put(TRAIL, TRAIL.frame([step] if kept else []))
    stored = store.read(TRAIL, ["id"])
    changes.delete(TRAIL, stored.filter(~pl.col("id").is_in(pl.Series(kept, dtype=TEXT).implode())))
    return revision


def _changed_keys(store: Store, changes: Changes) -> dict[Table, pl.DataFrame] | None:
    """None if nothing can follow them."""
    if (
        (changes.touching(_FOLLOWED) and not changes.is_journaled)
        or sum(map(changes.count_to_put, _FOLLOWED)) > MOST_KEYS
        or changes.keys_to_delete(ARTICLE).height
        or not store.count(BUILD)
    ):
        return None
    deleted = {table: changes.keys_to_delete(table) for table in changes.touching(_FOLLOWED)}
    parts = {
        table: [gone, *(rows.select(table.key) for rows in changes.batches_to_put(table))]
        for table, gone in deleted.items()
    }
    for table in _FOLLOWED:
        for end, nodes in table.ends.items():
            if nodes in deleted and (ids := deleted[nodes]["id"].to_list()):
                parts.setdefault(table, []).append(store.read(table, table.key, {end: ids}))
    found = {table: pl.concat(own).unique() for table, own in parts.items()}
    return {table: keys for table, keys in found.items() if keys.height}
