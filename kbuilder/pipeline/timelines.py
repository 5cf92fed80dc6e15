"""Entities over time, as plain data: profiles, peaks, events and relations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from kbuilder.periods import Period
from kbuilder.pipeline.attention import load_attention
from kbuilder.pipeline.build.windows import built_windows, next_windows
from kbuilder.pipeline.events.listing import describe
from kbuilder.pipeline.events.selection import most_involving, rows_in_order
from kbuilder.pipeline.hiding import public_mentions_by_day
from kbuilder.pipeline.history import past_builds
from kbuilder.pipeline.lookup import find_entity
from kbuilder.pipeline.relations import list_relations
from kbuilder.records import (
    EntityDetails,
    EntityTimeline,
    InvolvingEvent,
    Listing,
    Peak,
    Relation,
    Window,
)
from kbuilder.relations.peaks import combined_peaks
from kbuilder.relations.profiles import Profiles, day_numbers, make_profiles
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.schema import ARTICLE, BUILD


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
    days = store.tally(ARTICLE, "published")
    mentions = public_mentions_by_day(store, entity_ids).rename({"published": "day"})
    mentions = mentions.join(ids.to_frame("entity").with_row_index(), on="entity")
    published = day_numbers(days["published"]).repeat(days["count"].to_numpy())
    counts = mentions.select("day", "count", entity="index")
    articles = make_profiles(windows, published, np.ones(len(published)), counts)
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
    store: Store, settings: Settings, name: str, period: Period, limit: int
) -> EntityDetails:
    """With up to `limit` confident events and relations."""
    entity = entity_timeline(store, settings, name, period)
    events, relations = Listing(InvolvingEvent), Listing(Relation)
    if store.count(BUILD):
        own = most_involving(store, entity["id"], period, limit)
        events = describe(store, rows_in_order(store, own, "involvement", 0, limit), InvolvingEvent)
        relations = list_relations(store, [entity["id"]], period, limit)
    return {**entity, "events": events, "relations": relations}


def entity_timeline(store: Store, settings: Settings, name: str, period: Period) -> EntityTimeline:
    """The first profile is of the articles."""
    entity = find_entity(store, name)
    timelines = read_timelines(store, settings, [entity["id"]])
    windows = timelines.articles.windows
    series = [item for item in timelines.attention.items() if item[1].cells.height]
    return {
        "id": entity["id"],
        "name": entity["name"],
        "kind": entity["kind"],
        "variants": entity["variants"],
        "same_as": entity["same_as"],
        "listed": entity["listed"],
        "description": entity["description"],
        "latitude": entity["latitude"],
        "longitude": entity["longitude"],
        "country": entity["country"],
        "regions": entity["regions"],
        "articles": int(timelines.articles.cells["count"].sum()),
        "window_days": windows.days,
        "profiles": [
            {"source": source, "windows": _counts(profiles, period)}
            for source, profiles in [("articles", timelines.articles), *series]
        ],
        "peaks": Listing.of(Peak, timelines.peaks.filter(period.meets())),
    }


def _counts(profiles: Profiles, period: Period) -> Listing[Window]:
    counts = (
        pl.DataFrame({"window": profiles.observed})
        .join(profiles.cells, on="window", how="left", maintain_order="left")
        .select(
            start_date=profiles.windows.start(pl.col("window")),
            end_date=profiles.windows.end(pl.col("window")),
            count=pl.col("count").fill_null(0).cast(pl.Int64),
        )
    )
    return Listing.of(Window, counts.filter(period.meets()))
