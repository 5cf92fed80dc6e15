"""Finding events and relations era by era, in memory that follows an era and not the archive.

A story is closed once it has no report in the days that the next era reads again. The reports of
the others are carried over and grouped afresh, so a story may go on through any number of eras.
"""

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from kbuilder.core.corpus import Corpus
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.edits import Edit, EventEdit
from kbuilder.pipeline.annotations import load_corpus
from kbuilder.pipeline.build.discovery import Discovery, discover
from kbuilder.pipeline.build.eras import Era
from kbuilder.pipeline.build.findings import Findings
from kbuilder.pipeline.build.known_links import links_of
from kbuilder.pipeline.build.relation_rows import Beyond, RelationRows
from kbuilder.pipeline.event_graph import sharing_reports
from kbuilder.pipeline.linked import Linked
from kbuilder.progress import step
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.schema import ARTICLE, EVENT


@dataclass
class Sweep:
    store: Store
    settings: Settings
    edits: Sequence[Edit]
    linked: Linked | None = None
    grouping: Callable[[Corpus], Hierarchy] | None = None  # in place of the coarsening
    relations: RelationRows = field(default_factory=RelationRows)
    _carried: set[str] = field(default_factory=set)
    _buzz: dict[str, float] = field(default_factory=dict)  # as `Beyond.buzz`
    _taken: set[str] = field(default_factory=set)  # the IRIs of closed events

    def advance(self, era: Era, articles: set[str], beyond: Beyond) -> Findings:
        """The stories that close in this era. What earlier eras found is added to `beyond`."""
        if not (articles := articles | self._carried):
            return Findings()
        if self._carried:
            gc.collect()  # the last era left much in cycles, and the collector seldom runs
        with step("Reading the store"):
            corpus = load_corpus(self.store, articles, self.linked)
            grouped = self.grouping(corpus) if self.grouping else None
        beyond = replace(
            beyond,
            era=era,
            ongoing=pl.concat([beyond.ongoing, self.relations.unfinished]),
            buzz={**beyond.buzz, **self._buzz},
            taken=self._taken.union(beyond.taken),
        )
        found = discover(self.store, corpus, self.settings, self.edits, grouped, beyond)
        drafts = found.drafts
        self.relations.add(corpus, found.relations, found.enrichment.supports, drafts, era.owned)
        said = [(drafts[event], edit) for event, edit in found.overrides.said]
        findings = Findings(found.as_graph(drafts), said, found.overrides.joined)
        if era.open_from:
            findings = self._closed(era, found, findings)
        return findings

    def _closed(self, era: Era, found: Discovery, findings: Findings) -> Findings:
        """An edit is replayed in one era, so its stories stay open until all of it is read."""
        articles = found.corpus.articles.select("id", "published", buzz=found.relations.buzz)
        read = set(articles["id"])
        named = [
            (f"edit {edit.number}", article)
            for edit in self.edits
            if isinstance(edit, EventEdit) and not read.isdisjoint(edit.articles())
            for article in edit.articles()
        ]
        members = findings.graph.members.select("event", "article")
        links = pl.concat([members, pl.DataFrame(named, members.schema, orient="row")])
        late = set(articles.filter(pl.col("published") >= era.open_from)["id"])
        closed = findings.without(sharing_reports(links, late | {one for _, one in named} - read))
        self._carried = read.difference(closed.articles)
        shown = self._carried - findings.graph.hidden_articles
        settled = articles.filter(pl.col("published") <= era.owned.until)
        self._buzz = {id_: buzz for id_, _, buzz in settled.rows() if id_ in shown}
        self._taken.update(links_of(closed.graph[EVENT])["iri"])
        return closed


def published_in(store: Store, era: Era) -> set[str]:
    return set(store.read(ARTICLE, ["id"], {"published": era.days})["id"])
