"""Why reports are together or apart, in the terms of the default grouping's models.

The graphs are measured again on the corpus given, and the merges weighed are those of the stored
grouping. So the account also holds for events that a user or another algorithm formed.
"""

import numpy as np
from scipy.special import expit

from kbuilder.core.corpus import Corpus, Flags, Integers, Matrix
from kbuilder.core.fitted import Features
from kbuilder.core.kernels import pair_products
from kbuilder.grouping.levels import Reports, link
from kbuilder.grouping.pairs import Pairs
from kbuilder.grouping.views import view_groups
from kbuilder.grouping.weights import LEVELS, Level, Weights
from kbuilder.records import Comparison

_LISTED = 8


class Explainer:
    """Answers questions about one grouping. Articles are rows of the corpus."""

    def __init__(
        self, corpus: Corpus, type_scores: Matrix, weights: Weights, event_of: Integers
    ) -> None:
        """`event_of` gives each article's event any number."""
        reports = Reports(corpus, type_scores)
        self._corpus, self._weights = corpus, weights
        self._views, self._row_of = reports.views, reports.row_of
        numbers = np.unique(event_of[self._views.articles], return_inverse=True)[1]
        self._events, self._event_of = view_groups(self._views, numbers)
        graphs = link(reports.pairs, weights, "event") + link(
            Pairs(self._events), weights, *LEVELS[1:]
        )
        self._graphs = dict(zip(LEVELS, graphs, strict=True))

    def compare(self, article: int, other: int) -> Comparison:
        views, (a, b) = self._views, self._row_of[[article, other]]
        events = self._event_of[[a, b]]
        evidence = self._pair_terms("event", a, b)
        entities = self._shared(views.entities, a, b) - len(self._corpus.words.stems)
        return Comparison(
            shared_entities=self._corpus.entities["name"].gather(entities).to_list(),
            shared_words=[self._corpus.words.spellings[t] for t in self._shared(views.words, a, b)],
            published_days_apart=abs(int(self._corpus.days[article] - self._corpus.days[other])),
            happened_days_apart=abs(int(views.happened[a] - views.happened[b])),
            copies=bool(a == b),
            evidence=evidence,
            story_evidence={} if events[0] == events[1] else self._pair_terms("story", *events),
            links=float(expit(np.log(2) * sum(evidence.values()))),
        )

    def closest(self, article: int, count: int, *, in_event: bool) -> list[int]:
        """The reports that are most alike, in its event or outside it."""
        row, rows = self._row_of[article], np.arange(len(self._views))
        alike = pair_products(self._views.gist, np.full(len(rows), row), rows)
        inside = self._event_of == self._event_of[row]
        wanted = np.flatnonzero((rows != row) & (inside if in_event else ~inside & (alike > 0)))
        best = wanted[np.argsort(-alike[wanted], kind="stable")[:count]]
        return [int(one) for one in self._views.articles[best]]

    def as_one_event(self, article: int, other: int) -> dict[str, float]:
        """The terms of merging their events or, in one event, of the first one's place there."""
        rows = self._row_of[[article, other]]
        own, others = (self._event_of == event for event in self._event_of[rows])
        if own[rows[1]]:
            own = np.arange(len(own)) == rows[0]
        return self._merge_terms("event", own, others & ~own)

    def as_one_story(self, some: Flags, others: Flags) -> dict[str, float]:
        """The terms of merging the events of two sets of articles, on the level that gains most."""
        own, rest = some[self._events.articles], (others & ~some)[self._events.articles]
        by_level = (self._merge_terms(level, own, rest) for level in LEVELS[1:])
        return max(by_level, key=lambda terms: sum(terms.values()))

    def _pair_terms(self, level: Level, row: int, other: int) -> dict[str, float]:
        features = self._graphs[level].pairs.features(np.array([row]), np.array([other]))
        terms = self._terms(f"{level} pair", features)
        doubt = self._weights.of_pairs(level, features) - self._weights[f"{level} pair"](features)
        return terms | ({"a bare headline": float(doubt[0] / np.log(2))} if doubt[0] else {})

    def _merge_terms(self, level: Level, some: Flags, others: Flags) -> dict[str, float]:
        if not (some.any() and others.any()):
            return {}
        return self._terms(f"{level} merge", self._graphs[level].features_between(some, others))

    def _terms(self, model: str, features: Features) -> dict[str, float]:
        return {kind: float(bits[0]) for kind, bits in self._weights[model].terms(features).items()}

    @staticmethod
    def _shared(view: Matrix, a: int, b: int) -> Integers:
        both = view[[a]].multiply(view[[b]])
        return np.asarray(both.indices[np.lexsort((both.indices, -both.data))[:_LISTED]], np.int64)
