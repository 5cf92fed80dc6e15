"""What `KnowledgeBase` returns. Records are plain dicts, and are what `--json` prints."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, TypeVar, cast

if TYPE_CHECKING:
    import pandas
    import polars

R = TypeVar("R")

# Exports and listings keep events from this confidence up, unless asked for all.
CONFIDENT = 0.5

Kind = Literal["person", "organisation", "place", "other"]
Order = Literal["popularity", "date"]
Sort = Literal["relevance", Order]
# What a user has said of an event or a fact. An event is `changed` if it has changed much since.
Review = Literal["accepted", "rejected", "given", "changed"]
About = Literal["name", "day", "type", "place", "actor", "subject", "story", "part", "link"]
# For each claim behind a confidence, such as "one event": the bits for (+) and against (−) it
Grounds = dict[str, dict[str, float]]


class Listing(list[R]):
    """A list of records that also converts to a frame, with its columns even when it is empty."""

    def __init__(self, kind: type[R], records: Iterable[R] = ()) -> None:
        super().__init__(records)
        self.columns = list(kind.__annotations__)

    @classmethod
    def of(cls, kind: type[R], frame: polars.DataFrame) -> Listing[R]:
        """From those columns of a frame that are the record's fields."""
        return cls(kind, cast(list[R], frame.select(list(kind.__annotations__)).to_dicts()))

    def to_polars(self) -> polars.DataFrame:
        import polars

        return polars.DataFrame(self, self.columns, infer_schema_length=None)

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        return pandas.DataFrame(self, columns=self.columns)


class Named(TypedDict):
    id: str
    name: str


class Dated(TypedDict):
    start_date: date
    end_date: date


# Entities


class EntitySummary(Named):
    kind: Kind


class Participant(EntitySummary):
    involvement: float


class Entity(EntitySummary):
    variants: list[str]
    same_as: list[str]
    listed: bool
    description: str | None  # tells it from its namesakes
    # Of a place that is located, and otherwise None
    latitude: float | None
    longitude: float | None
    country: str | None
    regions: list[str] | None  # all that contains it, from the smallest to the continent
    articles: int


# Events


class Candidate(TypedDict):
    """Only what is `asserted` is stated as true. Then an article's sentence supports it."""

    asserted: bool
    probability: float | None
    article: str | None
    sentence: str | None
    review: Review | None


class EventParticipant(Participant, Candidate):
    role: Literal["place", "actor", "subject"]


class EventType(Candidate):
    wordnet: str
    name: str
    score: float


class EventSummary(Named):
    """The first fields of an event, which are all that other records carry of one."""

    start: date
    end: date
    reports: int
    confidence: float
    bits: float
    popularity: float


class Event(EventSummary):
    date_certain: bool
    date_basis: Literal["text", "publication"]
    date_precision: Literal["day", "month", "year"]
    date_asserted: bool
    date_probability: float | None
    date_article: str | None
    date_sentence: str | None
    planned: bool
    first_report: date
    last_report: date
    sources: int
    keywords: list[str]
    same_as: list[str]
    hidden: bool
    build: str
    review: Review | None
    name_review: Review | None
    date_review: Review | None
    parent_review: Review | None
    parent: str | None
    types: list[EventType]
    participants: list[EventParticipant]


def asserted_type(event: Event) -> EventType | None:
    return next((kind for kind in event["types"] if kind["asserted"]), None)


class Report(TypedDict):
    """An article, as it reports an event."""

    id: str
    title: str
    published: date
    published_at: str | None
    source: str
    url: str
    event: str
    centrality: float
    copy_of: str | None


class Original(TypedDict):
    id: str
    source: str


class Reasons(TypedDict):
    """What a report shares with the others of an event."""

    sub_event: Named | None
    original: Original | None
    entities: list[Named]
    words: list[str]
    days_after_start: int


class ReasonedReport(Report):
    why: Reasons


class EventDetails(Event):
    grounds: Grounds
    dissolved_into: list[EventSummary]  # if it was asked for by the id of one that has dissolved
    whole: Event | None
    parts: Listing[Event]
    earlier: Listing[Event]
    later: Listing[Event]
    chain: list[tuple[str, str]]
    articles: Listing[Report]


class Story(Event):
    """An event with its most popular parts, by date, and the chain through them."""

    parts: Listing[Event]
    more_parts: int
    chain: list[tuple[str, str]]


class EventPage(TypedDict):
    events: Listing[Event]
    total: int
    doubtful: int  # how many more match below the confidence that was asked for
    periods: list[str]  # narrower years or months in which matches start


class TermMatch(TypedDict):
    term: str
    field: str | None  # the best that has it; docs/search.md lists them


class Match(TypedDict):
    relevance: float
    terms: list[TermMatch]
    headline: str | None  # of the report that fits best


class FoundEvent(Event):
    match: Match


class Headline(TypedDict):
    """An article without its text, and the event that it reports."""

    id: str
    title: str
    published: date
    source: str
    url: str
    event: str
    event_name: str


class Namesake(Entity):
    main_event: Named | None


class EventPlace(Named):
    description: str | None
    latitude: float
    longitude: float
    events: int  # whose asserted place it is


class NestedEvent(EventSummary):
    parent: str | None


class Change(Named):
    change: Literal["new", "grown", "shrunk", "changed", "merged", "split", "gone"]
    reports_before: int | None
    reports: int | None
    other: str | None


class FactChange(TypedDict):
    about: str
    before: str | None
    after: str | None


class EventChange(Change):
    facts: list[FactChange]


