"""How far the uses of a term crowd together in time, in bits.

Of the n other rows that use the term within a year of this one, c lie within h days of it. If the
term were spread like the rows themselves, a share p would. Coding which uses are near with c/n in
place of p saves n · KL(c/n ‖ p) bits; the best of a few widths h counts. "Earthquake" and "Haiti"
save many bits in January 2010. "Police" and "Chicago" save none in a stream of crime reports.
"""

import math

import numpy as np
from numba import njit
from scipy.sparse import csc_array, csr_array

from kbuilder.corpus import Integers, Matrix, Reals

WIDTHS = (7, 45)  # days each way
BACKGROUND = 365


def burst_bits(uses: Matrix, days: Integers) -> Matrix:
    """A matrix with the cells of `uses`, rows × terms. Rows are in order of their `days`."""
    postings = uses.tocsc()
    starts, rows = postings.indptr.astype(np.int64), postings.indices.astype(np.int64)
    bits = np.zeros(len(rows))
    for width in WIDTHS:
        share = _others_within(days, width) / np.maximum(_others_within(days, BACKGROUND), 1)
        _raise_to_savings(bits, starts, rows, days, share, width)
    return csr_array(csc_array((bits.astype(np.float32), rows, starts), shape=uses.shape))


def _others_within(days: Integers, width: int) -> Integers:
    return np.searchsorted(days, days + width, "right") - np.searchsorted(days, days - width) - 1


@njit(cache=True)
def _raise_to_savings(
    bits: Reals, starts: Integers, rows: Integers, days: Integers, share: Reals, width: int
) -> None:
    for term in range(len(starts) - 1):
        end = starts[term + 1]
        near_from = near_to = far_from = far_to = starts[term]
        for use in range(starts[term], end):
            day = days[rows[use]]
            while days[rows[near_from]] < day - width:
                near_from += 1
            while days[rows[far_from]] < day - BACKGROUND:
                far_from += 1
            while near_to < end and days[rows[near_to]] <= day + width:
                near_to += 1
            while far_to < end and days[rows[far_to]] <= day + BACKGROUND:
                far_to += 1
            near, total = near_to - near_from - 1, far_to - far_from - 1
            expected = total * share[rows[use]]
            if near > expected:
                saved = near * math.log2(near / expected)
                if total > near:
                    saved += (total - near) * math.log2((total - near) / (total - expected))
                bits[use] = max(bits[use], saved)
