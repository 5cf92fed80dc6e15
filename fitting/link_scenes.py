"""Names with their true places, from the labels and from what articles say themselves."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from fitting.corpora import LABELS, REAL, Corpora
from fitting.link_lists import UNKNOWN, as_lists, namesakes
from kbuilder.core.corpus import Flags, Integers, Reals
from kbuilder.core.frames import rows_with
from kbuilder.entities.entity import PLACE, UNJUDGED, Entity, as_entities
from kbuilder.entities.gazetteer import Level, Match, gazetteer
from kbuilder.entities.lexicon import overlaid
from kbuilder.entities.linker.choice import NONE
from kbuilder.entities.linker.entries import telling
from kbuilder.entities.linker.names import Batch, read_names
from kbuilder.entities.linker.outlets import outlet_of
from kbuilder.entities.linker.place_features import PlaceCandidates
from kbuilder.entities.linking import spots_to_link
from kbuilder.entities.overrides import Overrides
from kbuilder.entities.places import places
from kbuilder.entities.spot_tables import flagged
from kbuilder.entities.spotting import LOOSE, PLACED
from kbuilder.entities.tagger.model import Tagger
from kbuilder.pipeline.build.link_inputs import articles_to_link, batches_to_link
from kbuilder.pipeline.build.link_memory import stored_meanings
from kbuilder.settings import Settings

# Beside 1 for a label. There are many of these, and they are not typical.
PLAIN_WEIGHT, QUALIFIED_WEIGHT, HIDDEN_WEIGHT = 0.05, 0.3, 0.1
ALONE_WEIGHT = 0.6
DOMINANCE = 10  # times the people of the next namesake in the same region


@dataclass(frozen=True)
class Scene:
    names: pl.DataFrame  # NAMES
    outlets: Integers  # by article
    truth: Integers  # by name: a place, NONE or UNKNOWN
    weights: Reals  # by name


@dataclass(frozen=True)
class Reading:
    """The labelled articles of one corpus."""

    articles: pl.DataFrame  # id, batch, source, published, words
    batch: Batch
    entities: list[Entity]
    other_keys: pl.DataFrame
    is_held_out: Flags  # by name

    @property
    def outlets(self) -> Integers:
        return np.array(list(map(outlet_of, self.articles["source"])))

    def labelled(self, file: str) -> pl.DataFrame:
        """The lines of a file of labels, each with the `row` of its name."""
        lines: list[dict[str, Any]] = list(
            map(json.loads, (LABELS / file).read_bytes().splitlines())
        )
        names = self.batch.names.with_columns(
            row=pl.int_range(pl.len()), id=self.articles["id"].gather(self.batch.names["article"])
        )
        labels = pl.DataFrame(lines, infer_schema_length=None)
        return labels.join(names.select("row", "id", name="key"), on=["id", "name"]).sort("row")


def readings(corpora: Corpora) -> Iterator[Reading]:
    """As they are read when the list of namesakes is loaded."""
    common, lists = Tagger(Settings().tagger).common_words, as_lists(namesakes())
    for name in REAL:
        store = corpora.store(name)
        columns = dict.fromkeys(("id", "batch"), pl.String)
        batches = pl.read_ndjson(LABELS / f"{name}.jsonl", schema=columns).unique("id")
        articles = articles_to_link(store, batches["id"].to_list())
        articles = pl.concat(batches_to_link(store, articles, Overrides(), lists))
        articles = articles.join(batches, on="id").sort("id")
        spotted = spots_to_link(articles)
        lexicon = stored_meanings(store)
        whole = overlaid(lexicon, lists.meanings(lists.names["key"], lexicon))
        batch = read_names(spotted, rows_with(spotted.keys(), whole), common)
        is_held_out = articles["batch"].is_in(corpora.left_out).to_numpy()[batch.names["article"]]
        entities = list(filter(None, as_entities(batch.entities)))
        yield Reading(articles, batch, entities, telling(lexicon), is_held_out)


def labelled_entries(reading: Reading) -> Integers:
    labels, truth = reading.labelled("entries.jsonl"), np.full(reading.batch.names.height, UNKNOWN)
    truth[labels["row"]] = labels["number"].fill_null(NONE)
    return truth


def labelled_places(reading: Reading) -> Integers:
    labels, truth = reading.labelled("places.jsonl"), np.full(reading.batch.names.height, UNKNOWN)
    truth[labels["row"]] = places().numbered(labels["geonames"].fill_null(0).to_numpy())
    return truth


def scenes_of(reading: Reading) -> Iterator[Scene]:
    """As it is; with an outlet for each article; without the qualifiers; with them at the end."""
    names, labelled = reading.batch.names, labelled_places(reading)
    plain, qualified = _evident(names)
    sources = (labelled, 1), (qualified, QUALIFIED_WEIGHT), (plain, PLAIN_WEIGHT)
    known = [truth != UNKNOWN for truth, _ in sources]
    truth = np.select(known, [truth for truth, _ in sources], UNKNOWN)
    weights = np.select(known, [weight for _, weight in sources], 0.0) * ~reading.is_held_out
    yield Scene(names, reading.outlets, truth, weights)
    yield Scene(names, np.arange(reading.articles.height), truth, ALONE_WEIGHT * weights)

    is_hidden = pl.Series(qualified != UNKNOWN)
    qualifiers = names.filter(is_hidden).select("article", key="within", is_qualifier=True).unique()
    marked = names.join(qualifiers, ["article", "key"], "left", maintain_order="left")
    hidden = names.with_columns(within=pl.when(~is_hidden).then("within").otherwise(pl.lit("")))
    weights = HIDDEN_WEIGHT * (is_hidden.to_numpy() & ~reading.is_held_out)
    is_qualifier = marked["is_qualifier"].is_not_null().to_numpy()
    repeated = reading.batch.forms.filter(pl.col("positions").list.len() > 1)["row"]
    dropped = np.flatnonzero(~is_qualifier | np.isin(np.arange(names.height), repeated))
    moved = np.lexsort((is_qualifier, names["article"]))
    for rows, weight in ((dropped, 1), (moved, 2)):
        yield Scene(hidden[rows], reading.outlets, truth[rows], weight * weights[rows])


def _evident(names: pl.DataFrame) -> tuple[Integers, Integers]:
    """Countries, states and what the tagger takes for no place; and names with a firm qualifier."""
    table, found = places(), PlaceCandidates(names)
    rows = names[found.names].with_columns(
        row=found.names,
        place=found.places,
        level=table.levels[found.places],
        people=table.table["population"].gather(found.places),
        is_own=found.own[f"match: {Match.OWN.name.lower()}"],
        holds=found.is_qualified,
        excludes=found.own["qualifier: excludes it"],
    )
    plain, qualified = np.full((2, names.height), UNKNOWN)
    is_unplaced = ~flagged(PLACED) & (pl.col("within") == "")
    plain[rows.filter(~pl.col("kind").is_in([PLACE, UNJUDGED]), is_unplaced)["row"]] = NONE
    rows = rows.filter(pl.col("kind") == PLACE)
    level, is_region = pl.col("level"), pl.col("key").is_in(list(gazetteer().regions))

    unqualified = rows.filter(is_region, ~pl.col("holds").any().over("row"), "is_own")
    widest = unqualified.filter(level == level.min().over("row"), level <= Level.REGION)
    widest = widest.filter(pl.col("people") == pl.col("people").max().over("row"))
    plain[widest["row"]] = widest["place"]

    firm = rows.filter(~flagged(LOOSE), ~is_region)
    in_a_state = pl.col("within").is_in(
        [k for k, one in gazetteer().regions.items() if len(one.regions) > 1]
    )
    qualified[firm.filter(in_a_state, pl.col("excludes").all().over("row"))["row"]] = NONE
    inside = firm.filter("holds").filter(pl.col("is_own") | ~pl.col("is_own").any().over("row"))
    inside = inside.filter((level == Level.TOWN) | (level.max().over("row") < Level.TOWN))
    people = pl.col("people") + 1
    best = inside.filter(people > DOMINANCE * (people.sum().over("row") - people))
    qualified[best["row"]] = best["place"]
    return plain, qualified
