"""What a knowledge base holds, and what it is waiting for."""

from typing import Any

import polars as pl

from kbuilder.pipeline.staleness import drift, full_build_reason, past_builds
from kbuilder.store import Store
from kbuilder.store.schema.articles import ARTICLE, PENDING
from kbuilder.store.schema.entities import ENTITY
from kbuilder.store.schema.events import CONFIDENT, EVENT, SUB_EVENT_OF
from kbuilder.store.schema.history import EDIT
from kbuilder.store.schema.relations import CLUSTER, DYNAMIC_RELATION


def status(store: Store) -> dict[str, Any]:
    with store.reading():
        days = store.read(ARTICLE, ["published"])["published"]
        events = store.read(EVENT, ["confidence", "hidden"])
        builds = past_builds(store)
        return {
            "store": store.location,
            "articles": len(days),
            "first_published": days.min(),
            "last_published": days.max(),
            "entities": store.count(ENTITY),
            "events": len(events),
            "confident_events": len(events.filter(pl.col("confidence") >= CONFIDENT, hidden=False)),
            "super_events": store.read(SUB_EVENT_OF)["whole"].n_unique(),
            "dynamic_relations": store.count(DYNAMIC_RELATION),
            "clusters": store.count(CLUSTER),
            "edits": len(store.read(EDIT, ["undone"]).filter(undone=False)),
            "pending_articles": store.count(PENDING),
            "last_build": builds[0] if builds else None,
            "full_build_due": (full_build_reason(store) or drift(builds)) if builds else None,
        }
