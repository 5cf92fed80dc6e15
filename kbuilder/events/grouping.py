"""The default coarsening: reports into events, events into super-events."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from kbuilder.corpus import Corpus, Matrix
from kbuilder.events.bursts import burst_bits
from kbuilder.events.coarsening import coarsen, contract
from kbuilder.events.copies import find_originals
from kbuilder.events.dating import article_days
from kbuilder.events.hierarchy import NO_PARENT, Hierarchy
from kbuilder.events.neighbours import find_neighbours, pair_products, ranks, strongest

_CALENDAR = """monday tuesday wednesday thursday friday saturday sunday januari februari march april
may june juli august septemb octob novemb decemb jan feb aug sept oct nov dec""".split()  # noqa: SIM905


def group_articles(corpus: Corpus, type_scores: Matrix | None = None) -> Hierarchy:
    """Group articles into events, and events into super-events."""
    original = find_originals(corpus)
    rows, node_of = np.unique(original, return_inverse=True)
    days, happened = corpus.days[rows], article_days(corpus)[rows]
    words, names, lead = _views(corpus, rows)

    a, b = find_neighbours(_unit(words + names / 2 + lead / 2), days, 60)
    alike = (
        sum(pair_products(v, a, b) * w for v, w in ((words, 1), (names, 0.5), (lead, 0.3))) / 1.8
    )
    gap, apart = np.abs(days[a] - days[b]), np.abs(happened[a] - happened[b])
    place = ranks(a, alike * (gap > 7))
    far = (gap > 7) & (place >= 2) & (place < 10)
    usual = np.bincount(a[far], alike[far], len(rows)) / 8
    alike *= (0.1 / np.maximum((usual[a] + usual[b]) / 2, 0.05)) ** 0.5
    alike *= (1 + np.minimum(gap, apart)) ** -0.25 * (1 + np.minimum(apart, 3)) ** -0.1
    graph = _graph(a, b, np.clip((alike - 0.14) / 0.03, 0, 4) * strongest(a, alike, 30), len(rows))
    event = _coarsened(graph, 2**16)

    count, sizes = event.max() + 1, np.bincount(event)
    middle = days[np.argsort(event, kind="stable")[np.cumsum(sizes) - sizes + (sizes - 1) // 2]]
    order = np.argsort(middle, kind="stable")
    event, middle, sizes = np.argsort(order)[event], middle[order], sizes[order]
    members = csr_array((np.ones(len(rows), np.float32), (event, np.arange(len(rows)))))
    views = [_unit(members @ view) for view in (words, names, lead)]
    bursts = burst_bits(views[0], middle)
    bursts.data /= bursts.data + 10
    c, d = find_neighbours(_unit(views[0] + views[1] / 2 + views[2] / 2), middle, 40)
    plain = sum(pair_products(view, c, d) for view in views) / 3 + 1e-9
    bursty = sum(pair_products(csr_array(view.multiply(bursts)), c, d) for view in views) / 3
    related = (
        (plain + bursty / 2) * (bursty / plain) ** 0.25 / (1 + abs(middle[c] - middle[d]) / 600)
    )
    stories = _graph(
        c, d, np.maximum(related - 0.039, 0) / 0.032 * strongest(c, related, 30), count
    )
    story = _coarsened(stories, 2**19)

    whole = np.flatnonzero(np.bincount(story) > 1)
    number = np.full(count, NO_PARENT)
    number[whole] = count + np.arange(len(whole))
    bits = np.concatenate(
        [contract(graph, event).diagonal(), contract(stories, story).diagonal()[whole]]
    )
    several = np.concatenate([sizes > 1, np.ones(len(whole), bool)])
    return Hierarchy(
        event_of=event[node_of],
        original=original,
        centrality=np.clip(words.multiply(views[0][event]).sum(axis=1), 0, 1).astype(float)[
            node_of
        ],
        parent=np.concatenate([number[story], np.full(len(whole), NO_PARENT)]),
        bits=bits,
        confidence=np.where(several, 0.5 + 0.5 * bits / (bits + 20), 0.3),
        graph=csr_array(graph[node_of][:, node_of]),
    )


def _graph(a, b, weights, size):
    kept = weights > 0
    half = csr_array((weights[kept] / 2, (a[kept], b[kept])), shape=(size, size))
    return half + half.T


def _coarsened(graph, horizon):
    looped = csr_array(graph + 2 * eye_array(graph.shape[0]))
    return coarsen(looped, horizon, 1 + graph.sum(axis=1) / 3)


def _views(corpus, rows):
    words = corpus.words
    counts = csr_array((words.text + 2 * words.title)[rows])
    counts.sort_indices()
    source = corpus.articles["source"].fill_null("").rank("dense").to_numpy()[rows].astype(int)
    surprise = csr_array((np.ones_like(counts.data), counts.indices, counts.indptr), counts.shape)
    by_source = (
        csr_array((np.ones(len(rows), np.float32), (source, np.arange(len(rows))))) @ surprise
    )
    by_source.sort_indices()
    cell = np.repeat(source, np.diff(counts.indptr))
    rate = ((np.bincount(counts.indices) + 0.5) / (len(rows) + 1))[counts.indices]
    own = (by_source[cell, counts.indices] - 2) / (np.bincount(source)[cell] + 5)
    surprise.data = -np.log(np.maximum(rate, own)).astype(np.float32)
    lead = csr_array((words.lead + words.title)[rows])
    for matrix in (counts, lead):
        matrix.data = 1 + np.log(matrix.data)
    is_name = words.capitalised.sum(axis=0) > words.text.sum(axis=0) / 2
    is_name &= ~np.isin(words.stems, _CALENDAR)
    weighted = counts.multiply(surprise)
    return (
        _unit(weighted),
        _unit(weighted.multiply(is_name[None, :])),
        _unit(lead.multiply(surprise)),
    )


def _unit(matrix):
    matrix = csr_array(matrix, dtype=np.float32)
    matrix.eliminate_zeros()
    matrix.data /= np.repeat(np.sqrt(matrix.multiply(matrix).sum(axis=1)), np.diff(matrix.indptr))
    return matrix
