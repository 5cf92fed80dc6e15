"""How each candidate place stands to the places that its article's other names may mean."""

import numpy as np
from numba import njit

from kbuilder.core.corpus import Flags, Integers, Reals
from kbuilder.core.fitted import Features
from kbuilder.entities.gazetteer import Level
from kbuilder.entities.places import places

_WINDOW = 25  # names on each side, so that a long article costs no more than its length
_UNLIKELY = 0.01
_CLOSE, _NEAR, _FAR = 40, 160, 1200  # km
_CONTINENT, _COUNTRY, _REGION, _COUNTY, _TOWN = map(int, Level)
# The expected number of other names that mean such a place, as `_relations` has them
_RELATIONS = (
    "its county",
    "its region",
    "its country",
    "a place in it",
    "a place in its region",
    "a place in its country",
    "a place close by",
    "a place near by",
    "a place not far",
    "a place on its continent",
    "another region of its country",
    "a place abroad",
    "its surroundings, next to it",
    "its surroundings, in the dateline",
)
_COUNT = len(_RELATIONS)


def surroundings(
    articles: Integers, is_dateline: Flags, names: Integers, candidates: Integers, chances: Reals
) -> Features:
    """The first two are by name, and the others by candidate. `names` is sorted."""
    table = places()
    is_likely = chances >= _UNLIKELY
    ranks = np.cumsum(
        np.diff(names, prepend=-1).clip(max=1)
    )  # among the names that have candidates
    starts = np.searchsorted(ranks[is_likely], np.arange(ranks.max(initial=0) + _WINDOW + 2))
    sums = _relations(
        articles[names],
        is_dateline[names],
        ranks,
        chances,
        table.areas[candidates],
        table.levels[candidates],
        table.points[candidates],
        np.flatnonzero(is_likely),
        starts,
    )
    by_name = dict(zip(_RELATIONS, sums, strict=True))
    home = by_name["its country"] + by_name["a place in its country"]
    return {
        **{f"article: {name}": np.sqrt(np.minimum(one, 1)) for name, one in by_name.items()},
        **{f"article: {name}, often": np.log1p(by_name[name]) for name in _RELATIONS[3:8]},
        "article: its country's share": home / (home + by_name["a place abroad"] + 0.5),
    }


@njit(cache=True, nogil=True)
def _relations(
    articles: Integers,
    is_dateline: Flags,
    ranks: Integers,
    chances: Reals,
    areas: Integers,
    levels: Integers,
    points: Reals,
    likely: Integers,
    starts: Integers,
) -> Reals:
    sums = np.zeros((_COUNT, len(ranks)))
    for own in range(len(ranks)):
        level, rank = levels[own], ranks[own]
        for at in range(starts[max(rank - _WINDOW, 0)], starts[rank + _WINDOW + 1]):
            other = likely[at]
            if articles[other] != articles[own] or ranks[other] == rank:
                continue
            its_level, squared = levels[other], 0.0
            for axis in range(3):
                squared += (points[own, axis] - points[other, axis]) ** 2
            holds = its_level < level and areas[own, its_level] == areas[other, its_level]
            same_country = areas[own, _COUNTRY] == areas[other, _COUNTRY]
            same_region = areas[own, _REGION] == areas[other, _REGION] >= 0
            both_small = min(level, its_level) >= _COUNTY
            is_around = holds or (both_small and squared < _NEAR**2)
            facts = (
                holds and its_level == _COUNTY,
                holds and its_level == _REGION,
                holds and its_level == _COUNTRY,
                level < its_level and areas[own, level] == areas[other, level],
                both_small and same_region,
                same_country and its_level > _COUNTRY and level > _COUNTRY,
                both_small and squared < _CLOSE**2,
                both_small and squared < _NEAR**2,
                squared < _FAR**2,
                areas[own, _CONTINENT] == areas[other, _CONTINENT],
                level > _REGION and its_level == _REGION and same_country and not same_region,
                level > _COUNTRY and its_level >= _COUNTRY and not same_country,
                is_around and abs(ranks[other] - rank) == 1,
                (is_around or same_region) and is_dateline[other],
            )
            for relation in range(_COUNT):
                if facts[relation]:
                    sums[relation, own] += chances[other]
    return sums
