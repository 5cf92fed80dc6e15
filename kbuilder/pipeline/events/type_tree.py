"""The tree of event types, with how many events each has."""

from collections import Counter

from kbuilder.pipeline.events.selection import EventFilter, select_events
from kbuilder.pipeline.types import types_named
from kbuilder.records import CONFIDENT, Listing, TypeNode
from kbuilder.store import Store
from kbuilder.store.schema import EVENT_TYPE, HAS_TYPE
from kbuilder.types.categories import type_name
from kbuilder.types.wordnet import ROOT, taxonomy


def type_tree(
    store: Store,
    under: str | None = None,
    min_confidence: float = CONFIDENT,
    *,
    with_unused: bool = False,
) -> Listing[TypeNode]:
    """Types in the order of a tree, the fullest branch first.

    A type with two parents comes twice, the second time as `repeated` and without its branch.
    `events` counts the events whose asserted type is this or a narrower one, and `own` only this.
    """
    events = select_events(store, EventFilter(min_confidence=min_confidence)).select(event="id")
    asserted = store.read(HAS_TYPE, ["event", "type", "asserted"]).filter("asserted")
    own = Counter(events.join(asserted, on="event", how="left")["type"].fill_null(ROOT))
    wordnet = taxonomy()
    totals = Counter(dict.fromkeys(store.read(EVENT_TYPE, ["id"])["id"] if with_unused else (), 0))
    for type, count in own.items():
        totals.update(dict.fromkeys(wordnet.above([type]), count))

    seen: set[str] = set()

    def branch(id: str, parent: str | None, depth: int) -> list[TypeNode]:
        rows = [
            TypeNode(
                id=id,
                name=type_name(id),
                parent=parent,
                depth=depth,
                events=totals[id],
                own=own[id],
                repeated=id in seen,
            )
        ]
        if id in seen:
            return rows
        seen.add(id)
        children = [child for child in wordnet.children[id] if child in totals]
        for child in sorted(children, key=lambda child: (-totals[child], type_name(child))):
            rows += branch(child, id, depth + 1)
        return rows

    first, *others = types_named(store, under) if under else [ROOT]
    rows = branch(first, None, 0)
    for top in others:
        if top in totals and top not in seen:
            rows += branch(top, None, 0)
    return Listing(TypeNode, rows)
