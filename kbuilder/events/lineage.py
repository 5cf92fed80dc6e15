"""Which event of the last build each new event is, so that ids keep their meaning.

Events are compared as sets of articles, those of their parts included. An id is anchored to the
reports with which it was first asserted, and passes only to an event that holds half of them, so it
cannot drift by small steps. Among those, the most alike pairs by Jaccard index are matched first.
An id that is left over leads to the event that holds its anchor, and may come back with it.

Anchors are rows of `event`, `stage`, `article` and `whole`.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from typing import Any

import polars as pl

# An anchor has the last reports of an id that was never asserted, or the one with which it first
# was, or those with which it first had several. An id may have both of the last two.
UNASSERTED, ALONE, SEVERAL = range(3)
ANCHORS = pl.Schema(
    {"event": pl.String(), "stage": pl.Int64(), "article": pl.String(), "whole": pl.Boolean()}
)

Taken = Callable[[Collection[str]], set[str]]  # those of some ids that have ever been used

_ID_DIGITS = 10
_MOST_SUCCESSORS = 10
_SHARED = pl.col("shared")
_HAS_HALF, _HAS_MOST = pl.col("size_old") <= _SHARED * 2, pl.col("size_old") < _SHARED * 2


@dataclass(frozen=True)
class Lineage:
    ids: list[str]  # by new event
    origins: dict[str, str]  # by id that begins: the old event that most of its reports come from


def with_new_anchors(anchors: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """Anchor the events of `members`, which also says if each is `asserted`, where that is due."""
    stage = pl.when(pl.len().over("event") > 1).then(SEVERAL).otherwise(ALONE) * pl.col("asserted")
    reached = anchors.group_by("event").agg(reached=pl.col("stage").max())
    due = members.with_columns(stage=stage).join(reached, on="event", how="left")
    due = due.filter(pl.col("stage") > pl.col("reached").fill_null(-1))
    return pl.concat([anchors, due.select(*ANCHORS).cast(ANCHORS)])


def trace_lineage(
    old: pl.DataFrame,
    new: pl.DataFrame,
    anchors: pl.DataFrame,
    seeds: Sequence[str],
    taken: Taken,
) -> Lineage:
    """Both frames have a row for each `event` and `article` of it, and say if the event is `whole`.

    Old events are ids, and new ones are numbers. `anchors` may also have ids that had ended. A
    fresh id is a hash of the event's seed, so two stores give the same ids to the same first build.
    It is never one that is `taken`.
    """
    pairs = _overlaps(old, new)
    ended = _overlaps(_latest(anchors).join(old, on="event", how="anti"), new)
    firm = anchors.filter(pl.col("stage") > UNASSERTED)
    # An event may grow any amount; but a report that joins a story does not become the story.
    is_large_enough = pl.col("old").is_in(firm["event"].implode()) | (
        pl.min_horizontal("size_old", "size_new") <= _SHARED * 2
    )
    alike = pl.concat([pairs, ended]).filter(
        (pl.col("jaccard") > 0.5) | pl.col("same_level") & is_large_enough
    )
    inherited: dict[int, str] = {}
    continued: set[str] = set()
    for before, after in _holding(alike, firm, new)["old", "new"].iter_rows():
        if before not in continued and after not in inherited:
            inherited[after] = before
            continued.add(before)
    unnamed = {event: seed for event, seed in enumerate(seeds) if event not in inherited}
    given = inherited | _fresh_ids(unnamed, taken)
    ids = [given[event] for event in range(len(seeds))]
    origins = {ids[after]: before for after, before in _origins(pairs).items()}
    return Lineage(ids, {one: origins[one] for one in origins.keys() - set(old["event"])})


def origins_in(old: pl.DataFrame, new: pl.DataFrame) -> dict[str, str]:
    """As in `Lineage`, where the events of both frames are ids."""
    return _origins(_overlaps(old, new.join(old, on="event", how="anti")))


def _origins(pairs: pl.DataFrame) -> dict[Any, str]:
    parted = pairs.filter("same_level", pl.col("size_new") < _SHARED * 2)
    return dict(parted.unique("new", keep="first")["new", "old"].iter_rows())


def find_successors(anchors: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """For each `id` of which a report is left: its `successor`, and what it is `dissolved_into`."""
    anchors = _latest(anchors)
    ranked = _overlaps(anchors, members).sort(
        _HAS_HALF, _HAS_MOST & pl.col("same_level"), descending=True, maintain_order=True
    )
    homes = (
        ranked.join(anchors, left_on="old", right_on="event", maintain_order="left")
        .join(members, left_on=("new", "article"), right_on=("event", "article"), how="semi")
        .unique(("old", "article"), keep="first", maintain_order=True)
    )
    others = pl.col("new").unique(maintain_order=True).head(_MOST_SUCCESSORS)
    return homes.group_by(id="old").agg(
        successor=pl.col("new").first(), dissolved_into=others.filter(~_HAS_MOST.first())
    )


def _latest(anchors: pl.DataFrame) -> pl.DataFrame:
    return anchors.filter(pl.col("stage") == pl.col("stage").max().over("event"))


def _holding(pairs: pl.DataFrame, anchors: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """The pairs whose new event holds the old one's anchors. Half a story is another story."""
    for _, own in anchors.group_by("stage"):
        held = _overlaps(own, new).filter(_HAS_MOST | _HAS_HALF & ~pl.col("whole_old"))
        is_held = pl.struct("old", "new").is_in(held["old", "new"].to_struct().implode())
        pairs = pairs.filter(is_held | ~pl.col("old").is_in(own["event"].implode()))
    return pairs


def _overlaps(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """The pairs of events that share articles, most alike first."""

    def sized(members: pl.DataFrame, side: str) -> pl.DataFrame:
        return members.select(
            "article",
            pl.col("event").alias(side),
            pl.col("whole").alias(f"whole_{side}"),
            pl.len().over("event").alias(f"size_{side}"),
        )

    return (
        sized(old, "old")
        .join(sized(new, "new"), on="article")
        .group_by(pl.exclude("article"))
        .len("shared")
        .with_columns(
            jaccard=_SHARED / (pl.col("size_old") + pl.col("size_new") - _SHARED),
            same_level=pl.col("whole_old") == pl.col("whole_new"),
        )
        .sort("jaccard", "same_level", "new", "old", descending=[True, True, False, False])
    )


def _fresh_ids(seeds: Mapping[int, str], taken: Taken) -> dict[int, str]:
    events: dict[str, int] = {}
    attempts = count()
    while seeds:
        suffix = f" {next(attempts)}"
        wanted = {
            event: "e" + sha256((seed + suffix).encode()).hexdigest()[:_ID_DIGITS]
            for event, seed in seeds.items()
        }
        used = taken(wanted.values())
        seeds = {
            event: seeds[event]
            for event, id_ in wanted.items()
            if id_ in used or events.setdefault(id_, event) != event
        }
    return {event: id_ for id_, event in events.items()}
