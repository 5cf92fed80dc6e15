"""Articles that have nearly the same text: syndicated copies, and notices that are no news.

MinHash (Broder, 1997) puts texts with nearly the same stems in one bucket. Each is compared only
with the one before it there, so thousands of copies of one text cost no more than other articles.
A text that stands under several headlines and bears out none of them is a notice, such as a
paywall's. Otherwise the later articles are copies of the first.
"""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from kbuilder.core.corpus import Corpus, Integers, Matrix, Reals
from kbuilder.core.kernels import pair_products
from kbuilder.core.sparse import Indices, as_arrays, distinct, present, scaled_rows

SAME_STEMS = 0.8  # Jaccard similarity
BORNE_OUT = 0.25  # the share of a headline's stems that a real text has at least
WITHIN_DAYS = 7
SHORT_TEXT = 25  # stems: an item this short may recur word for word, and be news each time

_BANDS, _HASHES_PER_BAND = 10, 3


@dataclass(frozen=True)
class Copies:
    """By article."""

    original: Integers  # the earliest article that it is a copy of, or itself
    notice: NDArray[np.bool_]  # its text says nothing about its headline


def find_copies(corpus: Corpus) -> Copies:
    """Which articles repeat others, and which have a notice in place of a text."""
    titles, texts = present(corpus.words.title), present(corpus.words.text)
    title_sizes, text_sizes = np.diff(titles.indptr), np.diff(texts.indptr)
    # A short text needs its headline to tell it from others.
    long = text_sizes > SHORT_TEXT
    bodies = present(texts + scaled_rows(titles, ~long))
    later, earlier = _repeats(bodies, corpus.words.stems)

    retitled = _jaccard(titles, later, earlier) < SAME_STEMS
    retitled &= (title_sizes[later] > 0) & (title_sizes[earlier] > 0)
    family = _first_connected(len(corpus), later, earlier)
    rows = np.arange(len(corpus))
    borne_out = np.bincount(family, pair_products(titles, rows, rows, texts))
    hollow = borne_out < BORNE_OUT * np.bincount(family, title_sizes)
    notice = hollow[family] & np.isin(family, family[later[retitled]])

    gap = corpus.days[later] - corpus.days[earlier]
    copied = (gap <= np.where(long[later], WITHIN_DAYS, 0)) & ~notice[later]
    return Copies(_first_connected(len(corpus), later[copied], earlier[copied]), notice)


def _first_connected(size: int, rows: Integers, others: Integers) -> Integers:
    links = csr_array((np.ones(len(rows)), (rows, others)), shape=(size, size))
    _, family = connected_components(links, directed=False)
    first: Integers = np.unique(family, return_index=True)[1]
    return first[family]


def _jaccard(stems: Matrix, rows: Integers, others: Integers) -> Reals:
    sizes, shared = np.diff(stems.indptr), pair_products(stems, rows, others)
    either: Reals = np.maximum(sizes[rows] + sizes[others] - shared, 1)
    return shared / either


def _repeats(stems: Matrix, spellings: list[str]) -> tuple[Integers, Integers]:
    """Pairs (later, earlier) that follow each other in a bucket and have nearly the same stems."""
    rows = np.flatnonzero(np.diff(stems.indptr))
    codes = np.array([crc32(stem.encode()) for stem in spellings], np.uint32)
    hashes = np.zeros((len(codes), _BANDS * _HASHES_PER_BAND), np.uint32)
    for column in hashes.T:
        column[:] = codes = (codes ^ (codes >> 15)) * np.uint32(0x2C1B3C6D) + np.uint32(1)
    found = []
    for band in np.split(_least(*as_arrays(stems)[:2], hashes)[rows].T, _BANDS):
        bucket = np.zeros(len(rows), np.uint64)
        for least in band:
            bucket = bucket * np.uint64(0x9E3779B97F4A7C15) + least
        order = np.argsort(bucket, kind="stable")
        same = bucket[order[1:]] == bucket[order[:-1]]
        found.append(rows[order[1:]][same] * stems.shape[0] + rows[order[:-1]][same])
    later, earlier = np.divmod(distinct(np.concatenate(found)), stems.shape[0])
    alike = _jaccard(stems, later, earlier) >= SAME_STEMS
    return later[alike], earlier[alike]


@njit(cache=True, nogil=True)
def _least(starts: Indices, stems: Indices, hashes: Indices) -> Indices:
    """Rows × hashes: the lowest that any of the row's stems has."""
    least = np.full((len(starts) - 1, hashes.shape[1]), 0xFFFFFFFF, np.uint32)
    for row in range(len(least)):
        for cell in range(starts[row], starts[row + 1]):
            stem = stems[cell]
            for one in range(hashes.shape[1]):
                least[row, one] = min(least[row, one], hashes[stem, one])
    return least
