"""The tree of event types, with how many events each has."""

from collections import Counter
from math import nextafter

from kbuilder.pipeline.events.selection import EventFilter, conditions
from kbuilder.pipeline.hiding import hidden_events
from kbuilder.pipeline.type_names import types_named
from kbuilder.records import CONFIDENT, Listing, TypeNode
from kbuilder.store import Store
from kbuilder.store.protocol import AtMost, Where
from kbuilder.store.schema import EVENT, EVENT_TYPE, HAS_TYPE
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
    own = _events_by_type(store, min_confidence)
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


def _events_by_type(store: Store, min_confidence: float) -> Counter[str]:
    """The store counts all, and then the few that do not pass. None has two asserted types."""

    def counted(where: Where) -> Counter[str]:
        return Counter(dict(store.tally(HAS_TYPE, "type", {"asserted": [True], **where}).rows()))

    passing = store.count(EVENT, conditions(store, EventFilter(min_confidence=min_confidence)))
    doubtful = store.read(EVENT, ["id"], {"confidence": AtMost(nextafter(min_confidence, -1))})
    own = counted({}) - counted({"event": hidden_events(store).union(doubtful["id"])})
    return own + Counter({ROOT: passing - own.total()})
