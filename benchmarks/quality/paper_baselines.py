"""The baselines of Kuzey, Vreeken and Weikum (2014, section 7.1), on the paper's flat distance.

It is the mean of four distances: text (cosine), time (days over the corpus's span), and entities
and types (Jaccard, weighted by idf). All but k-means hold it for every pair of articles.
"""

import numpy as np
import pymetis
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array, hstack
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.quality.tasks import Task, flat
from benchmarks.quality.tuned_tfidf import text_vectors
from kbuilder.core.corpus import Matrix, Reals
from kbuilder.core.sparse import present
from kbuilder.evaluation.measures import Found
from kbuilder.grouping.evin.article_graph import top_types

KMEANS_RUNS = 3
METIS_NEIGHBOURS = 20


def flat_distances(task: Task) -> Reals:
    text, time = text_vectors(task.corpus), _times(task)
    similarity = (text @ text.T).toarray() + 1 - np.abs(time[:, None] - time)
    similarity += _jaccard(task.corpus.mention_counts) + _jaccard(top_types(task.type_scores))
    distances: Reals = np.maximum(1 - similarity / 4, 0)
    np.fill_diagonal(distances, 0)
    return distances


def k_means(task: Task) -> Found:
    """It needs coordinates, so each view is a block of them, scaled to distances of 0 to 1."""
    sets = (task.corpus.mention_counts, top_types(task.type_scores))
    views = [text_vectors(task.corpus), *(TfidfTransformer().fit_transform(s) for s in sets)]
    points = hstack([*(view / np.sqrt(2) for view in views), csr_array(_times(task)[:, None])])
    points = csr_array(points).astype(np.float32)
    points.indices, points.indptr = points.indices.astype(np.int32), points.indptr.astype(np.int32)
    model = KMeans(task.true_groups, init="random", n_init=KMEANS_RUNS, random_state=0)
    return flat(model.fit_predict(points))


def agglomerative(task: Task) -> Found:
    """WPGMA, the paper's best linkage."""
    tree = linkage(squareform(flat_distances(task), checks=False), "weighted")
    return flat(fcluster(tree, task.true_groups, "maxclust").astype(np.int64))


def metis(task: Task) -> Found:
    """Recursive bisection of the graph of nearest neighbours."""
    similarity = 1 - flat_distances(task)
    np.fill_diagonal(similarity, 0)
    least = np.sort(similarity, axis=1)[:, -min(METIS_NEIGHBOURS, len(similarity))]
    near = similarity >= least[:, None]
    graph = csr_array(np.where(near | near.T, np.ceil(1000 * similarity), 0).astype(np.int64))
    _, parts = pymetis.part_graph(
        task.true_groups,
        pymetis.CSRAdjacency(graph.indptr, graph.indices),
        eweights=graph.data,
        recursive=True,
    )
    return flat(np.asarray(parts))


def _times(task: Task) -> Reals:
    days = task.corpus.days
    return np.asarray((days - days[0]) / max(np.ptp(days), 1))


def _jaccard(counts: Matrix) -> Reals:
    sets = present(counts).astype(np.float64)
    weighted = csr_array(sets * np.log(sets.shape[0] / np.maximum(sets.sum(axis=0), 1)))
    both, own = (weighted @ sets.T).toarray(), weighted.sum(axis=1)
    return np.asarray(both / np.maximum(own[:, None] + own - both, 1e-9))
