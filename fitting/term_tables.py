"""What each term says for each type, by ridge regression."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from scipy.linalg import inv, solve
from scipy.sparse import csr_array

from kbuilder.core.corpus import Flags, Integers, Matrix
from kbuilder.core.fitted import Floats
from kbuilder.core.sparse import column_counts
from kbuilder.types.terms import UNITS, TermTable, View, Vocabulary

_LEAST_USES = {"pair": 3, "text": 5}  # and 2 in other views
_DECAY = 2.0


def fit_vocabulary(views: Sequence[Mapping[str, View]], labelled: Sequence[Flags]) -> Vocabulary:
    """Both arguments are by batch."""
    counts = {}
    for name in views[0]:
        uses = pl.concat(
            pl.DataFrame({"term": own[name].terms, "uses": column_counts(own[name].uses[rows])})
            for own, rows in zip(views, labelled, strict=True)
        )
        uses = uses.group_by("term").sum().filter(pl.col("uses") >= _LEAST_USES.get(name, 2))
        counts[name] = dict(uses.sort("term").iter_rows())
    return Vocabulary(counts, int(sum(rows.sum() for rows in labelled)))


class Ridge:
    """Solved in the dual, where one inverse also gives the fit without any of the examples."""

    def __init__(self, vectors: Matrix, targets: Floats, types: list[str], kept: int) -> None:
        """A table keeps its `kept` weightiest cells."""
        self._terms, self._targets, self._types = csr_array(vectors.T), targets, types
        self._kept = kept
        # A weight matters as far as its term is used.
        self._use = np.asarray(vectors.power(2).sum(axis=0) ** 0.25, np.float32)[:, None]
        kernel = (vectors @ self._terms).toarray()
        kernel[np.diag_indices_from(kernel)] += _DECAY
        self._inverse = inv(kernel, overwrite_a=True, assume_a="pos")
        self._duals = self._inverse @ targets

    def table(self, without: Integers) -> TermTable:
        own = self._inverse[:, without]
        duals = self._duals - own @ solve(own[without], self._duals[without], assume_a="pos")
        weights = self._terms @ duals.astype(np.float32)
        worth = np.abs(weights) * self._use
        weights[worth < np.partition(worth.ravel(), -self._kept)[-self._kept]] = 0
        examples = np.delete(self._targets > 0, without, axis=0).sum(axis=0).tolist()
        return TermTable(self._types, examples, csr_array((weights * UNITS).round()))
