"""What each report calls events, in its headline, its lead and the opening of its text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from itertools import count
from typing import NamedTuple

import numpy as np
import polars as pl
import Stemmer

from kbuilder.core.corpus import Corpus
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.core.sparse import column_counts
from kbuilder.events.naming.nouns import CLASS_OF, NOUN_OF
from kbuilder.events.naming.phrases import YEAR, Use, find_topics, find_uses, tokenise
from kbuilder.text.english import STOP_WORDS
from kbuilder.text.outlets import clean_headline, shared_endings

# Beyond the lead only proper names are read, within this many characters.
OPENING = 1200
_REPORTS_KEPT, _RUNS_KEPT = 1 << 11, 1 << 16

_WORD = r"(?:(?:[A-Z]\.){2,}|[\p{Lu}0-9][\w&-]*)"
_CAPITALS = rf"\b{_WORD}(?: (?:of |de )?{_WORD})+|\b[A-Z]+-[0-9]+"
_NOUN_OR_NUMBER = rf"(?i-u)\b(?:{'|'.join(NOUN_OF)})\b|[0-9]"


class Report(NamedTuple):
    article: int
    day: int
    headline: list[Use]
    is_title_case: bool  # so the headline tells little of how a phrase is spelt
    lead: list[Use]
    further: list[Use]
    words: frozenset[str]  # of headline and lead
    headline_words: frozenset[str]
    years: frozenset[str]
    topics: frozenset[str]


class Reader:
    def __init__(self, corpus: Corpus, hierarchy: Hierarchy, openings: pl.DataFrame) -> None:
        titles, sources, self.leads = (
            corpus.articles[column].fill_null("").to_list()
            for column in ("title", "source", "lead")
        )
        endings = shared_endings(titles)
        self.headlines = list(map(partial(clean_headline, endings=endings), titles, sources))
        self.stem = cache(Stemmer.Stemmer("english").stemWord)
        self._days, words = corpus.days.tolist(), corpus.words
        is_common = words.capitalised.sum(axis=0) * 2 < words.text.sum(axis=0)
        self._is_common = np.append(is_common, False)
        self._columns = dict(zip(words.stems, count()))
        self._column = cache(self._column_of)
        counts = np.append(column_counts(words.text), 0).clip(1)
        self._counts: list[int] = counts.tolist()
        self._rarities: list[float] = np.log(len(corpus) / counts).tolist()
        self._nouns = sorted(noun for noun in CLASS_OF if self._column(noun) >= 0)
        self._noun_counts = words.text[:, [self._column(noun) for noun in self._nouns]].sign()
        self._is_name = cache(self._mostly_has_a_capital)
        self.report = lru_cache(_REPORTS_KEPT)(self._report)
        # A report that stands alone takes its headline.
        has_company = np.diff(hierarchy.members.indptr)[hierarchy.roots[hierarchy.event_of]] > 1
        self.proper_names = _proper_names(openings.with_row_index("article").filter(has_company))

    def rarity(self, word: str) -> float:
        """Its inverse document frequency."""
        return self._rarities[self._column(word)]

    def articles_with(self, name: str) -> int:
        """At most: how many have its rarest word."""
        return min([self._counts[self._column(word)] for word in name.split(" ")])

    def nouns_in(self, articles: Sequence[int]) -> dict[str, float]:
        """The share of the articles that have each noun anywhere in their text."""
        starts, columns = self._noun_counts.indptr, self._noun_counts.indices
        counts = Counter(n for a in articles for n in columns[starts[a] : starts[a + 1]].tolist())
        return {self._nouns[column]: n / len(articles) for column, n in counts.items()}

    def _report(self, article: int) -> Report:
        headline, is_title_case = tokenise(self.headlines[article], self._is_name)
        lead, _ = tokenise(self.leads[article], self._is_name)
        opening = f"{self.headlines[article]} {self.leads[article]}"
        return Report(
            article,
            self._days[article],
            list(find_uses(headline)),
            is_title_case,
            list(find_uses(lead)),
            self.proper_names.get(article, []),
            frozenset(headline + lead),
            frozenset(headline),
            frozenset(year[:4] for year in YEAR.findall(opening)),
            frozenset((*find_topics(headline), *find_topics(lead))),
        )

    def _mostly_has_a_capital(self, word: str) -> bool:
        word = word.lower()
        return word not in STOP_WORDS and not self._is_common[self._column(word)]

    def _column_of(self, word: str) -> int:
        """Of a word's stem in the corpus, or -1."""
        return self._columns.get(self.stem(word.lower().split("-")[0]), -1)


def _proper_names(openings: pl.DataFrame) -> dict[int, list[Use]]:
    """By article: the names of events among the runs of capitalised words in its text."""

    @lru_cache(_RUNS_KEPT)
    def uses(run: str) -> list[Use]:
        return [use for use in find_uses(run.split()) if use.phrases]

    body = pl.col("text").str.head(OPENING).str.splitn("\n", 2).struct[1]
    found: dict[int, list[Use]] = defaultdict(list)
    runs = openings.select("article", run=body.str.extract_all(_CAPITALS)).explode("run")
    for article, run in runs.filter(pl.col("run").str.contains(_NOUN_OR_NUMBER)).iter_rows():
        found[article] += uses(run)
    return found
