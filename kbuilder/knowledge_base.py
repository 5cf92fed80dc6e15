"""The public Python API. Methods import their stage late, so that a listing loads no model."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from kbuilder.pipeline import maintenance
from kbuilder.pipeline.opening import open_migrated, open_target
from kbuilder.settings import load_settings
from kbuilder.store.protocol import retried

if TYPE_CHECKING:
    import networkx
    import rdflib

    from kbuilder.pipeline.articles.ingest import IngestReport
    from kbuilder.pipeline.build.run import BuildReport
    from kbuilder.pipeline.events.selection import Order
    from kbuilder.pipeline.export import ExportOptions
    from kbuilder.pipeline.invariants import Violation
    from kbuilder.rdf_queries import Results
    from kbuilder.sources.finding import Sources

T = TypeVar("T")
Record = dict[str, Any]


class KnowledgeBase:
    """A knowledge base in a folder or in Neo4j. Expected failures raise `KBuilderError`."""

    def __init__(self, store: str | Path | None = None, **settings: Any) -> None:
        self.settings = load_settings(store=store and str(store), **settings)
        self.store = open_migrated(self.settings.store)

    def ingest(self, sources: Sources, **options: Any) -> IngestReport:
        """Store the articles of files, folders, feed URLs or an iterable of dicts."""
        from kbuilder.options import ReadOptions
        from kbuilder.pipeline.articles.ingest import ingest

        return ingest(self.store, self.settings, sources, ReadOptions(**options))

    def build(self, *, full: bool = False, dry_run: bool = False) -> BuildReport:
        """Bring the events up to date with the articles."""
        from kbuilder.pipeline.build.run import build

        return build(self.store, self.settings, full=full, dry_run=dry_run)

    def events(
        self,
        text: str | None = None,
        *,
        since: date | None = None,
        until: date | None = None,
        type: str | None = None,
        entity: str | None = None,
        all: bool = False,
        sort: Order = "popularity",
        limit: int | None = None,
    ) -> list[Record]:
        """Confident events that meet every condition; with `all`, doubtful ones too."""
        from kbuilder.pipeline.events.listing import list_events
        from kbuilder.pipeline.events.selection import EventFilter

        wanted = EventFilter(text, since, until, type, entity)
        wanted = replace(wanted, min_confidence=0) if all else wanted
        return self.read(lambda: list_events(self.store, wanted, sort, limit))

    def event(self, event_id: str) -> Record:
        """One event with its chain, parts and articles. A former id gives its successor."""
        from kbuilder.pipeline.events.listing import event_details

        return self.read(lambda: event_details(self.store, event_id))

    def entity(
        self, name: str, since: date | None = None, until: date | None = None, limit: int = 0
    ) -> Record:
        """One entity with its profiles, peaks, events and relations."""
        from kbuilder.pipeline.timelines import describe_entity

        return self.read(
            lambda: describe_entity(self.store, self.settings, name, since, until, limit)
        )

    def relations(
        self,
        entity: str | None = None,
        other: str | None = None,
        since: date | None = None,
        until: date | None = None,
        limit: int = 0,
    ) -> list[Record]:
        """Dynamic relations: all, those of one entity, or those of a pair."""
        from kbuilder.pipeline.relations import list_relations

        return self.read(lambda: list_relations(self.store, entity, other, since, until, limit))

    def explain(self, article_id: str, other_id: str | None = None) -> Record:
        """Why an article is in its event, or why two are together or apart."""
        from kbuilder.pipeline.events.explain import explain_articles

        return self.read(lambda: explain_articles(self.store, article_id, other_id))

    def cypher(self, query: str, /, **parameters: Any) -> list[Record]:
        """Run Cypher that only reads, or a named query."""
        from kbuilder.pipeline.cypher import cypher

        return self.read(lambda: cypher(self.store, query, parameters))

    def sparql(self, query: str) -> Results:
        """Query every event that is not hidden. The results are pyoxigraph's."""
        from kbuilder.pipeline.sparql import sparql

        return self.read(lambda: sparql(self.store, self.settings, query))

    def export(
        self, output: str | Path, format: str | None = None, options: ExportOptions | None = None
    ) -> int:
        """Write a file, by default in the format of its extension. Returns how many events."""
        from kbuilder.pipeline.export import CONFIDENT_EVENTS, export

        chosen = options or CONFIDENT_EVENTS
        return retried(lambda: export(self.store, self.settings, format, output, chosen)).events

    def to_rdflib(self, options: ExportOptions | None = None) -> rdflib.Graph:
        from kbuilder.pipeline.export import CONFIDENT_EVENTS, to_rdflib

        return self.read(lambda: to_rdflib(self.store, self.settings, options or CONFIDENT_EVENTS))

    def to_networkx(self, options: ExportOptions | None = None) -> networkx.MultiDiGraph[str]:
        from kbuilder.pipeline.export import CONFIDENT_EVENTS, to_networkx

        return self.read(lambda: to_networkx(self.store, options or CONFIDENT_EVENTS))

    def status(self) -> Record:
        from kbuilder.pipeline.maintenance import status

        return self.read(lambda: status(self.store))

    def check(self) -> list[Violation]:
        from kbuilder.pipeline.invariants import check

        return self.read(lambda: check(self.store))

    def diff(self) -> list[Record]:
        """What the last build changed."""
        from kbuilder.pipeline.build.differences import last_differences

        return self.read(lambda: last_differences(self.store)).to_dicts()

    def merge(self, *event_ids: str) -> int:
        """Like the other edits, it applies at once and returns a number for `undo`."""
        from kbuilder.pipeline.events.curation import merge_events

        return merge_events(self.store, event_ids)

    def split(self, event_id: str, *leaving: str) -> int:
        from kbuilder.pipeline.events.curation import split_event

        return split_event(self.store, event_id, leaving)

    def rename(self, event_id: str, name: str) -> int:
        from kbuilder.pipeline.events.curation import rename_event

        return rename_event(self.store, event_id, name)

    def retype(self, event_id: str, type: str) -> int:
        from kbuilder.pipeline.events.curation import retype_event

        return retype_event(self.store, event_id, type)

    def hide(self, event_id: str) -> int:
        from kbuilder.pipeline.events.curation import hide_event

        return hide_event(self.store, event_id)

    def edits(self) -> list[Record]:
        from kbuilder.pipeline.edit_log import list_edits

        return self.read(lambda: list_edits(self.store))

    def undo(self, number: int) -> str:
        from kbuilder.pipeline.events.curation import undo_edit

        return undo_edit(self.store, number)

    def retract(self, *article_ids: str, source: str | None = None) -> int:
        from kbuilder.pipeline.articles.retraction import retract

        return retract(self.store, article_ids, source)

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

    def read(self, reader: Callable[[], T]) -> T:
        """Call `reader` so that all it reads is of one moment, again if a writer gets between."""

        def attempt() -> T:
            with self.store.reading():
                return reader()

        return retried(attempt)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
