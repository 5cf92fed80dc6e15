"""What one article shows of an entity's role in its news: where and how it is named."""

from typing import NamedTuple

import numpy as np
import polars as pl

from kbuilder.core.corpus import Corpus
from kbuilder.core.fitted import Features
from kbuilder.entities.entity import PLACE
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.events.openings import OPENING
from kbuilder.text.folding import name_key

_CONTEXTS = 4  # of each entity in each article
_KINDS = ("person", "organisation", "place", "other")
_WORD = r"[^\W\d]+(?:['’][a-z]+)?|\d+|[^\w\s]|\n"
_SPACES = " \t\r\xa0\u2009\u202f"  # but the line break, which counts as a word
# The name, as far as its capitals go
_NAME = r"^[\w.&-]*\w(?: (?:of |the |al-|de |bin )?\p{Lu}[\w.&-]*\w){0,4}"


class Mentions(NamedTuple):
    rows: pl.DataFrame  # article, entity, position
    features: Features
    uses: pl.DataFrame  # the words around each


class MentionReader:
    def __init__(self, corpus: Corpus, openings: pl.DataFrame) -> None:
        lead = pl.lit(corpus.articles["lead"].fill_null(""))
        articles = openings.with_columns(
            title_end=corpus.articles["title"].str.len_chars(),
            outlet=corpus.articles["source"].fill_null("").str.to_lowercase().rank("dense"),
            lead_at=pl.col("text")
            .str.head(OPENING + 100)
            .str.splitn(lead.str.head(40), 2)
            .struct[0]
            .str.len_chars(),
            lead_length=lead.str.len_chars(),
        ).with_columns(of_outlet=pl.len().over("outlet"))
        outlets = articles["outlet", "of_outlet"][corpus.mentions["article"]]
        mentions = corpus.mentions.with_columns(outlets).with_columns(
            position=pl.col("positions").list.first(),
            # An outlet's own name and home town are in many of its articles.
            in_corpus=(pl.len().over("entity") - 1) / (len(corpus) + 50),
            in_outlet=(pl.len().over("entity", "outlet") - 1) / (pl.col("of_outlet") + 20),
            most=pl.col("count").max().over("article"),
        )
        early = mentions.filter(pl.col("position") < OPENING).drop(outlets.columns)
        self._mentions = early.sort("article", "position", "entity")
        self._articles, self._entities = articles, _described(corpus.entities)

    def read(self, articles: range) -> Mentions:
        """The entities in the openings of a run of articles."""
        first, end = map(self._mentions["article"].search_sorted, (articles.start, articles.stop))
        mentions = self._mentions[first:end].with_row_index("row")
        mentions = mentions.with_columns(
            pl.col("positions").list.filter(pl.element() < OPENING),
            *self._articles[mentions["article"]],
            *self._entities[mentions["entity"]],
        )
        at = pl.col("positions").list.head(_CONTEXTS)
        places = mentions.select("row", "text", "title_end", "kind", "name", at=at).explode("at")
        places = _with_contexts(places)
        rows = places["row"].to_numpy()
        spelt = np.bincount(rows, places["is_spelt"].to_numpy()) / np.bincount(rows)
        measured = mentions.with_columns(is_spelt=spelt).select(**_measures())
        features = {column.name: column.to_numpy() for column in measured}
        return Mentions(
            mentions["article", "entity", "position"], features, _uses(mentions, places)
        )


def _described(entities: pl.DataFrame) -> pl.DataFrame:
    known, is_place = gazetteer(), (entities["kind"] == PLACE).to_numpy()
    keys = [name_key(name.partition(",")[0]) for name in entities["name"].filter(is_place)]
    regions, is_city = np.full(len(is_place), -1), np.zeros(len(is_place), bool)
    # Continents are in no region, countries in one and US states in two.
    regions[is_place] = [len(known.regions[k].regions) if k in known.regions else -1 for k in keys]
    is_city[is_place] = list(map(known.is_city, keys))
    name = pl.col("name").str.to_lowercase()
    return entities.select(
        "name",
        "kind",
        regions=regions,
        is_city=is_city,
        named=pl.format("named {}", name),
        ending=pl.format("ends in{}", name.str.extract(r" \w+$", 0)),
        spaces=pl.col("name").str.count_matches(" ", literal=True),
        is_capitals=pl.col("name") == pl.col("name").str.to_uppercase(),
    )


