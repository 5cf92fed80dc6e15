"""The baseline to beat: average link on TF-IDF cosine times exp(-days / tau).

Both tau and the similarity at which merging stops are chosen for each corpus with its labels in
hand. A story's articles of one day are an event, and its days are chained in order.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.quality.tasks import Task, flat
from kbuilder.core.corpus import Corpus, Integers, Matrix
from kbuilder.core.hierarchy import NO_PARENT
from kbuilder.evaluation.measures import Found

TAUS = (7, 30, 90, 365, np.inf)
THRESHOLDS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4)
_BLOCK = 500  # rows


def text_vectors(corpus: Corpus) -> Matrix:
    counts = corpus.words.text + corpus.words.title
    return csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts))


def tuned_tfidf(task: Task) -> Found:
    days, cosines = task.corpus.days, _cosines_with_later(text_vectors(task.corpus))
    cuts = []
    for tau in TAUS:
        tree = linkage(_distances(cosines, days, tau), "average")
        cuts += [fcluster(tree, 1 - least, "distance").astype(np.int64) for least in THRESHOLDS]
    groups = flat(max(cuts, key=task.merit))
    return _chained_by_day(groups.event_of, days) if task.level == "story" else groups


def _cosines_with_later(vectors: Matrix) -> list[NDArray[np.float32]]:
    rows = []
    for start in range(0, vectors.shape[0], _BLOCK):
        block = (vectors[start : start + _BLOCK] @ vectors[start:].T).toarray()
        rows += [row[place + 1 :].astype(np.float32) for place, row in enumerate(block)]
    return rows


def _distances(
    cosines: list[NDArray[np.float32]], days: Integers, tau: float
) -> NDArray[np.float64]:
    """In scipy's condensed form, filled in place: for 17,000 articles it takes over 1 GB."""
    decay = np.exp(-np.arange(np.ptp(days) + 1) / tau)
    distances, end = np.empty(sum(map(len, cosines))), 0
    for article, row in enumerate(cosines):
        start, end = end, end + len(row)
        distances[start:end] = np.maximum(1 - row * decay[days[article + 1 :] - days[article]], 0)
    return distances


def _chained_by_day(stories: Integers, days: Integers) -> Found:
    events, event_of = np.unique(np.column_stack([stories, days]), axis=0, return_inverse=True)
    story_of = events[:, 0]
    parent = np.concatenate([len(events) + story_of, np.full(stories.max() + 1, NO_PARENT)])
    links = [(a, b) for a, b in pairwise(range(len(events))) if story_of[a] == story_of[b]]
    return Found(event_of, parent, links)
