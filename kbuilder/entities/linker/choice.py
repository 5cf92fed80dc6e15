"""Choosing one of a name's candidates, or none.

    P(candidate) = exp(s) / (1 + Σ exp(s')),  where s = Σ weight · feature

The sum is over the name's candidates, and the 1 stands for something that is not among them.
Each round has its own weights, which fitting/links.py fits.
"""

import json
from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from kbuilder.core.corpus import Flags, Integers, Reals
from kbuilder.core.fitted import Features
from kbuilder.resources import WEIGHTS

# Gives the chance of each candidate from the round, the features, and each candidate's name.
Judge = Callable[[str, Features, Integers], Reals]

NONE = -1
SURE_OF_A_PLACE, SURE_OF_AN_ENTRY = 0.8, 0.85


def chances_by(weights: Mapping[str, float], features: Features, names: Integers) -> Reals:
    scores = np.zeros(len(names))
    for feature, weight in weights.items():
        scores += weight * features[feature]
    odds = np.exp(np.minimum(scores, 50))
    return np.asarray(odds / (1 + np.bincount(names, odds)[names]))


def fitted(round_: str, features: Features, names: Integers) -> Reals:
    return chances_by(_weights()[round_], features, names)


def chosen(candidates: Integers, names: Integers, is_sure: Flags, count: int) -> Integers:
    """For each of `count` names, the candidate that is sure enough, or NONE."""
    choices = np.full(count, NONE)
    choices[names[is_sure]] = candidates[is_sure]
    return choices


@cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads((WEIGHTS / "links.json").read_bytes()))
