"""Fitting the weights of the default grouping to labelled corpora, one level after another.

A model of merges has to see the groups that it will meet. So it is fitted twice: on the merges that
average linkage weighs, and then also on those that its own first version weighs.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import logit

from kbuilder.core.corpus import Integers, Matrix, Reals
from kbuilder.core.fitted import Features, Network
from kbuilder.core.kernels import pair_products
from kbuilder.core.sparse import summed_rows
from kbuilder.evaluation.measures import PURE
from kbuilder.evaluation.training import FOLDS, Examples, Size, fit_network, fit_words
from kbuilder.grouping.coarsening import Edges, Graph, Groups
from kbuilder.grouping.judging import group_features, happening_features
from kbuilder.grouping.levels import FLOORS, Reports, coarsen, link
from kbuilder.grouping.pairs import Pairs
from kbuilder.grouping.views import view_groups
from kbuilder.grouping.weights import LEVELS, Level, Weights
from kbuilder.progress import step

# A group that mixes its own level but is one on the next is partly right.
STAKE = 0.5
# For the groups that the next level is fitted on. So a build's caution can change with no new fit.
_BELIEVED = {"event": 0.55, "story": 0.7, "wider": 0.7}
LENIENCE = {"event": 0.3, "story": 0.5}
SIZES: dict[str, Size] = {
    "pair": (4, 16, 16_000, 10.0),
    "merge": (6, 12, 6_000, 10.0),
    "judge": (10, 8, 3_000, 20.0),
}


@dataclass(frozen=True)
class Sample:
    """Articles as one build would see them, with a row of `labels` for each.

    Its columns are id, batch, happening, and one for each level, with null where nothing is known.
    Two articles can be compared only if they are of one batch.
    """

    reports: Reports
    labels: pl.DataFrame
    weight: float = 1


class Truth:
    """How many reports of each label, and of each batch, some rows or groups have."""

    def __init__(self, sample: Sample, level: Level, row_of: Integers) -> None:
        known = sample.labels.with_row_index().drop_nulls(level)
        shape = (row_of.max() + 1, known.height + 1)
        rows = row_of[sample.reports.row_of[known["index"].to_numpy()]]

        def counted(*columns: str) -> Matrix:
            numbers = known.select(pl.struct(columns).rank("dense")).to_series().to_numpy()
            return csr_array((np.ones(len(rows), np.float32), (rows, numbers)), shape=shape)

        self.labels, self.batches = counted("batch", level), counted("batch")

    def agreement(self, one: Integers, other: Integers, groups: Integers | None = None) -> Reals:
        """The share of the comparable pairs of reports across each two that have one label."""
        counts = (self.labels, self.batches)
        summed = counts if groups is None else (summed_rows(c, groups, len(groups)) for c in counts)
        same, comparable = (pair_products(count, one, other) for count in summed)
        return same / np.where(comparable > 0, comparable, np.nan)

    def is_pure(self, groups: Integers) -> Reals:
        labels, batches = summed_rows(self.labels, groups), summed_rows(self.batches, groups)
        commonest, known = (one.max(axis=1).toarray() for one in (labels, batches))
        return np.where(known > 1, commonest >= PURE * known, np.nan)


def fit_weights(samples: Sequence[Sample], start: Weights | None = None) -> Weights:
    """From nothing, or from `start`, whose models stay where the labels say nothing about them."""
    fitter = _Fitter(samples, start)
    rows = [np.arange(len(sample.reports.views)) for sample in samples]
    graphs, events = fitter.fit_level("event", [sample.reports.pairs for sample in samples], rows)
    with step("Fitting what is news"):
        fitter.fit_happenings(graphs, events)
    with step("Measuring pairs of events"):
        viewed = [
            view_groups(s.reports.views, one.of) for s, one in zip(samples, events, strict=True)
        ]
        pairs, rows = [Pairs(views) for views, _ in viewed], [row_of for _, row_of in viewed]
    _, stories = fitter.fit_level("story", pairs, rows)
    fitter.fit_level("wider", pairs, rows, [one.of for one in stories])
    return fitter.weights


class _Fitter:
    def __init__(self, samples: Sequence[Sample], start: Weights | None) -> None:
        self._samples, self._start = samples, start
        self.weights = Weights(dict(start.words), dict(start.networks)) if start else Weights()

    def fit_level(
        self,
        level: Level,
        pairs: Sequence[Pairs],
        rows: Sequence[Integers],
        starts: Sequence[Integers | None] = (),
    ) -> tuple[list[Graph], list[Groups]]:
        """`rows` has the row in `pairs` of each report, and `starts` the groups to begin with."""
        starts = starts or [None] * len(pairs)
        truths = [Truth(s, level, row_of) for s, row_of in zip(self._samples, rows, strict=True)]
        scales = [sample.weight for sample in self._samples]
        with step(f"Fitting pairs for each {level}"):
            self._fit(level, "pair", list(map(_pair_examples, pairs, truths, scales)))
            graphs = [link(one, self.weights, level)[0] for one in pairs]
        with step(f"Fitting merges for each {level}"):
            merges: list[Examples] = []
            for is_first in (True, False):
                weigh = _average_linkage if is_first else self.weights[f"{level} merge"]
                for own in zip(graphs, truths, starts, scales, strict=True):
                    merges += _merge_examples(weigh, *own)
                self._fit(level, "merge", merges)
        with step(f"Fitting the judge of each {level}"):
            judged: list[Examples] = []
            for each in zip(self._samples, graphs, starts, rows, strict=True):
                judged += _group_examples(self.weights[f"{level} merge"], level, *each)
            self._fit(level, "judge", judged)
        found = [
            coarsen(g, self.weights, level, s, _BELIEVED)[1]
            for g, s in zip(graphs, starts, strict=True)
        ]
        return graphs, found

    def fit_happenings(self, graphs: Sequence[Graph], events: Sequence[Groups]) -> None:
        """The network sees each report's wording as weights fitted without that report score it."""
        labelled = [
            s.labels[s.reports.views.articles].select("id", "happening").with_row_index("row")
            for s in self._samples
        ]
        articles = pl.concat(labelled).drop_nulls().unique("id").sort("id").drop("row")
        articles = articles.with_row_index("article").with_columns(fold=pl.col("article") % FOLDS)
        if articles["happening"].n_unique() < 2:
            return
        uses = pl.concat(
            s.reports.words.join(own.join(articles, on="id"), on="row").select(
                row="article", word="word"
            )
            for s, own in zip(self._samples, labelled, strict=True)
        ).unique()
        targets, known = articles["happening"].to_numpy(), self.weights.words
        self.weights.words, *without = (
            fit_words(uses, np.where(articles["fold"].to_numpy() == fold, np.nan, targets), known)
            for fold in range(-1, FOLDS)
        )
        examples = []
        for sample, own, graph, groups in zip(self._samples, labelled, graphs, events, strict=True):
            folds = own.join(articles, on="id", how="left", maintain_order="left")["fold"]
            wording = np.choose(
                folds.fill_null(0).to_numpy(), [*map(sample.reports.wording, without)]
            )
            is_real = np.full(len(groups.saved), np.nan)
            np.fmax.at(is_real, groups.of, own["happening"].cast(pl.Float64).to_numpy())
            features = happening_features(graph, groups, wording, sample.reports.features)
            examples.append(Examples.of(features, is_real, sample.weight))
        self._fit_network("happening", "judge", examples)

    def _fit(self, level: Level, model: str, parts: Sequence[Examples]) -> None:
        self._fit_network(f"{level} {model}", model, parts)

    def _fit_network(self, name: str, size: str, parts: Sequence[Examples]) -> None:
        if parts := [part for part in parts if len(part.targets)]:
            start = self._start[name] if self._start else None
            self.weights.networks[name] = fit_network(Examples.joined(parts), *SIZES[size], start)


