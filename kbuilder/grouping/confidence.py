"""How sure each group is: the product of its claims' probabilities, with the grounds for each."""

import numpy as np
import polars as pl
from scipy.special import expit, logit

from kbuilder.core.corpus import Flags, Integers, Reals
from kbuilder.core.fitted import Terms, shipped
from kbuilder.grouping.firmness import Grouped, firmness_features
from kbuilder.grouping.weights import Level

_NEARLY_SURE = 1e-3
_IS_ONE: dict[Level, str] = {"event": "one event", "story": "one story", "wider": "one story"}


def assess(found: Grouped) -> pl.DataFrame:
    """By group: bits, confidence and grounds."""
    everyone = np.ones(len(found.is_new), bool)
    lasting = shipped("firmness")["lasting"].network.terms(firmness_features(found))
    claims: dict[str, tuple[Flags, Terms]] = {
        **{claim: (everyone, terms) for claim, terms in found.claims.items()},
        _IS_ONE[found.level]: (found.is_new, found.verdict),
        "lasting": (found.may_dissolve, lasting),
    }
    confidence, grounds = np.ones(len(everyone)), []
    for claim, (made, terms) in claims.items():
        confidence[made] *= probability(terms)
        rounded = pl.DataFrame({kind: bits.round(1) for kind, bits in terms.items()})
        entries = f'"{claim}":' + rounded.to_struct().struct.json_encode()
        blank = pl.repeat(None, len(made), dtype=pl.String, eager=True)
        grounds.append(blank.scatter(np.flatnonzero(made), entries))
    return pl.select(
        bits=found.groups.saved / np.log(2),
        confidence=confidence.round(6),
        grounds="{" + pl.concat_str(grounds, separator=",", ignore_nulls=True) + "}",
    )


def probability(terms: Terms) -> Reals:
    return np.asarray(expit(np.log(2) * sum(terms.values())))


def bits_for_several(chances: Reals, groups: Integers) -> Reals:
    """The log odds that two or more of a group are true. A column of opinion is no story."""
    chances = np.clip(chances, _NEARLY_SURE, 1 - _NEARLY_SURE)
    none = np.exp(np.bincount(groups, np.log1p(-chances)))
    at_most_one = none * (1 + np.bincount(groups, chances / (1 - chances)))
    return np.asarray(-logit(np.clip(at_most_one, _NEARLY_SURE, 1 - _NEARLY_SURE)) / np.log(2))
