"""What has been done to a knowledge base: builds and users' edits."""

from kbuilder.store.schema.table import BOOLEAN, INTEGER, TEXT, TEXTS, node

BUILD = node(
    "Build",  # its id is its number, as text
    number=INTEGER,
    finished_at=TEXT,  # ISO 8601, UTC
    full=BOOLEAN,
    articles=INTEGER,  # how many were new, corrected or retracted; in a full build, all
    version=TEXT,  # of kbuilder
    settings=TEXT,  # a JSON object
    models=TEXTS,
)

# What the last build did to the events of the one before, except the hidden ones.
CHANGE = node(
    "Change",  # its id is the event's
    internal=True,
    change=TEXT,  # new, grown, shrunk, changed, merged, split or gone
    name=TEXT,
    reports_before=INTEGER,
    reports=INTEGER,
    other=TEXT,  # id of the event that it merged into, or split from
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

# Shares its article's id. Articles that were first built before any edit have none.
ARRIVAL = node("Arrival", internal=True, edits=INTEGER)  # how many had been made by then

# Shares its edit's id, and lasts until the next build. pipeline/events/reversal.py explains it.
REVERSAL = node("Reversal", internal=True, events=TEXTS, rows=TEXT)

# Small named facts about the store, such as why a full build is due.
NOTE = node("Note", internal=True, value=TEXT)

TABLES = (BUILD, CHANGE, EDIT, ARRIVAL, REVERSAL, NOTE)
