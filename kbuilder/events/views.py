"""What the article graph knows of each report: its words, names, types and days.

A term weighs (1 + ln count) times its surprise, −ln p. Here p is the share of all reports that use
the term or, if higher, the share of the same outlet's reports. So an outlet's footer and its home
town say little about what it reports.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from kbuilder.annotate.words import read_words
from kbuilder.corpus import Corpus, Integers, Matrix
from kbuilder.events.copies import Copies
from kbuilder.events.dating import article_days
from kbuilder.events.neighbours import heaviest_cells
from kbuilder.events.sparse import (
    by_cell,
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

# Capitals do not make these names. They are stems, like the columns.
_CALENDAR = re.findall(
    r"\w+",
    """monday tuesday wednesday thursday friday saturday sunday januari februari march april june
    juli august septemb octob novemb decemb mon tue wed thu fri jan feb mar apr jun jul aug sep
    sept oct nov dec pm gmt utc est edt cst cdt mst mdt pst pdt""",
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
    family: Integers  # one number for stems that begin alike, as Romania and Romanian do
    # Rows of length 1, or empty
    words: Matrix
    entities: Matrix
    types: Matrix
    headline: Matrix  # the title or, if there is none, the lead
    gist: Matrix  # a few terms, with stress on names and on the lead
    says_what: Matrix  # 1 in the cells of `gist` that are not part of a who or a where

    def __len__(self) -> int:
        return len(self.articles)


def make_views(
    corpus: Corpus, copies: Copies, type_scores: Matrix | None, without: Collection[str] = ()
) -> Views:
    """`without` names those of VIEWS that are to tell nothing."""
    if unknown := set(without) - set(VIEWS):
        raise ValueError(f"No such view: {', '.join(sorted(unknown))}")
    articles = np.unique(copies.original)
    english = corpus.articles["language"].fill_null("en").is_in(["en", ""]).to_numpy()
    has_text = ~copies.notice
    outlet = corpus.articles["source"].fill_null("").str.to_lowercase().rank("dense").to_numpy()
    words, stems = corpus.words, len(corpus.words.stems)

    def as_terms(counts: Matrix) -> Matrix:
        counts = counts[articles]
        counts.resize((len(articles), stems + corpus.entities.height))
        return counts

    trusted = (english & has_text).astype(np.float32)
    is_name = np.ones(stems + corpus.entities.height, bool)
    is_name[:stems] = trusted @ words.capitalised > trusted @ words.text / 2
    is_name[:stems] &= ~np.isin(words.stems, _CALENDAR)
    english, has_text = english[articles], has_text[articles]
    title = as_terms(words.title)
    lead = title + scaled_rows(as_terms(words.lead), has_text)
    text = 2 * title + scaled_rows(as_terms(words.text), has_text)
    mentions = csr_array(hstack([csr_array((len(corpus), stems)), corpus.mention_counts], "csr"))
    mentions = scaled_rows(mentions[articles], has_text & ("entities" not in without))
    if "words" in without or not english.all():
        # Another language's common words would make all of its articles look alike.
        text = scaled_columns(text, is_name) + scaled_rows(
            scaled_columns(text, ~is_name), english & ("words" not in without)
        )
    if "entities" in without:
        is_name[:] = False

    surprise = _surprise(text + mentions, outlet[articles].astype(np.int64))

    def weighted(counts: Matrix) -> Matrix:
        damped = with_values(counts, 1 + np.log(counts.data))
        return scaled_rows(
            unit_rows(damped.multiply(surprise)), np.where(english, 1, FOREIGN_NAMES)
        )

    text, lead, mentions = weighted(text), weighted(lead), weighted(mentions)
    untitled = np.diff(title.indptr) == 0
    names = unit_rows(scaled_columns(text, is_name))
    gist = unit_rows(heaviest_cells(text + GIST_NAMES * names + lead, GIST_TERMS))
    named = present(scaled_columns(gist, is_name) + gist.multiply(as_terms(words.capitalised)))
    named = scaled_columns(named, np.pad(~_name_happenings(corpus), (0, corpus.entities.height)))
    if type_scores is None or "types" in without:
        type_scores = csr_array((len(corpus), 1), dtype=np.float32)
    return Views(
        articles=articles,
        published=corpus.days[articles],
        happened=article_days(corpus)[articles],
        timed="time" not in without,
        english=english,
        is_name=is_name,
        is_person=np.pad((corpus.entities["kind"] == "person").to_numpy(), (stems, 0)),
        is_place=np.pad((corpus.entities["kind"] == "place").to_numpy(), (stems, 0)),
        family=np.unique([stem[:4] for stem in words.stems], return_inverse=True)[1],
        words=text,
        entities=mentions,
        types=unit_rows(type_scores[articles]),
        headline=weighted(title) + scaled_rows(lead, untitled),
        gist=gist,
        says_what=present(gist) - named,
    )


def _surprise(counts: Matrix, outlet: Integers) -> Matrix:
    """−ln p in each cell of `counts`."""
    uses = present(counts)
    everywhere = (np.bincount(uses.indices, minlength=1) + 0.5) / (uses.shape[0] + 1)
    by_outlet = summed_rows(uses, outlet)
    # Two uses may well be two reports of one event, and an outlet with few reports proves little.
    own = (by_outlet.data - 2) / by_cell(by_outlet, np.bincount(outlet) + 5)
    by_outlet.data = -np.log(np.maximum(own, everywhere[by_outlet.indices])).astype(np.float32)
    return with_values(uses, by_outlet[by_cell(uses, outlet.astype(np.int32)), uses.indices])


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
