"""The graph, declared once as tables. Both back ends are generated from it."""

from kbuilder.store.table import (
    BOOLEAN,
    DATE,
    INTEGER,
    INTEGERS,
    REAL,
    TEXT,
    TEXTS,
    Table,
    node,
    relationship,
)

FORMAT_VERSION = 2

# Articles, and what is read from each one alone.

ARTICLE = node(
    "Article",
    indexed=("published",),
    title=TEXT,  # may be empty
    published=DATE,  # the day where it was published
    published_at=TEXT,  # ISO 8601 with the publisher's offset; null if the input gave no time
    source=TEXT,  # may be empty
    url=TEXT,  # may be empty
    language=TEXT,  # ISO 639-1
    extra=TEXT,  # the user's other columns, as a JSON object
    digest=TEXT,  # of title, text, date, source and URL: orders articles whatever their ids
    text=TEXT,
).covering(("id", "published", "source"))

# Shares its article's id. Words, names and dates are encoded by the annotate module of that name.
ANNOTATION = node(
    "Annotation",
    internal=True,
    lead=TEXT,
    words=TEXT,
    names=TEXT,
    dates=TEXT,
    rules=INTEGER,  # the version of the rules that made it; null before they had one
)

# Shares its article's id: the article is new or corrected since the last build.
PENDING = node("Pending", internal=True)

# Shares its article's id: the names in its annotation are not yet linked to entities.
UNLINKED = node("Unlinked", internal=True)

# What tells whether a row is a known article; sources/identity/clues.py explains it.
CLUE_COLUMNS = ("given_id", "url", "title", "text", "source", "by_headline")
TRAIT_COLUMNS = {"day": DATE, "title_words": TEXT, "own_url": BOOLEAN, "own_text": BOOLEAN}
LOOKUP_COLUMNS = ("url", "text", "by_headline")  # any two clues include one of these
_FINGERPRINT = dict.fromkeys(CLUE_COLUMNS, INTEGER) | TRAIT_COLUMNS

# Shares its article's id.
IDENTITY = node("Identity", internal=True, indexed=LOOKUP_COLUMNS, **_FINGERPRINT)

# The identity of a retracted article, or only the `source` of a source retracted as a whole.
# The sketch is explained in sources/identity/resemblance.py. Format 1 kept only the clues.
SKETCH_COLUMNS = {"publisher": INTEGER, "names": TEXT, "phrases": INTEGERS}
RETRACTED = node(
    "Retracted", internal=True, indexed=(*LOOKUP_COLUMNS, "day"), **_FINGERPRINT, **SKETCH_COLUMNS
)

# Its id is the hash of a URL, title or text that different articles had, and so is no clue.
SHARED = node("Shared", internal=True)


# Entities, where articles mention them, and what linking keeps from one run to the next.

ENTITY = node(
    "Entity",
    indexed=("identity", "kind"),
    name=TEXT,
    kind=TEXT,  # person, organisation, place or other
    variants=TEXTS,  # its other names in the articles
    same_as=TEXTS,  # IRIs that the user supplied or that GeoNames has
    listed=BOOLEAN,  # it comes from a list that the user loaded
    identity=TEXT,  # what tells it from all others, whatever its id
    description=TEXT,  # a few words that tell it from its namesakes, or null
    # Of a place that is located, and otherwise null
    latitude=REAL,
    longitude=REAL,
    country=TEXT,  # its country's name; a country has its own
    regions=TEXTS,  # the names of all that contains it, from the smallest to the continent
    region_iris=TEXTS,  # their GeoNames IRIs, in the same order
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
    indexed=("successor", "first_id"),
    successor=TEXT,  # a current entity's id
    first_id=TEXT,  # a hash of its identity, by which it gets its id back if it stands alone again
)

# Its id is a name key. The entity that the name stands for, before the linker, lists and edits;
# nulls if none.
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

