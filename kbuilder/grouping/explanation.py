"""Why reports are together or apart, in the terms of the default coarsening.

The graphs are measured again on the corpus given, and the bits are those of the stored grouping
under them. So the account also holds for events that a user or another algorithm formed.
"""

import numpy as np

from kbuilder.core.corpus import Corpus, Integers, Matrix
from kbuilder.core.kernels import pair_products
from kbuilder.grouping import report_links, stories
from kbuilder.grouping.code_length import savings
from kbuilder.grouping.copies import find_copies
from kbuilder.grouping.event_links import in_order_of_day, relate_events, view_events
from kbuilder.grouping.report_pairs import PairMeasurer
from kbuilder.grouping.views import make_views
from kbuilder.records import Comparison

_LISTED = 8


class Explainer:
    """Answers questions about one grouping. Articles are rows of the corpus."""

    def __init__(
        self, corpus: Corpus, type_scores: Matrix, event_of: Integers, root_of: Integers
    ) -> None:
        """`event_of` and `root_of` give each article's event and topmost event any number."""
        copies = find_copies(corpus)
        self._corpus, self._views = corpus, make_views(corpus, copies, type_scores)
        self._node_of = np.searchsorted(self._views.articles, copies.original)
        self._links = report_links.ReportLinks(self._views)
        self._measure = PairMeasurer(self._views)
        self._event_of, self._days = in_order_of_day(
            _dense(event_of[self._views.articles]), self._views.published
        )
        self._story_of = np.zeros(len(self._days), np.int64)
        self._story_of[self._event_of] = _dense(root_of[self._views.articles])

    def compare(self, article: int, other: int) -> Comparison:
        views, (a, b) = self._views, self._node_of[[article, other]]
        pair = self._measure(np.array([a]), np.array([b]))
        rivalry, crowding = self._links.rivalry_and_crowding(a, b)
        evidence = {"prior": report_links.PRIOR}
        evidence |= {kind: float(added[0]) for kind, added in pair.evidence()}
        evidence["rivals"] = rivalry
        entities = self._shared(views.entities, a, b) - len(self._corpus.words.stems)
        return Comparison(
            shared_entities=self._corpus.entities["name"].gather(entities).to_list(),
            shared_words=[self._corpus.words.spellings[t] for t in self._shared(views.words, a, b)],
            published_days_apart=abs(int(self._corpus.days[article] - self._corpus.days[other])),
            happened_days_apart=int(pair.happened_apart[0]),
            copies=bool(a == b),
            evidence={kind: added / float(np.log(2)) for kind, added in evidence.items()},
            in_crowd=crowding > 0.5,
            links=float(self._links.graph[a, b]),
        )

    def closest(self, article: int, count: int, *, in_event: bool) -> list[int]:
        """The reports most strongly linked, or else most alike, in its event or outside it."""
        node, nodes = self._node_of[article], np.arange(len(self._views))
        alike = pair_products(self._views.gist, np.full(len(nodes), node), nodes)
        links = self._links.graph[[node]].toarray()[0]
        inside = self._event_of == self._event_of[node]
        wanted = (nodes != node) & (inside if in_event else ~inside & (alike > 0))
        order = np.lexsort((-alike, -links))
        return [int(row) for row in self._views.articles[order[wanted[order]][:count]]]

    def bits_of_belonging(self, article: int) -> float:
        """How much longer the code would be if the article left its event."""
        apart = _taken_out(self._event_of, self._node_of[article])
        return _gain(self._links.graph, apart, self._event_of, report_links.HORIZON)

    def bits_of_merging(self, article: int, other: int) -> float:
        """How much shorter the code would be if their two events were one."""
        a, b = self._event_of[self._node_of[[article, other]]]
        merged = np.where(self._event_of == a, b, self._event_of)
        return _gain(self._links.graph, self._event_of, merged, report_links.HORIZON)

    def bits_of_nesting(self, article: int, other: int | None = None) -> float:
        """What its event saves as part of its super-event or, if that differs, of the other's."""
        events = view_events(self._views, self._event_of, self._days)
        graph = stories.find_stories(events, relate_events(events), self._views.family).graph
        event, story_of = self._event_of[self._node_of[article]], self._story_of
        target = story_of[event if other is None else self._event_of[self._node_of[other]]]
        if target == story_of[event]:
            return _gain(graph, _taken_out(story_of, event), story_of, stories.HORIZON)
        merged = np.where(story_of == story_of[event], target, story_of)
        return _gain(graph, story_of, merged, stories.HORIZON)

    @staticmethod
    def _shared(view: Matrix, a: int, b: int) -> Integers:
        both = view[[a]].multiply(view[[b]])
        return np.asarray(both.indices[np.lexsort((both.indices, -both.data))[:_LISTED]], np.int64)


def _dense(groups: Integers) -> Integers:
    return np.unique(groups, return_inverse=True)[1]


def _taken_out(groups: Integers, node: int) -> Integers:
    return np.where(np.arange(len(groups)) == node, groups.max() + 1, groups)


def _gain(graph: Matrix, before: Integers, after: Integers, horizon: float) -> float:
    return float(savings(graph, after, horizon).sum() - savings(graph, before, horizon).sum())
