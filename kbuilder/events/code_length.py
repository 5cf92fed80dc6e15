"""The code length that decides every merge."""

import math

from numba import njit


@njit(cache=True)
def merge_gain(
    size: float,
    inside: float,
    other_size: float,
    other_inside: float,
    between: float,
    horizon: float,
) -> float:
    """The bits saved by merging two groups, given their sizes and the links in and between them."""
    both = size + other_size
    return (
        between * math.log2(horizon / both)
        - inside * math.log2(both / size)
        - other_inside * math.log2(both / other_size)
        - math.log2(horizon)
    )