class OpenFact(TypedDict):
    key: str  # as `accept` and `reject` take it
    about: About
    value: str
    probability: float | None
    article: str | None
    sentence: str | None
    review: Review | None


class Question(Event):
    """An event in the review queue, with what is asserted of it and its most typical reports."""

    priority: float
    facts: list[OpenFact]
    evidence: list[Report]


# Relations, and entities over time


class Relation(Dated):
    first: EntitySummary
    second: EntitySummary
    strength: float
    articles: list[str]
    events: list[EventSummary]


class RelationPage(TypedDict):
    relations: Listing[Relation]
    total: int
    closest: list[tuple[EntitySummary, float]]  # by strength times articles, over all periods


class Cluster(Dated):
    id: str
    confidence: float
    popularity: float
    keywords: list[str]
    entities: list[Participant]
    events: list[EventSummary]


class Window(Dated):
    count: int


class Profile(TypedDict):
    source: str
    windows: Listing[Window]


class Peak(Dated):
    articles: int


class InvolvingEvent(Event):
    involvement: float


class EntityTimeline(Entity):
    window_days: int
    profiles: list[Profile]
    peaks: Listing[Peak]


class EntityDetails(EntityTimeline):
    events: Listing[InvolvingEvent]
    relations: Listing[Relation]


class AttentionSeries(Dated):
    series: str
    days: int
    counts: int


# Types


class TypeNode(Named):
    parent: str | None
    depth: int
    events: int
    own: int
    repeated: bool


class TrainedCategory(TypedDict):
    category: str
    examples: int
    type: str
    wordnet: str


# Explanations


class Comparison(TypedDict):
    """Of two articles."""

    shared_entities: list[str]  # the most telling first
    shared_words: list[str]
    published_days_apart: int
    happened_days_apart: int
    copies: bool  # they are the same report
    evidence: dict[str, float]  # bits of log odds, for (+) and against (−) one event
    story_evidence: dict[str, float]  # the same for one story, if their events differ
    links: float  # the probability that `evidence` gives


class PlacedArticle(TypedDict):
    id: str
    title: str
    published: date
    source: str
    copy_of: str | None
    event: EventSummary
    super_event: EventSummary | None  # the topmost
    event_grounds: Grounds
    super_event_grounds: Grounds


class CloseArticle(PlacedArticle, Comparison):
    pass


class Explanation(TypedDict):
    articles: list[PlacedArticle]
    measured_on: int
    event_bits: float
    event_terms: dict[str, float]  # which add up to those bits
    super_event_bits: float | None
    super_event_terms: dict[str, float]
    notes: list[str]


class PlaceExplanation(Explanation):
    closest_inside: list[CloseArticle]
    closest_outside: list[CloseArticle]


class PairExplanation(Explanation, Comparison):
    relation: Literal["same event", "same super-event", "apart"]


# The knowledge base as a whole


class Build(TypedDict):
    id: str
    number: int
    finished_at: str
    full: bool
    articles: int
    version: str
    settings: dict[str, Any]
    models: list[str]


class Status(TypedDict):
    store: str
    articles: int
    first_published: date | None
    last_published: date | None
    entities: int
    events: int
    confident_events: int
    super_events: int
    dynamic_relations: int
    clusters: int
    edits: int
    pending_articles: int
    last_build: Build | None
    full_build_due: str | None


class LoggedEdit(TypedDict):
    number: int
    made_at: str
    action: str
    summary: str
    note: str | None
    undone: bool


class NamedQuery(TypedDict):
    name: str
    parameters: list[str]
    question: str


class Version(NamedTuple):
    revision: str  # changes with every commit
    withdrawals: str  # changes whenever something that was public may have stopped being so


# What commands report


class Rejection(NamedTuple):
    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.reason}"


@dataclass(frozen=True)
class IngestReport:
    """The first five counts add up to the rows read."""

    new: int = 0
    updated: int = 0
    unchanged: int = 0  # with the rows that repeat another row of this ingest
    rejected: int = 0
    retracted: int = 0  # rows skipped because their article or source was retracted
    other_languages: dict[str, int] = field(default_factory=dict)  # articles by ISO 639-1 code
    rejections: list[Rejection] = field(default_factory=list)  # the first few
    failures: list[str] = field(default_factory=list)  # why feeds or found files were skipped
    notes: list[str] = field(default_factory=list)  # empty sources, and linked pages not used
    attention: int = 0  # daily counts stored


@dataclass(frozen=True)
class BuildReport:
    full: bool
    articles: int  # how many were new, corrected or retracted; in a full build, all
    differences: polars.DataFrame  # with the fields of `Change`
    annotated_again: int = 0  # articles whose annotations were missing, or made by other rules


@dataclass(frozen=True)
class Violation:
    rule: str
    ids: list[str]


class LoadReport(NamedTuple):
    entries: int
    dropped: int  # entries of an earlier list with the same file name that this one lacks
    mentioned: int  # entities of all lists that some article mentions


@dataclass(frozen=True)
class TrainingReport:
    categories: Listing[TrainedCategory]
    unmapped: list[str]  # names whose head word is no kind of event, most used first
    skipped: int  # examples without a label or without words


@dataclass(frozen=True)
class Evaluation:
    scores: dict[str, float]  # named as in docs/evaluation.md
    articles: int = 0  # labelled articles that were scored
    missing: list[str] = field(default_factory=list)  # ids with labels but no event in the store
    unseen_types: list[str] = field(default_factory=list)  # labels that no stored event meets
