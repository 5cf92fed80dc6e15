"""EVIN's code length, L(G*) + L(G | G*), in bits.

Kuzey, Vreeken and Weikum, "A Fresh Look on Knowledge Bases", CIKM 2014, section 4.3. With n
articles, k coarse nodes, attributes A, and r bits for each weight:

    L(V*)     = log n + log C(n-1, k-1) + Σ log C(n, |v|)
    L(A*)     = Σ over coarse nodes: log |A| + log C(|A|, s) + s r
    L(E*)     = log k(k-1) + log C(k(k-1), |E*|) + |E*| r
    L(F*)     = log k(k-1) + log C(k(k-1), |F*|) + |F*| (r + 1)
    L(A | A*) = Σ over articles: log (|A| - s) + log C(|A| - s, a - s) + a r
    L(E | E*) = log n(n-1) + log C(n(n-1), |Ec|) + |E| r
    L(F | F*) = log n(n-1) + log C(n(n-1), |Fc|) + |F| r + |F \\ F*|

An article has a attributes, of which its coarse node keeps the s that all its articles share.
Ec and Fc are the pairs of articles that the coarse graph gets wrong. A coarse edge claims every
pair between its ends; a coarse node claims that all its pairs are related and none is ordered.
"""

from collections.abc import Mapping
from math import lgamma, log, log2
from typing import NamedTuple

WEIGHT_BITS = log2(100)  # r: weights have two significant digits
_LN_2 = log(2)


class Totals(NamedTuple):
    """All that the code length needs to know about a coarse graph."""

    nodes: int
    node_bits: float  # the sum of `node_bits` over them
    undirected: int  # |E*|
    related_pairs: int  # pairs of articles that it claims are related
    directed: int  # |F*|
    ordered_pairs: int  # ordered pairs of articles that it claims
    hidden: int  # |F \ F*|: directed edges inside a coarse node


def node_bits(articles: int, attributes: int, shared: int, members: Mapping[int, int]) -> float:
    """One coarse node's terms of L(V*), L(A*) and L(A | A*).

    `members` says how many of its articles have each number of attributes.
    """
    rest = attributes - shared
    bits = _choice(articles, sum(members.values()))
    bits += _subset(attributes, shared) + shared * WEIGHT_BITS
    for own, count in members.items():
        bits += count * (_subset(rest, own - shared) + own * WEIGHT_BITS)
    return bits


def code_length(fine: Totals, coarse: Totals) -> float:
    """The bits for the graph with the totals `fine`, sent by way of its coarsening."""
    pairs, coarse_pairs = fine.nodes * (fine.nodes - 1), coarse.nodes * (coarse.nodes - 1)
    wrongly_related = coarse.related_pairs - fine.undirected
    wrongly_ordered = coarse.ordered_pairs - (fine.directed - coarse.hidden)
    return (
        log2(fine.nodes)
        + _choice(fine.nodes - 1, coarse.nodes - 1)
        + coarse.node_bits
        + _subset(coarse_pairs, coarse.undirected)
        + _subset(coarse_pairs, coarse.directed)
        + _subset(pairs, wrongly_related)
        + _subset(pairs, wrongly_ordered + coarse.hidden)
        + (coarse.undirected + coarse.directed + fine.undirected + fine.directed) * WEIGHT_BITS
        + coarse.directed
        + coarse.hidden
    )


def _subset(among: int, chosen: int) -> float:
    """The bits to say how many are chosen, and which."""
    return log2(max(among, 1)) + _choice(among, chosen)


def _choice(among: int, chosen: int) -> float:
    return (lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)) / _LN_2
