"""What the article graph knows of each report: its words, names, types and days.

A term weighs (1 + ln count) times its surprise, −ln p. Here p is the share of all reports that use
the term or, if higher, the share of the same outlet's reports. So an outlet's footer and its home
town say little about what it reports.
"""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, hstack, vstack

from kbuilder.core.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.core.kernels import heaviest_cells, looked_up
from kbuilder.core.sparse import (
    by_cell,
    column_counts,
    masked,
    present,
    scaled_columns,
    scaled_rows,
    summed_rows,
    unit_rows,
    with_values,
)
from kbuilder.core.workers import in_threads, pieces
from kbuilder.events.dating import article_days
from kbuilder.grouping.copies import Copies

GIST_TERMS = 60
GIST_NAMES = 0.7  # beside the whole text and the lead, which weigh 1 each
FOREIGN_NAMES = 0.6  # names make up about this much of the length of an English report's words
_ROWS_AT_ONCE = 2_000

_YEAR = re.compile(r"(18|19|20)[0-9]{2}")
# Stems that are no names despite their capitals, and that burst whatever happens.
_CALENDAR = re.compile(
    "monday|tuesday|wednesday|thursday|friday|saturday|sunday|mon|tue|wed|thu|fri"
    "|januari|februari|march|april|june|juli|august|septemb|octob|novemb|decemb"
    "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|pm|gmt|utc|[ecmp][sd]t"
)


@dataclass(frozen=True)
class Views:
    """A row for each article that is no copy, or for a group. Terms are stems, then entities."""

    articles: Integers  # the rows of the corpus; for a group, that of its middle report
    published: Integers  # days; they never decrease
    happened: Integers
    reports: Integers  # how many the row stands for, without copies
    english: NDArray[np.bool_]
    has_text: NDArray[np.bool_]  # besides its headline
    # By term
    is_name: NDArray[np.bool_]
    is_person: NDArray[np.bool_]  # entities only
    is_organisation: NDArray[np.bool_]
    is_place: NDArray[np.bool_]
    year: Integers  # the year that a stem is, or 0
    # Rows of length 1, or empty
    words: Matrix
    entities: Matrix
    types: Matrix
    headline: Matrix  # the title or, if there is none, the lead
    gist: Matrix  # a few terms, with stress on names and on the lead
    what: Matrix  # the cells of `gist` that are not part of a who or a where

    def __len__(self) -> int:
        return len(self.articles)


