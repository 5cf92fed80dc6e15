"""The articles that may report a known event, with the features by which they are judged."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.core.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.core.fitted import Features
from kbuilder.events.known_facts import KnownEvent, days_of
from kbuilder.events.known_terms import YEARS, Sort, Terms

# An article is a candidate if its opening has this share of a name, by weight.
LEAST_SHARE, LEAST_SHARE_A_YEAR_OFF = 0.2, 0.5
FORESEEN = 730  # days before an event from which it may be reported

_EPOCH = date(1970, 1, 1).toordinal()
_PAIRS_AT_ONCE = 500_000
_VARIANTS = 12


class Times(NamedTuple):
    """By known event, in days from 1970. NaN if it has no date."""

    first: Reals  # that it can have begun on
    begun: Reals  # the last that it can have begun on
    last: Reals  # that it is known to reach

    @classmethod
    def of(cls, known: Sequence[KnownEvent]) -> "Times":
        return cls(*np.array(list(map(_days, known)), float).reshape(-1, 3).T)

    def features(self, known: Integers, days: Integers, what: str) -> Features:
        first, begun, last = (one[known] for one in self)
        return {
            f"date: {what} before it": logged(first - days),
            f"date: {what} after it began": logged(days - begun),
            f"date: {what} after it": logged(days - last),
            f"date: {what} years after it": np.nan_to_num(np.clip((days - last) / 365, 0, 3)),
        }


class Candidates(NamedTuple):
    """By pair of an article and one name of a known event."""

    known: Integers
    article: Integers
    features: Features


class KnownReports:
    def __init__(self, corpus: Corpus, known: Sequence[KnownEvent]) -> None:
        self.terms, self.times, self.days = Terms(corpus), Times.of(known), corpus.days
        names = [
            (number, name)
            for number, one in enumerate(known)
            for name in (one.name, *one.variants[:_VARIANTS])
        ]
        self.owner = np.array([number for number, _ in names], np.int64)
        self.named = self.terms.of(name for _, name in names)
        self._is_variant = np.diff(self.owner, prepend=-1) == 0
        self._has_year = np.array([bool(YEARS.search(one.name)) for one in known])
        self._places = self._any_of([[name for _, name in one.facts.places] for one in known])
        self._actors = self._any_of([[name for _, name in one.facts.participants] for one in known])
        self.lengths = np.log1p(self.terms.counts.sum(axis=1))
        self._title_weights = self.terms.title @ self.terms.rarity

    def candidates(self) -> Iterator[Candidates]:
        """In batches, which bounds their memory."""
        terms, named = self.terms, self.named
        shape = (len(self.owner), terms.absent + 1)
        cells = named["name"].to_numpy(), named["term"].to_numpy()
        shares = csr_array((named["share"].to_numpy(), cells), shape)
        postings = csr_array(terms.opening.T)
        work = np.cumsum(shares.sign() @ np.diff(postings.indptr)) // _PAIRS_AT_ONCE
        for batch in np.split(np.arange(shape[0]), np.flatnonzero(np.diff(work)) + 1):
            found = (shares[batch] @ postings).tocoo()
            name, article = batch[found.coords[0]], found.coords[1].astype(np.int64)
            known, day = self.owner[name], self.days[article]
            early, late = self.times.first[known] - day, day - self.times.last[known]
            least = np.where(np.maximum(early, late) <= 365, LEAST_SHARE, LEAST_SHARE_A_YEAR_OFF)
            if (kept := (found.data >= least) & ~(early > FORESEEN)).any():
                name, article = name[kept], article[kept]
                yield Candidates(self.owner[name], article, self._features(name, article))

    def _features(self, name: Integers, article: Integers) -> Features:
        terms, known, times = self.terms, self.owner[name], self.times
        pairs = NameUses(self.named, name)
        counts = pairs.look_up(terms.counts, article)
        fields = {
            "title": pairs.look_up(terms.title, article),
            "opening": pairs.look_up(terms.opening, article),
            "text": np.sign(counts),
        }
        weight, has = pairs.weight, fields["text"]
        features = {f"name: in the {key}": pairs.share(one) for key, one in fields.items()}
        for sort in Sort:
            own, word = weight * (pairs.sort == sort), sort.name.lower()
            features[f"name: {word} words in the opening"] = pairs.total(own * fields["opening"])
            features[f"name: {word} words in the text"] = pairs.total(own * has)
            features[f"name: {word} words lacking"] = pairs.total(own * (1 - has))
        in_title = pairs.total(weight * fields["title"])
        return {
            **features,
            "name: repeated": pairs.share(np.log1p(counts)),
            "name: rarest word in the opening": pairs.most(weight * fields["opening"]),
            "name: rarest word lacking": pairs.most(weight * (1 - has)),
            "name: words that no article has": pairs.share(pairs.term == terms.absent),
            "name: share of the title": in_title / np.maximum(self._title_weights[article], 0.1),
            "name: words": np.log(pairs.total(np.ones(len(weight)))),
            "name: a variant": self._is_variant[name],
            "name: has a year": self._has_year[known],
            "article: length": self.lengths[article],
            **times.features(known, self.days[article], "published"),
            "date: none": np.isnan(times.first[known]),
            "date: vagueness": logged(times.begun[known] - times.first[known]),
            "place: named": self._mentioned(self._places, known, article),
            "participants: named": self._mentioned(self._actors, known, article),
        }

    def _any_of(self, names: list[list[str]]) -> pl.DataFrame:
        """As `Terms.of`, with each list as one name."""
        return self.terms.of(", ".join(own) for own in names)

    def _mentioned(self, named: pl.DataFrame, known: Integers, article: Integers) -> Reals:
        """1 if the article has some of these names' words, -1 if none, 0 if the list gives none."""
        result = np.zeros(len(known))
        if (given := np.isin(known, named["name"].to_numpy())).any():
            pairs = NameUses(named, known[given])
            counts = pairs.look_up(self.terms.counts, article[given])
            result[given] = 2 * np.sign(pairs.total(counts)) - 1
        return result


