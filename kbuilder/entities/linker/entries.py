"""The linker's round for the entries of users' lists. It follows those for places."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
import polars as pl

from kbuilder.core.corpus import Integers
from kbuilder.core.frames import Tally, among
from kbuilder.core.spill import Spill
from kbuilder.core.workers import in_threads
from kbuilder.entities.entity import OTHER, PERSON, PLACE, UNJUDGED
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.entities.linker.choice import NONE, SURE_OF_AN_ENTRY, chosen, fitted
from kbuilder.entities.linker.entry_features import NAMED, OTHERWISE, WRITTEN, EntryCandidates
from kbuilder.entities.linker.entry_places import places_of
from kbuilder.entities.linker.names import Batch
from kbuilder.entities.linker.rounds import Located
from kbuilder.entities.listed import Entries, Lists, name_keys
from kbuilder.entities.places import GEONAMES_IRI, places
from kbuilder.entities.spelling import is_phrase

ENTRY_ROUND = "list"


Placed = tuple[pl.DataFrame, Batch, Located]  # the articles have `id`, `published` and `words`
Listed = tuple[pl.Series, Batch, Integers, Integers]  # ids, and each name's place and entry or NONE


def choose_entries(
    placed: Iterable[Placed], lexicon: pl.DataFrame, lists: Lists | None
) -> tuple[pl.DataFrame | None, Iterator[Listed]]:
    """The chosen entries, each with its `entry` and its `place`, and each batch's choices."""
    if lists is None:
        return None, (
            (one["id"], batch, at.places, np.full_like(at.places, NONE))
            for one, batch, at in placed
        )
    batches, called, other_keys = (
        Spill[tuple[Placed, pl.DataFrame]](),
        Tally("key"),
        telling(lexicon),
    )
    for articles, batch, located in placed:
        keys = keys_of(batch, located, other_keys)
        listed = lists.among(keys["key"])
        called.add(listed.to_frame())
        batches.append(((articles, batch, located), keys.filter(among(pl.col("key"), listed))))
    entries = entries_called(lists, called.total()["key"])
    choices, uses = Spill[Integers](), Tally("entry", "is_label", "judged", "located")
    for own, linked in in_threads(_chosen, ((*one, keys, entries) for one, keys in batches)):
        choices.append(own)
        uses.add(linked)
    return _completed(entries.rows, uses.total()), (
        (articles["id"], batch, located.places, own)
        for ((articles, batch, located), _), own in zip(batches, choices, strict=True)
    )


def entries_called(lists: Lists, keys: pl.Series) -> Entries:
    entries = lists.entries(keys)
    return entries._replace(rows=entries.rows.with_columns(place=places_of(entries.rows)))


def _chosen(
    articles: pl.DataFrame, batch: Batch, located: Located, keys: pl.DataFrame, entries: Entries
) -> tuple[Integers, pl.DataFrame]:
    found, count = (
        EntryCandidates(batch.names, keys, located, entries, articles),
        batch.names.height,
    )
    chances = fitted(ENTRY_ROUND, found.features, found.names)
    rows = found.rows.with_columns(located=located.places[found.names])
    # Where the choice is open but the name is a place, the entry that is that place stands.
    is_it = (rows["place"] == rows["located"]).to_numpy() & (rows["place"] != NONE).to_numpy()
    sure = chosen(found.entries, found.names, chances >= SURE_OF_AN_ENTRY, count)
    choices = np.where(sure == NONE, chosen(found.entries, found.names, is_it, count), sure)
    linked = rows.filter(choices[found.names] == found.entries)
    return choices, linked.group_by("entry", "is_label", "judged", "located").len()


def telling(lexicon: pl.DataFrame) -> pl.DataFrame:
    """Frame[identity, kind, key]. A surname or an adjective says too little for its entity."""
    key, adjectives = pl.col("key"), (k for k, one in known_names().items() if one.adjective)
    is_telling = (is_phrase(key) | (pl.col("kind") != PERSON)) & ~among(key, adjectives)
    return lexicon.filter(is_telling)["identity", "kind", "key"].drop_nulls()


def keys_of(batch: Batch, located: Located, other_keys: pl.DataFrame) -> pl.DataFrame:
    """The ways to look up each name. `other_keys` is from `telling`."""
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
        names.select("row", "kind", batch.entities["identity"].gather(names["entity"])).join(
            other_keys, on=["identity", "kind"]
        ),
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

    def usual(is_counted: pl.Expr) -> pl.Expr:
        count = (pl.col("len") * is_counted).sum().over("entry", "judged")
        return pl.when(count > 0, count == count.max().over("entry")).then("judged")

    is_label, judged = pl.col("is_label"), pl.col("judged")
    by_label = pl.col("located").filter(is_label)
    uses = uses.with_columns(
        by_label=usual(is_label & (judged != UNJUDGED)),
        by_any=usual((judged != UNJUDGED) & (pl.col("located") == NONE)),
    )
    seen = uses.group_by("entry").agg(
        pl.min("by_label", "by_any"),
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
