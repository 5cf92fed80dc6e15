"""Articles, and what is read from each one alone."""

from kbuilder.store.schema.table import BOOLEAN, DATE, INTEGER, INTEGERS, TEXT, node

ARTICLE = node(
    "Article",
    title=TEXT,  # may be empty
    published=DATE,  # the day where it was published
    published_at=TEXT,  # ISO 8601 with the publisher's offset; null if the input gave no time
    source=TEXT,  # may be empty
    url=TEXT,  # may be empty
    language=TEXT,  # ISO 639-1
    extra=TEXT,  # the user's other columns, as a JSON object
    digest=TEXT,  # of title, text, date, source and URL: orders articles whatever their ids
    text=TEXT,
)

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

# What tells whether a row is a known article; sources/clues.py explains it.
CLUE_COLUMNS = ("given_id", "url", "title", "text", "source", "by_headline")
TRAIT_COLUMNS = {"day": DATE, "title_words": TEXT, "own_url": BOOLEAN, "own_text": BOOLEAN}
LOOKUP_COLUMNS = ("url", "text", "by_headline")  # any two clues include one of these
_FINGERPRINT = dict.fromkeys(CLUE_COLUMNS, INTEGER) | TRAIT_COLUMNS

# Shares its article's id.
IDENTITY = node("Identity", internal=True, indexed=LOOKUP_COLUMNS, **_FINGERPRINT)

# The identity of a retracted article, or only the `source` of a source retracted as a whole.
# The sketch is explained in sources/resemblance.py. Format 1 kept only the clues.
SKETCH_COLUMNS = {"publisher": INTEGER, "names": TEXT, "phrases": INTEGERS}
RETRACTED = node(
    "Retracted", internal=True, indexed=(*LOOKUP_COLUMNS, "day"), **_FINGERPRINT, **SKETCH_COLUMNS
)

# Its id is the hash of a URL, title or text that different articles had, and so is no clue.
SHARED = node("Shared", internal=True)

TABLES = (ARTICLE, ANNOTATION, PENDING, UNLINKED, IDENTITY, RETRACTED, SHARED)
