"""What a name's own words, and the words beside it, suggest that it is.

This is logistic regression over terms such as "last:hospital" and "before:near". It costs far
less than the tagger. fitting/name_kinds.py fits it.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import log_softmax

from kbuilder.core.corpus import Integers
from kbuilder.core.frames import among, beside, each
from kbuilder.entities.dictionary import classes_of
from kbuilder.entities.gazetteer import Level, Match, gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.entities.places import places
from kbuilder.entities.spelling import is_phrase
from kbuilder.resources import WEIGHTS
from kbuilder.text.english import GENERIC, ORGANISATION_HEADS, OTHER_HEADS, PLACE_HEADS, TITLES

TERMS = WEIGHTS / "name_terms.tsv"

_TOKEN = r"['’]s\b|\w+|\S"
_LISTS = {
    "body": ORGANISATION_HEADS,
    "area": PLACE_HEADS,
    "other": OTHER_HEADS,
    "title": TITLES,
    "generic": GENERIC,
}
_WORDS, _NEIGHBOURS = ("only", "first", "last", "inner", "head"), ("before", "after")
_SLOT, _TEXT = pl.col("slot"), pl.col("text")


class Terms(NamedTuple):
    """A cue is a text in a slot, such as a name's last word. Many names share each."""

    cues: csr_array  # names × cues. A name's contexts together weigh as much as one.
    terms: pl.DataFrame  # cue, term
    contexts: Integers  # by name: what its row has to be divided by


def log_chances(terms: Terms) -> NDArray[np.float64]:
    """The log of each outcome's probability, for each name."""
    known, weights = _fitted()
    found = terms.terms.join(known, on="term")
    cells = np.ones(found.height, np.int64), (found["cue"].to_numpy(), found["row"].to_numpy())
    of_cues = csr_array(cells, shape=(terms.cues.shape[1], known.height)) @ weights
    sums = np.asarray(terms.cues @ of_cues)
    return np.asarray(log_softmax(sums / (100 * terms.contexts[:, None]), axis=1))


@cache
def _fitted() -> tuple[pl.DataFrame, Integers]:
    """In whole hundredths, which add up to the same in any order."""
    table = pl.read_csv(TERMS, separator="\t", quote_char=None, infer_schema=False)
    weights = (table.drop("term").cast(pl.Float64).to_numpy() * 100).round().astype(np.int64)
    return table.select("term").with_row_index("row"), np.ascontiguousarray(weights)


def terms_of(names: pl.DataFrame, samples: pl.DataFrame) -> Terms:
    """For a frame[key, spelling], and a frame[row, before, after] of the names' contexts."""
    contexts = np.bincount(samples["row"].to_numpy(), minlength=names.height)
    own, around = _own_cues(names.with_row_index("row")), _cues_around(samples)
    slots = {slot: uses.drop_nulls() for slot, uses in (own | around).items()}
    rows, columns, weights, cues, count = [], [], [], [], 0
    for slot, uses in slots.items():
        texts = uses.select(_TEXT.unique()).with_row_index("cue", count)
        rows.append(uses["row"].to_numpy())
        columns.append(beside(uses["text"], texts["text", "cue"])["cue"].to_numpy())
        weights.append(contexts[rows[-1]] if slot in own else np.ones(uses.height, np.int64))
        cues.append(texts.with_columns(slot=pl.lit(slot)))
        count += texts.height
    cells = np.concatenate(weights), (np.concatenate(rows), np.concatenate(columns))
    return Terms(csr_array(cells, shape=(names.height, count)), _terms(pl.concat(cues)), contexts)


def _own_cues(names: pl.DataFrame) -> dict[str, pl.DataFrame]:
    key, words = pl.col("key"), pl.col("words")
    phrases = names.filter(is_phrase(key)).with_columns(words=key.str.split(" "))
    long = phrases.filter(words.list.len() > 2)
    return {
        "shape": names.select("row", text=_shape(pl.col("spelling"))),
        "only": names.filter(~is_phrase(key)).select("row", text=key),
        "first": phrases.select("row", text=words.list.first()),
        "last": phrases.select("row", text=words.list.last()),
        "inner": long.select("row", text=words.list.slice(1, words.list.len() - 2)).explode("text"),
        "head": long.select("row", text=key.str.extract(r"(\S+) (?:of|for|on) ")),
        "whole": phrases.select("row", text=key),
    }


