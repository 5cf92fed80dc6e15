"""The linker's rounds for places. Each judges every candidate again, knowing more.

1. `name`: the name, its qualifier and the place alone.
2. `article`: also what the article's other names may mean.
3. `outlet`: also where the outlet's other articles are set.
4. `last`: the same, now that the other names have gained from that.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from kbuilder.core.corpus import Integers, Reals
from kbuilder.entities.linker.choice import SURE_OF_A_PLACE, Judge, chosen, fitted
from kbuilder.entities.linker.outlets import outlet_features, summed, usage_in
from kbuilder.entities.linker.place_features import PlaceCandidates

PLACE_ROUNDS = ("name", "article", "outlet", "last")


class Located(NamedTuple):
    chances: pl.DataFrame  # row (of the names), place, chance
    places: Integers  # by name: the chosen one, or NONE


def in_articles(candidates: PlaceCandidates, judge: Judge = fitted) -> Reals:
    """The first two rounds."""
    chances = judge("name", candidates.own, candidates.names)
    return judge("article", candidates.in_article(chances), candidates.names)


def locate(
    batches: Sequence[pl.DataFrame], outlets: Integers, earlier: pl.DataFrame, judge: Judge = fitted
) -> tuple[list[Located], pl.DataFrame]:
    """The places of each batch of NAMES, and the outlets' usage with that of `earlier` articles."""
    chances, usage = [], summed([earlier])
    for candidates in map(PlaceCandidates, batches):
        chances.append(in_articles(candidates, judge))
        usage = summed([usage, usage_in(candidates, chances[-1], outlets)])

    def located() -> Iterator[Located]:
        for names, own in zip(batches, chances, strict=True):
            # The features of all batches would not fit in memory, so only the last are kept.
            found = candidates if names is candidates.of else PlaceCandidates(names)
            of_outlet = outlet_features(usage_in(found, own, outlets), usage)
            home = np.maximum(
                of_outlet["outlet: its region"], of_outlet["outlet: an area's region"]
            )
            of_outlet = {**of_outlet, **found.beside_namesakes("outlet", home**2)}
            for round_ in PLACE_ROUNDS[2:]:
                own = judge(round_, {**found.in_article(own), **of_outlet}, found.names)
            table = pl.DataFrame({"row": found.names, "place": found.places, "chance": own})
            yield Located(
                table, chosen(found.places, found.names, own >= SURE_OF_A_PLACE, names.height)
            )

    return list(located()), usage
