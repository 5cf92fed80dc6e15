"""An open index: its shards, and which event each of their documents belongs to."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from tantivy import Searcher

from kbuilder.search.engine import EVENT_FIELDS, keys_near, keys_with

Flags = NDArray[np.bool_]


class SearchIndex:
    """Any number of threads may read it.

    The catalogue has a row for each document: its `key`, its `id`, whether it `is_event`, and the
    event that it lies directly `within`. An event's row has its `start_date` and `end_date`.
    """

    def __init__(self, revision: str, catalogue: pl.DataFrame, shards: Sequence[Searcher]) -> None:
        self.revision, self._shards = revision, shards
        self.events = catalogue.filter("is_event").sort("key")
        self.articles = catalogue.filter(~pl.col("is_event")).sort("key")
        events = self.events.with_row_index("event").select("id", "event", above="within")
        inside = self.articles.with_row_index("article").select("article", id="within")
        members = fresh = inside.join(events, "id")
        while fresh.height:  # it ends even on the cycle of a damaged store
            above = fresh.select("article", id="above").join(events, "id")
            fresh = above.join(members, ("article", "event"), "anti")
            members = pl.concat([members, fresh])
        members = members.sort("event", "article")
        # Pairs of an event and an article in it, or in one of its parts
        self.member_events = members["event"].to_numpy()
        self.member_articles = members["article"].to_numpy()
        self.reports = np.bincount(self.member_events, minlength=self.events.height)

    def having(self, field: str, stems: Sequence[str]) -> Flags:
        """By event or by article, as the field is: whether it has these stems in a row."""
        return self._flags(field, keys_with(self._shards, field, stems))

    def nearly_having(self, field: str, stem: str, slips: int) -> Flags:
        return self._flags(field, keys_near(self._shards, field, stem, slips))

    def reports_of(self, event: int) -> NDArray[np.uint32]:
        first, last = np.searchsorted(self.member_events, np.array([event, event + 1], np.uint32))
        return self.member_articles[first:last]

    def by_event(self, of_articles: NDArray[np.float64] | Flags) -> NDArray[np.float64]:
        """The mean over each event's reports."""
        weights = of_articles[self.member_articles]
        sums = np.bincount(self.member_events, weights, self.events.height)
        return np.asarray(sums / np.maximum(self.reports, 1), np.float64)

    def _flags(self, field: str, found: list[int]) -> Flags:
        keys = (self.events if field in EVENT_FIELDS else self.articles)["key"].to_numpy()
        return np.isin(keys, np.array(found, np.int64))  # shards also hold outdated documents
