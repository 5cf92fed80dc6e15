"""The linker's round for the entries of users' lists. It follows those for places."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from kbuilder.core.corpus import Integers
from kbuilder.entities.entity import OTHER, PERSON, PLACE, UNJUDGED, Entity, Lexicon
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import is_adjective
from kbuilder.entities.linker.choice import NONE, SURE_OF_AN_ENTRY, chosen, fitted
from kbuilder.entities.linker.entry_features import NAMED, OTHERWISE, WRITTEN, EntryCandidates
from kbuilder.entities.linker.entry_places import places_of
from kbuilder.entities.linker.names import Batch
from kbuilder.entities.linker.rounds import Located
from kbuilder.entities.listed import Lists, name_keys
from kbuilder.entities.places import GEONAMES_IRI, places

ENTRY_ROUND = "list"


class Listing(NamedTuple):
    entries: list[Integers]  # by batch and name: the chosen one, or NONE
    rows: pl.DataFrame  # of the chosen: `entry`, its row in `Entries`, and its `place`


def find_entries(
    batches: Sequence[Batch],
    located: Sequence[Located],
    other_keys: pl.DataFrame,
    lists: Lists,
    articles: pl.DataFrame,
) -> tuple[pl.DataFrame, Iterator[EntryCandidates]]:
    """The entries that any name leads to, and each batch's candidates among them.

    `other_keys` is from `keys_by_entity`, and `articles` has `published` and `words`.
    """
    keys = [_keys(*pair, other_keys) for pair in zip(batches, located, strict=True)]
    entries = lists.entries(pl.concat(one["key"].unique() for one in keys).unique().to_list())
    entries = entries._replace(rows=entries.rows.with_columns(place=places_of(entries.rows)))
    return entries.rows, (
        EntryCandidates(batch.names, own, where, entries, articles)
        for batch, own, where in zip(batches, keys, located, strict=True)
    )


def choose_entries(entries: pl.DataFrame, batches: Iterable[EntryCandidates]) -> Listing:
    choices, uses = [], []
    for found in batches:
        chances = fitted(ENTRY_ROUND, found.features, found.names)
        rows = found.rows.with_columns(located=found.located.places[found.names])
        # Where the choice is open but the name is a place, the entry that is that place stands.
        is_it = (rows["place"] == rows["located"]).to_numpy() & (rows["place"] != NONE).to_numpy()
        count = len(found.located.places)
        sure = chosen(found.entries, found.names, chances >= SURE_OF_AN_ENTRY, count)
        choices.append(
            np.where(sure == NONE, chosen(found.entries, found.names, is_it, count), sure)
        )
        linked = rows.filter(choices[-1][found.names] == found.entries)
        uses.append(linked["entry", "is_label", "judged", "located"])
    return Listing(choices, _completed(entries, pl.concat(uses)))


def keys_by_entity(lexicon: Lexicon, numbers: dict[Entity, int]) -> pl.DataFrame:
    """Frame[entity, key]. A surname or an adjective says too little to stand for its entity."""
    rows = [
        (numbers[entity], key)
        for key, (entity, _) in lexicon.items()
        if entity in numbers and (" " in key or entity.kind != PERSON) and not is_adjective(key)
    ]
    return pl.DataFrame(rows, {"entity": pl.Int64, "key": pl.String}, orient="row")


def _keys(batch: Batch, located: Located, other_keys: pl.DataFrame) -> pl.DataFrame:
    names = batch.names.with_columns(row=pl.int_range(pl.len()), place=located.places)
    names = names.join(batch.forms, on="row", how="semi")  # a dateline is no mention
    unwritten = pl.lit(None, pl.String).alias("written")
    written = batch.forms.filter("is_telling").select("row", "key", written="spelling")
    named = names.filter(pl.col("kind") != UNJUDGED).select("row", "key", unwritten)
    of_places = names.select("row", "place").join(places().table, on="place")
    # The US Food and Drug Administration is listed without its country.
    bodies = names.filter(~pl.col("kind").is_in([PERSON, PLACE]))
    others = (
        bodies.select("row", pl.col("key").str.extract(_after_a_country())).drop_nulls(),
        names.select("row", "entity").join(other_keys, on="entity"),
        of_places.with_columns(key=name_keys(pl.col("name"))),
    )
    routes = (
        (written, WRITTEN),
        (named.join(written, ["row", "key"], "anti"), NAMED),
        (
            of_places.select("row", pl.format("geonames:{}", "geonames").alias("key"), unwritten),
            NAMED,
        ),
        *((one.select("row", "key", unwritten), OTHERWISE) for one in others),
    )
    return pl.concat(rows.with_columns(route=route) for rows, route in routes)


@cache
def _after_a_country() -> str:
    countries = (key for key, one in gazetteer().regions.items() if len(one.regions) == 1)
    return rf"^(?:{'|'.join(sorted(countries, key=lambda key: (-len(key), key)))}) (\w+ .+)"


def _completed(entries: pl.DataFrame, uses: pl.DataFrame) -> pl.DataFrame:
    """An entry takes the kind and the place that it lacks from the names that were linked to it."""

    def usual(values: pl.Expr) -> pl.Expr:
        return values.mode().min()

    is_label, judged = pl.col("is_label"), pl.col("judged")
    by_label = pl.col("located").filter(is_label)
    seen = uses.group_by("entry").agg(
        by_label=usual(judged.filter(is_label, judged != UNJUDGED)),
        by_any=usual(judged.filter(judged != UNJUDGED, pl.col("located") == NONE)),
        is_located=(pl.col("located") != NONE).any(),
        located=pl.when(by_label.n_unique() == 1).then(by_label.first()),
    )
    rows = entries.with_columns(entry=pl.int_range(pl.len())).join(seen, on="entry")
    own = pl.col("place").replace(NONE, None)
    by_place = pl.when(own.is_not_null(), "is_located").then(pl.lit(PLACE))
    kind = pl.coalesce(
        pl.col("kind").replace("", None), by_place, "by_label", "by_any", pl.lit(OTHER)
    )
    is_untold = pl.col("description").is_null() & pl.col("latitude").is_null()
    is_untold &= ~pl.col("same_as").list.eval(pl.element().str.contains(GEONAMES_IRI)).list.any()
    place = pl.when(kind == PLACE).then(pl.coalesce(own, pl.when(is_untold).then("located")))
    return rows.with_columns(kind=kind, place=place.fill_null(NONE))