# How much an outlet's articles name a place. entities/linker/outlets.py explains it.
OUTLET_PLACE = node(
    "OutletPlace",  # its id is made of the next two
    internal=True,
    indexed=("outlet", "place"),
    outlet=INTEGER,  # a hash of the source
    place=INTEGER,  # its GeoNames id
    uses=INTEGER,  # thousandths of an article
    qualified=INTEGER,  # articles that say where it lies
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
    description=TEXT,
    start_date=DATE,  # born or founded
    end_date=DATE,
    prominence=INTEGER,  # such as the number of its sitelinks
    latitude=REAL,
    longitude=REAL,
)

# Its id is the first words of a listed name. It lets an update read only the entries that it needs.
LISTED_OPENING = node("ListedOpening", internal=True, entries=TEXTS)

# An event of a list that the user loaded. events/known.py explains its facts.
KNOWN_EVENT = node(
    "KnownEvent",
    internal=True,
    indexed=("iri",),
    list=TEXT,
    iri=TEXT,
    name=TEXT,
    variants=TEXTS,
    start_date=DATE,  # the first day that it can have begun on
    end_date=DATE,  # the last day that it can have ended on
    facts=TEXT,  # all else that the list says of it, as a JSON object
)


# The WordNet event taxonomy, and the categories that the user trained.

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


# Events and everything said about them.

_LISTED_BY = ("end_date", "hidden", "confidence", "popularity")

EVENT = node(
    "Event",
    indexed=("popularity", "start_date", "build"),  # the first two are the orders of a listing
    name=TEXT,
    start_date=DATE,
    end_date=DATE,
    date_basis=TEXT,  # text or publication
    date_precision=TEXT,  # day, month or year
    date_sentence=TEXT,  # the sentence that gave the date; null if the basis is publication
    date_article=TEXT,  # id of the article that has that sentence
    date_probability=REAL,  # that the start is right, at its precision
    date_asserted=BOOLEAN,
    planned=BOOLEAN,
    first_report=DATE,
    last_report=DATE,
    reports=INTEGER,  # articles, with those of its parts that are not hidden
    sources=INTEGER,  # independent sources among them
    confidence=REAL,
    grounds=TEXT,  # the terms behind the confidence, as JSON; null if a user formed the event
    bits=REAL,  # code length saved by forming it
    popularity=REAL,
    keywords=TEXTS,
    same_as=TEXTS,  # IRIs of the known events that it is
    hidden=BOOLEAN,  # by the user: no listing or export shows it
    build=TEXT,  # id of the build that last changed it
    # What a user has said of it, its name, its day and its place in a story; see records.Review
    review=TEXT,
    name_review=TEXT,
    date_review=TEXT,
    parent_review=TEXT,
    estimate=REAL,  # its confidence before it was rejected, or anything of it was accepted
).covering(("id", "start_date", *_LISTED_BY), ("start_date", "id", *_LISTED_BY))

REPORTS = relationship(
    "REPORTS",
    {"article": ARTICLE, "event": EVENT},
    centrality=REAL,  # 0 to 1: how typical of the event the article is
    copy_of=TEXT,  # id of the article that this one syndicates, or null
)
# Of a candidate. One that is asserted has the id of an article and a sentence of it that say so,
# unless a user gave it.
_EVIDENCE = {"asserted": BOOLEAN, "probability": REAL, "article": TEXT, "sentence": TEXT}
PARTICIPATED_IN = relationship(
    "PARTICIPATED_IN",
    {"entity": ENTITY, "event": EVENT},
    one_per=(),
    indexed=(),
    involvement=REAL,
    role=TEXT,  # place, actor or subject
    **_EVIDENCE,
    review=TEXT,
)
HAS_TYPE = relationship(
    "HAS_TYPE",
    {"event": EVENT, "type": EVENT_TYPE},
    one_per=(),
    indexed=(),
    score=REAL,
    **_EVIDENCE,
    review=TEXT,
).covering(("type", "asserted"))
HAPPENED_BEFORE = relationship("HAPPENED_BEFORE", {"earlier": EVENT, "later": EVENT})
SUB_EVENT_OF = relationship("SUB_EVENT_OF", {"part": EVENT, "whole": EVENT})

