"""Entities, where articles mention them, and what linking keeps from one run to the next."""

from kbuilder.store.schema.articles import ARTICLE
from kbuilder.store.schema.table import BOOLEAN, INTEGER, INTEGERS, TEXT, TEXTS, node, relationship

ENTITY = node(
    "Entity",
    indexed=("identity",),
    name=TEXT,
    kind=TEXT,  # person, organisation, place or other
    variants=TEXTS,  # its other names in the articles
    same_as=TEXTS,  # IRIs that the user supplied or that GeoNames has
    listed=BOOLEAN,  # it comes from a list that the user loaded
    identity=TEXT,  # what tells it from all others, whatever its id
)

MENTIONS = relationship(
    "MENTIONS",
    {"article": ARTICLE, "entity": ENTITY},
    count=INTEGER,
    positions=INTEGERS,  # character offsets into title + "\n" + text, ascending
)

# Its id is one that an entity had before it was merged into another.
FORMER_ENTITY = node(
    "FormerEntity",
    indexed=("successor",),
    successor=TEXT,  # a current entity's id
    first_id=TEXT,  # a hash of its identity, by which it gets its id back if it stands alone again
)

# Its id is a name key. The entity that the name stands for, before lists and edits; nulls if none.
MEANING = node(
    "Meaning",
    internal=True,
    indexed=("identity",),
    identity=TEXT,
    name=TEXT,
    kind=TEXT,
    same_as=TEXTS,
    reach=INTEGER,
)

# Its id is a hash of a tagger and a name in its context.
VERDICT = node("Verdict", internal=True, percentages=INTEGERS)

# An entry of a list that the user loaded, whether or not any article mentions it.
LISTED = node(
    "Listed",
    internal=True,
    list=TEXT,
    identity=TEXT,
    name=TEXT,
    kind=TEXT,
    variants=TEXTS,
    same_as=TEXTS,
)

TABLES = (ENTITY, MENTIONS, FORMER_ENTITY, MEANING, VERDICT, LISTED)