def _with_contexts(places: pl.DataFrame) -> pl.DataFrame:
    """With the two words before each name and the two after it, or "" where there are fewer."""
    at, before, after, rest = map(pl.col, ("at", "before", "after", "rest"))
    start = (at - 24).clip(0)

    def plain(text: pl.Expr) -> pl.Expr:
        return text.str.to_lowercase().str.replace_all(r"\d+", "0").str.strip_chars(_SPACES)

    last = before.str.extract(f"(?:{_WORD})$", 0).fill_null("")
    first = after.str.extract(_WORD, 0).fill_null("")
    near = pl.col("text").str.slice(start, at - start + 70)
    return (
        places.with_columns(text=near)
        .with_columns(rest=pl.col("text").str.slice(at - start))
        .with_columns(
            before=plain(pl.col("text").str.head(at - start)),
            after=plain(rest.str.replace(_NAME, "").str.head(24)),
            where=pl.when(at < pl.col("title_end"))
            .then(pl.lit("headline"))
            .otherwise(pl.lit("text")),
            # "French" names France less firmly than "France" does.
            is_spelt=pl.col("name")
            .str.contains(rest.str.extract(r"^\w+", 0), literal=True)
            .fill_null(False),
        )
        .with_columns(previous=last, next=first)
        .with_columns(
            before.str.strip_suffix(pl.col("previous")).str.strip_chars_end(_SPACES),
            after.str.strip_prefix(pl.col("next")),
        )
        .with_columns(before=last, after=first)
    )


def _uses(mentions: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    around = (
        pl.format("after {}", "previous"),
        pl.format("after {} {}", "before", "previous"),
        pl.format("before {}", "next"),
        pl.format("before {} {}", "next", "after"),
        pl.format("{} in {} after {}", "kind", "where", "previous"),
        pl.format("{} in {} before {}", "kind", "where", "next"),
        pl.format("before a word in {}", pl.col("next").str.tail(2)),
    )
    # The places of one entity in one article follow one another.
    row, word = pl.col("row"), pl.col("word")
    is_new = pl.all_horizontal(
        row.ne_missing(row.shift(n)) | word.ne_missing(word.shift(n)) for n in range(1, _CONTEXTS)
    )
    return pl.concat(
        [
            *(places.select("row", word=one).filter(is_new) for one in around),
            *(mentions.select("row", word=one).drop_nulls() for one in ("named", "ending")),
        ]
    )


def _measures() -> dict[str, pl.Expr]:
    position, kind, count = pl.col("position"), pl.col("kind"), pl.col("count")
    offsets = pl.col("positions")  # those in the opening
    in_title = position < pl.col("title_end")
    in_text = offsets.list.get(in_title.cast(pl.Int64), null_on_oob=True).fill_null(OPENING)
    in_text = pl.when(in_text < pl.col("title_end")).then(offsets.list.last()).otherwise(in_text)
    in_lead = (in_text - pl.col("lead_at")).is_between(0, pl.col("lead_length"))
    order = pl.int_range(pl.len())
    return {
        **{f"kind: {one}": kind == one for one in _KINDS},
        **{
            f"kind: {one}": pl.col("regions") == n
            for n, one in enumerate(("continent", "country", "state"))
        },
        "kind: city": pl.col("is_city"),
        "name: words": pl.col("spaces").log1p(),
        "name: capitals": pl.col("is_capitals"),
        "name: spelt out": pl.col("is_spelt"),
        "name: in the corpus": (pl.col("in_corpus") + 1e-3).log(),
        "name: in the outlet": (pl.col("in_outlet") + 1e-3).log(),
        "where: opens the headline": position == 0,
        "where: in the headline": in_title,
        "where: in the lead": in_lead,
        "where: before the lead": in_text.is_between(pl.col("title_end"), pl.col("lead_at") - 1),
        "where: in the text": ((in_text - pl.col("title_end")).clip(0) + 20).log(),
        "where: rank": order.over("article").log1p(),
        "where: rank in its kind": order.over("article", "kind").log1p(),
        "count: mentions": count.log(),
        "count: in the opening": offsets.list.len().log(),
        "count: beside the most": count / pl.col("most"),
        "count: beside the most of its kind": count / count.max().over("article", "kind"),
        "article: length": pl.col("length").log(),
        "article: entities": pl.len().over("article").log(),
        "article: entities in the headline": in_title.sum().over("article"),
        "article: countries": (pl.col("regions") == 1).sum().over("article").log1p(),
        "article: other places": ((kind == PLACE) & (pl.col("regions") != 1))
        .sum()
        .over("article")
        .log1p(),
        **{
            f"article: {one} in the headline": (in_title & (kind == one)).any().over("article")
            for one in _KINDS
        },
    }
