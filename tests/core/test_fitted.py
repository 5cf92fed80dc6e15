"""A network's compiled loop, against its formula."""

import numpy as np
import pytest

from kbuilder.core.fitted import Network


@pytest.mark.parametrize("count", [1, 4, 7])
def test_log_odds_follow_the_formula_whatever_the_other_items(count):
    random, names = np.random.default_rng(0), [f"kind: {n}" for n in range(count)]
    shapes = (count, count, (count, 5), 5, 5, 1)
    network = Network(names, *(random.normal(size=shape).astype(np.float32) for shape in shapes))
    features = dict(zip(names, random.normal(size=(count, 300)), strict=True))
    hidden = np.maximum(network.standardised(features) @ network.inner + network.inner_bias, 0)
    found = network(features)
    assert found == pytest.approx(hidden @ network.outer + network.outer_bias, abs=1e-3)
    some = network({name: one[125:134] for name, one in features.items()})
    assert some.tolist() == found[125:134].tolist()
