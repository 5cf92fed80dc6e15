"""The linker's rounds for places. Each judges every candidate again, knowing more.

1. `name`: the name, its qualifier and the place alone.
2. `article`: also what the article's other names may mean.
3. `outlet`: also where the outlet's other articles are set.
4. `last`: the same, now that the other names have gained from that.
"""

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


class Begun(NamedTuple):
    candidates: PlaceCandidates
    chances: Reals


def in_articles(candidates: PlaceCandidates, judge: Judge = fitted) -> Reals:
    """The first two rounds."""
    chances = judge("name", candidates.own, candidates.names)
    return judge("article", candidates.in_article(chances), candidates.names)


def begin(
    names: pl.DataFrame, outlets: Integers, judge: Judge = fitted
) -> tuple[Begun, pl.DataFrame]:
    """The first rounds for a batch of NAMES, and what it adds to the outlets' usage."""
    found = PlaceCandidates(names)
    chances = in_articles(found, judge)
    return Begun(found, chances), summed([usage_in(found, chances, outlets)])


def finish(begun: Begun, outlets: Integers, usage: pl.DataFrame, judge: Judge = fitted) -> Located:
    """The last rounds, with the usage of all batches."""
    found, chances = begun
    of_outlet = outlet_features(usage_in(found, chances, outlets), usage)
    home = np.maximum(of_outlet["outlet: its region"], of_outlet["outlet: an area's region"])
    of_outlet = {**of_outlet, **found.beside_namesakes("outlet", home**2)}
    for round_ in PLACE_ROUNDS[2:]:
        chances = judge(round_, {**found.in_article(chances), **of_outlet}, found.names)
    table = pl.DataFrame({"row": found.names, "place": found.places, "chance": chances})
    is_sure = chances >= SURE_OF_A_PLACE
    return Located(table, chosen(found.places, found.names, is_sure, found.of.height))
