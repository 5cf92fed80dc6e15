"""Coarsening a graph for as long as its code gets shorter.

A fitted model gives the probability p that two groups are one. With it, saying so takes −log2 p
bits, and saying that they are two takes −log2 (1 − p). A merge thus saves the model's log odds, in
bits. As in EVIN's GREEDY (Kuzey et al., CIKM 2014), the merges that save most come
first, and coarsening ends when none saves anything.

It goes in rounds. Two groups merge if each is the other's best partner. A small group may also join
a much larger one, which is hardly changed by it. Then the new groups' links are weighed again.
No single member may be all that ties its group to another.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from kbuilder.core.corpus import Flags, Integers, Reals
from kbuilder.core.fitted import Features, Floats
from kbuilder.core.kernels import group_products
from kbuilder.core.sparse import distinct, members_of, squared_lengths
from kbuilder.grouping.pairs import Pairs, likeness

LINKED = 0.02  # pairs of a lower probability are no edge
WORTH_WEIGHING = 0.05  # two groups need one link of this probability
MUCH_LARGER = 4
SEVERAL = -1


class Edges(NamedTuple):
    """Between groups, which go by the number of one member."""

    one: Integers
    other: Integers
    total: Reals  # of the probabilities of their members' links
    links: Reals  # how many
    strongest: Reals
    # On each side: the member that all these links end in, or SEVERAL
    one_through: Integers
    other_through: Integers

    def where(self, chosen: Flags) -> "Edges":
        places = np.flatnonzero(chosen)
        return Edges._make(column[places] for column in self)


# The log odds that each edge's groups are one, given the edges, their features and the groups
Weigher = Callable[[Edges, Features, Integers], Reals]


@dataclass(frozen=True)
class Groups:
    """Numbered from 0, in order of their first row."""

    of: Integers  # by row
    saved: Reals  # log odds, summed over the merges that formed it
    weakest: Reals  # of those merges; 0 if there was none

    @classmethod
    def named(cls, names: Integers, saved: Reals, weakest: Reals) -> "Groups":
        """From any numbers for them, by which `saved` and `weakest` go too."""
        used, firsts, inverse = np.unique(names, return_index=True, return_inverse=True)
        used = used[order := np.argsort(firsts)]
        return cls(np.argsort(order)[inverse], saved[used], np.nan_to_num(weakest[used], posinf=0))

    def grown_since(self, before: "Groups") -> Flags:
        has_grown = np.bincount(self.of)[self.of] > np.bincount(before.of)[before.of]
        return np.bincount(self.of, has_grown) > 0


class Graph:
    """The rows of some views, linked by the probability that they belong together."""

    def __init__(self, pairs: Pairs, log_odds: Reals) -> None:
        self.pairs, views = pairs, pairs.views
        chances = expit(log_odds)
        links = Edges(
            pairs.rows,
            pairs.others,
            chances,
            np.ones(len(chances)),
            chances,
            pairs.rows,
            pairs.others,
        )
        self.links = links.where(chances > LINKED)
        self.vectors = {
            "wording: gist": views.gist,
            "wording: what happened": views.what,
            "names: in the gist": pairs.names,
            "bursts: shared": pairs.bursting,
            "bursts: alike": pairs.bursting,
            "headlines: alike": views.headline,
            "names: entities alike": views.entities,
            "names: things and occasions alike": pairs.things,
            "places: alike": pairs.places,
            "types: alike": views.types,
        }
        self.squares = {name: squared_lengths(one) for name, one in self.vectors.items()}

    def __len__(self) -> int:
        return len(self.pairs.views)

    def coarsen(
        self, weigh: Weigher, floors: Sequence[float], start: Integers | None = None
    ) -> Iterator[Groups]:
        """The groups once no merge saves more than each of the `floors`, which fall."""
        groups = np.arange(len(self)) if start is None else start
        groups = np.unique(groups, return_index=True)[1][groups]
        saved, weakest = np.zeros(len(self)), np.full(len(self), np.inf)
        settled, fresh = self.links.where(np.zeros(0, bool)), self.between(groups)
        gains, floors = np.zeros(0), list(floors)
        while floors:
            sizes = np.bincount(groups, minlength=len(self))
            worth = (fresh.strongest > WORTH_WEIGHING) & ~_is_bridge(fresh, sizes)
            fresh_gains, weighed = np.full(len(worth), -np.inf), fresh.where(worth)
            if worth.any():
                fresh_gains[worth] = weigh(weighed, self.features(weighed, groups), groups)
            edges = Edges._make(map(np.concatenate, zip(settled, fresh, strict=True)))
            gains = np.append(gains, fresh_gains)
            while floors and not (gains > floors[0]).any():
                yield Groups.named(groups, saved, weakest)
                del floors[0]
            if not floors:
                return
            saving = gains > floors[0]
            leaving, joined, gained = _chosen(edges.where(saving), gains[saving], sizes)
            np.add.at(saved, joined, gained + saved[leaving])
            np.minimum.at(weakest, joined, np.minimum(gained, weakest[leaving]))
            successor, changed = np.arange(len(self)), np.zeros(len(self), bool)
            successor[leaving], changed[leaving], changed[joined] = joined, True, True
            groups, stale = successor[groups], changed[edges.one] | changed[edges.other]
            settled, gains = edges.where(~stale), gains[~stale]
            fresh = _contracted(edges.where(stale), successor)

    def between(self, groups: Integers) -> Edges:
        return _contracted(self.links, groups)

    def totals(self, groups: Integers, *, inside: bool) -> Reals:
        """By row: the total of its links within its group, or of those that leave it."""
        one, other, total = self.links[:3]
        total = total * ((groups[one] == groups[other]) == inside)
        return np.asarray(sum(np.bincount(end, total, len(self)) for end in (one, other)), float)

    def spans(self, groups: Integers) -> tuple[Integers, Integers]:
        """The first and last day of each group."""
        days = self.pairs.views.published
        first, last = np.full(len(self), days.max()), np.full(len(self), days.min())
        np.minimum.at(first, groups, days)
        np.maximum.at(last, groups, days)
        return first, last

    def features(self, edges: Edges, groups: Integers) -> Features:
        sizes = np.bincount(groups, minlength=len(self))
        swapped = sizes[edges.one] > sizes[edges.other]
        small, large = (
            np.where(swapped, edges.other, edges.one),
            np.where(swapped, edges.one, edges.other),
        )
        inside = np.bincount(groups, self.totals(groups, inside=True), len(self))
        per_member = inside / np.maximum(sizes, 1)
        first, last = self.spans(groups)
        before, after = first[large] - last[small], first[small] - last[large]
        span = np.maximum(last[small], last[large]) - np.minimum(first[small], first[large])

        def mean(by_row: Floats) -> Reals:
            totals = np.bincount(groups, by_row, len(self))
            return np.asarray((totals[small] + totals[large]) / (sizes[small] + sizes[large]))

        features = {
            **likeness("links: mean", edges.total / (sizes[small] * sizes[large])),
            **likeness("links: mean of those found", edges.total / np.maximum(edges.links, 1)),
            "links: for each of the smaller": np.log(edges.total / sizes[small] + 0.01),
            "links: strongest": np.log((edges.strongest + 1e-3) / (1 + 1e-3 - edges.strongest)),
            "size: smaller": np.log(sizes[small]),
            "size: larger": np.log(sizes[large]),
            "size: both alone": sizes[large] == 1,
            "size: links within the smaller": np.log1p(per_member[small]),
            "size: links within the larger": np.log1p(per_member[large]),
            "time: gap": np.log1p(np.maximum(np.maximum(before, after), 0)),
            "time: the smaller is earlier": (before > 0) & (sizes[large] > sizes[small]),
            "time: span": np.log1p(span),
            "time: years apart": np.clip(np.maximum(before, after) / 365, 0, 2),
            **{f"surroundings: {name}": mean(one) for name, one in self.pairs.surroundings.items()},
        }
        for name, cosines in self._likenesses(groups, small, large):
            features |= likeness(name, cosines)
        return features

    def features_between(self, some: Flags, others: Flags) -> Features:
        """Of one merge, whether or not any link crosses."""
        ends = np.sort([some.argmax(), others.argmax()])[:, None]
        groups = np.select([some, others], [some.argmax(), others.argmax()], np.arange(len(self)))
        edges = self.between(groups)
        edges = edges.where((edges.one == ends[0]) & (edges.other == ends[1]))
        unlinked = Edges(ends[0], ends[1], np.zeros(1), np.zeros(1), np.zeros(1), ends[0], ends[1])
        return self.features(edges if len(edges.one) else unlinked, groups)

    def _likenesses(
        self, groups: Integers, small: Integers, large: Integers
    ) -> Iterator[tuple[str, Reals]]:
        """Of the groups' sums. The gist's parts are measured against its whole length."""
        members, order = members_of(groups), np.argsort(large, kind="stable")
        ends = distinct(np.append(small, large))
        merged, pairs = ends[np.bincount(groups)[ends] > 1], (large[order], small[order])
        lengths = None
        for name, vectors in self.vectors.items():
            if lengths is None or name.endswith("alike"):
                squares = np.bincount(groups, self.squares[name])
                squares[merged] = group_products(vectors, members, merged, merged)
                lengths = np.maximum(np.sqrt(squares), 1e-9)
            products = np.zeros(len(order))
            products[order] = group_products(vectors, members, *pairs)
            yield name, products / (lengths[small] * lengths[large])


def _contracted(edges: Edges, groups: Integers) -> Edges:
    edges = edges.where(groups[edges.one] != groups[edges.other])
    ends = groups[edges.one], groups[edges.other]
    keys, of = np.unique(np.minimum(*ends) * len(groups) + np.maximum(*ends), return_inverse=True)
    strongest = np.zeros(len(keys))
    np.maximum.at(strongest, of, edges.strongest)
    sums = (np.bincount(of, column).astype(np.float64) for column in (edges.total, edges.links))

    def common(members: Integers) -> Integers:
        some = np.zeros(len(keys), np.int64)
        some[of] = members
        return np.where(np.bincount(of, members != some[of]) > 0, SEVERAL, some)

    sides = np.array([edges.one_through, edges.other_through])
    through = map(common, np.where(ends[0] < ends[1], sides, sides[::-1]))
    return Edges._make([*np.divmod(keys, len(groups)), *sums, strongest, *through])


def _is_bridge(edges: Edges, sizes: Integers) -> Flags:
    """Whether one member alone ties its group to the other, as a round-up of both would."""
    sides = ((edges.one, edges.one_through), (edges.other, edges.other_through))
    one, other = ((through != SEVERAL) & (sizes[group] > 1) for group, through in sides)
    return np.asarray(one | other)


def _chosen(edges: Edges, gains: Reals, sizes: Integers) -> tuple[Integers, Integers, Reals]:
    """This round's merges: the groups that end, those that they join, and what each saves."""
    gains = np.tile(gains, 2)
    own, partner = np.append(edges.one, edges.other), np.append(edges.other, edges.one)
    order = np.lexsort((np.maximum(own, partner), np.minimum(own, partner), -gains))
    best = order[np.unique(own[order], return_index=True)[1]]
    own, partner, gains = own[best], partner[best], gains[best]
    choice = np.full(len(sizes), -1)
    choice[own] = partner
    is_smaller = (sizes[own] < sizes[partner]) | ((sizes[own] == sizes[partner]) & (own > partner))
    leaves = (choice[partner] == own) & is_smaller
    is_leaving = np.zeros(len(sizes), bool)
    is_leaving[own[leaves]] = True
    may_follow = (choice[partner] != own) & (sizes[own] * MUCH_LARGER <= sizes[partner])
    is_leaving[own[may_follow]] = True
    leaves |= may_follow & ~is_leaving[partner]
    return own[leaves], partner[leaves], gains[leaves]