class NameUses:
    """Each of some names, which may repeat, spread out into its terms. Each has at least one."""

    def __init__(self, named: pl.DataFrame, names: Integers) -> None:
        starts, ends = (np.searchsorted(named["name"].to_numpy(), names + n) for n in (0, 1))
        self._lengths = ends - starts
        self._offsets = np.cumsum(self._lengths) - self._lengths
        rows = np.arange(self._lengths.sum()) + np.repeat(starts - self._offsets, self._lengths)
        self.term, self.sort, self.weight, self._share = (
            named[column].to_numpy()[rows] for column in ("term", "sort", "weight", "share")
        )

    def look_up(self, matrix: Matrix, rows: Integers) -> Reals:
        """Each term's cell in the row that goes with its name."""
        return np.asarray(matrix[np.repeat(rows, self._lengths), self.term], np.float64)

    def total(self, values: Reals) -> Reals:
        return np.add.reduceat(values, self._offsets)

    def share(self, values: Reals) -> Reals:
        return self.total(self._share * values)

    def most(self, values: Reals) -> Reals:
        return np.maximum.reduceat(values, self._offsets)


def _days(known: KnownEvent) -> tuple[float, float, float]:
    """Where the list gives no date, a year in the name is one."""
    start, end = known.facts.start, known.facts.end
    if not start and (years := YEARS.search(known.name)):
        start, until = years[1], years[2] or ""
        end = end or start[: 4 - len(until)] + until
    if not (begins := days_of(start) or days_of(end)):
        return np.nan, np.nan, np.nan
    first, begun, last = (*begins, max(begins[1], (days_of(end) or begins)[1]))
    return first.toordinal() - _EPOCH, begun.toordinal() - _EPOCH, last.toordinal() - _EPOCH


def logged(days: Reals) -> Reals:
    return np.asarray(np.log1p(np.fmax(days, 0)))
