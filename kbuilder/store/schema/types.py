"""The WordNet event taxonomy, and the categories that the user trained."""

from kbuilder.store.schema.table import INTEGER, INTEGERS, TEXT, TEXTS, node, relationship

EVENT_TYPE = node(
    "EventType",  # its id is a WordNet 3.0 synset, such as 07428954-n
    name=TEXT,  # the lemma that news uses
    lemmas=TEXTS,  # in WordNet's order, with spaces
)

SUBCLASS_OF = relationship("SUBCLASS_OF", {"type": EVENT_TYPE, "parent": EVENT_TYPE})

TRAINED_CATEGORY = node(
    "TrainedCategory",  # its id is its name
    internal=True,
    type=TEXT,  # a synset's id
    examples=INTEGER,
    stems=TEXTS,
    shares=INTEGERS,  # of each stem in the examples, in millionths
)

TABLES = (EVENT_TYPE, SUBCLASS_OF, TRAINED_CATEGORY)
