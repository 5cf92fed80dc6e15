"""An open index: its shards, and which event each of their documents belongs to."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from tantivy import Searcher

from kbuilder.search.engine import EVENT_FIELDS, is_common, keys_near, keys_with, keys_without

Flags = NDArray[np.bool_]
Rows = NDArray[np.int64]

_DEEPEST_STORY = 1_000  # so that it ends even on the cycle of a damaged store


class SearchIndex:
    """Any number of threads may read it.

    The catalogue has a row for each document: its `key`, `id` and `shard`, whether it `is_event`,
    and the event that it lies directly `within`. An event's has its `start_date` and `end_date`.
    """

    def __init__(
        self, revision: str, catalogue: pl.DataFrame, shards: Mapping[str, Searcher]
    ) -> None:
        self.revision = revision
        self.events = catalogue.filter("is_event")
        self.articles = catalogue.filter(~pl.col("is_event"))
        self._of_events = _Documents(self.events, shards)
        self._of_articles = _Documents(self.articles, shards)
        rows = self.events.select("id", row=pl.int_range(pl.len()))
        joined = catalogue.select("is_event", id="within").join(
            rows, "id", "left", maintain_order="left"
        )
        within, is_event = joined["row"].fill_null(-1).to_numpy(), joined["is_event"].to_numpy()
        # Pairs of an event and an article in it, or in one of its parts
        self.member_events, self.member_articles = _members(within[~is_event], within[is_event])
        self.reports = np.bincount(self.member_events, minlength=self.events.height)

    def having(self, field: str, stems: Sequence[str]) -> Flags:
        """By event or by article, as the field is: whether it has these stems in a row."""
        own = self._with(field)
        if len(stems) == 1 and is_common(own.shards, field, stems[0]):
            return ~own.flags(keys_without(own.shards, field, stems[0]))
        return own.flags(keys_with(own.shards, field, stems))

    def nearly_having(self, field: str, stem: str, slips: int) -> Flags:
        own = self._with(field)
        return own.flags(keys_near(own.shards, field, stem, slips))

    def reports_of(self, event: int) -> Rows:
        first, last = np.searchsorted(self.member_events, [event, event + 1])
        return self.member_articles[first:last]

    def by_event(self, of_articles: NDArray[np.float64] | Flags) -> NDArray[np.float64]:
        """The mean over each event's reports."""
        weights = of_articles[self.member_articles]
        sums = np.bincount(self.member_events, weights, self.events.height)
        return np.asarray(sums / np.maximum(self.reports, 1), np.float64)

    def _with(self, field: str) -> "_Documents":
        return self._of_events if field in EVENT_FIELDS else self._of_articles


class _Documents:
    """Those of one kind."""

    def __init__(self, rows: pl.DataFrame, shards: Mapping[str, Searcher]) -> None:
        self.shards = [shards[name] for name in rows["shard"].unique()]
        keys = rows["key"].to_numpy()
        self._order = np.argsort(keys, kind="stable")  # which is fast, as they are nearly sorted
        self._keys = keys[self._order]

    def flags(self, keys: list[int]) -> Flags:
        """Shards also hold outdated documents, which have no row."""
        found, flags = np.sort(np.array(keys, np.int64)), np.zeros(len(self._keys), bool)
        places = np.searchsorted(self._keys, found).clip(max=len(flags) - 1)
        flags[self._order[places[self._keys[places] == found]]] = True
        return flags


def _members(homes: Rows, wholes: Rows) -> tuple[Rows, Rows]:
    """From each article's event and each event's story, or -1. They are sorted by event."""
    articles, events, pairs = np.arange(len(homes)), homes, [np.zeros(0, np.int64)]
    for _ in range(_DEEPEST_STORY):
        articles, events = articles[events >= 0], events[events >= 0]
        pairs.append(events << 32 | articles)
        events = wholes[events]
    packed = pl.Series(np.concatenate(pairs)).sort().unique(maintain_order=True).to_numpy()
    return packed >> 32, packed & 0xFFFFFFFF
