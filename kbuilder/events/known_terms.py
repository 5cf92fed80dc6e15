"""The terms of known events' names, and where each article has them.

A term is a stem, or a country or well-known body under any of its names and adjectives.
"""

import re
from calendar import month_name
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache

import numpy as np
import polars as pl
import Stemmer
from scipy.sparse import csr_array, hstack

from kbuilder.core.corpus import Corpus, Matrix
from kbuilder.entities.known_names import known_names
from kbuilder.text.english import STOP_WORDS
from kbuilder.text.folding import name_key, unaccented
from kbuilder.types.wordnet import singulars, taxonomy

YEARS = re.compile(r"\b(1[5-9]\d\d|20\d\d)(?:[–/-](\d\d(?:\d\d)?))?\b")

_DATE = re.compile(rf"(?:(?:\d\d? )?(?:{'|'.join(month_name[1:])}) (?:\d\d?, )?)?{YEARS.pattern}")
_WORD = re.compile(r"[^\W_]{2,40}")
_LONGEST_NAME = 4  # words
_OPENING = 300  # characters after the title
_STEMMER = Stemmer.Stemmer("english")


class Sort(IntEnum):
    COUNTRY = 0
    PROPER = 1
    HAPPENING = 2
    PLAIN = 3


class Terms:
    """Matrices are articles × terms. The last term stands for all that no article has."""

    def __init__(self, corpus: Corpus) -> None:
        words = corpus.words
        self._column = {stem: number for number, stem in enumerate(words.stems)}
        named = _named(corpus)
        keys = named["key"].unique().sort()
        self._column |= {f"@{key}": len(words.stems) + n for n, key in enumerate(keys)}
        self.absent = len(self._column)

        def with_names(stems: Matrix, rows: pl.DataFrame) -> Matrix:
            cells = rows["article"].to_numpy(), keys.search_sorted(rows["key"]).to_numpy()
            names = csr_array((rows["count"].to_numpy(), cells), (len(corpus), len(keys) + 1))
            both: Matrix = hstack([stems[:, : len(words.stems)], names], "csr", np.float32)
            both.sum_duplicates()
            return both

        self.counts = with_names(words.title + words.text, named)
        self.title = with_names(words.title, named.filter(pl.col("at") < 0)).sign()
        early = named.filter(pl.col("at") < _OPENING)
        self.opening = with_names(words.title + words.lead, early).sign()
        having = np.bincount(self.counts.indices, minlength=self.absent + 1)
        # From 0 to 1. The added articles keep a very small corpus from making every word common.
        self.rarity = np.log((len(corpus) + 50) / (having + 1)) / np.log(len(corpus) + 50)

    def of(self, names: Iterable[str]) -> pl.DataFrame:
        """Frame[name (its number), term, sort, weight, share], sorted by name."""
        rows = [
            (number, self._column.get(term, self.absent), int(sort))
            for number, name in enumerate(names)
            for term, sort in dict(terms_of(name)).items()
        ]
        found = pl.DataFrame(rows, dict.fromkeys(("name", "term", "sort"), pl.Int64), orient="row")
        weight = pl.col("weight")
        return found.with_columns(weight=self.rarity[found["term"].to_numpy()]).with_columns(
            share=weight / weight.sum().over("name")
        )


def terms_of(name: str) -> Iterator[tuple[str, Sort]]:
    """Without its date.

    >>> [term for term, _ in terms_of("June 2009 Iranian protests in Tehran")]
    ['@iran', 'protest', 'tehran']
    """
    words, known = _WORD.findall(unaccented(_DATE.sub(" ", name))), known_names()
    lower, at = [word.lower() for word in words], 0
    while at < len(words):
        for length in range(min(_LONGEST_NAME, len(words) - at) * words[at][0].isupper(), 0, -1):
            if (found := known.get(" ".join(lower[at : at + length]))) and found.kind:
                yield f"@{name_key(found.name)}", Sort.COUNTRY if found.code else Sort.PROPER
                at += length
                break
        else:
            if lower[at] not in STOP_WORDS:
                yield _term(words[at])
            at += 1


@lru_cache(maxsize=1 << 16)
def _term(word: str) -> tuple[str, Sort]:
    senses = (sense for noun in singulars(word.lower()) for sense in taxonomy().senses(noun))
    is_happening = any(rank <= 2 for rank, _ in senses)
    sort = Sort.HAPPENING if is_happening else Sort.PLAIN if word.islower() else Sort.PROPER
    return _STEMMER.stemWord(word.lower()), sort


def _named(corpus: Corpus) -> pl.DataFrame:
    """Frame[article, key, count, at]: the mentions of known names, and how far past the title."""
    known = known_names()
    found = (known.get(name_key(name.partition(" (")[0])) for name in corpus.entities["name"])
    keys = pl.Series([one and name_key(one.name) for one in found], dtype=pl.String)
    titles = corpus.articles["title"].str.len_chars()
    return corpus.mentions.select(
        "article",
        "count",
        key=pl.lit(keys).gather("entity"),
        at=pl.col("positions").list.first() - pl.lit(titles).gather("article"),
    ).drop_nulls("key")
