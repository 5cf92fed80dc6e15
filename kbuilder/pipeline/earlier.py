"""A store as it was, from the rows that the journal kept."""

from collections.abc import Mapping

import polars as pl

from kbuilder.pipeline.event_graph import OWNERS
from kbuilder.pipeline.overlay import Overlay, Patch
from kbuilder.pipeline.past.images import EXISTED, unpacked
from kbuilder.store import Store
from kbuilder.store.protocol import AtLeast, Where
from kbuilder.store.schema import (
    CLUSTER,
    DYNAMIC_RELATION,
    EVENT,
    FORMER_EVENT,
    JOURNAL,
    NAMED_TABLES,
)
from kbuilder.store.table import Table


class Earlier(Overlay):
    """`images` are the rows as they were, one for each key that has been written since."""

    def __init__(self, store: Store, images: Mapping[Table, pl.DataFrame]) -> None:
        patches = {
            table: Patch(rows.select(table.key), table.conform(rows.filter(EXISTED)))
            for table, rows in images.items()
        }
        super().__init__(store, patches)

    def written(self, table: Table) -> pl.DataFrame:
        """The keys of the rows that may differ from today's."""
        patch = self.patches.get(table)
        if patch is None:
            return table.frame().select(table.key)
        return self.base.read(table, table.key) if patch.gone is None else patch.gone

    def written_events(self) -> set[str]:
        """Those that a written row belongs to, or leads to."""
        events = set(self.written(EVENT)["id"])
        for table in OWNERS:
            for end, nodes in table.ends.items():
                if nodes is EVENT:
                    events.update(self.written(table)[end].unique())
        return events


def as_of(store: Store, build: int) -> Earlier:
    """The store as a build left it, but for articles' text and all that has been retracted."""
    if not build:
        before_all = Earlier(store, {})
        tables = (*OWNERS, FORMER_EVENT, DYNAMIC_RELATION, CLUSTER)
        before_all.patches = {table: Patch(None, table.frame()) for table in tables}
        return before_all
    return before_entries(store, {"build": AtLeast(build)})


def before_entries(store: Store, where: Where) -> Earlier:
    """The store as it was before these entries of the journal, which have to be its last."""
    images, entries = {}, store.read(JOURNAL, where=where)
    for (name,), own in entries.partition_by("of", as_dict=True).items():
        table = NAMED_TABLES[str(name)]
        rows = pl.concat(unpacked(table, text) for text in own["rows"])
        images[table] = rows.unique(table.key, keep="first")
    return Earlier(store, images)
