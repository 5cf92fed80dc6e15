"""Entities over time, as plain data: profiles, peaks, events and relations."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from kbuilder.pipeline.attention import load_attention
from kbuilder.pipeline.build.history import past_builds
from kbuilder.pipeline.build.relation_rows import built_windows, next_windows
from kbuilder.pipeline.hiding import public_mentions
from kbuilder.pipeline.lookup import find_entity
from kbuilder.pipeline.relations import Record, list_relations, overlapping, visible_events
from kbuilder.relations.peaks import combined_peaks
from kbuilder.relations.profiles import Profiles, Windows, article_profiles, day_numbers
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.schema import ARTICLE, BUILD, CONFIDENT, PARTICIPATED_IN


@dataclass(frozen=True)
class Timelines:
    """An entity is its position among the ids that were asked for."""

    articles: Profiles
    attention: dict[str, Profiles]  # by series
    peaks: pl.DataFrame  # entity, start_date, end_date, articles: runs of peaking windows


def read_timelines(store: Store, settings: Settings, entity_ids: Sequence[str]) -> Timelines:
    """These entities' profiles and peaks, with the windows and peak finder of the last build."""
    windows = built_windows(store) or next_windows(store, settings)
    ids = pl.Series("id", entity_ids, pl.String)
    published = store.read(ARTICLE, ("id", "published"))
    mentions = (
        public_mentions(store, {"entity": entity_ids})
        .join(published, left_on="article", right_on="id")
        .join(ids.to_frame("entity").with_row_index(), on="entity")
    )
    articles = article_profiles(
        windows,
        day_numbers(published["published"]),
        mentions["index"].to_numpy(),
        day_numbers(mentions["published"]),
    )
    attention = load_attention(store, windows, ids)
    finder = next((build["settings"]["peaks"] for build in past_builds(store)), settings.peaks)
    judged = combined_peaks(articles, list(attention.values()), finder)
    run = pl.struct("entity", pl.col("window") - pl.int_range(pl.len())).rle_id()
    peaks = (
        judged.filter("peak")
        .join(articles.cells, on=("entity", "window"), how="left", maintain_order="left")
        .group_by(run=run, maintain_order=True)
        .agg(
            pl.col("entity").first(),
            start_date=windows.start(pl.col("window").min()),
            end_date=windows.end(pl.col("window").max()),
            articles=pl.col("count").sum().cast(pl.Int64),
        )
        .drop("run")
    )
    return Timelines(articles, attention, peaks)


def describe_entity(
    store: Store,
    settings: Settings,
    name: str,
    since: date | None = None,
    until: date | None = None,
    limit: int = 0,
) -> Record:
    """An entity's row, with its profiles, its peaks, and up to `limit` events and relations.

    A profile has an item for each window with data; the first profile is that of the articles.
    """
    entity = find_entity(store, name)
    timelines = read_timelines(store, settings, [entity["id"]])
    windows = timelines.articles.windows
    series = [item for item in timelines.attention.items() if item[1].cells.height]
    built = store.count(BUILD) > 0
    return entity | {
        "articles": int(timelines.articles.cells["count"].sum()),
        "window_days": windows.days,
        "profiles": [
            {"source": source, "windows": _counts(profiles, windows, since, until)}
            for source, profiles in [("articles", timelines.articles), *series]
        ],
        "peaks": timelines.peaks.filter(overlapping(since, until)).drop("entity").to_dicts(),
        "events": _events(store, entity["id"], since, until)[: limit or None],
        "relations": list_relations(store, entity["id"], None, since, until, limit)
        if built
        else [],
    }


def _counts(
    profiles: Profiles, windows: Windows, since: date | None, until: date | None
) -> list[Record]:
    return (
        pl.DataFrame({"window": profiles.observed})
        .join(profiles.cells, on="window", how="left", maintain_order="left")
        .select(
            start_date=windows.start(pl.col("window")),
            end_date=windows.end(pl.col("window")),
            count=pl.col("count").fill_null(0).cast(pl.Int64),
        )
        .filter(overlapping(since, until))
        .to_dicts()
    )


def _events(store: Store, entity_id: str, since: date | None, until: date | None) -> list[Record]:
    """The entity's confident events, by popularity times involvement."""
    shares = dict(store.read(PARTICIPATED_IN, where={"entity": [entity_id]}).drop("entity").rows())
    events = [
        event | {"involvement": shares[id]}
        for id, event in visible_events(store, shares).items()
        if event["confidence"] >= CONFIDENT
        and event["end_date"] >= (since or date.min)
        and event["start_date"] <= (until or date.max)
    ]
    return sorted(events, key=lambda event: -event["popularity"] * event["involvement"])
