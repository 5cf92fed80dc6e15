"""Finding events and relations era by era, in memory that follows an era and not the archive.

A story is closed once it has no report in the days that the next era reads again. The reports of
the others are carried over and grouped afresh, so a story may go on through any number of eras.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from kbuilder.core.corpus import Corpus, Integers
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.edits import Edit, EventEdit
from kbuilder.pipeline.annotations import load_corpus
from kbuilder.pipeline.build.discovery import Discovery, discover
from kbuilder.pipeline.build.eras import Era
from kbuilder.pipeline.build.findings import Findings
from kbuilder.pipeline.build.known_links import links_of
from kbuilder.pipeline.build.relation_rows import Beyond, RelationRows
from kbuilder.pipeline.event_graph import EventGraph, events_of, sharing_reports
from kbuilder.pipeline.linked import Linked
from kbuilder.progress import step
from kbuilder.relations.profiles import Windows
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.schema import ARTICLE, EVENT, REPORTS, SUB_EVENT_OF


@dataclass
class Sweep:
    store: Store
    settings: Settings
    windows: Windows
    edits: Sequence[Edit]
    linked: Linked | None = None
    entities: pl.DataFrame | None = None  # all of them, if they are not the stored ones
    regroup: bool = True  # or start from the stored events
    relations: RelationRows = field(default_factory=RelationRows)
    _carried: set[str] = field(default_factory=set)
    _buzz: dict[str, float] = field(default_factory=dict)  # as `Beyond.buzz`
    _taken: set[str] = field(default_factory=set)  # the IRIs of closed events

    def advance(
        self,
        era: Era,
        articles: set[str],
        taken: Collection[str] = (),
        ongoing: pl.DataFrame | None = None,
    ) -> Findings:
        """The stories that close in this era. The last two arguments are as in `Beyond`."""
        if not (articles := articles | self._carried):
            return Findings()
        with step("Reading the store"):
            corpus = load_corpus(self.store, articles, self.linked)
            grouped = None if self.regroup else _as_stored(self.store, corpus)
        ongoing = self.relations.ongoing(ongoing)
        beyond = Beyond(
            self.windows, era, ongoing, self._buzz, self.entities, self._taken.union(taken)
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


def _as_stored(store: Store, corpus: Corpus) -> Hierarchy:
    """The stored grouping of a corpus that holds exactly the reports of some stories."""
    stories = events_of(store, corpus.articles["id"].to_list())
    graph = EventGraph.read(store, stories, (EVENT, REPORTS, SUB_EVENT_OF))
    events = graph[EVENT].join(
        graph[SUB_EVENT_OF], left_on="id", right_on="part", how="left", maintain_order="left"
    )
    reports = corpus.articles.select(article="id").join(
        graph[REPORTS], on="article", maintain_order="left"
    )

    def places(ids: pl.Series, among: pl.Series) -> Integers:
        numbers = ids.replace_strict(among, np.arange(len(among)), default=NO_PARENT)
        return numbers.to_numpy().astype(np.int64)

    originals = reports["copy_of"].fill_null(reports["article"])
    return Hierarchy(
        event_of=places(reports["event"], events["id"]),
        original=places(originals, reports["article"]),
        centrality=reports["centrality"].to_numpy(),
        parent=places(events["whole"], events["id"]),
        bits=events["bits"].to_numpy(),
        confidence=events["estimate"].fill_null(events["confidence"]).to_numpy(),
        grounds={event: text for event, text in enumerate(events["grounds"]) if text},
    )
