"""Articles, and what is read from each one alone."""

from kbuilder.store.schema.table import DATE, INTEGER, TEXT, node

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

# Hashes that tell whether a row is a known article; sources/matching.py explains them.
CLUE_COLUMNS = ("given_id", "url", "title", "text", "source")
LOOKUP_COLUMNS = ("by_headline", "by_id_and_url", "by_id_and_text", "by_url_and_text")
_HASHES = dict.fromkeys((*CLUE_COLUMNS, *LOOKUP_COLUMNS), INTEGER)

# Shares its article's id.
IDENTITY = node("Identity", internal=True, indexed=LOOKUP_COLUMNS, **_HASHES)

# The identity of a retracted article, or only the `source` of a source retracted as a whole.
RETRACTED = node("Retracted", internal=True, indexed=LOOKUP_COLUMNS, **_HASHES)

TABLES = (ARTICLE, ANNOTATION, PENDING, UNLINKED, IDENTITY, RETRACTED)
