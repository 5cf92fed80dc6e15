"""What speaks for each kind of a name: its use, its form, its wording and the tagger's verdicts."""

from collections.abc import Collection

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kbuilder.core.corpus import Integers
from kbuilder.core.frames import among, beside, each, mapped
from kbuilder.entities.census import Census
from kbuilder.entities.dictionary import classes_of, is_ordinary
from kbuilder.entities.entity import KINDS
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.entities.spelling import first_word, is_phrase, last_word
from kbuilder.text.english import PARTICLES

Table = NDArray[np.float64]  # names × outcomes

NO_NAME = ""
OUTCOMES = (*KINDS, NO_NAME)

_KEY, _ARTICLES = pl.col("key"), pl.col("articles")
_CLASSES = ("People", "Group", "Place", "Thing")
_DESCRIBING = {"adj", "adv", "inflected"}
_ROLES = (
    "ending a longer name",
    "beginning a personal name",
    "beginning another name",
    "as initials",
)
_SHARES = {
    "in mid-sentence": "sure",
    "after a title": "titled",
    "before a region": "in_region",
    "as a place": "placed",
    "in sport": "sporting",
    "after the": "definite",
    "shortened": "shortened",
    "by surname": "surnamed",
    "beside its country": "beside_country",
    **{role: role for role in _ROLES},
}


def among_other_names(census: Census) -> pl.DataFrame:
    """For each of the census's names, the columns that `name_features` needs of other names."""
    names, longer = census.names, pl.col("longer")
    is_thing = each(census.longer.select(last_word(longer)).to_series(), _is_no_surname, pl.Boolean)
    begins, holds = (
        longer.str.starts_with(_KEY + " "),
        longer.str.contains(" " + _KEY, literal=True),
    )
    roles = ~begins & holds, begins & ~pl.lit(is_thing), begins & is_thing, ~begins & ~holds
    uses = {role: pl.col("uses") * fits for role, fits in zip(_ROLES, roles, strict=True)}
    in_roles = census.longer.select("key", **uses).group_by("key").sum()
    in_roles = beside(names["key"], in_roles).fill_null(0)

    known = names.select("key", "articles", is_short=in_roles.sum_horizontal() > 0)
    is_joined = ~among(first_word(_KEY), PARTICLES)  # al-Shabaab is not made of two names
    parts = names.select(
        end=pl.when(is_joined).then(_KEY.str.splitn(" ", 2).struct[1]),
        start=pl.when(is_joined).then(_KEY.str.strip_suffix(" " + last_word(_KEY))),
        stem=pl.when(_KEY.str.contains("(?:an|s)$")).then(_KEY.str.head(-1)),  # Tasmanian
    ).with_columns(start=pl.when(pl.col("end").is_not_null()).then("start"))
    end, start, stem = (beside(part, known) for part in parts)
    return in_roles.with_columns(
        is_end_known=end["articles"] > 3 * names["articles"],
        is_start_known=start["articles"] > 3 * names["articles"],
        has_two_surnames=end["is_short"] & start["is_short"],
        is_derived=stem["articles"].is_not_null(),
    ).fill_null(False)


def _is_no_surname(word: str) -> bool:
    return is_ordinary(word) and "Person" not in classes_of(word)


def name_features(names: pl.DataFrame, common: Collection[str]) -> dict[str, Table]:
    """`names` has the columns of the census and of `among_other_names`, and a `sample` spelling."""
    names = names.with_columns(
        words=_KEY.str.split(" "),
        classes=mapped(names["key"], lambda key: " ".join(classes_of(key)), pl.String),
    )
    words = names.select(row=pl.int_range(pl.len()), word="words").explode("word")
    rows, count = words["row"].to_numpy(), pl.col("words").list.len()

    def share_of_words(flags: pl.Series) -> pl.Expr:
        return pl.lit(pl.Series(np.bincount(rows, flags.to_numpy(), names.height))) / count

    def has_class(name: str) -> pl.Expr:
        return pl.col("classes").str.contains(name, literal=True)

    ordinary = share_of_words(each(words["word"], is_ordinary, pl.Boolean))
    first, last, sample = (
        pl.col("words").list.first(),
        pl.col("words").list.last(),
        pl.col("sample"),
    )
    describes = each(names.select(first).to_series(), _describes, pl.Boolean)
    adjectives = [key for key, known in known_names().items() if known.adjective]
    repeats = pl.col("words").list.n_unique() < count
    features = {
        "use: articles": _ARTICLES.clip(upper_bound=50).log(),
        **{
            f"use: {name}": pl.min_horizontal(column, _ARTICLES) / _ARTICLES
            for name, column in _SHARES.items()
        },
        **{f"dictionary: {name}": has_class(name) for name in _CLASSES},
        "dictionary: a person and no place": has_class("Person") & ~has_class("Place"),
        "dictionary: a first name and no place": has_class("Given") & ~has_class("Place"),
        "dictionary: begins with a description": (count > 1) & describes,
        "dictionary: ordinary words": ordinary,
        "dictionary: common words": share_of_words(
            each(words["word"], common.__contains__, pl.Boolean)
        ),
        "lists: city": among(_KEY, gazetteer().cities),
        "lists: begins with an adjective": among(first, adjectives),
        "lists: ends in an adjective": among(last, adjectives),
        "form: one word": count == 1,
        "form: words": count.clip(upper_bound=6),
        "form: capitals": pl.col("is_upper"),
        "form: ordinary, in capitals": ordinary
        * pl.col("is_upper")
        * _KEY.str.len_chars().clip(upper_bound=8),
        "form: digits": _KEY.str.contains(r"\d"),
        "form: words run together": repeats
        | ((count > 1) & sample.str.contains("[a-z]{3}[A-Z][a-z]")),
        "parts: the end is better known": pl.col("is_end_known"),
        "parts: the start is better known": pl.col("is_start_known"),
        "parts: hyphenated surnames": pl.col("has_two_surnames")
        & ~is_phrase(sample),  # Obama-Romney
        "parts: derived": pl.col("is_derived"),
    }
    return {one.name: one.to_numpy() for one in names.select(**features).cast(pl.Float64)}


def _describes(word: str) -> bool:
    return not _DESCRIBING.isdisjoint(classes_of(word))


def wording_features(log_chances: Table) -> dict[str, Table]:
    return _by_outcome("wording", np.exp(log_chances)) | _by_outcome(
        "log wording", np.maximum(log_chances, -7)
    )


def verdict_features(sums: Integers, counts: Integers) -> dict[str, Table]:
    """From the sum of each name's verdicts, and their number."""
    seen = np.maximum(counts, 1)[:, None]
    shares = np.column_stack([sums, 100 * counts - sums.sum(axis=1)]) / (100 * seen)
    asked: dict[str, Table] = {
        "tagger: asked": (counts > 0).astype(np.float64),
        "tagger: asked again": (counts > 1).astype(np.float64),
    }
    return (
        asked | _by_outcome("tagger", shares) | _by_outcome("tagger again", shares * np.log(seen))
    )


def _by_outcome(kind: str, table: Table) -> dict[str, Table]:
    return {f"{kind}: {name or 'none'}": table[:, at] for at, name in enumerate(OUTCOMES)}
