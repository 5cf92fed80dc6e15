"""What a report's words tell of its place in a story: a preview, the onset or a sequel."""

from bisect import bisect_left
from collections.abc import Iterable

import numpy as np
import polars as pl
import Stemmer
from scipy.sparse import csr_array

from kbuilder.core.corpus import Corpus, Integers, Reals
from kbuilder.core.sparse import masked, present, row_sums
from kbuilder.events.dating.candidates import Candidates
from kbuilder.events.dating.reports import LOOKS_BACK
from kbuilder.text.english import word_set

STAGES = ("preview", "onset", "sequel")
# The first report of an incident is close to its start. That of a fixture or a trial is not.
KINDS = {
    "incident": word_set("events", "incidents") | word_set("stages", "harm"),
    "fixture": word_set("events", "fixtures"),
    "episode": word_set("events", "episodes"),
    "affair": word_set("events", "affairs"),
    "trial": word_set("stages", "law"),
}
_TELLING = {name: word_set("stages", name) for name in ("weeks", "months", "going_on", "ahead")}
_SHORTEST_TEXT = 30  # words


def wording(corpus: Corpus, articles: Integers) -> Candidates:
    """A row for each of these articles, for the scorers of STAGES."""
    counts = corpus.words.text[articles]
    lengths = np.maximum(counts.sum(axis=1), _SHORTEST_TEXT)
    densities = {
        f"text: {name}": 10 * np.sqrt(counts[:, _columns(corpus, words)].sum(axis=1) / lengths)
        for name, words in _TELLING.items()
    }
    rows = corpus.articles[articles].select(
        article=articles,
        opening=pl.concat_str("title", "lead", separator=" ", ignore_nulls=True),
        length=lengths,
        **densities,
    )
    opening = pl.col("opening")
    features = {
        "lead: looks ahead": opening.str.contains(r" (will|is to|are to) "),
        "lead: looks back": opening.str.contains(LOOKS_BACK),
        "text: length": pl.col("length").log(),
        **{name: pl.col(name) for name in densities},
    }
    return Candidates.of(rows, features, opening.str.extract_all(r"\b[a-z]+|^[A-Z][a-z]+"))


def kinds(corpus: Corpus, articles: Integers) -> dict[str, pl.Series]:
    """For each of KINDS, whether each headline has one of its words."""
    titles = corpus.words.title[articles]
    return {
        kind: pl.Series(titles[:, _columns(corpus, words)].sum(axis=1) > 0)
        for kind, words in KINDS.items()
    }


def retold(corpus: Corpus, articles: Integers, stories: Integers) -> Reals:
    """How much of each headline the other reports of its story repeat."""
    titles, texts = present(corpus.words.title), present(corpus.words.text)
    rows, stems = titles[articles].tocoo().coords
    if not len(rows):
        return np.zeros(len(articles))
    cells = (
        np.ones(len(articles), np.float32),
        (stories.astype(np.int32), articles.astype(np.int32)),
    )
    members = csr_array(cells, shape=(stories.max() + 1, len(corpus)))
    totals = masked(members @ texts, present(members @ titles)).sorted_indices()
    in_own_text = row_sums(masked(titles, texts))[articles]
    repeats = np.bincount(rows, totals[stories[rows], stems], len(articles)) - in_own_text
    chances = np.bincount(rows, minlength=len(articles)) * (np.bincount(stories)[stories] - 1)
    return np.asarray(repeats / np.maximum(chances, 1))


def _columns(corpus: Corpus, words: Iterable[str]) -> Integers:
    known = corpus.words.stems
    stems = set(Stemmer.Stemmer("english").stemWords(list(words)))
    places = ((bisect_left(known, stem), stem) for stem in sorted(stems))
    return np.array([at for at, stem in places if known[at : at + 1] == [stem]], np.int64)
