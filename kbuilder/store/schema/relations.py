"""Dynamic relationships between entities, and their temporal clusters."""

from kbuilder.store.schema.entities import ENTITY
from kbuilder.store.schema.events import EVENT
from kbuilder.store.schema.table import (
    BOOLEAN,
    DATE,
    INTEGERS,
    REAL,
    TEXT,
    TEXTS,
    node,
    relationship,
)

DYNAMIC_RELATION = relationship(
    "DYNAMIC_RELATION",
    {"first": ENTITY, "second": ENTITY},  # undirected: stored once, from the smaller id
    one_per=("start_date",),
    start_date=DATE,
    end_date=DATE,
    strength=REAL,
    articles=TEXTS,  # ids of the articles that support it
)

CLUSTER = node(
    "Cluster", start_date=DATE, end_date=DATE, confidence=REAL, popularity=REAL, keywords=TEXTS
)
MEMBER_OF = relationship("MEMBER_OF", {"entity": ENTITY, "cluster": CLUSTER}, involvement=REAL)
SUPPORTS = relationship("SUPPORTS", {"cluster": CLUSTER, "event": EVENT})

# One day of one series of attention data. It is matched to entities in each build, as they change.
ATTENTION = node(
    "Attention",
    internal=True,
    series=TEXT,
    day=DATE,
    free_text=BOOLEAN,  # the items are texts that may mention entities, not names of entities
    items=TEXTS,
    counts=INTEGERS,  # by item
)

TABLES = (DYNAMIC_RELATION, CLUSTER, MEMBER_OF, SUPPORTS, ATTENTION)