def _cues_around(samples: pl.DataFrame) -> dict[str, pl.DataFrame]:
    def token(side: str, at: int) -> pl.Expr:
        return pl.col(side).list.get(at, null_on_oob=True).fill_null("")

    tokens = samples.select("row", pl.col("before", "after").str.extract_all(_TOKEN)).select(
        "row",
        far_before=_plain(token("before", -2)),
        before=token("before", -1),
        after=token("after", 0),
        far_after=_plain(token("after", 1)),
    )
    texts = {
        "before": pl.col("before"),
        "after": pl.col("after"),
        "far before": pl.col("far_before"),
        "two before": pl.col("far_before") + " " + _plain(pl.col("before")),
        "two after": _plain(pl.col("after")) + " " + pl.col("far_after"),
    }
    return {slot: tokens.select("row", text=text) for slot, text in texts.items()}


def _terms(cues: pl.DataFrame) -> pl.DataFrame:
    classed = cues.filter(_SLOT.is_in([*_WORDS, *_NEIGHBOURS, "whole"]))
    classes = pl.col("classes")
    classed = classed.with_columns(classes=_classes(classed["text"].str.to_lowercase()))
    words = classed.filter(_SLOT.is_in(_WORDS))
    is_ordinary = classes.str.contains(r"\b\p{Ll}")
    rare = words.filter(~is_ordinary)
    text = pl.when(_SLOT.is_in(_NEIGHBOURS)).then(_plain(_TEXT)).otherwise(_TEXT)
    each_class = (
        classed.filter(classes != "").with_columns(classes.str.split(" ")).explode("classes")
    )
    terms = (
        (cues, _SLOT + ":" + text),
        (
            _as_places(classed.filter(~_SLOT.is_in(_NEIGHBOURS))),
            _SLOT + " is a place:" + pl.col("size"),
        ),
        (each_class, _SLOT + " is:" + classes),
        (words.filter(classes == ""), _SLOT + " is:unknown"),
        (words.filter(is_ordinary), _SLOT + " is ordinary, and ends:" + _TEXT.str.tail(1)),
        (rare, _SLOT + " ends:" + _TEXT.str.tail(2)),
        (rare, _SLOT + " ends:" + _TEXT.str.tail(3)),
        (rare, "starts:" + _TEXT.str.head(3)),
    )
    return pl.concat(rows.select("cue", term=term) for rows, term in terms)


def _as_places(cues: pl.DataFrame) -> pl.DataFrame:
    """Those that are a place's own name, with the `size` of the largest town and area."""
    table = places()
    called = table.names.filter(
        among(pl.col("key"), cues["text"]), pl.col("match") <= Match.SPELLING
    )
    facts = table.table["level", "population"][called["place"]].select(
        text=called["key"],
        sort=pl.when(pl.col("level") == Level.TOWN).then(pl.lit("town")).otherwise(pl.lit("area")),
        digits=(pl.col("population") + 100).log10().cast(pl.Int8),
    )
    sizes = facts.group_by("text", "sort").max()
    return cues.join(sizes.select("text", size=pl.format("{} {}", "sort", "digits")), on="text")


def _classes(keys: pl.Series) -> pl.Series:
    """Each key's classes, between spaces."""
    listed = _listed()

    def classes(key: str) -> str:
        return " ".join(classes_of(key) + listed.get(key, ()))

    return each(keys, classes, pl.String)


@cache
def _listed() -> dict[str, tuple[str, ...]]:
    classes: dict[str, tuple[str, ...]] = dict.fromkeys(gazetteer().cities, ("City",))
    classes |= dict.fromkeys((*known_names(), *gazetteer().regions), ("Known",))
    classes |= {key: ("Adjective",) for key, known in known_names().items() if known.adjective}
    for name, words in _LISTS.items():
        classes |= {word: (*classes.get(word, ()), name) for word in words}
    return classes


def _shape(name: pl.Expr) -> pl.Expr:
    """Aa a Aa for Bank of England."""
    marks = name.str.replace_all(r"[\p{L}--\p{Lu}]+", "a").str.replace_all(r"\p{Lu}+", "A")
    return marks.str.replace_all(r"\d+", "0").str.split(" ").list.head(5).list.join(" ")


def _plain(token: pl.Expr) -> pl.Expr:
    digits = pl.when(token.str.contains(r"^\d")).then(pl.lit("0"))
    return digits.when(token.str.contains(r"^\p{Lu}")).then(pl.lit("Aa")).otherwise(token)
