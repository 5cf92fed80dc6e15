"""Rows that a scorer is to judge, with their features."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl
from scipy.special import expit

from kbuilder.core.corpus import Reals
from kbuilder.core.fitted import Features, Scorer

PRECISIONS = ("day", "month")


class Candidates(NamedTuple):
    rows: pl.DataFrame
    features: Features
    uses: pl.DataFrame | None = None

    @classmethod
    def of(
        cls, rows: pl.DataFrame, features: dict[str, pl.Expr], words: pl.Expr | None = None
    ) -> "Candidates":
        """`words` gives a list for each row."""
        table = rows.with_columns(**features).select(*features).cast(pl.Float32).fill_null(0)
        uses = None
        if words is not None:
            listed = rows.select(row=pl.int_range(pl.len()), word=words.list.unique())
            uses = listed.explode("word").drop_nulls()
        return cls(rows, {name: table[name].to_numpy() for name in features}, uses)

    def judged(self, scorers: Mapping[str, Scorer], subject: str) -> pl.DataFrame:
        """The rows, with the chance that each is right at each of PRECISIONS."""
        chances = {f"{at} chance": self.chances(scorers[f"{at} of {subject}"]) for at in PRECISIONS}
        return self.rows.with_columns(**chances)

    def chances(self, scorer: Scorer) -> Reals:
        return expit(scorer(self.features, self.uses)).round(4)


def likeliest(rows: pl.DataFrame, score: pl.Expr) -> pl.DataFrame:
    """The one row of each `event`. Of equals, that of the earliest `day`."""
    return rows.sort("event", -score, "day").unique("event", keep="first", maintain_order=True)


def signed_log(value: pl.Expr, limit: int) -> pl.Expr:
    return value.sign() * value.abs().clip(0, limit).log1p()


def log_odds(chance: pl.Expr) -> pl.Expr:
    return ((chance + 0.01) / (1.01 - chance)).log()
