"""Which event of the last build each new event is, so that ids outlast builds.

Events are compared as sets of articles, those of their parts included. The most alike pairs, by
Jaccard index, are matched first. An old event that is left over has a successor: the new event of
its level that took most of its reports, or else the one most like it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from typing import Any

import polars as pl

_ID_DIGITS = 10


@dataclass(frozen=True)
class Lineage:
    ids: list[str]  # by new event
    successors: dict[str, str | None]  # by id that ends; None if no report of it is left
    origins: dict[str, str]  # by id that begins: the old event that most of its reports come from


def trace_lineage(
    old: pl.DataFrame, new: pl.DataFrame, seeds: Sequence[str], taken: Iterable[str]
) -> Lineage:
    """Both frames have a row for each `event` and `article` of it, and say if the event is `whole`.

    Old events are ids, and new ones are numbers. A fresh id is a hash of the event's seed, so two
    stores give the same ids to the same first build. It is never one that is `taken`.
    """
    pairs = _overlaps(old, new)
    inherited: dict[int, str] = {}
    continued: set[str] = set()
    for before, after in pairs.filter("is_same")["old", "new"].iter_rows():
        if before not in continued and after not in inherited:
            inherited[after] = before
            continued.add(before)
    used = {*taken, *continued}
    ids = [inherited.get(event) or _fresh_id(seed, used) for event, seed in enumerate(seeds)]
    successors: dict[str, str | None] = dict.fromkeys(sorted(set(old["event"]) - continued))
    successors |= {old: ids[heir] for old, heir in _heirs(pairs).items() if old in successors}
    parted = pairs.filter("same_level", pl.col("shared") * 2 > pl.col("size_new"))
    origins = {
        ids[after]: before
        for before, after in parted.unique("new", keep="first")["old", "new"].iter_rows()
        if after not in inherited
    }
    return Lineage(ids, successors, origins)


def successors_in(old: pl.DataFrame, new: pl.DataFrame) -> dict[str, str | None]:
    """The successor of each id that ends, where the events of both frames are ids."""
    heirs = _heirs(_overlaps(old, new))
    return {event: heirs.get(event) for event in set(old["event"]) - set(new["event"])}


def _heirs(pairs: pl.DataFrame) -> dict[str, Any]:
    absorbed = pl.col("same_level") & (pl.col("shared") * 2 > pl.col("size_old"))
    best = pairs.sort(absorbed, descending=True, maintain_order=True).unique("old", keep="first")
    return dict(best["old", "new"].iter_rows())


def _overlaps(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """The pairs of events that share articles, most alike first."""

    def sized(members: pl.DataFrame, side: str) -> pl.DataFrame:
        return members.select(
            "article",
            pl.col("event").alias(side),
            pl.col("whole").alias(f"whole_{side}"),
            pl.len().over("event").alias(f"size_{side}"),
        )

    shared, sizes = pl.col("shared"), ("size_old", "size_new")
    return (
        sized(old, "old")
        .join(sized(new, "new"), on="article")
        .group_by(pl.exclude("article"))
        .len("shared")
        .with_columns(
            jaccard=shared / (pl.sum_horizontal(sizes) - shared),
            same_level=pl.col("whole_old") == pl.col("whole_new"),
        )
        # An event may grow any amount; but a report that joins a story does not become the story.
        .with_columns(
            is_same=(pl.col("jaccard") > 0.5)
            | pl.col("same_level") & (shared * 2 >= pl.min_horizontal(sizes))
        )
        .sort("jaccard", "same_level", "new", "old", descending=[True, True, False, False])
    )


def _fresh_id(seed: str, used: set[str]) -> str:
    candidates = ("e" + sha256(f"{seed} {n}".encode()).hexdigest()[:_ID_DIGITS] for n in count())
    fresh = next(candidate for candidate in candidates if candidate not in used)
    used.add(fresh)
    return fresh
