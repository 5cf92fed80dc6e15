"""The WordNet event taxonomy."""

from kbuilder.store.schema.table import TEXT, TEXTS, node, relationship

EVENT_TYPE = node(
    "EventType",  # its id is a WordNet 3.0 synset, such as 07428954-n
    name=TEXT,  # the first lemma, with spaces
    lemmas=TEXTS,
)

SUBCLASS_OF = relationship("SUBCLASS_OF", {"type": EVENT_TYPE, "parent": EVENT_TYPE})

TABLES = (EVENT_TYPE, SUBCLASS_OF)
