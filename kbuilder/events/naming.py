"""Names for events.

An event takes the headline of its most central report, as in EVIN (Kuzey et al., CIKM 2014). A
super-event is more than any one headline says, so it is named in `naming_stories`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache

import numpy as np
import polars as pl
import Stemmer
from scipy.sparse import csr_array

from kbuilder.corpus import Corpus, Integers, Matrix
from kbuilder.events.hierarchy import Hierarchy
from kbuilder.events.naming_headlines import (
    clean_headline,
    fitness,
    name_from_lead,
    shared_endings,
)
from kbuilder.events.naming_phrases import find_mentions
from kbuilder.events.naming_stories import ANCHOR_SHARE, Anchor, Report, name_story, years_of

# A story is named from at most this many reports, evenly spread.
REPORTS_READ = 300
ANCHORS_TRIED = 8
# A lead is a worse name than a headline, and a report of a week later is half as good as a prompt one.
LEAD_FITNESS = 0.3
HALF_AS_GOOD_DAYS = 7
# Room for the dateline or caption before a lead.
_LEAD_MARGIN = 40


def name_events(
    corpus: Corpus,
    hierarchy: Hierarchy,
    dates: pl.DataFrame,
    types: pl.DataFrame,
    participants: pl.DataFrame,
) -> list[str]:
    """A name for each event. None is empty."""
    namer = _Namer(corpus, hierarchy)
    type_names = _by_event(types, "name")
    entities = _by_event(participants, "entity")
    starts = dates["start_date"].to_list()
    wholes = set(hierarchy.parent.tolist())
    names = []
    for event, start in enumerate(dates["start_date"].to_physical()):
        name = None
        if event in wholes:
            name = namer.story_name(event, type_names.get(event, [])[:3], entities.get(event, []))
        names.append(name or namer.headline(event, start) or f"Event of {starts[event]}")

    uses = Counter(names[event] for event in wholes if event >= 0)
    return [
        f"{name} (from {starts[event]})" if event in wholes and uses[name] > 1 else name
        for event, name in enumerate(names)
    ]


def _by_event(frame: pl.DataFrame, column: str) -> dict[int, list]:  # type: ignore[type-arg]
    values = defaultdict(list)
    for event, value in frame.select("event", column).iter_rows():
        values[event].append(value)
    return values


class _Namer:
    def __init__(self, corpus: Corpus, hierarchy: Hierarchy) -> None:
        self._corpus, self._hierarchy = corpus, hierarchy
        titles, sources, self._leads = (
            corpus.articles[column].fill_null("").to_list()
            for column in ("title", "source", "lead")
        )
        endings = shared_endings(titles)
        self._headlines = [
            clean_headline(title, source, endings)
            for title, source in zip(titles, sources, strict=True)
        ]
        self._published = corpus.articles["published"].to_list()
        self._is_name = _name_test(corpus)
        self._opens_with = _opening_mentions(corpus)

    def headline(self, event: int, start: int) -> str:
        """The best headline or lead among an event's reports."""
        articles = self._hierarchy.articles_of(event)
        if len(articles) == 1:
            return self._label(articles[0])
        days = self._corpus.days[articles]
        delay = np.abs(days - max(start, days[0]))
        merit = (self._hierarchy.centrality[articles] + 0.01) / (1 + delay / HALF_AS_GOOD_DAYS)
        merit *= [self._fitness(article) for article in articles.tolist()]
        return self._label(articles[np.argmax(merit.round(6))])

    def story_name(self, event: int, types: list[str], entities: list[int]) -> str | None:
        articles = self._hierarchy.articles_of(event)
        is_original = self._hierarchy.original[articles] == articles
        articles = articles[is_original] if is_original.any() else articles
        articles = articles[:: -(-len(articles) // REPORTS_READ)]
        reports = [self._report(article) for article in articles.tolist()]
        anchors = self._anchors(articles, entities[:ANCHORS_TRIED])
        if name := name_story(reports, anchors, types):
            return name
        names = [anchor.name for anchor in anchors if anchor.share >= ANCHOR_SHARE][:2]
        years = years_of([report.day for report in reports])
        return f"{years} events involving {' and '.join(names)}" if names else None

    def _label(self, article: int) -> str:
        return self._headlines[article] or name_from_lead(self._leads[article])

    def _fitness(self, article: int) -> float:
        label = self._label(article)
        return fitness(label) * (1 if self._headlines[article] else LEAD_FITNESS) if label else 0

    def _report(self, article: int) -> Report:
        texts = (self._headlines[article], self._leads[article])
        mentions = [mention for text in texts for mention in find_mentions(text, self._is_name)]
        return Report(self._published[article], " ".join(texts), mentions)

    def _anchors(self, articles: Integers, entities: list[int]) -> list[Anchor]:
        counts = Counter(self._opens_with[articles].indices.tolist())
        known = self._corpus.entities
        return [
            Anchor(known["name"][entity], known["kind"][entity], counts[entity] / len(articles))
            for entity in entities
        ]


def _name_test(corpus: Corpus) -> Callable[[str], bool]:
    """Whether a word mostly has a capital in mid-sentence."""
    words = corpus.words
    uses = words.text.sum(axis=0)
    is_common = words.capitalised.sum(axis=0) * 2 < uses
    common = {words.stems[stem] for stem in np.flatnonzero(is_common)}
    stemmer = Stemmer.Stemmer("english")
    return cache(lambda word: stemmer.stemWord(word.lower().split("-")[0]) not in common)


def _opening_mentions(corpus: Corpus) -> Matrix:
    """Articles × entities: 1 where the headline or the lead names the entity."""
    length = pl.col("title").str.len_chars() + pl.col("lead").str.len_chars() + _LEAD_MARGIN
    limits = corpus.articles.select(length).to_series().gather(corpus.mentions["article"])
    early = corpus.mentions.filter(corpus.mentions["positions"].list.first() < limits)
    cells = (early["article"].to_numpy(), early["entity"].to_numpy())
    return csr_array((np.ones(early.height), cells), shape=(len(corpus), corpus.entities.height))
