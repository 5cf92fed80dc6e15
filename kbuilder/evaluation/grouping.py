"""How well found groups of articles agree with true ones.

Pairwise (Kuzey, Vreeken and Weikum, 2014, section 7.2.2): of the pairs that were put together, the
share that belong together, and the reverse. Large groups dominate it. B-cubed gives every article
the same say: the share of its found group that is in its true group, and the reverse, averaged.
"""

import numpy as np
from scipy.sparse import coo_array

from kbuilder.corpus import Integers
from kbuilder.evaluation.ratios import Scores, share, with_f1


def score_grouping(name: str, found: Integers, true: Integers) -> Scores:
    """Both measures, from each article's found and true group."""
    overlap = coo_array((np.ones(len(found)), (found, true))).tocsr()
    found_sizes, true_sizes = overlap.sum(axis=1), overlap.sum(axis=0)
    right = overlap[found, true]  # by article: those in both of its groups, itself included
    pairs = (right - 1).sum()
    return with_f1(
        f"{name}.bcubed",
        float(np.mean(right / found_sizes[found])),
        float(np.mean(right / true_sizes[true])),
    ) | with_f1(
        f"{name}.pairwise",
        share(pairs, (found_sizes[found] - 1).sum()),
        share(pairs, (true_sizes[true] - 1).sum()),
    )