# Its id is one that an event once had.
FORMER_EVENT = node(
    "FormerEvent",
    indexed=("successor",),
    successor=TEXT,  # a current event's id; null if it is gone
    dissolved_into=TEXTS,  # if no event took most of its reports: the main ones that took any
)

# One of the reports that an event's id stands for. events/lineage.py explains the stages.
ANCHOR = node(
    "Anchor",
    internal=True,
    indexed=("event", "article"),
    event=TEXT,
    stage=INTEGER,
    article=TEXT,
    whole=BOOLEAN,
)


# Dynamic relationships between entities, and their temporal clusters.

DYNAMIC_RELATION = relationship(
    "DYNAMIC_RELATION",
    {"first": ENTITY, "second": ENTITY},  # undirected: stored once, from the smaller id
    one_per=("start_date",),
    indexed=("end_date",),
    start_date=DATE,
    end_date=DATE,
    strength=REAL,
    articles=TEXTS,  # ids of the articles that support it
)

CLUSTER = node(
    "Cluster",
    indexed=("end_date",),
    start_date=DATE,
    end_date=DATE,
    confidence=REAL,
    popularity=REAL,
    keywords=TEXTS,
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


# What has been done to a knowledge base: builds and users' edits.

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
    note=TEXT,  # the user's, or null
    arguments=TEXT,  # a JSON object, in terms that outlast ids: article ids and names
    undone=BOOLEAN,
)

# Shares its article's id. Articles that were first built before any edit have none.
ARRIVAL = node("Arrival", internal=True, edits=INTEGER)  # how many had been made by then

# Shares its edit's id, and lasts until the next build. pipeline/reversal.py explains it.
REVERSAL = node("Reversal", internal=True, events=TEXTS, rows=TEXT)

# Rows of one table as they were before a commit. pipeline/past/journal.py explains it.
JOURNAL = node("Journal", internal=True, indexed=("build",), build=INTEGER, of=TEXT, rows=TEXT)

# Small named facts about the store, such as why a full build is due.
NOTE = node("Note", internal=True, value=TEXT)


# What users attached to the graph in Neo4j, as rows, so that a copy can carry it.
#
# Only a folder stores these rows. In Neo4j they are labels, properties, nodes and relationships.
# Properties are JSON objects; store/neo4j/values.py has the encoding. A row's id is a hash of the
# rest, so rows that say the same are one.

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

ATTACHMENTS = (ADDITION, USER_NODE, USER_LINK)

# A step from one revision, which is its id, to the next. store/trail.py explains it. It belongs to
# a store and not to the knowledge base, so it is not among TABLES, and no copy carries it.
TRAIL = node("Trail", internal=True, next=TEXT, size=INTEGER, hides=BOOLEAN, changed=TEXT)

_DECLARED = (
    *(ARTICLE, ANNOTATION, PENDING, UNLINKED, IDENTITY, RETRACTED, SHARED),
    *(ENTITY, MENTIONS, FORMER_ENTITY, MEANING, OUTLET_PLACE, VERDICT),
    *(LISTED, LISTED_OPENING, KNOWN_EVENT),
    *(EVENT_TYPE, SUBCLASS_OF, TRAINED_CATEGORY),
    *(EVENT, REPORTS, PARTICIPATED_IN, HAS_TYPE, HAPPENED_BEFORE, SUB_EVENT_OF, FORMER_EVENT),
    *(DYNAMIC_RELATION, CLUSTER, MEMBER_OF, SUPPORTS, ATTENTION),
    *(BUILD, CHANGE, ANCHOR, JOURNAL, EDIT, ARRIVAL, REVERSAL, NOTE),
    *ATTACHMENTS,
)
NODES: tuple[Table, ...] = tuple(table for table in _DECLARED if not table.ends)
RELATIONSHIPS: tuple[Table, ...] = tuple(table for table in _DECLARED if table.ends)
TABLES = NODES + RELATIONSHIPS
PUBLIC = tuple(table for table in TABLES if not table.internal)
STORED = (TRAIL, *TABLES)  # nodes before relationships
NAMED_TABLES = {table.name: table for table in STORED}
