"""DROP as a stage of a build: what it reads from the store, and what it writes back."""

from collections.abc import Collection, Sequence
from hashlib import sha256

import polars as pl

from kbuilder.core.corpus import Corpus
from kbuilder.periods import Period
from kbuilder.pipeline.attention import load_attention
from kbuilder.pipeline.build.long_relations import ongoing_edges, with_far_ends
from kbuilder.relations.drop import Relations, discover_relations
from kbuilder.relations.keywords import spell_keywords
from kbuilder.relations.profiles import Windows, day_numbers, default_windows
from kbuilder.relations.support import Enrichment
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ARTICLE, CLUSTER, DYNAMIC_RELATION, MEMBER_OF, NOTE, SUPPORTS

_WINDOW_NOTE = "window days"
_DIGITS = 4


def find_relations(store: Store, corpus: Corpus, settings: Settings) -> Relations:
    windows = next_windows(store, settings)
    every = corpus.entities if len(corpus) == store.count(ARTICLE) else None
    attention = load_attention(store, windows, corpus.entities["id"], every)
    ongoing = ongoing_edges(store, corpus, windows) if every is None else None
    return discover_relations(corpus, windows, settings, list(attention.values()), ongoing)


def windows_changed(store: Store, settings: Settings) -> bool:
    """Whether the last build used other windows than the next will, which must then be full."""
    return built_windows(store) not in (None, next_windows(store, settings))


def built_windows(store: Store) -> Windows | None:
    """The windows of the last build."""
    noted = store.read(NOTE, where={"id": [_WINDOW_NOTE]})["value"]
    return Windows(int(noted[0])) if len(noted) else None


def next_windows(store: Store, settings: Settings) -> Windows:
    """The windows of the next build. They follow from the whole store, whatever part it reads."""
    if settings.window_days:
        return Windows(settings.window_days)
    return default_windows(day_numbers(store.read(ARTICLE, ("published",))["published"]))


def stage_relations(
    store: Store,
    changes: Changes,
    corpus: Corpus,
    relations: Relations,
    enrichment: Enrichment,
    event_ids: Sequence[str | None],
    period: Period | None,
    among: Collection[str] | None = None,
) -> None:
    """Stage the difference: of everything, or of what overlaps `period`.

    With `among`, it is only of what joins two of those entities. An event whose id is None is one
    that this build leaves as it is stored.
    """
    if built_windows(store) != relations.windows:
        changes.put(NOTE, NOTE.frame([{"id": _WINDOW_NOTE, "value": str(relations.windows.days)}]))
    old, new = store.read(DYNAMIC_RELATION), _relation_rows(corpus, relations)
    if among is not None:
        joins = pl.all_horizontal(pl.col("first", "second").is_in(list(among)))
        old, new = old.filter(joins), new.filter(joins)
    if period:
        old, new = _affected(old, new, ["first", "second"], period)
        new = with_far_ends(store, corpus, old, new, period)
    changes.replace(DYNAMIC_RELATION, old, new)

    clusters, members = _cluster_rows(corpus, relations)
    supports = pl.DataFrame(
        {
            "cluster": clusters["id"].gather(enrichment.supports["cluster"]),
            "event": pl.Series(event_ids, dtype=pl.String).gather(enrichment.supports["event"]),
        }
    ).drop_nulls()
    if period:
        touched = _touched_clusters(store, clusters, members, period, among)
        _stage_some_clusters(store, changes, clusters, members, supports, event_ids, touched)
    else:
        for table, rows in ((CLUSTER, clusters), (MEMBER_OF, members), (SUPPORTS, supports)):
            changes.replace(table, store.read(table), rows)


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
    return pairs.select(
        first=pl.min_horizontal(ends),
        second=pl.max_horizontal(ends),
        **_dates(relations.windows),
        strength=pl.col("strength").round(_DIGITS),
        articles=articles["articles"],
    )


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


def _touched_clusters(
    store: Store,
    clusters: pl.DataFrame,
    members: pl.DataFrame,
    period: Period,
    among: Collection[str] | None,
) -> pl.Series:
    stored = store.read(CLUSTER)
    old, new = _affected(
        store.read(MEMBER_OF).join(stored, left_on="cluster", right_on="id"),
        members.join(clusters, left_on="cluster", right_on="id"),
        ["entity"],
        period,
    )
    if among is not None:
        joining = pl.col("entity").is_in(list(among)).sum().over("cluster") > 1
        return pl.concat([old.filter(joining)["cluster"], new.filter(joining)["cluster"]])
    # By date as well: a retraction may have left a stored cluster with no members.
    return pl.concat([old["cluster"], new["cluster"], stored.filter(period.meets())["id"]])


def _stage_some_clusters(
    store: Store,
    changes: Changes,
    clusters: pl.DataFrame,
    members: pl.DataFrame,
    supports: pl.DataFrame,
    event_ids: Sequence[str | None],
    touched: pl.Series,
) -> None:
    stored, stored_members = (
        store.read(CLUSTER),
        store.read(MEMBER_OF, where={"cluster": set(touched)}),
    )
    is_touched = pl.col("cluster").is_in(touched.implode())
    by_id = pl.col("id").is_in(touched.implode())
    changes.replace(CLUSTER, stored.filter(by_id), clusters.filter(by_id))
    changes.replace(MEMBER_OF, stored_members, members.filter(is_touched))

    rebuilt = [event for event in event_ids if event is not None]
    old_supports = store.read(SUPPORTS, where={"event": rebuilt})
    # An untouched cluster loses no link, but gains one to a rebuilt event that it supports.
    supports = supports.filter(is_touched | pl.col("cluster").is_in(stored["id"].implode()))
    changes.replace(
        SUPPORTS,
        pl.concat([old_supports.filter(is_touched), old_supports.join(supports, on=SUPPORTS.key)]),
        supports,
    )


def _affected(
    old: pl.DataFrame, new: pl.DataFrame, subject: list[str], period: Period
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that overlap the period, and the other version of each.

    A story that grew into the period has an old, shorter row outside it, which has to go too.
    """

    def of(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
        spans = others.filter(period.meets()).group_by(subject)
        reach = spans.agg(since=pl.col("start_date").min(), until=pl.col("end_date").max())
        meets = (pl.col("start_date") <= pl.col("until")) & (pl.col("end_date") >= pl.col("since"))
        joined = rows.join(reach, on=subject, how="left")
        return joined.filter(period.meets() | meets).select(rows.columns)

    return of(old, new), of(new, old)
