"""The linker's entities and mentions as rows of the store."""

from collections.abc import Iterator

import polars as pl

from kbuilder.core.frames import beside, rows_with, slices
from kbuilder.entities.entity import LISTED_PREFIX, PLACE
from kbuilder.entities.linker.outcome import FACTS, Outcome
from kbuilder.entities.places import places
from kbuilder.entities.spelling import is_upper
from kbuilder.pipeline.build.link_memory import listed_iris
from kbuilder.store.schema import ENTITY, MENTIONS

MAX_VARIANTS = 30
_OF_A_PLACE = (*FACTS, "country", "regions", "region_iris")


class EntityRows:
    """Whole rows are wide, so they are made only as they are asked for."""

    def __init__(self, outcome: Outcome, ids: pl.DataFrame, old: pl.DataFrame) -> None:
        """The `old` rows only gain variants."""
        self._old, self._facts = old, outcome.facts
        self._entities = pl.concat(
            some.with_columns(variants=_variants(some, old)).drop("spellings")
            for some in slices(outcome.entities)
        ).rechunk()
        self._entities = self._entities.hstack(beside(self._entities["identity"], ids))
        located = self._entities.filter(pl.col("kind") == PLACE, pl.col("same_as") != "")
        iris = located["same_as"].unique()
        described = ENTITY.frame(places().described(one.split()) for one in iris)
        self._places = described.select(iris, *_OF_A_PLACE)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return map(self._whole, slices(self._entities))

    def with_iris(self) -> pl.DataFrame:
        return self._whole(self._entities.filter(pl.col("same_as") != ""))

    def in_batch(self, mentions: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The rows of ENTITY and of MENTIONS, for one of the outcome's batches."""
        entities = rows_with(mentions["identity"], self._entities)
        ids = beside(mentions["identity"], entities["identity", "id"])["id"]
        rows = mentions.with_columns(entity=ids, count=pl.col("positions").list.len())
        return self._whole(entities), MENTIONS.conform(rows)

    def _whole(self, entities: pl.DataFrame) -> pl.DataFrame:
        iris = entities.select(pl.when(pl.col("kind") == PLACE).then("same_as")).to_series()
        facts = beside(entities["identity"], self._facts)
        rows = entities.hstack(beside(iris, self._places)).with_columns(
            listed_iris(),
            *(pl.coalesce(facts[name], name) for name in FACTS),
            listed=pl.col("identity").str.starts_with(LISTED_PREFIX),
        )
        kept = self._old.drop("variants").join(rows["identity", "variants"], on="identity")
        new = rows.join(kept, on="identity", how="anti")
        return pl.concat([ENTITY.conform(kept), ENTITY.conform(new)])


def _variants(entities: pl.DataFrame, old: pl.DataFrame) -> pl.Series:
    """The other spellings, without those that only shout, and no more than MAX_VARIANTS."""
    stored = beside(entities["identity"], old["identity", "name", "variants"])
    name, text = pl.col("name"), pl.col("text")
    rows = entities.select(
        row=pl.int_range(pl.len()),
        name=pl.coalesce(stored["name"], name),
        text=pl.concat_list("spellings", pl.lit(stored["variants"]).fill_null([])),
    )
    others = rows.explode("text").filter(text != name).unique()
    written = pl.concat([others["row", "text"], others.select("row", text=name)])
    quiet = written.filter(~is_upper(text), text.str.len_chars() > 4)
    others = others.join(quiet.with_columns(text.str.to_uppercase()), ["row", "text"], "anti")
    lists = others.sort(text.str.len_chars(), text).group_by("row").agg(text.head(MAX_VARIANTS))
    return beside(rows["row"], lists).select(text.fill_null([])).to_series()
