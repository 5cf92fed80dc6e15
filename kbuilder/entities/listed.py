"""Users' lists of entities. They may have millions of entries, so they stay in frames."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import polars as pl

from kbuilder.core.frames import among, mapped, rows_with, slices
from kbuilder.entities.dictionary import is_ordinary
from kbuilder.entities.entity import UNJUDGED, Reach
from kbuilder.entities.lexicon import fixed_meanings, overlaid
from kbuilder.entities.places import GEONAMES_IRI
from kbuilder.entities.spelling import is_lower
from kbuilder.text.english import COMPANY_SUFFIXES, STOP_WORDS, word_map
from kbuilder.text.folding import folded, folded_words

INDEXED = ("id", "identity", "name", "kind", "variants", "same_as")  # what is read of every entry
FACTS = ("description", "start_date", "end_date", "prominence", "latitude", "longitude")

_CODE = 3  # letters
_OPENING = 3  # words
_SUFFIX = f" (?:{'|'.join(sorted(COMPANY_SUFFIXES))})$"
_SPELLINGS = {f" {old} ": f" {new} " for old, new in word_map("names", "spellings").items()}


class Entries(NamedTuple):
    rows: pl.DataFrame  # identity, name, kind, same_as and FACTS, sorted by identity
    names: pl.DataFrame  # entry (one of the rows), key, spelling, is_label


class Lists:
    def __init__(
        self,
        batches: Iterable[pl.DataFrame],
        read: Callable[[list[str]], pl.DataFrame],
        find: Callable[[pl.Series], pl.Series] | None = None,
    ) -> None:
        """`batches` have the INDEXED columns of entries, and `read` gives whole rows by id.

        With `find`, which gives the ids that `index` has for some openings, the batches may be
        empty: entries are then read as they come to be needed.
        """
        self._read, self._find = read, find
        self._ids = pl.DataFrame(schema={"id": pl.String, "identity": pl.UInt64})
        # row, spelling, key, is_label, has_kind. A GeoNames id is a key that has no spelling.
        self.names = pl.DataFrame()
        self._add(batches)

    def index(self) -> pl.DataFrame:
        """Frame[id, entries]: by the opening of a key or of a spelling, its entries in any list."""
        texts = pl.col("key"), folded_words(pl.col("spelling"))
        openings = pl.concat(
            names.select("row", opening=pl.concat_list(map(_opening, texts)).list.unique())
            .explode("opening")
            .drop_nulls()
            for names in slices(self.names)
        )
        rows = openings.select("opening", self._ids["identity"].gather(openings["row"])).unique()
        entries = rows.join(self._ids, on="identity").group_by("opening").agg(pl.col("id").sort())
        return entries.select(id="opening", entries="id").sort("id")

    def prepare_for(self, texts: pl.Series) -> None:
        """Make sure that `names` has all that these texts may contain."""
        words = texts.to_frame("text").select(folded_words(pl.col("text")).str.split(" "))
        word = pl.col("text")
        stretches = words.explode("text").select(
            pl.concat_str(*map(word.shift, range(size, -1, -1)), separator=" ").alias(str(size))
            for size in range(_OPENING)
        )
        self._look_up(pl.concat(stretches.get_columns()))

    def among(self, keys: pl.Series) -> pl.Series:
        """Those of the keys that are listed."""
        return self._called(keys)["key"].unique()

    def without_kind(self, keys: pl.Series) -> pl.Series:
        """Those of the keys whose kind the lists leave to the tagger."""
        return self._called(keys).filter(~pl.col("has_kind"))["key"].unique()

    def meanings(self, keys: pl.Series, lexicon: pl.DataFrame) -> pl.DataFrame:
        """For the listed keys that mean nothing yet, a meaning that the linker may confirm."""
        called = self._called(keys).group_by("key").agg(name=pl.col("spelling").max())
        known = overlaid(fixed_meanings(), rows_with(called["key"], lexicon)).drop_nulls("identity")
        called = called.join(known, on="key", how="anti")
        by_key = mapped(called["key"], _reach, pl.Int8)
        reach = pl.when(is_lower(pl.col("name"))).then(Reach.HEADLINES).otherwise(by_key)
        own = {"kind": pl.lit(UNJUDGED), "same_as": pl.lit(""), "reach": reach}
        return overlaid(called.with_columns(identity="key", **own))

    def entries(self, keys: pl.Series) -> Entries:
        """Those that have one of these keys, and their namesakes. Lists may share an entry."""
        called = self._called(keys)
        having = self.names.join(called, on="row", how="semi")
        called = self._called(pl.concat([keys, having.filter("is_label")["key"]]))
        ids = self._ids.with_row_index("row")
        ids = ids.join(ids.join(called, on="row", how="semi"), on="identity", how="semi")
        stored = self._read(ids["id"].to_list()).sort("identity", "list")
        rows = stored.group_by("identity", maintain_order=True).agg(
            pl.col("name").first(),
            pl.col("kind").filter(pl.col("kind") != "").first().fill_null(""),
            pl.col("same_as").explode().drop_nulls().unique(maintain_order=True),
            pl.col(FACTS).drop_nulls().first(),
        )
        entries = stored.select("id", entry=pl.col("identity").rank("dense").cast(pl.Int64) - 1)
        names = called.join(ids.join(entries, on="id"), on="row")
        return Entries(rows, names.select("entry", "key", "spelling", "is_label"))

    def _called(self, keys: pl.Series) -> pl.DataFrame:
        if self._find:
            self._look_up(pl.select(_opening(pl.lit(keys))).to_series())
        return self.names.filter(among(pl.col("key"), keys))

    def _look_up(self, openings: pl.Series) -> None:
        ids = self._find(openings.drop_nulls().unique()) if self._find else openings.clear()
        if len(new := ids.filter(~ids.is_in(self._ids["id"].implode())).unique()):
            self._add([self._read(new.to_list())])

    def _add(self, batches: Iterable[pl.DataFrame]) -> None:
        ids, names, count = [self._ids], [self.names], self._ids.height
        for batch in batches:
            batch = batch.with_row_index("row", count)
            ids.append(batch.select(pl.col("id"), identity=pl.col("identity").hash()))
            names.append(_without_words(_names_of(batch).collect()))
            count += batch.height
        self._ids, self.names = pl.concat(ids), pl.concat(names, how="diagonal")


def _opening(words: pl.Expr) -> pl.Expr:
    return words.str.split(" ").list.head(_OPENING).list.join(" ")


def name_keys(names: pl.Expr) -> pl.Expr:
    """`name_key`, for a column."""
    bare = folded(names).str.replace_all("[.'’‘ʻ`]", "")
    marked = bare.str.replace_all("&", " and ", literal=True).str.replace_all("[+#]+", " $0 ")
    words = (
        (" " + marked + " ").str.replace_all(r"(?:[^\w+#]|_)+", " ").str.replace_many(_SPELLINGS)
    )
    return words.str.strip_chars().str.strip_prefix("the ")


def _names_of(batch: pl.DataFrame) -> pl.LazyFrame:
    rows = batch.lazy().with_columns(has_kind=pl.col("kind").fill_null("") != "")
    key, label = pl.col("key"), pl.col("label")
    names = (
        rows.select(
            "row",
            "has_kind",
            label=name_keys(pl.col("name")),
            spelling=pl.concat_list("name", pl.col("variants").fill_null([])),
        )
        .explode("spelling")
        .with_columns(key=name_keys(pl.col("spelling")))
    )
    is_label = (key == label) | (key == label + "s")
    is_empty = key.is_in(list(STOP_WORDS)) & pl.col("spelling").str.contains(r"\p{Ll}")
    names = names.filter(~is_empty, key.str.len_chars() > 1).select(
        "row", "spelling", "key", is_label=is_label, has_kind="has_kind"
    )
    # Acme Inc. also answers to Acme.
    shortened = names.filter(key.str.contains(_SUFFIX)).with_columns(
        key.str.replace(_SUFFIX, ""), is_label=False
    )
    linked = rows.explode("same_as").select(
        "row",
        spelling=pl.lit(None, pl.String),
        key="geonames:" + pl.col("same_as").str.extract(GEONAMES_IRI),
        is_label=False,
        has_kind=True,
    )
    return pl.concat([names, shortened, linked.drop_nulls("key")])


def _without_words(names: pl.DataFrame) -> pl.DataFrame:
    """Without the variants that are ordinary words or codes, such as "kingdom" and "nl"."""
    is_word = ~pl.col("is_label") & is_lower(pl.col("spelling")) & ~pl.col("key").str.contains(" ")
    words = [key for key in names.filter(is_word)["key"] if len(key) <= _CODE or is_ordinary(key)]
    return names.filter(~(is_word & pl.col("key").is_in(words)).fill_null(False))


def _reach(key: str) -> Reach:
    if not all(map(is_ordinary, key.split())):
        return Reach.HEADLINES
    return Reach.SENTENCE_START if " " in key else Reach.MID_SENTENCE