def view_groups(views: Views, groups: Integers) -> tuple[Views, Integers]:
    """The views of some groups, in order of their middle report, and the row of each member."""
    sizes = np.bincount(groups)
    middles = np.argsort(groups, kind="stable")[np.cumsum(sizes) - sizes + (sizes - 1) // 2]
    row_of, middles = np.argsort(np.argsort(middles))[groups], np.sort(middles)

    def summed(view: Matrix) -> Matrix:
        return summed_rows(view, row_of)

    parts = (views.words, views.entities, views.types, views.headline, views.gist, views.what)
    words, entities, types, headline, whole_gist, what = in_threads(summed, zip(parts))
    gist = unit_rows(heaviest_cells(whole_gist, GIST_TERMS))
    mostly_what = 2 * what - whole_gist
    grouped = replace(
        views,
        articles=views.articles[middles],
        published=views.published[middles],
        happened=views.happened[middles],
        reports=np.bincount(row_of),
        english=np.bincount(row_of, views.english) > 0,
        has_text=np.bincount(row_of, views.has_text) > 0,
        gist=gist,
        what=masked(gist, with_values(mostly_what, mostly_what.data > 0)),
        words=unit_rows(words),
        entities=unit_rows(entities),
        types=unit_rows(types),
        headline=unit_rows(headline),
    )
    return grouped, row_of


def make_views(corpus: Corpus, copies: Copies, type_scores: Matrix) -> Views:
    """`type_scores` is articles × types."""
    articles, words, stems = np.unique(copies.original), corpus.words, corpus.words.stems
    english = corpus.articles["language"].fill_null("en").is_in(["en", ""]).to_numpy()
    outlet = corpus.articles["source"].fill_null("").str.to_lowercase().rank("dense").to_numpy()
    has_text, mention_counts = ~copies.notice, corpus.mention_counts

    def by_term(of_stems: ArrayLike, of_entities: ArrayLike = 0) -> NDArray[Any]:
        sizes = ((of_stems, len(stems)), (of_entities, corpus.entities.height))
        return np.concatenate([np.broadcast_to(values, size) for values, size in sizes])

    is_calendar = by_term([bool(_CALENDAR.fullmatch(stem)) for stem in stems], False)
    is_name = by_term(_are_capitalised(corpus, english & has_text), True) & ~is_calendar
    is_who_or_where = by_term(~_name_happenings(corpus), False)

    def as_terms(counts: Matrix) -> Matrix:
        shape = (counts.shape[0], len(is_name))
        return csr_array((counts.data, counts.indices, counts.indptr), shape=shape)

    def counted(rows: Integers) -> tuple[Matrix, Matrix]:
        """The words and the mentions of some articles."""
        text = as_terms(2 * words.title[rows] + scaled_rows(words.text[rows], has_text[rows]))
        # Another language's common words would make all of its articles look alike.
        in_full = by_cell(text, english[rows])
        mentions = scaled_rows(mention_counts[rows], has_text[rows])
        return (
            with_values(text, text.data * (in_full | is_name[text.indices])),
            csr_array(hstack([csr_array((len(rows), len(stems))), mentions], "csr", np.float32)),
        )

    def used_by_outlet(rows: Integers) -> Matrix:
        text, mentions = counted(rows)
        # Not `summed_rows`, which would sort all cells of these few large groups
        by_outlet = (np.ones(len(rows), np.float32), (outlet[rows], np.arange(len(rows))))
        published = csr_array(by_outlet, shape=(len(reports), len(rows)))
        return csr_array(published @ present(text + mentions))

    def viewed(rows: Integers) -> dict[str, Matrix]:
        (text, mentions), title = counted(rows), as_terms(words.title[rows])
        lead = title + scaled_rows(as_terms(words.lead[rows]), has_text[rows])
        surprise = looked_up(surprises, outlet[rows], text + mentions)

        def weighted(counts: Matrix) -> Matrix:
            weights = unit_rows(masked(with_values(counts, 1 + np.log(counts.data)), surprise))
            return scaled_rows(weights, np.where(english[rows], 1, FOREIGN_NAMES))

        text, lead = weighted(text), weighted(lead)
        names = unit_rows(scaled_columns(text, is_name))
        gist = scaled_columns(text + GIST_NAMES * names + lead, ~is_calendar)
        gist = unit_rows(heaviest_cells(gist, GIST_TERMS))
        named = scaled_columns(gist, is_name) + masked(gist, as_terms(words.capitalised[rows]))
        return {
            "words": text,
            "entities": weighted(mentions),
            "headline": weighted(title) + scaled_rows(lead, np.diff(title.indptr) == 0),
            "gist": gist,
            "what": gist - masked(gist, scaled_columns(present(named), is_who_or_where)),
        }

    runs = list(pieces(articles, _ROWS_AT_ONCE))
    reports = np.bincount(outlet[articles], minlength=outlet.max() + 1)
    surprises = _surprises(_total(list(in_threads(used_by_outlet, runs))), reports)
    parts = list(in_threads(viewed, runs))
    stacked = {name: vstack([part.pop(name) for part in parts], "csr") for name in list(parts[0])}
    return Views(
        articles=articles,
        published=corpus.days[articles],
        happened=article_days(corpus)[articles],
        reports=np.ones(len(articles), np.int64),
        english=english[articles],
        has_text=(has_text & (np.diff(words.text.indptr) > 0))[articles],
        is_name=is_name,
        is_person=by_term(False, (corpus.entities["kind"] == "person").to_numpy()),
        is_organisation=by_term(False, (corpus.entities["kind"] == "organisation").to_numpy()),
        is_place=by_term(False, (corpus.entities["kind"] == "place").to_numpy()),
        year=by_term([int(stem) if _YEAR.fullmatch(stem) else 0 for stem in stems]),
        types=unit_rows(type_scores[articles]),
        **{name: csr_array(view) for name, view in stacked.items()},
    )


def _surprises(counts: Matrix, reports: Integers) -> Matrix:
    """−ln p of each term in each outlet, from how many of its `reports` use the term."""
    # The extra reports leave some weight to the words that all of a handful of reports share.
    everywhere = (np.bincount(counts.indices, counts.data) + 0.5) / (reports.sum() + 10)
    # Two uses may well be two reports of one event, and a small outlet proves little.
    own = (counts.data - 2) / by_cell(counts, reports + 5)
    return with_values(counts, -np.log(np.maximum(own, everywhere[counts.indices])))


def _total(matrices: list[Matrix]) -> Matrix:
    """By halves, so that no cell is copied more than log n times."""
    half = len(matrices) // 2
    return csr_array(_total(matrices[:half]) + _total(matrices[half:])) if half else matrices[0]


def _are_capitalised(corpus: Corpus, trusted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """By stem: the trusted articles mostly write it with a capital."""
    words, counted = corpus.words, trusted.astype(np.float32)
    capitalised: NDArray[np.bool_] = counted @ words.capitalised > counted @ words.text / 2
    return capitalised


def _name_happenings(corpus: Corpus) -> NDArray[np.bool_]:
    """By stem: most names with it are of no person, organisation or place, as with "Olympics"."""
    mentions = column_counts(corpus.mention_counts)
    is_other = (corpus.entities["kind"] == "other").to_numpy()
    balance: Reals = np.where(is_other, mentions, -mentions) @ corpus.name_stems
    return balance > 0
