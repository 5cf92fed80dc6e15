"""Syndicated copies: articles that repeat an earlier one almost word for word.

MinHash (Broder, 1997) puts articles with nearly the same stems in one bucket. Each is compared only
with the one before it there, so thousands of copies of one text cost no more than other articles.
"""

from zlib import crc32

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from kbuilder.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.events.neighbours import pair_products

SHARED_STEMS = 0.8  # Jaccard similarity
SHARED_TITLE = 0.3  # of a new headline's stems, in the article that it is put on
WITHIN_DAYS = 7
SHORT_TEXT = 25  # stems: a notice this short may recur word for word, and be news each time

_BANDS, _HASHES_PER_BAND = 10, 3


def find_originals(corpus: Corpus) -> Integers:
    """For each article, the earliest one that it is a copy of, or itself."""
    words = corpus.words
    stems = _present(words.text + words.title)
    later, earlier = _candidates(stems, words.stems)
    sizes = np.diff(stems.indptr)
    shared = pair_products(stems, later, earlier)
    gap = corpus.days[later] - corpus.days[earlier]
    alike = shared >= SHARED_STEMS * (sizes[later] + sizes[earlier] - shared)
    alike &= gap <= np.where(sizes[later] > SHORT_TEXT, WITHIN_DAYS, 0)
    later, earlier = later[alike], earlier[alike]
    # A paywall's notice is the same text under every headline.
    titles = _present(words.title)
    fits = np.maximum(
        _share_found(titles[later], stems[earlier]), _share_found(titles[earlier], stems[later])
    )
    later, earlier = later[fits >= SHARED_TITLE], earlier[fits >= SHARED_TITLE]
    links = csr_array((np.ones(len(later)), (later, earlier)), shape=(len(corpus), len(corpus)))
    _, family = connected_components(links, directed=False)
    return np.unique(family, return_index=True)[1][family]


def _present(counts: Matrix) -> Matrix:
    return csr_array((np.ones_like(counts.data), counts.indices, counts.indptr), counts.shape)


def _share_found(titles: Matrix, stems: Matrix) -> Reals:
    sizes = np.diff(titles.indptr)
    return np.where(sizes, titles.multiply(stems).sum(axis=1) / np.maximum(sizes, 1), 1.0)


def _candidates(stems: Matrix, spellings: list[str]) -> tuple[Integers, Integers]:
    """Pairs (later, earlier) that follow each other in a bucket."""
    rows = np.flatnonzero(np.diff(stems.indptr))
    codes = np.array([crc32(stem.encode()) for stem in spellings], np.uint32)
    found = []
    for _ in range(_BANDS):
        bucket = np.zeros(len(rows), np.uint64)
        for _ in range(_HASHES_PER_BAND):
            codes = (codes ^ (codes >> 15)) * np.uint32(0x2C1B3C6D) + np.uint32(1)
            least = np.minimum.reduceat(codes[stems.indices], stems.indptr[rows])
            bucket = bucket * np.uint64(0x9E3779B97F4A7C15) + least
        order = np.argsort(bucket, kind="stable")
        same = bucket[order[1:]] == bucket[order[:-1]]
        found.append(rows[order[1:]][same] * stems.shape[0] + rows[order[:-1]][same])
    return np.divmod(np.unique(np.concatenate(found)), stems.shape[0])
