"""The only door to a knowledge base, for Python, the commands and the explorer.

Methods whose stage loads compiled kernels, SciPy or a model import it late, so that a listing
starts fast.
"""

from __future__ import annotations

import copy
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, Self, TypeVar, overload

from kbuilder.errors import KBuilderError
from kbuilder.options import ReadOptions
from kbuilder.periods import Day, Period
from kbuilder.pipeline import cypher, edit_log, entities, lookup, maintenance, relations, snapshot
from kbuilder.pipeline.build.differences import last_differences
from kbuilder.pipeline.events import listing, reasons
from kbuilder.pipeline.events.selection import EventFilter
from kbuilder.pipeline.headlines import ArticleFilter, count_headlines, list_headlines
from kbuilder.pipeline.namesakes import list_namesakes
from kbuilder.pipeline.opening import open_migrated, open_target
from kbuilder.pipeline.public import Public
from kbuilder.records import (
    CONFIDENT,
    AttentionSeries,
    BuildReport,
    Change,
    Cluster,
    Entity,
    EntityDetails,
    EntitySummary,
    EntityTimeline,
    Evaluation,
    Event,
    EventChange,
    EventDetails,
    EventPage,
    EventPlace,
    Headline,
    IngestReport,
    Listing,
    LoadReport,
    LoggedEdit,
    NamedQuery,
    Namesake,
    NestedEvent,
    PairExplanation,
    PlaceExplanation,
    Question,
    ReasonedReport,
    Relation,
    RelationPage,
    Report,
    Sort,
    Status,
    Story,
    TrainedCategory,
    TrainingReport,
    TypeNode,
    Version,
    Violation,
)
from kbuilder.settings import load_settings
from kbuilder.store.protocol import retried

if TYPE_CHECKING:
    import networkx
    import polars
    import pyoxigraph
    import rdflib

    from kbuilder.pipeline.export import ExportOptions
    from kbuilder.pipeline.past.journal import Since
    from kbuilder.rdf_queries import Results
    from kbuilder.sources.finding import Sources

P = ParamSpec("P")
T = TypeVar("T")


def _reads(
    method: Callable[Concatenate[KnowledgeBase, P], T],
) -> Callable[Concatenate[KnowledgeBase, P], T]:
    """All that the method reads is of one moment. It runs again if a writer gets between."""

    @wraps(method)
    def reading(kb: KnowledgeBase, /, *arguments: P.args, **named: P.kwargs) -> T:
        def attempt() -> T:
            with kb.store.reading():
                return method(kb, *arguments, **named)

        return retried(attempt)

    return reading


