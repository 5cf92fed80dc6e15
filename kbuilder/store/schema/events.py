"""Events and everything said about them."""

from kbuilder.store.schema.articles import ARTICLE
from kbuilder.store.schema.entities import ENTITY
from kbuilder.store.schema.table import (
    BOOLEAN,
    DATE,
    INTEGER,
    REAL,
    TEXT,
    TEXTS,
    node,
    relationship,
)
from kbuilder.store.schema.types import EVENT_TYPE

# Exports and listings keep events from this confidence up, unless asked for all.
CONFIDENT = 0.5

EVENT = node(
    "Event",
    indexed=("popularity", "start_date"),  # the orders of a listing
    name=TEXT,
    start_date=DATE,
    end_date=DATE,
    date_basis=TEXT,  # text or publication
    date_precision=TEXT,  # day, month or year
    date_sentence=TEXT,  # the sentence that gave the date; null if the basis is publication
    planned=BOOLEAN,
    first_report=DATE,
    last_report=DATE,
    reports=INTEGER,  # articles, with those of its parts that are not hidden
    sources=INTEGER,  # independent sources among them
    confidence=REAL,
    bits=REAL,  # code length saved by forming it
    popularity=REAL,
    keywords=TEXTS,
    hidden=BOOLEAN,  # by the user: no listing or export shows it
    build=TEXT,  # id of the build that last changed it
)

REPORTS = relationship(
    "REPORTS",
    {"article": ARTICLE, "event": EVENT},
    centrality=REAL,  # 0 to 1: how typical of the event the article is
    copy_of=TEXT,  # id of the article that this one syndicates, or null
)
PARTICIPATED_IN = relationship(
    "PARTICIPATED_IN", {"entity": ENTITY, "event": EVENT}, involvement=REAL
)
HAS_TYPE = relationship("HAS_TYPE", {"event": EVENT, "type": EVENT_TYPE}, score=REAL)
HAPPENED_BEFORE = relationship("HAPPENED_BEFORE", {"earlier": EVENT, "later": EVENT})
SUB_EVENT_OF = relationship("SUB_EVENT_OF", {"part": EVENT, "whole": EVENT})

# Its id is one that an event once had.
FORMER_EVENT = node("FormerEvent", successor=TEXT)  # a current event's id; null if it is gone

TABLES = (EVENT, REPORTS, PARTICIPATED_IN, HAS_TYPE, HAPPENED_BEFORE, SUB_EVENT_OF, FORMER_EVENT)
