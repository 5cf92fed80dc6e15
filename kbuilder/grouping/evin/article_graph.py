"""EVIN's multi-view attributed graph (Kuzey, Vreeken and Weikum, 2014, section 2), made sparse.

Two articles are related if they share an entity and a type; the edge's weight is the cosine of
their tf-idf vectors. The paper keeps every such edge, and a directed one between all articles of
different days, which is quadratic. Here an article keeps its `NEIGHBOURS` heaviest edges, and
directed edges run along those.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from kbuilder.core.corpus import Corpus, Integers, Matrix
from kbuilder.core.kernels import heaviest_cells, pair_products, strongest
from kbuilder.core.neighbours import find_neighbours
from kbuilder.core.sparse import present, scaled_columns, unit_rows

NEIGHBOURS = 5
TYPES_PER_ARTICLE = 5
_CANDIDATES = 40


@dataclass(frozen=True)
class ArticleGraph:
    """Articles are numbered from 0."""

    attributes: list[frozenset[int]]  # entities and types, in one numbering
    days: list[int]  # an edge between different days is also a directed edge, to the later one
    weights: Matrix  # symmetric


def make_graph(corpus: Corpus, type_scores: Matrix, articles: Integers) -> ArticleGraph:
    """The graph of these rows of the corpus, numbered from 0."""
    entities, types = corpus.mention_counts[articles], top_types(type_scores[articles])
    vectors = _tf_idf((corpus.words.title + corpus.words.text)[articles])
    days = corpus.days[articles]
    rows, others = find_neighbours(vectors, days, _CANDIDATES)
    related = (pair_products(entities, rows, others) > 0) & (pair_products(types, rows, others) > 0)
    cosines = pair_products(vectors, rows, others) * related
    kept = strongest(rows, cosines, NEIGHBOURS)
    weights = csr_array((cosines[kept], (rows[kept], others[kept])), shape=(len(days), len(days)))
    attributes = _row_sets(csr_array(hstack([entities, types], format="csr")))
    return ArticleGraph(attributes, days.tolist(), csr_array(weights.maximum(weights.T)))


def top_types(type_scores: Matrix) -> Matrix:
    """Articles × types: 1 for each article's best types."""
    return present(heaviest_cells(type_scores.sorted_indices(), TYPES_PER_ARTICLE))


def _tf_idf(counts: Matrix) -> Matrix:
    articles_with = np.maximum(present(counts).sum(axis=0), 1)
    return unit_rows(scaled_columns(counts, np.log((counts.shape[0] + 1) / articles_with)))


def _row_sets(matrix: Matrix) -> list[frozenset[int]]:
    return [frozenset(row.tolist()) for row in np.split(matrix.indices, matrix.indptr[1:-1])]