class KnowledgeBase:
    """A knowledge base in a folder or in Neo4j. Expected failures raise `KBuilderError`."""

    def __init__(self, store: str | Path | None = None, **settings: Any) -> None:
        self.settings = load_settings(store=store and str(store), **settings)
        self.store = open_migrated(self.settings.store)
        self._public: tuple[str, KnowledgeBase] | None = None  # with its revision

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def location(self) -> str:
        """The folder or URI, safe to print."""
        return self.store.location

    # Articles and builds

    def ingest(self, sources: Sources = (), **options: Any) -> IngestReport:
        """Store the articles of files, folders, feed URLs, frames or an iterable of dicts."""
        from kbuilder.pipeline.articles.ingest import ingest

        return ingest(self.store, self.settings, sources, ReadOptions(**options))

    def build(
        self,
        sources: Sources | None = None,
        *,
        full: bool = False,
        dry_run: bool = False,
        on_ingest: Callable[[IngestReport], object] | None = None,
        **options: Any,
    ) -> BuildReport:
        """Ingest any sources, and bring the events up to date. A dry run stores nothing."""
        from kbuilder.pipeline.articles.ingest import ingest
        from kbuilder.pipeline.build.run import build

        reading = ReadOptions(**options)
        is_ingesting = sources is not None or reading.attention
        on_a_copy = dry_run and (is_ingesting or self.store.is_read_only())
        with self.scratch_copy() if on_a_copy else nullcontext(self) as kb:
            if is_ingesting:
                # The build links the names itself, and so need not read the links back.
                given = () if sources is None else sources
                report = ingest(kb.store, kb.settings, given, reading, link=False)
                if on_ingest:
                    on_ingest(report)
            built = build(kb.store, kb.settings, full=full, dry_run=dry_run)
        if not dry_run and self.store.views and self.store.views.exists():
            from kbuilder.pipeline.sparql import keep_up

            keep_up(self.store, self.settings)
        return built

    def retract(self, *article_ids: str, source: str | None = None) -> int:
        """Delete articles with all that is derived from them, and return how many."""
        from kbuilder.pipeline.articles.retraction import retract

        return retract(self.store, article_ids, source)

    def diff(self) -> Listing[Change]:
        """What the last build changed."""
        return Listing.of(Change, self.differences())

    @_reads
    def differences(self) -> polars.DataFrame:
        """The same as a frame, as in a build's report."""
        return last_differences(self.store)

    @_reads
    def changes(
        self, since: Since | None = None, wanted: EventFilter | None = None
    ) -> Listing[EventChange]:
        """What has changed since a build or the start of a day, down to the facts."""
        from kbuilder.pipeline.fact_changes import changes_since

        return changes_since(self.store, since, wanted or EventFilter())

    @_reads
    def articles(
        self, wanted: ArticleFilter | None = None, limit: int | None = None, offset: int = 0
    ) -> Listing[Headline]:
        """The headlines of reports, the earliest first."""
        return list_headlines(self.store, wanted or ArticleFilter(), limit, offset)

    @_reads
    def count_articles(self, wanted: ArticleFilter | None = None) -> int:
        return count_headlines(self.store, wanted or ArticleFilter())

    # Events

    @_reads
    def events(
        self,
        text: str | None = None,
        *,
        since: Day = None,
        until: Day = None,
        type: str | None = None,
        entity: str | None = None,
        place: str | None = None,
        all: bool = False,
        sort: Sort = "relevance",
        limit: int | None = None,
        offset: int = 0,
    ) -> Listing[Event]:
        """Confident events that meet every condition; with `all`, doubtful ones too.

        With `text` it is a search, and each event has a `match`. Without, relevance is popularity.
        """
        wanted = EventFilter(text, since, until, type, entity, 0 if all else CONFIDENT, place)
        return listing.list_events(self.store, wanted, sort, limit, offset)

    @_reads
    def browse(
        self,
        wanted: EventFilter,
        sort: Sort | Literal["involvement"] = "relevance",
        page: int = 1,
        size: int = 25,
    ) -> EventPage:
        """One page of events. Unless something is searched for, a story stands for its parts."""
        return listing.page_of_events(self.store, wanted, sort, page, size)

    @_reads
    def places(self, wanted: EventFilter | None = None) -> Listing[EventPlace]:
        """Where the events that `browse` matches are asserted to be, the busiest place first."""
        return listing.places_of_events(self.store, wanted or EventFilter())

    @_reads
    def outline(self, event_id: str) -> Listing[NestedEvent]:
        """All the events of its topmost story, at any depth, by date."""
        return listing.outline(self.store, event_id)

    @_reads
    def is_withdrawn(self, event_id: str) -> bool:
        """Whether the id's event is hidden, or went with its retracted reports."""
        return listing.is_withdrawn(self.store, event_id)

    @_reads
    def event(self, event_id: str) -> EventDetails:
        """One event with its chain, parts and articles. A former id gives its successor."""
        return listing.event_details(self.store, event_id)

    @_reads
    def story(self, event_id: str, parts: int | None = None) -> Story:
        """An event with up to this many of its parts."""
        return listing.story(self.store, event_id, parts)

    @_reads
    def top_stories(self, count: int = 12, parts: int = 5) -> Listing[Story]:
        """The most popular events that are part of no other."""
        return listing.top_stories(self.store, count, parts)

    @_reads
    def reasons(self, event: EventDetails, reports: Sequence[Report]) -> Listing[ReasonedReport]:
        """Some of an event's reports, each with what it shares with the others."""
        return reasons.with_reasons(self.store, event, reports)

    @overload
    def explain(self, /, article_id: str, other_id: None = None) -> PlaceExplanation: ...
    @overload
    def explain(self, /, article_id: str, other_id: str) -> PairExplanation: ...
    @_reads
    def explain(
        self, article_id: str, other_id: str | None = None
    ) -> PlaceExplanation | PairExplanation:
        """Why an article is in its event, or why two are together or apart."""
        from kbuilder.pipeline.events.explain import explain_articles

        return explain_articles(self.store, article_id, other_id)

    # Entities and their relations

    @_reads
    def entities(
        self,
        text: str | None = None,
        *,
        kind: str | None = None,
        listed: bool = False,
        limit: int | None = None,
    ) -> Listing[Entity]:
        """The most mentioned first. With `listed`, only those from your lists."""
        return entities.list_entities(self.store, text, kind, listed=listed, limit=limit)

    @_reads
    def find_entity(self, name: str) -> EntitySummary:
        """The entity that an id, a name or a variant means."""
        found = lookup.find_entity(self.store, name)
        return EntitySummary(id=found["id"], name=found["name"], kind=found["kind"])

    @_reads
    def namesakes(self, name: str) -> Listing[Namesake]:
        """All the entities that have this name or variant, the most mentioned first."""
        return list_namesakes(self.store, name)

    @_reads
    def entity(
        self, name: str, since: Day = None, until: Day = None, limit: int = 0
    ) -> EntityDetails:
        """One entity with its profiles, peaks, events and relations."""
        from kbuilder.pipeline.timelines import describe_entity

        return describe_entity(self.store, self.settings, name, Period.of(since, until), limit)

    @_reads
    def timeline(self, name: str) -> EntityTimeline:
        """The same for all time, without its events and relations."""
        from kbuilder.pipeline.timelines import entity_timeline

        return entity_timeline(self.store, self.settings, name, Period())

    @_reads
    def relations(
        self,
        entity: str | None = None,
        other: str | None = None,
        since: Day = None,
        until: Day = None,
        limit: int = 0,
        *,
        among: Collection[str] | None = None,
    ) -> Listing[Relation]:
        """Dynamic relations: all, those of one entity or of a pair, or those `among` some ids."""
        named = [name for name in (entity, other) if name]
        return relations.list_relations(self.store, named, Period.of(since, until), limit, among)

    @_reads
    def browse_relations(
        self, entity: str, since: Day = None, until: Day = None, page: int = 1, size: int = 25
    ) -> RelationPage:
        """One page of an entity's relations, with the entities that are closest to it."""
        return relations.page_of_relations(self.store, entity, Period.of(since, until), page, size)

    @_reads
    def clusters(
        self, entity: str | None = None, since: Day = None, until: Day = None, limit: int = 0
    ) -> Listing[Cluster]:
        """Groups of entities that were in the news together."""
        return relations.list_clusters(self.store, entity, Period.of(since, until), limit)

    @_reads
    def attention(self) -> Listing[AttentionSeries]:
        from kbuilder.pipeline.attention import list_attention

        return list_attention(self.store)

    def forget_attention(self, series: str) -> None:
        from kbuilder.pipeline.attention import forget_attention

        forget_attention(self.store, series)

    # Types

    @_reads
    def types(self, under: str | None = None, *, all: bool = False) -> Listing[TypeNode]:
        """The tree of types. With `all`, doubtful events count, and unused types are there too."""
        from kbuilder.pipeline.events.type_tree import type_tree

        return type_tree(self.store, under, 0 if all else CONFIDENT, with_unused=all)

    def train_types(
        self, file: str | Path, types: Mapping[str, str] | None = None, encoding: str | None = None
    ) -> TrainingReport:
        """Learn a file's categories. `types` is for those whose name does not give their type."""
        from kbuilder.pipeline.types import train_types

        return train_types(self.store, Path(file), types, encoding)

    @_reads
    def trained_types(self) -> Listing[TrainedCategory]:
        from kbuilder.pipeline.types import as_records, trained_categories

        return as_records(trained_categories(self.store))

    def forget_types(self, names: Collection[str] | None = None) -> int:
        """Remove these trained categories, or all, and return how many that is."""
        from kbuilder.pipeline.types import forget_types

        return forget_types(self.store, names)

    # Queries and exports

    def cypher(self, query: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """Run Cypher that only reads, or a named query."""
        return retried(lambda: cypher.cypher(self.store, query, parameters))

    def write_cypher(self, query: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """Run Cypher that may change the graph. Only Neo4j does."""
        return cypher.cypher(self.store, query, parameters, write=True)

    @staticmethod
    def named_queries() -> Listing[NamedQuery]:
        return cypher.list_queries()

    @property
    def prefixes(self) -> dict[str, str]:
        """Those of the RDF, which a query need not declare."""
        from kbuilder.export.terms import Minter

        return Minter(self.settings.base_iri).prefixes

    @_reads
    def sparql(
        self, query: str, options: ExportOptions | None = None, files: Sequence[str | Path] = ()
    ) -> Results:
        """Query every event that is not hidden, and your RDF `files`. Results are pyoxigraph's."""
        from kbuilder.pipeline.export import ALL_EVENTS
        from kbuilder.pipeline.sparql import sparql

        return sparql(self.store, self.settings, query, options or ALL_EVENTS, files)

    def save_graph(self, folder: str | Path) -> Version:
        """Make a pyoxigraph store of what `sparql` queries, in a new folder."""
        from kbuilder.pipeline.sparql import save_graph

        return retried(lambda: save_graph(self.store, self.settings, Path(folder)))

    def export(
        self, output: str | Path, format: str | None = None, options: ExportOptions | None = None
    ) -> int:
        """Write a file, by default in the format of its extension. Returns how many events.

        The file "-" is standard output.
        """
        from kbuilder.pipeline.export import CONFIDENT_EVENTS, export

        write = partial(
            export, self.store, self.settings, format, output, options or CONFIDENT_EVENTS
        )
        return write() if str(output) == "-" else retried(write)  # what is printed stays printed

    def export_changes(
        self,
        output: str | Path,
        since: Since,
        format: str | None = None,
        options: ExportOptions | None = None,
    ) -> int:
        """Write what turns the export after a build into today's. Returns today's build."""
        from kbuilder.pipeline.delta import export_changes
        from kbuilder.pipeline.export import CONFIDENT_EVENTS

        chosen = options or CONFIDENT_EVENTS
        write = partial(export_changes, self.store, self.settings, since, format, output, chosen)
        return write() if str(output) == "-" else retried(write)

    @_reads
    def triples(self, event_id: str) -> list[pyoxigraph.Triple]:
        """One event as the export has it."""
        from kbuilder.pipeline.export import event_triples

        return event_triples(self.store, self.settings, event_id)

    @_reads
    def to_rdflib(self, options: ExportOptions | None = None) -> rdflib.Graph:
        from kbuilder.pipeline.export import CONFIDENT_EVENTS, to_rdflib

        return to_rdflib(self.store, self.settings, options or CONFIDENT_EVENTS)

    @_reads
    def to_networkx(self, options: ExportOptions | None = None) -> networkx.MultiDiGraph[str]:
        from kbuilder.pipeline.export import CONFIDENT_EVENTS, to_networkx

        return to_networkx(self.store, options or CONFIDENT_EVENTS)

    # Edits. Each applies at once, and returns a number for `undo`.

    def merge(self, *event_ids: str, note: str | None = None) -> int:
        from kbuilder.pipeline.events.curation import merge_events

        return merge_events(self.store, event_ids, note)

    def split(self, event_id: str, *leaving: str, note: str | None = None) -> int:
        from kbuilder.pipeline.events.curation import split_event

        return split_event(self.store, event_id, leaving, note)

    def rename(self, event_id: str, name: str, *, note: str | None = None) -> int:
        from kbuilder.pipeline.events.curation import rename_event

        return rename_event(self.store, event_id, name, note)

    def retype(self, event_id: str, type: str, *, note: str | None = None) -> int:
        from kbuilder.pipeline.events.curation import retype_event

        return retype_event(self.store, event_id, type, note)

    def link(self, event_id: str, known: str, *, note: str | None = None) -> int:
        """Make it `owl:sameAs` an IRI, a Wikidata id, or the known event of that name."""
        from kbuilder.pipeline.events.known import link_event

        return link_event(self.store, event_id, known, note)

    def unlink(self, event_id: str, known: str | None = None, *, note: str | None = None) -> int:
        """Part it from one known event, or from all."""
        from kbuilder.pipeline.events.known import unlink_event

        return unlink_event(self.store, event_id, known, note)

    def hide(self, event_id: str, *, note: str | None = None) -> int:
        from kbuilder.pipeline.events.curation import hide_event

        return hide_event(self.store, event_id, note)

    def set_facts(
        self,
        event_id: str,
        *,
        day: Day = None,
        places: Sequence[str] | str = (),
        participants: Sequence[str] | str = (),
        note: str | None = None,
    ) -> int:
        """Give an event its day, month or year, its places or its participants."""
        from kbuilder.pipeline.review.deciding import set_facts

        named = ([one] if isinstance(one, str) else one for one in (places, participants))
        return set_facts(self.store, event_id, day, next(named), next(named), note)

    def merge_entities(self, kept: str, *others: str) -> int:
        from kbuilder.pipeline.entity_edits import merge_entities

        return merge_entities(self.store, self.settings, kept, others)

    def split_entity(
        self,
        entity: str,
        *variants: str,
        articles: Sequence[str] = (),
        name: str | None = None,
        kind: str | None = None,
    ) -> int:
        """Make a new entity of some of its variants, or of its mentions in some articles."""
        from kbuilder.pipeline.entity_edits import split_entity

        return split_entity(
            self.store, self.settings, entity, variants, articles, name=name, kind=kind
        )

    def alias_entity(self, entity: str, *names: str) -> int:
        from kbuilder.pipeline.entity_edits import alias_entity

        return alias_entity(self.store, self.settings, entity, names)

    def block_entities(self, *names: str) -> int:
        from kbuilder.pipeline.entity_edits import block_entities

        return block_entities(self.store, self.settings, names)

    @_reads
    def edits(self) -> Listing[LoggedEdit]:
        return edit_log.list_edits(self.store)

    def undo(self, number: int) -> str:
        """Withdraw an edit, and return its summary."""
        from kbuilder.pipeline.events.curation import undo_edit

        return undo_edit(self.store, number)

    def load_entities(self, file: str | Path) -> LoadReport:
        """Link stored and later articles to a list. It replaces one of the same file name."""
        from kbuilder.pipeline.entity_edits import load_entities

        return load_entities(self.store, self.settings, file)

    def unload_entities(self, file: str | Path) -> int:
        """Withdraw a list, and return its length."""
        from kbuilder.pipeline.entity_edits import unload_entities

        return unload_entities(self.store, self.settings, file)

    # Reviewing. Decisions are edits too.

    @_reads
    def queue(self, wanted: EventFilter | None = None, limit: int | None = 50) -> Listing[Question]:
        """The events that await a decision, the popular and uncertain first."""
        from kbuilder.pipeline.review.queue import review_queue

        return review_queue(self.store, wanted or EventFilter(), limit)

    @_reads
    def queued(self, wanted: EventFilter | None = None, limit: int | None = 50) -> list[str]:
        """Only their ids."""
        from kbuilder.pipeline.review.queue import ranked_events

        return ranked_events(self.store, wanted or EventFilter(), limit)["id"].to_list()

    @_reads
    def question(self, event_id: str) -> Question:
        """One event as the queue shows it."""
        from kbuilder.pipeline.review.queue import question

        return question(self.store, event_id)

    def accept(self, event_id: str, *facts: str, note: str | None = None) -> int:
        """Accept an event with all that is asserted of it, or only some facts, as `place:Haiti`."""
        from kbuilder.pipeline.review.deciding import decide_on

        return decide_on(self.store, event_id, "accept", facts, note)

    def reject(self, event_id: str, *facts: str, note: str | None = None) -> int:
        """Assert an event, or these facts of it, no more."""
        from kbuilder.pipeline.review.deciding import decide_on

        return decide_on(self.store, event_id, "reject", facts, note)

    def export_queue(
        self, output: str | Path, wanted: EventFilter | None = None, limit: int | None = 50
    ) -> int:
        """Write the queue as CSV, and return how many events that is."""
        from kbuilder.pipeline.review.files import write_queue

        write_queue(self.store, questions := self.queue(wanted, limit), output)
        return len(questions)

    def load_decisions(self, file: str | Path, encoding: str | None = None) -> list[int]:
        """Apply a filled-in queue, all or nothing, and return the edits' numbers."""
        from kbuilder.pipeline.review.deciding import decide
        from kbuilder.pipeline.review.files import read_decisions

        return decide(self.store, read_decisions(file, encoding))

    @_reads
    def export_labels(self, output: str | Path) -> int:
        """Write the decisions as labels for `fit`, and return how many articles have one."""
        from kbuilder.pipeline.review.files import write_labels

        return write_labels(self.store, output)

    # The knowledge base as a whole

    @_reads
    def status(self) -> Status:
        return maintenance.status(self.store)

    @_reads
    def check(self) -> list[Violation]:
        """The broken invariants: none in a sound knowledge base."""
        from kbuilder.pipeline.invariants import check

        return check(self.store)

    @_reads
    def evaluate(
        self,
        labels: str | Path | None = None,
        *,
        true_events: str | Path | None = None,
        overlap: float = 0.0,
    ) -> Evaluation:
        """Score it against labelled articles, or dated events with their entities, or both."""
        from kbuilder.pipeline.evaluation import evaluate_labels, evaluate_relations

        if not (labels or true_events):
            raise KBuilderError("Give a file of labels, or --true-events FILE, or both.")
        result = evaluate_labels(self.store, labels) if labels else Evaluation({})
        if true_events:
            result.scores.update(
                evaluate_relations(self.store, self.settings, true_events, overlap)
            )
        return result

    def fit(self, labels: str | Path, output: str | Path) -> int:
        """Write weights that are fitted to labelled articles, and return how many those are."""
        from kbuilder.pipeline.fitting import fit

        return fit(self.store, labels, Path(output), self.settings.weights)

    def version(self, known: Version | None = None) -> Version:
        """What tells this state from others. It costs little if that is still the `known` one."""
        if known and known.revision == self.store.revision():
            return known
        return _reads(lambda kb: snapshot.version_of(kb.store))(self)

    @_reads
    def read_public(self, view: Callable[[KnowledgeBase], T]) -> T:
        """What `view` makes of one moment of a knowledge base that lacks all that is hidden."""
        if self._public is None or self._public[0] != self.store.revision():
            public = copy.copy(self)
            public.store, public._public = Public(self.store), None
            self._public = self.store.revision(), public
        return view(self._public[1])

    def copy_to(self, store: str | Path, *, overwrite: bool = False) -> None:
        with open_target(str(store), overwrite=overwrite) as target:
            maintenance.copy(self.store, target, overwrite=overwrite)

    @contextmanager
    def scratch_copy(self) -> Iterator[KnowledgeBase]:
        """A temporary knowledge base with the same content and settings, to try things on."""
        settings = self.settings.model_dump(exclude={"store"})
        with tempfile.TemporaryDirectory() as folder, KnowledgeBase(folder, **settings) as scratch:
            if not maintenance.is_empty(self.store):
                maintenance.copy(self.store, scratch.store, attached=False)
            yield scratch

    def reset(self) -> None:
        maintenance.reset(self.store)
