"""Dynamic relationships between entities, and their temporal clusters."""

from kbuilder.store.schema.entities import ENTITY
from kbuilder.store.schema.events import EVENT
from kbuilder.store.schema.table import DATE, REAL, TEXTS, node, relationship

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

TABLES = (DYNAMIC_RELATION, CLUSTER, MEMBER_OF, SUPPORTS)
