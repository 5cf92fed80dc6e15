"""Fitting a network, or a weight for each word, to targets between 0 and 1. Both are repeatable."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from kbuilder.core.corpus import Integers, Matrix, Reals
from kbuilder.core.fitted import WORDS, Features, Floats, Network, Scorer, as_matrix, word_sums

Size = tuple[int, int, int, float]  # networks, and the hidden units, steps and decay of each

FOLDS = 5
_WORD_DECAY, _LEAST_USES = 3.0, 5
_BATCH = 256
_RATE = 0.01
_MEMORIES = 0.9, 0.999  # Adam's, of the gradient and of its square


class Examples(NamedTuple):
    names: list[str]
    inputs: Floats  # examples × features
    targets: Reals
    weights: Reals

    @classmethod
    def of(cls, features: Features, targets: Reals, weights: Reals | float = 1) -> "Examples":
        """Without those whose target is NaN, as it is where labels do not tell."""
        known, names = ~np.isnan(targets), list(features)
        inputs = as_matrix({name: one[known] for name, one in features.items()}, names)
        return cls(names, inputs, targets[known], np.broadcast_to(weights, len(targets))[known])

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        _, *columns = zip(*parts, strict=True)
        return cls(parts[0].names, *map(np.concatenate, columns))


def joined(parts: Sequence[Features]) -> Features:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def fit_network(
    examples: Examples,
    count: int,
    units: int,
    steps: int,
    decay: float,
    start: Network | None = None,
) -> Network:
    """The mean of `count` networks: it depends less on chance, and is one wider network."""
    randoms = map(np.random.default_rng, range(1 if start else count))
    parts = [
        _trained(
            start or _untrained(examples, units, r), examples, steps, decay, r, is_warm=bool(start)
        )
        for r in randoms
    ]
    mean = replace(
        parts[0],
        inner=np.hstack([part.inner for part in parts]),
        inner_bias=np.hstack([part.inner_bias for part in parts]),
        outer=np.hstack([part.outer for part in parts]) / np.float32(len(parts)),
        outer_bias=np.mean([part.outer_bias for part in parts], axis=0),
    )
    return Network.from_json(mean.to_json())  # rounded, as it will be stored


def _trained(
    network: Network,
    examples: Examples,
    steps: int,
    decay: float,
    random: np.random.Generator,
    *,
    is_warm: bool,
) -> Network:
    """Minimise the cross-entropy by Adam, with a penalty on squared weights.

    `decay` is that penalty against the sum over all examples. For a fitted network, it is on the
    distance moved, so that a few examples move the network a little and many move it far.
    """
    inputs = network.standardised(dict(zip(examples.names, examples.inputs.T, strict=True)))
    targets = examples.targets.astype(np.float32)
    drawn = random.choice(
        len(targets), (steps, _BATCH), p=examples.weights / examples.weights.sum()
    )
    values = [
        one.copy() for one in (network.inner, network.inner_bias, network.outer, network.outer_bias)
    ]
    centres = [one.copy() if is_warm else np.zeros_like(one) for one in values]
    means, squares = ([np.zeros_like(one) for one in values] for _ in _MEMORIES)
    inner, inner_bias, outer, outer_bias = values
    penalty = np.float32(decay / examples.weights.sum())
    for step, batch in enumerate(drawn, 1):
        own = inputs[batch]
        hidden = np.maximum(own @ inner + inner_bias, 0)
        errors = (expit(hidden @ outer + outer_bias) - targets[batch]) / _BATCH
        back = np.outer(errors, outer) * (hidden > 0)
        gradients = (own.T @ back, back.sum(axis=0), errors @ hidden, errors.sum(keepdims=True))
        rate = (
            _RATE
            * (1 - step / steps)
            * (1 - _MEMORIES[1] ** step) ** 0.5
            / (1 - _MEMORIES[0] ** step)
        )
        for value, centre, gradient, mean, square in zip(
            values, centres, gradients, means, squares, strict=True
        ):
            gradient += penalty * (value - centre)
            mean += (1 - _MEMORIES[0]) * (gradient - mean)
            square += (1 - _MEMORIES[1]) * (gradient**2 - square)
            value -= np.float32(rate) * mean / (np.sqrt(square) + 1e-8)
            value[np.abs(value) < 1e-12] = 0  # denormal numbers are very slow
    return replace(network, inner=inner, inner_bias=inner_bias, outer=outer, outer_bias=outer_bias)


def fit_scorer(
    features: Features,
    targets: Reals,
    uses: pl.DataFrame | None = None,
    groups: Integers | None = None,
    size: Size = (3, 12, 4_000, 20.0),
) -> Scorer:
    """`uses` is as for `word_sums`. Items of one group, as of one article, share a fold."""
    words: dict[str, float] = {}
    if uses is not None:
        folds = (np.arange(len(targets)) if groups is None else groups) % FOLDS
        words, *without = (
            fit_words(uses, np.where(folds == fold, np.nan, targets)) for fold in range(-1, FOLDS)
        )
        # The network has to see how well the words do on items that they were not fitted on.
        sums = np.choose(folds, [word_sums(uses, one, len(targets)) for one in without])
        features = {**features, WORDS: sums}
    return Scorer(words, fit_network(Examples.of(features, targets), *size))


def fit_words(
    uses: pl.DataFrame, targets: Reals, known: Mapping[str, float] | None = None
) -> dict[str, float]:
    """Logistic regression, drawn towards the `known` weights. Its intercept is dropped."""
    known, is_labelled = dict(known or {}), ~np.isnan(targets)
    uses = uses.filter(pl.Series(is_labelled).gather(uses["row"])).sort("row", "word")
    uses = uses.filter((pl.len().over("word") >= _LEAST_USES) | pl.col("word").is_in(list(known)))
    words = uses["word"].unique().sort().to_list()
    cells = uses["row"].to_numpy(), uses["word"].rank("dense").to_numpy().astype(np.int64) - 1
    matrix = csr_array((np.ones(uses.height), cells), shape=(len(targets), len(words)))[is_labelled]
    start = np.array([known.get(word, 0.0) for word in words])
    values = _regression(matrix, targets[is_labelled], _WORD_DECAY, start)
    return known | dict(zip(words, values.round(3).tolist(), strict=True))


def _regression(uses: Matrix, targets: Reals, decay: float, start: Reals) -> Reals:
    def loss(values: Reals) -> tuple[float, Reals]:
        log_odds, moved = uses @ values[1:] + values[0], values[1:] - start
        errors = expit(log_odds) - targets
        entropy = np.sum(np.logaddexp(0, log_odds) - targets * log_odds)
        return entropy + decay * moved @ moved / 2, np.append(
            errors.sum(), errors @ uses + decay * moved
        )

    return np.asarray(minimize(loss, np.append(0, start), jac=True, method="L-BFGS-B").x[1:])


def _untrained(examples: Examples, units: int, random: np.random.Generator) -> Network:
    count = len(examples.names)
    deviations = np.maximum(examples.inputs.std(axis=0, dtype=np.float64), 0.1)
    arrays = (
        examples.inputs.mean(axis=0, dtype=np.float64),
        deviations,
        random.normal(0, count**-0.5, (count, units)),
        np.zeros(units),
        random.normal(0, units**-0.5, units),
        np.zeros(1),
    )
    return Network(examples.names, *(one.astype(np.float32) for one in arrays))
