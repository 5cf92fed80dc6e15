"""Comparing articles with categories by their language models.

A category's model is smoothed with a background model B (Jelinek-Mercer):

    P(s|c) = λ P̂(s|c) + (1 - λ) B(s)

An article n is the closer to c, the smaller KL(n‖c) = Σ P(s|n) log(P(s|n) / P(s|c)). What is
computed is how much closer it is to c than to the background, which ranks categories alike:

    KL(n‖B) - KL(n‖c) = log(1 - λ) + Σ P(s|n) log(1 + λ P̂(s|c) / ((1 - λ) B(s)))

Only terms that n and c share add to the sum, so it is one sparse product.

EVIN, section 3.1: Kuzey, Vreeken and Weikum, "A Fresh Look on Knowledge Bases: Distilling Named
Events from News", CIKM 2014.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kbuilder.corpus import Matrix, Reals
from kbuilder.sparse import scaled_rows


@dataclass(frozen=True)
class CategoryModels:
    terms: Matrix  # terms × categories: the logarithm inside the sum
    unseen: NDArray[np.float32]  # by category: log(1 - λ)

    def closeness(self, articles: Matrix) -> NDArray[np.float32]:
        """KL(n‖B) - KL(n‖c) as articles × categories, times each row's sum if that is not 1."""
        lengths = articles.sum(axis=1).astype(np.float32)
        shared: NDArray[np.float32] = (articles @ self.terms).toarray()
        return shared + np.outer(lengths, self.unseen)


def smoothed(estimates: Matrix, background: Reals, trust: Reals) -> CategoryModels:
    """Models from P̂ (categories × terms), B (by term) and λ (by category, below 1)."""
    terms = scaled_rows(estimates, trust / (1 - trust))
    terms.data = np.log1p(terms.data / background[terms.indices]).astype(np.float32)
    return CategoryModels(csr_array(terms.T), np.log1p(-trust).astype(np.float32))


def distributions(counts: Matrix) -> Matrix:
    """Each row divided by its sum. An empty row stays empty."""
    sums = counts.sum(axis=1, dtype=np.float64)
    return scaled_rows(counts, np.divide(1, sums, out=np.zeros_like(sums), where=sums > 0))
