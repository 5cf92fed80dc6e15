"""What one article shows of an entity's role in its news: where and how it is named."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from kbuilder.core.corpus import Corpus
from kbuilder.core.fitted import Features
from kbuilder.entities.entity import PLACE
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.text.folding import name_key

OPENING = 1_500  # characters: an entity that comes later has no role
_CONTEXTS = 4  # of each entity in each article
_KINDS = ("person", "organisation", "place", "other")
_WORD = r"[^\W\d]+(?:['’][a-z]+)?|\d+|[^\w\s]|\n"
# The name, as far as its capitals go
_NAME = r"^[\w.&-]*\w(?: (?:of |the |al-|de |bin )?\p{Lu}[\w.&-]*\w){0,4}"


class Mentions(NamedTuple):
    rows: pl.DataFrame  # article, entity, position
    features: Features
    uses: pl.DataFrame  # the words around each


class MentionReader:
    def __init__(self, corpus: Corpus) -> None:
        articles = corpus.articles.select(
            article=pl.int_range(pl.len()),
            title_end=pl.col("title").str.len_chars(),
            lead=pl.col("lead").fill_null(""),
            outlet=pl.col("source").fill_null("").str.to_lowercase().rank("dense"),
        ).with_columns(of_outlet=pl.len().over("outlet"))
        mentions = corpus.mentions.join(articles.drop("lead"), on="article", maintain_order="left")
        mentions = mentions.with_columns(
            position=pl.col("positions").list.first(),
            # An outlet's own name and home town are in many of its articles.
            in_corpus=(pl.len().over("entity") - 1) / (len(corpus) + 50),
            in_outlet=(pl.len().over("entity", "outlet") - 1) / (pl.col("of_outlet") + 20),
            most=pl.col("count").max().over("article"),
        ).filter(pl.col("position") < OPENING)
        self._mentions = mentions.join(
            _described(corpus.entities), on="entity", maintain_order="left"
        )
        self._leads = articles["lead"]

    def read(self, texts: pl.DataFrame) -> Mentions:
        """The entities in the openings of some articles, as `read_texts` gives them."""
        texts = texts.with_columns(
            pl.col("text").str.head(OPENING + 100),
            length=pl.col("text").str.len_chars(),
            lead=self._leads.gather(texts["article"]),
        )
        lead_at = pl.col("text").str.split(pl.col("lead").str.head(40)).list.first().str.len_chars()
        texts = texts.select(
            "article", "text", "length", lead_at=lead_at, lead_length=pl.col("lead").str.len_chars()
        )
        mentions = self._mentions.join(texts.drop("text"), on="article").sort(
            "article", "position", "entity"
        )
        mentions = mentions.with_row_index("row")
        places = mentions.select(
            "row",
            "article",
            "title_end",
            "kind",
            "name",
            at=pl.col("positions").list.head(_CONTEXTS),
        )
        places = (
            places.explode("at")
            .filter(pl.col("at") < OPENING)
            .join(texts.select("article", "text"), on="article")
        )
        places = _with_contexts(places)
        spelt = places.group_by("row").agg(pl.col("is_spelt").mean())
        measured = mentions.join(spelt, on="row", maintain_order="left").select(**_measures())
        features = {column.name: column.to_numpy() for column in measured}
        return Mentions(
            mentions["article", "entity", "position"], features, _uses(mentions, places)
        )


def _described(entities: pl.DataFrame) -> pl.DataFrame:
    known, keys = gazetteer(), [name_key(name.partition(",")[0]) for name in entities["name"]]
    # Continents are in no region, countries in one and US states in two.
    regions = [len(known.regions[key].regions) if key in known.regions else -1 for key in keys]
    is_place = pl.col("kind") == PLACE
    return entities.select(
        "name",
        "kind",
        entity=pl.int_range(pl.len()),
        regions=pl.when(is_place).then(pl.Series(regions, dtype=pl.Int64)).otherwise(-1),
        is_city=is_place & pl.Series(list(map(known.is_city, keys)), dtype=pl.Boolean),
    )


def _with_contexts(places: pl.DataFrame) -> pl.DataFrame:
    def words(text: pl.Expr) -> pl.Expr:
        return text.str.to_lowercase().str.replace_all(r"\d+", "0").str.extract_all(_WORD)

    at = pl.col("at")
    start = (at - 24).clip(0)
    places = places.with_columns(
        text=pl.col("text").str.slice(start, at - start + 70),
        at=at - start,
        in_title=at < pl.col("title_end"),
    )
    rest = pl.col("text").str.slice(at)
    return places.with_columns(
        before=words(pl.col("text").str.head(at)).list.tail(2).list.reverse(),
        after=words(rest.str.replace(_NAME, "").str.head(24)).list.head(2),
        # "French" names France less firmly than "France" does.
        is_spelt=pl.col("name")
        .str.contains(rest.str.extract(r"^\w+", 0), literal=True)
        .fill_null(False),
    )


def _uses(mentions: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    def word(side: str, place: int) -> pl.Expr:
        return pl.col(side).list.get(place, null_on_oob=True).fill_null("")

    where = pl.when("in_title").then(pl.lit("headline")).otherwise(pl.lit("text"))
    around = (
        pl.format("after {}", word("before", 0)),
        pl.format("after {} {}", word("before", 1), word("before", 0)),
        pl.format("before {}", word("after", 0)),
        pl.format("before {} {}", word("after", 0), word("after", 1)),
        pl.format("{} in {} after {}", "kind", where, word("before", 0)),
        pl.format("{} in {} before {}", "kind", where, word("after", 0)),
        pl.format("before a word in {}", word("after", 0).str.tail(2)),
    )
    name = pl.col("name").str.to_lowercase()
    own = (pl.format("named {}", name), pl.format("ends in {}", name.str.extract(r" (\w+)$")))
    frames: Iterable[pl.LazyFrame] = [
        *(places.lazy().select("row", word=one) for one in around),
        *(mentions.lazy().select("row", word=one) for one in own),
    ]
    return pl.concat(frames).drop_nulls().unique().collect()


def _measures() -> dict[str, pl.Expr]:
    position, kind, count = pl.col("position"), pl.col("kind"), pl.col("count")
    offsets = pl.col("positions").list.filter(pl.element() < OPENING)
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
        "name: words": pl.col("name").str.count_matches(" ").log1p(),
        "name: capitals": pl.col("name") == pl.col("name").str.to_uppercase(),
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
