"""From the linker's choices to entities and their mentions."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import polars as pl

from kbuilder.core.corpus import Integers
from kbuilder.core.frames import Tally, among, beside, each
from kbuilder.core.spill import Spill
from kbuilder.core.workers import distributed, in_threads
from kbuilder.entities.entity import (
    ENTITY_COLUMNS,
    LISTED_PREFIX,
    PLACE,
    UNJUDGED,
    Entity,
    as_entities,
    as_frame,
)
from kbuilder.entities.gazetteer import Level, gazetteer
from kbuilder.entities.linker.choice import NONE
from kbuilder.entities.linker.names import Batch
from kbuilder.entities.overrides import Overrides
from kbuilder.entities.places import places
from kbuilder.entities.spelling import is_lower, is_upper
from kbuilder.text.folding import name_key

FACTS = {"description": pl.String(), "latitude": pl.Float64(), "longitude": pl.Float64()}

_NAME, _PLACE = pl.col("name"), pl.col("place")


class Chosen(NamedTuple):
    """One batch."""

    ids: pl.Series  # of its articles
    choices: pl.DataFrame  # the ENTITY_COLUMNS that names had, with their place, entry and uses
    forms: pl.DataFrame  # as in `Batch`, with its `article` and its `choice`, which are rows


class Outcome(NamedTuple):
    entities: pl.DataFrame  # ENTITY_COLUMNS and `spellings`, sorted by identity
    facts: pl.DataFrame  # identity, and the FACTS that its list has
    mentions: Spill[pl.DataFrame]  # by batch: article (an id), identity, positions


def chosen_in(ids: pl.Series, batch: Batch, located: Integers, entries: Integers) -> Chosen:
    names = batch.names.select("article", "entity", place=located, entry=entries)
    forms = batch.forms.hstack(names.cast(pl.Int64)[batch.forms["row"]])
    choices = forms.group_by("entity", "place", "entry").len("uses").with_row_index("choice")
    forms = forms.join(choices, on=["entity", "place", "entry"])
    return Chosen(
        ids,
        batch.entities[choices["entity"]].hstack(choices["place", "entry", "uses"]),
        forms["article", "choice", "key", "spelling", "positions", "is_variant"],
    )


class Choices:
    """Those of all batches. A name that the linker leaves alone keeps the entity that it had."""

    def __init__(self, batches: Iterable[Chosen], watched: Collection[str]) -> None:
        """`watched` has the identities whose heirs will be asked for."""
        self._batches: Spill[Chosen] = Spill()
        names, own = Tally("place", "name"), Tally(*ENTITY_COLUMNS, "place", "entry")
        for batch in batches:
            self._batches.append(batch)
            names.add(batch.choices.filter(_PLACE != NONE)["place", "name", "uses"])
            own.add(
                batch.choices.filter(
                    among(pl.col("identity"), watched) | among(_place_identity(), watched)
                )
            )
        self._places, self._watched = _place_entities(names.total()), own.total()

    def heirs(self, listed: pl.DataFrame) -> dict[str, Entity]:
        """By watched identity: the one that has taken all of its mentions."""
        meant = as_entities(_meant(self._watched, self._places, listed))
        formers = self._watched.select(
            pl.when(pl.col("kind") != UNJUDGED).then("identity"), place=_place_identity()
        )
        successors: dict[str, set[Entity | None]] = defaultdict(set)
        for identities, heir in zip(formers.rows(), meant, strict=True):
            for identity in filter(None, identities):
                successors[identity].add(heir)
        return {
            identity: heir
            for identity, (heir, *others) in successors.items()
            if heir and not others and heir.identity != identity
        }

    def outcome(self, listed: pl.DataFrame, overrides: Overrides) -> Outcome:
        """`listed` is from `listed_entities`."""
        tasks = (
            (batch.ids, _meant(batch.choices, self._places, listed), batch.forms, overrides)
            for batch in self._batches
        )
        mentions, spellings = Spill[pl.DataFrame](), Tally(*ENTITY_COLUMNS, "spelling")
        for own, written in distributed(_mentions, tasks, in_threads):
            mentions.append(own)
            spellings.add(written)
        # Edits may describe one entity differently, and no order must decide.
        entities = (
            spellings.total()
            .sort(ENTITY_COLUMNS)
            .group_by("identity", maintain_order=True)
            .agg(pl.col(ENTITY_COLUMNS[1:]).first(), spellings="spelling")
        )
        return Outcome(entities.rechunk(), listed.select("identity", *FACTS), mentions)


def _meant(choices: pl.DataFrame, located: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    entries, towns = beside(choices["entry"], listed), beside(choices["place"], located)
    is_judged = pl.col("kind") != UNJUDGED
    return choices.select(
        pl.coalesce(entries[name], towns[name], pl.when(is_judged).then(name))
        for name in ENTITY_COLUMNS
    )


def _mentions(
    ids: pl.Series, meant: pl.DataFrame, forms: pl.DataFrame, overrides: Overrides
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """And the ways in which each entity is written."""
    if overrides:
        meant, forms = _edited(
            meant, forms.with_columns(id=ids.gather(forms["article"])), overrides
        )
    # Numbers sort faster than identities.
    identities = meant["identity"].drop_nulls().unique().to_frame().with_row_index("number")
    numbers = beside(meant["identity"], identities["identity", "number"])["number"]
    forms = forms.with_columns(numbers.gather(forms["choice"])).drop_nulls("number")
    mentions = (
        forms.select("article", "number", "positions")
        .explode("positions")
        .unique()
        .sort("article", "positions")
        .group_by("article", "number")
        .agg("positions")
    )
    written = forms.select("choice", pl.when("is_variant").then("spelling")).unique()
    return mentions.select(
        article=ids.gather(mentions["article"]),
        identity=identities["identity"].gather(mentions["number"]),
        positions="positions",
    ), meant[written["choice"]].with_columns(written["spelling"])


def _edited(
    meant: pl.DataFrame, forms: pl.DataFrame, overrides: Overrides
) -> tuple[pl.DataFrame, pl.DataFrame]:
    # Edits treat all articles alike, except those that they name.
    is_named = among(pl.col("id"), overrides.articles())
    forms = forms.with_columns(pl.when(is_named).then("id").otherwise(pl.lit("")).alias("id"))
    is_replaced = among(pl.lit(meant["identity"].gather(forms["choice"])), overrides.replaced())
    cases = forms.filter(is_named | is_replaced | among(pl.col("key"), overrides.pinned()))
    cases = cases.select("id", "key", "choice").unique()
    finals = as_frame(
        map(overrides.final, cases["id"], cases["key"], as_entities(meant[cases["choice"]]))
    )
    forms = forms.join(cases.with_row_index("case", meant.height), cases.columns, "left")
    return pl.concat([meant, finals]), forms.with_columns(choice=pl.coalesce("case", "choice"))


def _place_identity() -> pl.Expr:
    number = pl.lit(pl.Series(places().numbers)).gather(_PLACE.replace(NONE, None))
    return pl.format("geonames:{}", number)


def _place_entities(uses: pl.DataFrame) -> pl.DataFrame:
    """A place has the name that the articles give it: Cologne, where the table has Köln."""
    table = places()
    own = table.table["name"].gather(uses["place"])
    rows = uses.with_columns(
        own=own, key=each(uses["name"], name_key, pl.String), level=table.levels[uses["place"]]
    )
    is_fixed = among(pl.col("key"), gazetteer().regions) & (pl.col("level") <= Level.REGION)
    is_whole = ~(is_upper(_NAME) | _NAME.str.ends_with(".") | is_lower(_NAME))
    rows = rows.with_columns(
        is_fit=is_whole & ~is_fixed.any().over("place"),
        is_same=pl.col("key") == each(own, name_key, pl.String),
    ).sort("place", "is_fit", "is_same", "uses", "name")
    rows = rows.filter(_PLACE.is_last_distinct())
    return rows.select(
        "place",
        identity=_place_identity(),
        name=pl.when("is_fit").then("name").otherwise("own"),
        kind=pl.lit(PLACE),
        same_as=each(rows["place"], table.iri, pl.String),
    )


def listed_entities(rows: pl.DataFrame | None) -> pl.DataFrame:
    """Frame[entry, ENTITY_COLUMNS, FACTS] of the chosen entries, if there are lists."""
    if rows is None:
        return pl.DataFrame(
            schema={"entry": pl.Int64, **dict.fromkeys(ENTITY_COLUMNS, pl.String), **FACTS}
        )
    iris = each(rows["place"].replace(NONE, None), places().iri, pl.String)
    same_as = (
        pl.concat_list("same_as", pl.lit(iris)).list.drop_nulls().list.unique(maintain_order=True)
    )
    return rows.select(
        "entry",
        (LISTED_PREFIX + pl.col("identity")).alias("identity"),
        "name",
        "kind",
        same_as.list.join(" "),
        "description",
        *(pl.when(pl.col("kind") == PLACE).then(axis) for axis in ("latitude", "longitude")),
    )
