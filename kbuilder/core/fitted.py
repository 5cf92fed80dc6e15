"""A fitted model: log odds from named features, through one hidden layer.

    z = Σ_j v_j · relu(Σ_i w_ij x_i + b_j) + c

Each x_i is a feature less its mean, over its deviation. A feature is named "kind: what", and z
splits exactly into a term for each kind: each hidden unit's rise above its value for average
features is shared out among its inputs, in proportion to what they add.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kbuilder.core.corpus import Reals

Features = Mapping[str, NDArray[Any]]
Terms = dict[str, Reals]  # by kind of feature, and by item
Floats = NDArray[np.float32]

PRIOR = "prior"  # the term for average features
_DIGITS = 4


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
        """An item's log odds never depend on the others, not even in rounding."""
        inputs = self.standardised(features)
        added = _forward(inputs, self.inner, self.inner_bias, self.outer)
        return added + float(self.outer_bias[0])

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


def as_matrix(features: Features, names: list[str]) -> Floats:
    """Items × features."""
    return np.ascontiguousarray(np.array([features[name] for name in names], np.float32).T)


@njit(cache=True, nogil=True)
def _forward(inputs: Floats, inner: Floats, bias: Floats, outer: Floats) -> Reals:
    results, hidden = np.zeros(len(inputs)), bias.copy()
    for item in range(len(inputs)):
        hidden[:] = bias
        for feature in range(inner.shape[0]):
            value = inputs[item, feature]
            for unit in range(inner.shape[1]):
                hidden[unit] += value * inner[feature, unit]
        for unit in range(len(outer)):
            results[item] += max(hidden[unit], 0) * outer[unit]
    return results
