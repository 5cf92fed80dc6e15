"""The fitted models of the default grouping, which one JSON file holds."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, get_args

import numpy as np

from kbuilder.core.corpus import Reals
from kbuilder.core.fitted import Features, Network, Scorer, as_lines, shipped
from kbuilder.errors import KBuilderError
from kbuilder.resources import read_weights

# Raise it when a feature goes or changes its meaning. Then fit the weights again.
FEATURES = 1

Level = Literal["event", "story", "wider"]
LEVELS: tuple[Level, ...] = get_args(Level)
UNEVEN = "size: only one has a text"
# The log odds below which the second opinion counts. At 0, half of the true links would go too.
_VETO = -1.5


@dataclass
class Weights:
    """Each level has a model of a pair, of a merge, and of whether a whole group is one."""

    words: dict[str, float] = field(default_factory=dict)  # log odds that a report is news
    networks: dict[str, Network] = field(default_factory=dict)
    # By level: a second opinion on a bare headline and a text. Always the shipped one
    of_headlines: Mapping[str, Scorer] = field(default_factory=dict)

    def of_pairs(self, level: Level, features: Features) -> Reals:
        """The log odds of links. The second opinion can only veto one."""
        log_odds, uneven = self[f"{level} pair"](features), features[UNEVEN]
        if uneven.any() and (second := self.of_headlines.get(level)):
            own = second({name: one[uneven] for name, one in features.items()})
            log_odds[uneven] = np.minimum(log_odds[uneven], np.where(own < _VETO, own, np.inf))
        return log_odds

    def __getitem__(self, name: str) -> Network:
        return self.networks[name]

    def to_json(self) -> str:
        networks = {name: one.to_json() for name, one in self.networks.items()}
        return as_lines({"features": FEATURES, **networks, "words": self.words})


def load_weights(path: str | None = None) -> Weights:
    """Those in a file that `kbuilder fit` wrote, or else the shipped ones."""
    return _parsed(read_weights(path), path)


@cache
def _parsed(content: bytes, path: str | None) -> Weights:
    try:
        stored = json.loads(content)
        if stored.pop("features") != FEATURES:
            raise KBuilderError(
                f"{path} is for another version of kbuilder. Run `kbuilder fit` again."
            )
        names = [
            "happening",
            *(f"{level} {model}" for level in LEVELS for model in ("pair", "merge", "judge")),
        ]
        networks = {name: Network.from_json(stored[name]) for name in names}
        return Weights(dict(stored["words"]), networks, shipped("headlines"))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise KBuilderError(f"{path} holds no weights. Make them with `kbuilder fit`.") from None
