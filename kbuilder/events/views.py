"""What the article graph knows of each report: its words, names, types and days.

A term weighs (1 + ln count) times its surprise, −ln p. Here p is the share of all reports that use
the term or, if higher, the share of the same outlet's reports. So an outlet's footer and its home
town say little about what it reports.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import Stemmer
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, hstack

from kbuilder.annotate.words import read_words
from kbuilder.corpus import Corpus, Integers, Matrix
from kbuilder.events.copies import Copies
from kbuilder.events.dating import article_days
from kbuilder.events.neighbours import heaviest_cells
from kbuilder.events.sparse import (
    by_cell,
    masked,
    present,
    scaled_columns,
    scaled_rows,
    summed_rows,
    unit_rows,
    with_values,
)

VIEWS = ("words", "entities", "types", "time")

GIST_TERMS = 60
GIST_NAMES = 0.7  # beside the whole text and the lead, which weigh 1 each
FOREIGN_NAMES = 0.6  # names make up about this much of the length of an English report's words

_YEAR = re.compile(r"(18|19|20)[0-9]{2}")
# Stems that are no names despite their capitals, and that burst whatever happens.
_CALENDAR = re.compile(
    "monday|tuesday|wednesday|thursday|friday|saturday|sunday|mon|tue|wed|thu|fri"
    "|januari|februari|march|april|june|juli|august|septemb|octob|novemb|decemb"
    "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|pm|gmt|utc|[ecmp][sd]t"
)


@dataclass(frozen=True)
class Views:
    """One row for each article that is no copy. Terms are the stems, then the entities."""

    articles: Integers  # the rows of the corpus
    published: Integers  # days; they never decrease
    happened: Integers
    timed: bool  # false if the days are to be ignored
    english: NDArray[np.bool_]
    # By term
    is_name: NDArray[np.bool_]
    is_person: NDArray[np.bool_]  # entities only
    is_place: NDArray[np.bool_]
    year: Integers  # the year that a stem is, or 0
    family: Integers  # by stem: one number for those that begin alike, as Romania and Romanian do
    # Rows of length 1, or empty
    words: Matrix
    entities: Matrix
    types: Matrix
    headline: Matrix  # the title or, if there is none, the lead
    gist: Matrix  # a few terms, with stress on names and on the lead
    what: Matrix  # the cells of `gist` that are not part of a who or a where

    def __len__(self) -> int:
        return len(self.articles)


def make_views(
    corpus: Corpus, copies: Copies, type_scores: Matrix | None, without: Collection[str] = ()
) -> Views:
    """`without` names those of VIEWS that are to tell nothing."""
    if unknown := set(without) - set(VIEWS):
        raise ValueError(f"No such view: {', '.join(sorted(unknown))}")
    articles, words, stems = np.unique(copies.original), corpus.words, corpus.words.stems
    english = corpus.articles["language"].fill_null("en").is_in(["en", ""]).to_numpy()

    def by_term(of_stems: ArrayLike, of_entities: ArrayLike = 0) -> NDArray[Any]:
        sizes = ((of_stems, len(stems)), (of_entities, corpus.entities.height))
        return np.concatenate([np.broadcast_to(values, size) for values, size in sizes])

    def as_terms(counts: Matrix) -> Matrix:
        kept, width = counts[articles], len(stems) + corpus.entities.height
        return csr_array((kept.data, kept.indices, kept.indptr), shape=(len(articles), width))

    is_calendar = by_term([bool(_CALENDAR.fullmatch(stem)) for stem in stems], False)
    is_name = by_term(_are_capitalised(corpus, english & ~copies.notice), True) & ~is_calendar
    english, has_text = english[articles], ~copies.notice[articles]
    title = as_terms(words.title)
    lead = title + scaled_rows(as_terms(words.lead), has_text)
    text = 2 * title + scaled_rows(as_terms(words.text), has_text)
    mentions = hstack([csr_array((len(corpus), len(stems))), corpus.mention_counts], "csr")
    mentions = scaled_rows(csr_array(mentions)[articles], has_text & ("entities" not in without))
    # Another language's common words would make all of its articles look alike.
    in_full = english & ("words" not in without)
    text = with_values(text, text.data * (by_cell(text, in_full) | is_name[text.indices]))
    is_name &= "entities" not in without
    outlet = corpus.articles["source"].fill_null("").str.to_lowercase().rank("dense").to_numpy()
    surprise = _surprise(text + mentions, outlet[articles].astype(np.int64))

    def weighted(counts: Matrix) -> Matrix:
        weights = unit_rows(masked(with_values(counts, 1 + np.log(counts.data)), surprise))
        return scaled_rows(weights, np.where(english, 1, FOREIGN_NAMES))

    text, lead = weighted(text), weighted(lead)
    names = unit_rows(scaled_columns(text, is_name))
    gist = scaled_columns(text + GIST_NAMES * names + lead, ~is_calendar)
    gist = unit_rows(heaviest_cells(gist, GIST_TERMS))
    named = present(scaled_columns(gist, is_name) + masked(gist, as_terms(words.capitalised)))
    who_or_where = scaled_columns(named, by_term(~_name_happenings(corpus), False))
    untyped = csr_array(np.zeros((len(corpus), 1), np.float32))
    types = untyped if type_scores is None or "types" in without else type_scores
    return Views(
        articles=articles,
        published=corpus.days[articles],
        happened=article_days(corpus)[articles],
        timed="time" not in without,
        english=english,
        is_name=is_name,
        is_person=by_term(False, (corpus.entities["kind"] == "person").to_numpy()),
        is_place=by_term(False, (corpus.entities["kind"] == "place").to_numpy()),
        year=by_term([int(stem) if _YEAR.fullmatch(stem) else 0 for stem in stems]),
        family=np.unique([stem[:4] for stem in stems], return_inverse=True)[1],
        words=text,
        entities=weighted(mentions),
        types=unit_rows(types[articles]),
        headline=weighted(title) + scaled_rows(lead, np.diff(title.indptr) == 0),
        gist=gist,
        what=gist - masked(gist, who_or_where),
    )


def _surprise(counts: Matrix, outlet: Integers) -> Matrix:
    """−ln p in each cell of `counts`."""
    uses = present(counts)
    if not uses.nnz:
        return uses
    # The extra reports leave some weight to the words that all of a handful of reports share.
    everywhere = (np.bincount(uses.indices) + 0.5) / (uses.shape[0] + 10)
    by_outlet = summed_rows(uses, outlet)
    # Two uses may well be two reports of one event, and an outlet with few reports proves little.
    own = (by_outlet.data - 2) / by_cell(by_outlet, np.bincount(outlet) + 5)
    by_outlet = with_values(by_outlet, -np.log(np.maximum(own, everywhere[by_outlet.indices])))
    return with_values(uses, by_outlet[by_cell(uses, outlet.astype(np.int32)), uses.indices])


def _are_capitalised(corpus: Corpus, trusted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """By stem: the trusted articles mostly write it with a capital."""
    words, counted = corpus.words, trusted.astype(np.float32)
    capitalised: NDArray[np.bool_] = counted @ words.capitalised > counted @ words.text / 2
    return capitalised


def _name_happenings(corpus: Corpus) -> NDArray[np.bool_]:
    """By stem: most names with it are of no person, organisation or place, as with "Olympics"."""
    column = {stem: number for number, stem in enumerate(corpus.words.stems)}
    stemmer = Stemmer.Stemmer("english")
    balance = np.zeros(len(column))
    mentions = np.bincount(corpus.mention_counts.indices, minlength=corpus.entities.height)
    for (name, kind), count in zip(
        corpus.entities.select("name", "kind").rows(), mentions, strict=True
    ):
        for stem in stemmer.stemWords(read_words(name, "").split()):
            if stem in column:
                balance[column[stem]] += count if kind == "other" else -count
    return balance > 0
