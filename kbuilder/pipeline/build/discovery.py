"""From a corpus to described events, which have numbers but no ids yet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from kbuilder.core.corpus import Corpus, Matrix
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.edits import Edit
from kbuilder.events.replay import Overrides, replay
from kbuilder.pipeline.build.describing import describe_events
from kbuilder.pipeline.build.relation_rows import Beyond, find_relations
from kbuilder.pipeline.build.windows import next_windows
from kbuilder.pipeline.edit_log import read_arrivals
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.types import type_articles
from kbuilder.progress import step
from kbuilder.relations.drop import Relations
from kbuilder.relations.support import Enrichment
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.schema import (
    EVENT,
    HAPPENED_BEFORE,
    HAS_TYPE,
    PARTICIPATED_IN,
    REPORTS,
    SUB_EVENT_OF,
)
from kbuilder.system import release_freed_memory

_DIGITS = 3  # further digits say nothing, and would make every rebuild rewrite every score
_UNSET = dict.fromkeys(
    ("build", "review", "name_review", "date_review", "parent_review", "estimate")
)


@dataclass(frozen=True)
class Discovery:
    """Events and articles are numbers."""

    corpus: Corpus
    hierarchy: Hierarchy
    relations: Relations
    enrichment: Enrichment
    events: pl.DataFrame  # by event: the columns of EVENT but id and build
    types: pl.DataFrame  # the columns of HAS_TYPE, and name
    chains: pl.DataFrame  # earlier, later
    overrides: Overrides

    @property
    def drafts(self) -> list[str]:
        """For each event, text that tells it from all others of a build, in whichever era.

        Its first line depends only on the content of the first report, and on having parts.
        """
        hierarchy, members = self.hierarchy, self.hierarchy.members
        firsts = self.corpus.articles["digest", "id"][members.indices[members.indptr[:-1]]]
        whole, height = pl.Series(hierarchy.is_whole).cast(pl.Int8), pl.Series(hierarchy.heights)
        drafts = firsts.select(pl.format("{} {}\n{} {}", "digest", whole, height, "id"))
        return drafts.to_series().to_list()

    def as_graph(self, ids: Sequence[str]) -> EventGraph:
        event_id = pl.Series(ids, dtype=pl.String)
        articles, hierarchy = self.corpus.articles["id"], self.hierarchy

        def named(rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
            return rows.with_columns(event_id.gather(rows[name]).alias(name) for name in columns)

        parts = np.flatnonzero(hierarchy.parent != NO_PARENT)
        nesting = pl.DataFrame({"part": parts, "whole": hierarchy.parent[parts]})
        reports = pl.DataFrame(
            {
                "article": articles,
                "event": hierarchy.event_of,
                "centrality": hierarchy.centrality,
                "copy_of": articles.gather(hierarchy.original),
            }
        ).with_columns(copy_of=pl.when(pl.col("copy_of") != pl.col("article")).then("copy_of"))

        def cited(rows: pl.DataFrame, column: str = "article") -> pl.DataFrame:
            return rows.with_columns(articles.gather(rows[column]).alias(column))

        participants = self.enrichment.participants
        participants = participants.with_columns(
            entity=self.corpus.entities["id"].gather(participants["entity"])
        )
        tables = {
            EVENT: cited(self.events, "date_article").with_columns(id=event_id, **_UNSET),
            REPORTS: named(reports, "event"),
            PARTICIPATED_IN: cited(named(participants, "event")).with_columns(review=None),
            HAS_TYPE: cited(named(self.types, "event")).with_columns(review=None),
            HAPPENED_BEFORE: named(self.chains, "earlier", "later"),
            SUB_EVENT_OF: named(nesting, "part", "whole"),
        }
        rounded = pl.col(pl.Float64).round(_DIGITS)
        return EventGraph({t: t.conform(rows).with_columns(rounded) for t, rows in tables.items()})


def discover(
    store: Store,
    corpus: Corpus,
    settings: Settings,
    edits: Sequence[Edit],
    grouped: Hierarchy | None = None,
    beyond: Beyond | None = None,
) -> Discovery:
    """Run every stage, but grouping if that is given. The store has trained types and attention."""
    beyond = beyond or Beyond(next_windows(store, settings))
    # Relations that were found before may cite a report, which must then not join a hidden event.
    newcomers = set(corpus.articles["id"]).difference(beyond.buzz)
    release_freed_memory()
    with step("Typing articles"):
        article_types = type_articles(store, corpus)
    release_freed_memory()  # a build's memory peaks in grouping
    with step("Grouping reports"):
        hierarchy = grouped or _coarsen(corpus, article_types.scores, settings)
        stored, overrides = replay(
            edits, corpus, hierarchy, read_arrivals(store, newcomers), is_regrouped=grouped is None
        )
    # Hidden reports support no relation, and say nothing about the stories that they are in.
    hierarchy = stored.as_shown(overrides.hidden)
    with step("Finding dynamic relations"):
        is_public = pl.Series(~overrides.hidden[stored.event_of])
        mentions = corpus.mentions.filter(is_public.gather(corpus.mentions["article"]))
        relations = find_relations(store, replace(corpus, mentions=mentions), settings, beyond)
    with step("Describing events"):
        enrichment, events, types, chains = describe_events(
            store, corpus, hierarchy, article_types, relations, overrides, beyond.taken
        )
    return Discovery(corpus, stored, relations, enrichment, events, types, chains, overrides)


def _coarsen(corpus: Corpus, type_scores: Matrix, settings: Settings) -> Hierarchy:
    # Late: an edit groups nothing, and should not wait for the compiled loops.
    from kbuilder.grouping.evin.grouping import coarsen_as_published
    from kbuilder.grouping.levels import group_articles
    from kbuilder.grouping.weights import load_weights

    if settings.coarsening == "default":
        return group_articles(corpus, type_scores, load_weights(settings.weights))
    return coarsen_as_published(corpus, type_scores, settings.coarsening, settings.seed)
