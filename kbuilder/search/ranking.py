"""Which events answer a query, and how well.

A term's strength in an event is the mean of two weights: that of the best of the event's own fields
that has it, and the same for its reports, on average. Relevance is the mean strength of the terms,
in which rare ones count more. Only counts of documents enter, so shards do not affect the order.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kbuilder.periods import Period
from kbuilder.search.engine import ARTICLE_FIELDS, EVENT_FIELDS
from kbuilder.search.index import Flags, SearchIndex
from kbuilder.search.query import Term

Reals = NDArray[np.float64]

RELATED, RESPELT = "related word", "near spelling"
_WEIGHTS = {
    "name": 1,
    "participants": 0.7,
    "keywords": 0.6,
    "headline": 1,
    "lead": 0.7,
    RELATED: 0.6,
    RESPELT: 0.6,
    "text": 0.3,
}
_HINT_WEIGHT = 0.3
_DATE_AS_WORDS = 0.5  # of their strength, where the event did not happen then
_DAYS_OFF = timedelta(days=2)  # an event that is dated by publication may be this late
_WORDS_FOR_ONE_MISSING = 3
_LEAST_PARTIAL_RELEVANCE = 0.3
_PARTIAL_SHARE = 0.6  # of the score, for each missing word
_SIZE_POWER = 0.4


class Hits(NamedTuple):
    """Where one term is."""

    term: Term
    events: dict[str, Flags]  # by field, the best first
    articles: dict[str, Flags]

    @property
    def own(self) -> Reals:
        return _best_weight(self.events)

    @property
    def reported(self) -> Reals:
        return _best_weight(self.articles)


def find_hits(index: SearchIndex, terms: Sequence[Term]) -> list[Hits]:
    found = []
    for term in terms:
        events = {field: index.having(field, term.stems) for field in EVENT_FIELDS}
        if term.period:
            events = {"date": _happened_in(index, term.period), **events}
        articles = {field: index.having(field, term.stems) for field in ARTICLE_FIELDS}
        if related := term.related:
            for flags, field in ((events, "name"), (articles, "headline")):
                flags[RELATED] = np.any([index.having(field, one) for one in related], axis=0)
        elif term.slips and not any(has.any() for has in (*events.values(), *articles.values())):
            for flags, field in ((events, "name"), (articles, "lead")):
                flags[RESPELT] = index.nearly_having(field, term.stems[0], term.slips)
        found.append(Hits(term, events, articles))
    return found


def events_about(index: SearchIndex, hits: Sequence[Hits]) -> pl.Series:
    """The ids of those that have every term in their own fields, whatever their reports say."""
    needed = [
        np.any(
            [has for field, has in one.events.items() if field not in (RELATED, RESPELT)], axis=0
        )
        for one in hits
        if one.term.kind != "hint"
    ]
    ids = index.events["id"]
    return ids.filter(np.all(needed, axis=0)) if needed else ids.clear()


def rank(index: SearchIndex, hits: Sequence[Hits]) -> pl.DataFrame:
    """Frame[id, relevance] of the events that have the terms, in their fields and one report.

    One word in three may be missing from an event that is much about the others. If three words
    or more find nothing even so, any of them will do.
    """
    sums, total = np.zeros(index.events.height), 0.0
    lacks = np.zeros(len(index.member_events))  # by pair of an event and its article
    for one in hits:
        own, reported = one.own, one.reported
        strength = (own + index.by_event(reported)) / 2
        if one.term.period:
            strength = np.where(one.events["date"], 1, _DATE_AS_WORDS * strength)
        rarity = np.log1p(index.events.height / max(int(np.count_nonzero(strength)), 1))
        if one.term.kind == "hint":
            rarity *= _HINT_WEIGHT * strength.any()
        else:
            is_missing = (own[index.member_events] + reported[index.member_articles]) == 0
            lacks[is_missing] += 1 if one.term.kind == "word" else np.inf
        sums, total = sums + rarity * strength, total + rarity
    missing = np.full(index.events.height, np.inf)
    np.minimum.at(missing, index.member_events, lacks)
    relevance = sums / (total or 1)
    words = sum(one.term.kind == "word" for one in hits)
    spare = words // _WORDS_FOR_ONE_MISSING
    is_found = (missing <= spare * (relevance >= _LEAST_PARTIAL_RELEVANCE)) & (relevance > 0)
    if spare and not is_found.any():
        is_found = missing < words
    scores = relevance * (1 + np.log(np.maximum(index.reports, 1))) ** _SIZE_POWER
    scores *= _PARTIAL_SHARE**missing
    return index.events.select("id", relevance=scores.round(4)).filter(is_found)


def _best_weight(flags: dict[str, Flags]) -> Reals:
    weighted = [_WEIGHTS.get(field, 1) * has for field, has in flags.items()]
    return np.asarray(np.max(weighted, axis=0), np.float64)


def _happened_in(index: SearchIndex, period: Period) -> Flags:
    since, until = period
    if since and since == until:
        period = Period(since - _DAYS_OFF, since + _DAYS_OFF)
    return index.events.select(period.holds()).to_series().to_numpy()
