"""What users attached to the graph in Neo4j, as rows, so that a copy can carry it.

Only a folder stores these rows. In Neo4j they are labels, properties, nodes and relationships.
Properties are JSON objects; store/neo4j/values.py has the encoding. A row's id is a hash of the
rest, so rows that say the same are one.
"""

from kbuilder.store.schema.table import INTEGER, TEXT, TEXTS, node

# Labels and properties that users gave to a node or a relationship of ours.
ADDITION = node(
    "Addition",
    internal=True,
    owner_table=TEXT,
    owner=TEXTS,  # its key in that table
    labels=TEXTS,
    properties=TEXT,
)

# A node of the users' that is linked to one of ours. Its id is no hash, but Neo4j's element id.
USER_NODE = node("UserNode", internal=True, labels=TEXTS, properties=TEXT)

# A relationship of the users'. An end is in one of our tables, or else in UserNode.
USER_LINK = node(
    "UserLink",
    internal=True,
    start_table=TEXT,
    start_id=TEXT,
    end_table=TEXT,
    end_id=TEXT,
    type=TEXT,
    properties=TEXT,
    copies=INTEGER,  # how many there are that differ in nothing
)

TABLES = (ADDITION, USER_NODE, USER_LINK)
