"""A search of a store, and why it found an event."""

import numpy as np
import polars as pl

from kbuilder.pipeline.search.indexing import open_index
from kbuilder.records import Match, TermMatch
from kbuilder.search.query import read_query
from kbuilder.search.ranking import RELATED, Hits, events_about, find_hits, rank
from kbuilder.store import Store
from kbuilder.store.schema import ARTICLE


class Search:
    def __init__(self, store: Store, text: str) -> None:
        terms = read_query(text)
        self._store, self._index = store, open_index(store)
        self._hits = find_hits(self._index, terms)

    def about(self) -> pl.Series:
        """The ids of the events whose name, keywords or main participants have all the words."""
        return events_about(self._index, self._hits)

    def ranked(self) -> pl.DataFrame:
        """Frame[id, relevance], which also has the events whose reports have the words."""
        return rank(self._index, self._hits)

    def matches(self, events: pl.DataFrame) -> list[Match]:
        """For rows of `ranked`. It quotes headlines, but no article's text."""
        index, hits = self._index, [one for one in self._hits if one.term.kind != "hint"]
        rows = dict(index.events.with_row_index().join(events, "id", "semi")["id", "index"].rows())
        fits = np.sum([one.reported for one in hits], axis=0)
        reports = {id_: index.reports_of(rows[id_]) for id_ in events["id"]}
        best = {
            id_: index.articles["id"].gather(own[(fits[own] == fits[own].max()) & (fits[own] > 0)])
            for id_, own in reports.items()
        }
        wanted = {"id": {article for ids in best.values() for article in ids}}
        articles = self._store.read(ARTICLE, ("id", "published", "published_at", "title"), wanted)
        titles = {id_: (str(day), time or "", title) for id_, day, time, title in articles.rows()}
        return [
            {
                "relevance": relevance,
                "terms": [_where(one, rows[id_], reports[id_]) for one in hits],
                "headline": min(map(titles.__getitem__, best[id_]), default=(None,))[-1],
            }
            for id_, relevance in events["id", "relevance"].rows()
        ]


def _where(hits: Hits, event: int, reports: np.ndarray) -> TermMatch:
    fields = [field for field, has in hits.events.items() if has[event]]
    fields += [field for field, has in hits.articles.items() if has[reports].any()]
    field = min(fields, key=RELATED.__eq__, default=None)
    return {"term": hits.term.typed, "field": "text" if field == "lead" else field}
