"""Entities and where articles mention them."""

from kbuilder.store.schema.articles import ARTICLE
from kbuilder.store.schema.table import INTEGER, INTEGERS, TEXT, TEXTS, node, relationship

ENTITY = node(
    "Entity",
    name=TEXT,
    kind=TEXT,  # person, organisation, place or other
    variants=TEXTS,
    same_as=TEXTS,  # IRIs that the user supplied or that GeoNames has
)

MENTIONS = relationship(
    "MENTIONS",
    {"article": ARTICLE, "entity": ENTITY},
    count=INTEGER,
    positions=INTEGERS,  # character offsets into title + "\n" + text, ascending
)

TABLES = (ENTITY, MENTIONS)