def _pair_examples(pairs: Pairs, truth: Truth, weight: float) -> Examples:
    targets = truth.agreement(pairs.rows, pairs.others)
    known = ~np.isnan(targets)
    return Examples.of(
        pairs.features(pairs.rows[known], pairs.others[known]), targets[known], weight
    )


def _merge_examples(
    weigh: Callable[[Features], Reals],
    graph: Graph,
    truth: Truth,
    start: Integers | None,
    weight: float,
) -> list[Examples]:
    found: list[Examples] = []

    def recording(edges: Edges, features: Features, groups: Integers) -> Reals:
        # A merge of two large groups settles many pairs.
        stake = np.exp(features["size: smaller"] / 2)
        found.append(
            Examples.of(features, truth.agreement(edges.one, edges.other, groups), weight * stake)
        )
        return weigh(features)

    if truth.labels.nnz:
        list(graph.coarsen(recording, FLOORS, start))
    return found


def _group_examples(
    merge: Network,
    level: Level,
    sample: Sample,
    graph: Graph,
    start: Integers | None,
    row_of: Integers,
) -> Iterator[Examples]:
    """Each group that stands at some floor, once."""
    truths = [Truth(sample, one, row_of) for one in LEVELS[LEVELS.index(level) :][:2]]
    cuts = graph.coarsen(lambda edges, features, groups: merge(features), FLOORS, start)
    for before, groups in pairwise(cuts):
        own, *above = (truth.is_pure(groups.of) for truth in truths)
        targets = np.maximum(own, LENIENCE[level] * np.nan_to_num(above[0])) if above else own
        grown = groups.grown_since(before)
        stake = np.bincount(groups.of)[grown] ** STAKE  # large groups are few, and hold many facts
        features = group_features(graph, groups, grown)
        yield Examples.of(features, targets[grown], sample.weight * stake)


def _average_linkage(features: Features) -> Reals:
    return np.asarray(logit(np.clip(features["links: mean"], 1e-6, 1 - 1e-6)))
