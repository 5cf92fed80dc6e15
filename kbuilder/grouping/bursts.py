"""How far the uses of a term crowd together in time.

Of the n other rows that use the term within a year of this one, c lie within h days of it. If the
term were spread like the rows themselves, a share p would. Coding which uses are near with c/n in
place of p saves G = n · KL(c/n ‖ p) bits. The term's burst is G / (G + 8), which says how sure it
is, times (c/n − p) / (c/n · (1 − p)), which says how much of the nearby use it explains. "Haiti"
has a burst near 1 in January 2010. "Chicago" has none in a stream of crime reports.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.special import rel_entr

from kbuilder.core.corpus import Integers, Matrix, Reals
from kbuilder.core.sparse import Indices, as_arrays, by_cell

WIDTHS = (7, 60)  # days each way; the higher burst counts
BACKGROUND_DAYS = 365
HALF_SURE_BITS = 8


def burst_strengths(cells: Matrix, uses: Matrix, days: Integers) -> Reals:
    """From 0 to 1, for each of `cells`. They are some of `uses`, whose rows are in order of day."""
    total = np.maximum(uses_within(cells, uses, days, BACKGROUND_DAYS), 1)
    strengths = np.zeros(cells.nnz)
    for width in WIDTHS:
        share = rows_within(days, width) / np.maximum(rows_within(days, BACKGROUND_DAYS), 1)
        share, near = by_cell(cells, share), uses_within(cells, uses, days, width) / total
        raised = np.flatnonzero((near > share) & (share > 0))
        share, near = share[raised], near[raised]
        bits = total[raised] * (rel_entr(near, share) + rel_entr(1 - near, 1 - share)) / np.log(2)
        burst = bits / (bits + HALF_SURE_BITS) * (near - share) / (near * (1 - share))
        strengths[raised] = np.maximum(strengths[raised], burst)
    return strengths


def uses_within(cells: Matrix, uses: Matrix, days: Integers, width: int) -> NDArray[np.int32]:
    """For each of `cells`, how many other rows of `uses` within `width` days have its term."""
    return _count_near(*as_arrays(cells)[:2], *as_arrays(uses)[:2], uses.shape[1], days, width)


def rows_within(days: Integers, width: int) -> Integers:
    """For each row, how many others are within `width` days."""
    return np.searchsorted(days, days + width, "right") - np.searchsorted(days, days - width) - 1


@njit(cache=True, nogil=True)
def _count_near(
    starts: Indices,
    terms: Indices,
    use_starts: Indices,
    used: Indices,
    term_count: int,
    days: Integers,
    width: int,
) -> NDArray[np.int32]:
    in_window = np.zeros(term_count, np.int32)
    counts = np.zeros(len(terms), np.int32)
    first = last = 0
    for row in range(len(days)):
        while last < len(days) and days[last] <= days[row] + width:
            for use in range(use_starts[last], use_starts[last + 1]):
                in_window[used[use]] += 1
            last += 1
        while days[first] < days[row] - width:
            for use in range(use_starts[first], use_starts[first + 1]):
                in_window[used[use]] -= 1
            first += 1
        for cell in range(starts[row], starts[row + 1]):
            counts[cell] = max(in_window[terms[cell]] - 1, 0)
    return counts
