"""A fitted model: log odds from named features, through one hidden layer.

    z = Σ_j v_j · relu(Σ_i w_ij x_i + b_j) + c

Each x_i is a feature less its mean, over its deviation. A feature is named "kind: what", and z
splits exactly into a term for each kind: each hidden unit's rise above its value for average
features is shared out among its inputs, in proportion to what they add.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kbuilder.core.corpus import Reals
from kbuilder.resources import WEIGHTS

Features = Mapping[str, NDArray[Any]]
Terms = dict[str, Reals]  # by kind of feature, and by item
Floats = NDArray[np.float32]

PRIOR = "prior"  # the term for average features
WORDS = "wording: its words"
_DIGITS = 4
_BLOCK = 2_048  # items, whose features then stay in the processor's cache


@dataclass(frozen=True)
class Network:
    features: list[str]
    means: Floats
    deviations: Floats
    inner: Floats  # features × hidden units
    inner_bias: Floats
    outer: Floats
    outer_bias: Floats  # of one number

    def __call__(self, features: Features) -> Reals:
        """Summed in double precision and given in single, so an item's place does not show."""
        columns = [features[name] for name in self.features]
        inner = self.inner.T / self.deviations.astype(np.float64)
        bias = (self.inner_bias - inner @ self.means)[:, None]
        results = np.empty(len(columns[0]), np.float32)
        for first in range(0, len(results), _BLOCK):
            rows = slice(first, first + _BLOCK)
            hidden = inner @ np.array([column[rows] for column in columns], np.float64)
            results[rows] = self.outer @ np.maximum(hidden, -bias, out=hidden) + self.outer @ bias
        return results.astype(np.float64) + float(self.outer_bias[0])

    def terms(self, features: Features) -> Terms:
        """What each kind of feature adds to each item's log odds, in bits."""
        inputs = self.standardised(features).astype(np.float64)
        rise, usual = inputs @ self.inner, np.maximum(self.inner_bias, 0)
        slopes = (np.maximum(rise + self.inner_bias, 0) - usual) / np.where(rise == 0, 1, rise)
        added = inputs * ((slopes * self.outer) @ self.inner.T)
        terms = {PRIOR: np.full(len(inputs), usual @ self.outer + self.outer_bias[0], np.float64)}
        for name, column in zip(self.features, added.T, strict=True):
            kind = name.partition(":")[0]
            terms[kind] = terms.get(kind, 0) + column
        return {kind: term / np.log(2) for kind, term in terms.items()}

    def standardised(self, features: Features) -> Floats:
        return (as_matrix(features, self.features) - self.means) / self.deviations

    def to_json(self) -> dict[str, Any]:
        arrays = (field.name for field in fields(self)[1:])
        rounded = {name: getattr(self, name).astype(float).round(_DIGITS) for name in arrays}
        return {"features": self.features} | {name: one.tolist() for name, one in rounded.items()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        arrays = (np.array(stored[field.name], np.float32) for field in fields(cls)[1:])
        return cls(list(stored["features"]), *arrays)


@dataclass(frozen=True)
class Scorer:
    """A network with one more feature, WORDS: the sum of the weights of an item's words."""

    words: dict[str, float]
    network: Network

    def __call__(self, features: Features, uses: pl.DataFrame | None = None) -> Reals:
        """Each item's log odds. `uses` is as for `word_sums`."""
        count = len(next(iter(features.values())))
        sums = {} if uses is None else {WORDS: word_sums(uses, self.words, count)}
        return self.network({**features, **sums})


def word_sums(uses: pl.DataFrame, weights: Mapping[str, float], count: int) -> Reals:
    """By item, from a frame with an item's `row` and one of its `word`s, which may be any text."""
    # In whole thousandths, which add up to the same in any order
    thousandths = [round(1000 * weight) for weight in weights.values()]
    table = pl.DataFrame([list(weights), thousandths], {"word": pl.String, "weight": pl.Int64})
    known = uses.join(table, on="word")
    return np.bincount(known["row"].to_numpy(), known["weight"].to_numpy(), count) / 1000


@cache
def shipped(name: str) -> dict[str, Scorer]:
    """The scorers in one file of weights, by name."""
    stored = json.loads((WEIGHTS / f"{name}.json").read_bytes())
    return {key: Scorer(one["words"], Network.from_json(one)) for key, one in stored.items()}


def as_file(scorers: Mapping[str, Scorer]) -> str:
    """What `shipped` reads."""
    return as_lines({k: one.network.to_json() | {"words": one.words} for k, one in scorers.items()})


def as_lines(models: Mapping[str, object]) -> str:
    """JSON with a line for each model, so that a difference shows which have changed."""
    lines = (
        f"{json.dumps(k)}: {json.dumps(one, separators=(',', ':'))}" for k, one in models.items()
    )
    return "{" + ",\n".join(lines) + "}\n"


def as_matrix(features: Features, names: list[str]) -> Floats:
    """Items × features."""
    return np.ascontiguousarray(np.array([features[name] for name in names], np.float32).T)
