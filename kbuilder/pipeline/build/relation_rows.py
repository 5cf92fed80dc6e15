"""DROP as a stage of a build: what it reads, and the rows that it yields, era by era."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from hashlib import sha256

import numpy as np
import polars as pl

from kbuilder.core.corpus import Corpus
from kbuilder.core.shelf import Shelf
from kbuilder.periods import ALL_TIME, Period
from kbuilder.pipeline.attention import load_attention
from kbuilder.pipeline.build.eras import Era
from kbuilder.pipeline.build.long_relations import PAIR, as_edges
from kbuilder.relations.drop import Relations, discover_relations
from kbuilder.relations.keywords import spell_keywords
from kbuilder.relations.profiles import Windows
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.schema import CLUSTER, DYNAMIC_RELATION, MEMBER_OF, SUPPORTS

_DIGITS = 4


@dataclass(frozen=True)
class Beyond:
    """What a corpus has to know of the rest of the archive."""

    windows: Windows
    era: Era | None = None  # the corpus has all articles of its days, and may have others
    # Rows of relations whose peak may lie before the corpus
    ongoing: pl.DataFrame = field(default_factory=DYNAMIC_RELATION.frame)
    # As `Relations.buzz`, for public reports whose relations are not found in this corpus
    buzz: Mapping[str, float] = field(default_factory=dict)
    entities: pl.DataFrame | None = None  # all of them, if they are not the stored ones
    taken: Collection[str] = ()  # the IRIs of known events that are linked outside the corpus


def find_relations(store: Store, corpus: Corpus, settings: Settings, beyond: Beyond) -> Relations:
    windows, era, articles = beyond.windows, beyond.era, corpus.articles
    if era:  # a few reports of another day would all look like peaks
        is_read = articles["published"].is_in(era.days)
        mentions = corpus.mentions.filter(is_read.gather(corpus.mentions["article"]))
        corpus = replace(corpus, mentions=mentions)
    attention = load_attention(store, windows, corpus.entities["id"], beyond.entities).values()
    ongoing = as_edges(beyond.ongoing, corpus, windows) if len(beyond.ongoing) else None
    owned = era.owned if era else ALL_TIME
    found = discover_relations(corpus, windows, settings, list(attention), ongoing, owned)
    buzz = map(beyond.buzz.get, articles["id"], found.buzz)
    return replace(found, buzz=np.fromiter(buzz, np.float64))


class RelationRows:
    """The rows of relations and clusters that a build has found so far."""

    def __init__(self) -> None:
        self.tables = {table: Shelf() for table in (DYNAMIC_RELATION, CLUSTER, MEMBER_OF, SUPPORTS)}
        self.unfinished = DYNAMIC_RELATION.frame()  # they reach the end of the last era
        self._supports = SUPPORTS.frame()  # with drafts for events

    @property
    def supporting(self) -> pl.Series:
        """The drafts of the events that clusters support."""
        return self._supports["event"]

    def add(
        self,
        corpus: Corpus,
        relations: Relations,
        supports: pl.DataFrame,
        drafts: Sequence[str],
        owned: Period,
    ) -> None:
        rows = _continued(self.unfinished, _relation_rows(corpus, relations))
        goes_on = pl.col("end_date") >= owned.until if owned.until else pl.lit(False)
        self.unfinished = rows.filter(goes_on)
        self.tables[DYNAMIC_RELATION].add(rows.filter(~goes_on))
        clusters, members = _cluster_rows(corpus, relations)
        supports = pl.DataFrame(
            {
                "cluster": clusters["id"].gather(supports["cluster"]),
                "event": pl.Series(drafts, dtype=pl.String).gather(supports["event"]),
            }
        )
        clusters = clusters.filter(owned.includes(pl.col("start_date")))
        is_owned = pl.col("cluster").is_in(clusters["id"].implode())
        self.tables[CLUSTER].add(clusters)
        self.tables[MEMBER_OF].add(members.filter(is_owned))
        self._supports = pl.concat([self._supports, supports.filter(is_owned)])

    def identify(self, ids: Mapping[str, str]) -> None:
        """Only the events that get an id, by their drafts, keep their supports."""
        has_id = pl.col("event").is_in(list(ids))
        named = pl.col("event").replace_strict(ids, return_dtype=pl.String)
        self.tables[SUPPORTS].add(self._supports.filter(has_id).with_columns(named))
        self._supports = self._supports.filter(~has_id)


def _continued(unfinished: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Both, with each relation that goes on from the first into the second as one row."""
    if unfinished.is_empty():
        return rows
    start, end, day = pl.col("start_date"), pl.col("end_date"), timedelta(1)
    days = (end - start + day).dt.total_days()
    ends = [unfinished.with_columns(seam=end + day), rows.with_columns(seam=start)]
    joined = pl.concat(ends).group_by(*PAIR, "seam", maintain_order=True)
    return DYNAMIC_RELATION.conform(
        joined.agg(
            start.min(),
            end.max(),
            ((pl.col("strength") * days).sum() / days.sum()).round(_DIGITS),
            pl.col("articles").explode(),
        )
    )


def _dates(windows: Windows) -> dict[str, pl.Expr]:
    return {
        "start_date": windows.start(pl.col("first_window")),
        "end_date": windows.end(pl.col("last_window")),
    }


def _relation_rows(corpus: Corpus, relations: Relations) -> pl.DataFrame:
    pairs, ids = relations.pairs, corpus.entities["id"]
    ends = [pl.lit(ids.gather(pairs[end])).alias(end) for end in ("first", "second")]
    article_id = pl.lit(corpus.articles["id"]).gather(pl.col("articles"))
    articles = (
        pairs.select("articles")
        .with_row_index()
        .explode("articles")
        .with_columns(articles=article_id)
        .group_by("index", maintain_order=True)
        .agg("articles")
    )
    rows = pairs.select(
        first=pl.min_horizontal(ends),
        second=pl.max_horizontal(ends),
        **_dates(relations.windows),
        strength=pl.col("strength").round(_DIGITS),
        articles=articles["articles"],
    )
    return DYNAMIC_RELATION.conform(rows)


def _cluster_rows(corpus: Corpus, relations: Relations) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows of CLUSTER, in the order of the clusters' numbers, and those of MEMBER_OF."""
    clusters, ids = relations.clusters, corpus.entities["id"]
    members = clusters.members.with_columns(entity=ids.gather(clusters.members["entity"]))
    table = clusters.table.with_columns(
        pl.col("confidence").round(_DIGITS),
        pl.col("popularity").round(2),
        **_dates(relations.windows),
        first=ids.gather(clusters.table["first"]),
        second=ids.gather(clusters.table["second"]),
        entities=members.group_by("cluster", maintain_order=True).agg("entity")["entity"],
        keywords=pl.Series(
            spell_keywords(corpus.words, clusters.keywords, len(clusters)),
            dtype=CLUSTER.columns["keywords"],
        ),
    )
    cluster_ids = pl.Series(
        [
            # Without the end, so that a cluster keeps its id while it goes on
            "c" + sha256(repr((str(start), sorted(pair), sorted(held))).encode()).hexdigest()[:12]
            for start, held, *pair in table["start_date", "entities", "first", "second"].rows()
        ],
        dtype=pl.String,
    )
    members = members.with_columns(
        pl.col("involvement").round(_DIGITS), cluster=cluster_ids.gather(members["cluster"])
    )
    return CLUSTER.conform(table.with_columns(id=cluster_ids)), MEMBER_OF.conform(members)
