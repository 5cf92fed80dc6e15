"""From the linker's choices to entities and their mentions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from kbuilder.entities.entity import PLACE, UNJUDGED, Entity
from kbuilder.entities.gazetteer import Level, gazetteer
from kbuilder.entities.linker.choice import NONE
from kbuilder.entities.linker.entries import Listing
from kbuilder.entities.linker.names import Batch
from kbuilder.entities.linker.rounds import Located
from kbuilder.entities.overrides import Overrides
from kbuilder.entities.places import places
from kbuilder.text.folding import name_key

_CHOICE = ["entity", "place", "entry"]


@dataclass(frozen=True)
class Outcome:
    meant: list[Entity | None]
    forms: pl.DataFrame  # FORMS, with the id of the `article` and a number in `meant`
    facts: dict[str, dict[str, Any]]  # by identity: what its list says of it
    heirs: dict[str, Entity]  # by identity: the one that has taken all of its mentions

    def edited(self, overrides: Overrides) -> Self:
        if not overrides:
            return self
        # Edits treat all articles alike, except those that they name.
        split = pl.col("article").is_in(overrides.articles())
        forms = self.forms.with_columns(split=pl.when(split).then("article").otherwise(pl.lit("")))
        cases = forms.select("split", "key", "meant").unique()
        meant = [overrides.final(split, key, self.meant[at]) for split, key, at in cases.rows()]
        forms = forms.join(cases.with_row_index("case"), on=cases.columns)
        return replace(self, meant=meant, forms=forms.with_columns(meant="case"))

    def entities(self) -> dict[str, Entity]:
        """By identity. Edits may describe one entity differently, and no order must decide."""
        return {one.identity: one for one in sorted(filter(None, self.meant), reverse=True)}

    def variants(self) -> dict[str, set[str]]:
        """By identity."""
        variants = defaultdict(set)
        names = self._identified().filter("is_variant").select("identity", "spelling").unique()
        for identity, spelling in names.rows():
            variants[identity].add(spelling)
        return variants

    def mentions(self) -> pl.DataFrame:
        """Frame[article, identity, positions]."""
        positions = pl.col("positions").str.json_decode(pl.List(pl.Int64))
        rows = self._identified().select("article", "identity", positions).explode("positions")
        return rows.unique().sort("positions").group_by("article", "identity").agg("positions")

    def _identified(self) -> pl.DataFrame:
        identities = pl.Series([one and one.identity for one in self.meant], dtype=pl.String)
        forms = self.forms.with_columns(identity=identities.gather(self.forms["meant"]))
        return forms.drop_nulls("identity")


def gather(
    ids: pl.Series,
    found: Sequence[Entity],
    batches: Sequence[Batch],
    located: Sequence[Located],
    listing: Listing | None,
) -> Outcome:
    """A name that the linker leaves alone means the entity that was `found` for it."""
    parts = []
    for number, ((names, forms), where) in enumerate(zip(batches, located, strict=True)):
        entries = listing.entries[number] if listing else np.full(names.height, NONE)
        choices = names.select("entity", place=where.places, entry=entries, article="article")
        parts.append(forms.hstack(choices[forms["row"]]))
    forms = pl.concat(parts)
    choices = forms.group_by(_CHOICE).len().sort(_CHOICE).with_row_index("meant")
    of_places = _place_entities(choices.filter(pl.col("place") != NONE), found)
    listed, facts = _listed_entities(listing.rows) if listing else ({}, {})
    meant: list[Entity | None] = []
    successors: dict[str, set[Entity | None]] = defaultdict(set)
    for number, place, entry in choices.select(_CHOICE).rows():
        plain = found[number] if found[number].kind != UNJUDGED else None
        meant.append(listed.get(entry) or of_places.get(place) or plain)
        for former in filter(None, (plain, of_places.get(place))):
            successors[former.identity].add(meant[-1])
    heirs = {
        identity: heir
        for identity, (heir, *others) in successors.items()
        if heir and not others and heir.identity != identity
    }
    forms = forms.join(choices, on=_CHOICE)
    return Outcome(meant, forms.with_columns(article=ids.gather(forms["article"])), facts, heirs)


def _place_entities(choices: pl.DataFrame, found: Sequence[Entity]) -> dict[int, Entity]:
    """A place has the name that the articles give it: Cologne, where the table has Köln."""
    table, entities = places(), {}
    counts: dict[int, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for number, place, count in choices["entity", "place", "len"].rows():
        counts[place][found[number].name] += count
    for place, uses in counts.items():
        name = table.name(place)
        whole = [one for one in uses if not (one.isupper() or one.endswith(".") or one.islower())]
        same = [one for one in whole if name_key(one) == name_key(name)]
        is_fixed = table.levels[place] <= Level.REGION and any(
            name_key(one) in gazetteer().regions for one in uses
        )
        if not is_fixed:
            name = max(same or whole, key=lambda one: (uses[one], one), default=name)
        entities[place] = Entity(
            f"geonames:{table.numbers[place]}", name, PLACE, (table.iri(place),)
        )
    return entities


def _listed_entities(rows: pl.DataFrame) -> tuple[Mapping[int, Entity], dict[str, dict[str, Any]]]:
    entities, facts = {}, {}
    for row in rows.iter_rows(named=True):
        iris = [*row["same_as"], *([places().iri(row["place"])] if row["place"] != NONE else ())]
        identity = f"listed:{row['identity']}"
        entities[row["entry"]] = Entity(
            identity, row["name"], row["kind"], tuple(dict.fromkeys(iris)), True
        )
        own = ("description", *(("latitude", "longitude") if row["kind"] == PLACE else ()))
        facts[identity] = {column: row[column] for column in own if row[column] is not None}
    return entities, facts
