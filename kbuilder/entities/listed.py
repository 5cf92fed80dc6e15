"""Users' lists of entities. They may have millions of entries, so they stay in frames."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

import polars as pl

from kbuilder.entities.dictionary import is_ordinary
from kbuilder.entities.entity import UNJUDGED, Entity, Lexicon, Meaning, Reach
from kbuilder.entities.lexicon import fixed_meaning
from kbuilder.entities.places import GEONAMES_IRI
from kbuilder.text.english import COMPANY_SUFFIXES, STOP_WORDS, word_map
from kbuilder.text.folding import folded

INDEXED = ("id", "identity", "name", "kind", "variants", "same_as")  # what is read of every entry
FACTS = ("description", "start_date", "end_date", "prominence", "latitude", "longitude")

_CODE = 3  # letters
_SUFFIX = f" (?:{'|'.join(sorted(COMPANY_SUFFIXES))})$"
_SPELLINGS = {f" {old} ": f" {new} " for old, new in word_map("names", "spellings").items()}


class Entries(NamedTuple):
    rows: pl.DataFrame  # identity, name, kind, same_as and FACTS, sorted by identity
    names: pl.DataFrame  # entry (one of the rows), key, spelling, is_label


class Lists:
    def __init__(
        self, batches: Iterable[pl.DataFrame], read: Callable[[list[str]], pl.DataFrame]
    ) -> None:
        """`batches` have the INDEXED columns of all entries, and `read` gives whole rows by id."""
        self._read = read
        ids, names, count = [], [], 0
        for batch in batches:
            batch = batch.with_row_index("row", count)
            ids.append(batch.select(pl.col("id"), identity=pl.col("identity").hash()))
            names.append(_without_words(_names_of(batch).collect()))
            count += batch.height
        self._ids = pl.concat(ids)
        # row, spelling, key, is_label, has_kind. A GeoNames id is a key that has no spelling.
        self.names = pl.concat(names)

    def without_kind(self, keys: Collection[str]) -> set[str]:
        """Those of the keys whose kind the lists leave to the tagger."""
        return set(self._called(keys).filter(~pl.col("has_kind"))["key"])

    def meanings(self, keys: Collection[str], lexicon: Lexicon) -> Lexicon:
        """For the listed keys that mean nothing yet, a meaning that the linker may confirm."""
        called = self._called(keys).group_by("key").agg(pl.col("spelling").max())
        return {
            key: Meaning(Entity(key, spelling, UNJUDGED), _reach(key, spelling))
            for key, spelling in called.rows()
            if not (lexicon.get(key) or fixed_meaning(key) or Meaning(None)).entity
        }

    def entries(self, keys: Collection[str]) -> Entries:
        """Those that have one of these keys, and their namesakes. Lists may share an entry."""
        having = self.names.join(self._called(keys), on="row", how="semi")
        called = self._called({*keys, *having.filter("is_label")["key"]})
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

    def _called(self, keys: Collection[str]) -> pl.DataFrame:
        return self.names.filter(
            pl.col("key").is_in(pl.Series(list(keys), dtype=pl.String).implode())
        )


def name_keys(names: pl.Expr) -> pl.Expr:
    """`name_key`, for a column."""
    bare = folded(names).str.replace_all("[.'’‘ʻ`]", "")
    marked = bare.str.replace_all("&", " and ", literal=True).str.replace_all("[+#]+", " $0 ")
    words = (
        (" " + marked + " ").str.replace_all(r"(?:[^\w+#]|_)+", " ").str.replace_many(_SPELLINGS)
    )
    return words.str.strip_chars().str.strip_prefix("the ")


def is_lower(text: pl.Expr) -> pl.Expr:
    return text.str.contains(r"^\P{Lu}*\p{Ll}\P{Lu}*$")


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


def _reach(key: str, spelling: str) -> Reach:
    if spelling.islower() or not all(map(is_ordinary, key.split())):
        return Reach.HEADLINES
    return Reach.SENTENCE_START if " " in key else Reach.MID_SENTENCE
