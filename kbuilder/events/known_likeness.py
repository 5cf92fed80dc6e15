"""The articles that are like those found by a known event's name, and so need not have the name."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import logit

from kbuilder.core.corpus import Integers, Matrix, Reals
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.events.known_reports import Candidates, KnownReports, logged

_LEAST_BEST_CHANCE = 0.1  # of a known event's articles
_LEAST_LIKENESS, _LEAST_CHANCE_IN_STORY = 0.08, 0.15  # either makes a candidate
_LEAST_WEIGHT = 0.04  # of a word in an article. Without the common ones, few articles meet.
_KNOWN_AT_ONCE = 100


class Likeness:
    def __init__(self, reports: KnownReports, hierarchy: Hierarchy) -> None:
        self._reports, terms = reports, reports.terms
        weighted = _unit(csr_array(terms.counts.log1p() * terms.rarity**2))
        self._vectors = _unit(csr_array(weighted * (weighted >= _LEAST_WEIGHT)))
        self._postings = csr_array(self._vectors.T)
        self._events = csr_array(hierarchy.members.T)
        self._sizes = np.diff(hierarchy.members.indptr)
        leaf, whole = hierarchy.event_of, hierarchy.parent[hierarchy.event_of]
        story = np.where(whole == NO_PARENT, leaf, whole)
        self._around = {"event": leaf, "story": story, "root": hierarchy.roots[leaf]}
        cells = story, np.arange(len(leaf))
        self._in_story = csr_array((1 / self._sizes[story], cells), hierarchy.members.shape)

    def candidates(self, chances: pl.DataFrame) -> Iterator[Candidates]:
        """From frame[known, article, chance], in batches."""
        chances = chances.filter(pl.col("chance").max().over("known") >= _LEAST_BEST_CHANCE)
        known, row = np.unique(chances["known"].to_numpy(), return_inverse=True)
        cells, shape = (row, chances["article"].to_numpy()), (len(known), self._events.shape[0])
        by_name = csr_array((chances["chance"].to_numpy(), cells), shape)
        for start in range(0, len(known), _KNOWN_AT_ONCE):
            batch = slice(start, start + _KNOWN_AT_ONCE)
            yield self._candidates(known[batch], by_name[batch])

    def _candidates(self, known: Integers, by_name: Matrix) -> Candidates:
        """Matrices have a row for each known event. No article counts as like itself."""
        reports, seeds = self._reports, by_name.power(2)
        total, held = seeds.sum(axis=1), by_name @ self._events
        alike = seeds @ self._vectors @ self._postings
        is_alike = alike / (total[:, None] + 0.1) >= _LEAST_LIKENESS
        is_beside = held @ self._in_story >= _LEAST_CHANCE_IN_STORY
        row, article = (one.astype(np.int64) for one in (by_name + is_alike + is_beside).nonzero())

        def cells(matrix: Matrix, columns: Integers = article) -> Reals:
            return np.asarray(csr_array(matrix).sorted_indices()[row, columns], np.float64)

        chance, day = cells(by_name), reports.days[article]
        like = np.maximum(cells(alike) - chance**2, 0)
        likeness = like / (total[row] - chance**2 + 0.1)
        usual = np.bincount(row, chance**2 * likeness) / total
        middle = (seeds @ reports.days / total)[row]
        features = {
            "name: chance": chance,
            "name: log odds": logit(np.clip(chance, 0.01, 0.99)),
            "name: best chance": by_name.max(axis=1).toarray()[row],
            "name: all chances": np.log(total[row]),
            "likeness: mean": likeness,
            "likeness: sum": np.log1p(like),
            "likeness: against the usual": likeness / (usual[row] + 0.05),
            "article: length": reports.lengths[article],
            "date: before the others": logged(middle - day),
            "date: after the others": logged(day - middle),
            **reports.times.features(known[row], day, "published"),
        }
        for name, events in self._around.items():
            sizes, others = self._sizes[events[article]], cells(held, events[article]) - chance
            features[f"grouping: chance in its {name}"] = others / np.maximum(sizes - 1, 1)
            features[f"grouping: reports of its {name}"] = np.log(sizes)
        return Candidates(known[row], article, features)


def _unit(rows: Matrix) -> Matrix:
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    return csr_array(rows / np.maximum(lengths, 1e-9)[:, None])
