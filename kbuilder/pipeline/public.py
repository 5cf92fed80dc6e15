"""A store without all that is hidden, so that nothing which is built on it can show that."""

import polars as pl

from kbuilder.export.pruning import Structure, prune
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.hiding import hidden_articles, hidden_entities, hidden_events
from kbuilder.pipeline.overlay import Overlay, Patch
from kbuilder.store import Store
from kbuilder.store.schema import (
    ARTICLE,
    ENTITY,
    EVENT,
    FORMER_EVENT,
    HAPPENED_BEFORE,
    RELATIONSHIPS,
    REPORTS,
    SUB_EVENT_OF,
)
from kbuilder.store.table import Table


class Public(Overlay):
    """It holds for one revision. Chains and nesting close over the gaps, as in an export."""

    def __init__(self, store: Store) -> None:
        hidden = hidden_events(store)
        super().__init__(store, _patches(store, hidden) if hidden else {})
        self.location = "This knowledge base"  # visitors need not know the server's folders


def _patches(store: Store, hidden: set[str]) -> dict[Table, Patch]:
    shape = (SUB_EVENT_OF, REPORTS, HAPPENED_BEFORE)
    graph = EventGraph.read(store, hidden, (EVENT, *shape))
    ids = graph[EVENT]["id"].to_list()
    shown, *kept = prune(Structure(ids, *(graph[table] for table in shape)), ids, hidden)
    gone = {
        EVENT: set(ids).difference(shown),
        ARTICLE: hidden_articles(store),
        ENTITY: hidden_entities(store),
    }
    patches = {
        table: Patch(store.read(table, ["id"], {"id": own}), table.frame())
        for table, own in gone.items()
    }
    for table in RELATIONSHIPS:
        ends = {end: gone[nodes] for end, nodes in table.ends.items() if nodes in gone}
        if keys := [store.read(table, table.key, {end: own}) for end, own in ends.items()]:
            patches[table] = Patch(pl.concat(keys).unique(), table.frame())
    for table, rows in zip(shape, kept, strict=True):
        patches[table] = Patch(graph[table].select(table.key), rows)
    # Only the ids of hidden events remain, as of events that are gone.
    former = store.read(FORMER_EVENT, ["id"], {"successor": gone[EVENT]})
    ended = FORMER_EVENT.frame({"id": one} for one in gone[EVENT].union(former["id"]))
    return patches | {FORMER_EVENT: Patch(former, ended)}
