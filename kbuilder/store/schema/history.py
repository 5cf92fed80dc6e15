"""What has been done to a knowledge base: builds and users' edits."""

from kbuilder.store.schema.table import BOOLEAN, INTEGER, TEXT, TEXTS, node

BUILD = node(
    "Build",  # its id is its number, as text
    number=INTEGER,
    finished_at=TEXT,  # ISO 8601, UTC
    full=BOOLEAN,
    articles=INTEGER,  # how many it grouped
    version=TEXT,  # of kbuilder
    settings=TEXT,  # a JSON object
    models=TEXTS,
)

EDIT = node(
    "Edit",  # its id is its number, as text
    internal=True,
    number=INTEGER,
    made_at=TEXT,  # ISO 8601, UTC
    action=TEXT,  # a verb and what it acts on, such as merge-events or block-entity
    summary=TEXT,  # the edit in words
    arguments=TEXT,  # a JSON object, in terms that outlast ids: article ids and names
    undone=BOOLEAN,
)

# Small named facts about the store, such as why a full build is due.
NOTE = node("Note", internal=True, value=TEXT)

TABLES = (BUILD, EDIT, NOTE)
