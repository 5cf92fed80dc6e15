"""An outlet's usual region: where the places lie that its other articles name.

A usage is a frame[outlet, place, uses, qualified]. `uses` adds up the chances that articles give
the place, in thousandths, so that the sum is the same in any order.
"""

import hashlib
from collections.abc import Iterable

import numpy as np
import polars as pl

from kbuilder.core.corpus import Integers, Reals
from kbuilder.core.fitted import Features
from kbuilder.entities.gazetteer import Level
from kbuilder.entities.linker.place_features import PlaceCandidates
from kbuilder.entities.places import places

USAGE = dict.fromkeys(("outlet", "place", "uses", "qualified"), pl.Int64)

_LIKELY = 0.4
_DOUBT = 2_000  # as if so many more uses lay elsewhere
_LEVELS = (Level.COUNTY, Level.REGION, Level.COUNTRY)


def outlet_of(source: str) -> int:
    return int.from_bytes(hashlib.blake2b(source.lower().encode(), digest_size=7).digest())


def usage_in(candidates: PlaceCandidates, chances: Reals, outlets: Integers) -> pl.DataFrame:
    """A row for each candidate, with its `article` too. `outlets` is by article."""
    is_likely = chances >= _LIKELY
    return pl.DataFrame(
        {
            "outlet": outlets[candidates.articles],
            "place": candidates.places,
            "uses": np.round(chances * is_likely * 1000).astype(np.int64),
            "qualified": (candidates.is_qualified & is_likely).astype(np.int64),
            "article": candidates.articles,
        }
    )


def summed(usages: Iterable[pl.DataFrame]) -> pl.DataFrame:
    rows = pl.concat([pl.DataFrame(schema=USAGE), *(one.select(*USAGE) for one in usages)])
    return rows.filter(pl.col("uses") > 0).group_by("outlet", "place").sum()


def outlet_features(own: pl.DataFrame, usage: pl.DataFrame) -> Features:
    """For `own`, from `usage_in`. An article is no evidence for itself, nor is a place."""
    own, usage = _with_areas(own), _with_areas(usage)
    counted = own.filter(pl.col("uses") > 0)

    def elsewhere(*area: str, value: str = "uses") -> Integers:
        def total(rows: pl.DataFrame, owner: str) -> Integers:
            sums = rows.group_by(owner, *area).agg(pl.col(value).sum())
            found = own.select(owner, *area).join(
                sums, [owner, *area], "left", maintain_order="left"
            )
            return found[value].fill_null(0).to_numpy()

        return total(usage, "outlet") - total(counted, "article")

    itself = elsewhere("place")
    everywhere = elsewhere() - itself + _DOUBT
    is_small = places().levels[own["place"].to_numpy()] >= Level.COUNTY
    features = {"outlet: says where it lies": elsewhere("place", value="qualified") > 0}
    features["outlet: names it"] = np.sqrt(itself / (everywhere + itself))
    for level in _LEVELS:
        area = level.name.lower()
        share = np.maximum(elsewhere(area) - itself, 0) / everywhere
        share *= own[area].is_not_null().to_numpy()
        features[f"outlet: its {area}"] = np.sqrt(share) * is_small
        if level != Level.COUNTY:
            features[f"outlet: an area's {area}"] = np.sqrt(share) * ~is_small
            rival = _largest_share(own, usage, area) - share
            features[f"outlet: another {area}"] = np.maximum(rival, 0) * is_small
    return features


def _largest_share(own: pl.DataFrame, usage: pl.DataFrame, area: str) -> Reals:
    uses = pl.col("uses")
    sums = usage.group_by("outlet", area).agg(uses.sum())
    largest = uses.filter(pl.col(area).is_not_null()).max() / (uses.sum() + 5 * _DOUBT)
    shares = sums.group_by("outlet").agg(largest)
    found = own.select("outlet").join(shares, "outlet", "left", maintain_order="left")
    return found["uses"].fill_null(0).to_numpy()


def _with_areas(usage: pl.DataFrame) -> pl.DataFrame:
    areas = places().areas[usage["place"].to_numpy()]
    return usage.with_columns(
        pl.Series(level.name.lower(), areas[:, level]).replace(-1, None) for level in _LEVELS
    )
