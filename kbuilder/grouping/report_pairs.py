"""What is known of a pair of reports, and what each thing says for their being of one event."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbuilder.core.corpus import Integers, Matrix
from kbuilder.core.kernels import pair_products, word_overlaps
from kbuilder.core.sparse import present, scaled_columns, squared_lengths, with_values
from kbuilder.grouping.bursts import BACKGROUND_DAYS, uses_within
from kbuilder.grouping.views import Views

RARE = 8  # a name counts half with this many other uses, or with RARE_SHARE of all reports
RARE_SHARE = 1 / 120

_Measures = NDArray[np.float32]
_Days = NDArray[np.int32]


@dataclass(frozen=True)
class Pairs:
    """An item for each pair."""

    words: _Measures  # cosine
    plain_words: _Measures  # cosine, without the names
    shared_words: _Measures  # how many
    entities: _Measures  # cosine
    types: _Measures  # cosine
    headline: _Measures  # the share of one headline that the other report bears out
    rare_names: _Measures  # how many they share
    rare_people: _Measures
    other_places: NDArray[np.bool_]  # both name places, and none is the same
    published_apart: _Days  # days
    happened_apart: _Days

    @property
    def gap(self) -> _Days:
        """A late report is as near as the day that it speaks of."""
        return np.minimum(self.published_apart, self.happened_apart)

    def evidence(self) -> Iterator[tuple[str, NDArray[Any]]]:
        """What each kind of evidence adds to the log odds."""
        yield "wording", 2.5 * np.log(5 * self.words + self.entities + 0.1)
        yield "headlines", 2.3 * self.headline
        yield "rare names", 1.7 * np.log1p(self.rare_names)
        yield "people", 1.5 * np.log1p(self.rare_people)
        yield "places", -0.7 * self.other_places
        yield "types", 0.3 * self.types
        other_day = np.log1p(np.minimum(self.happened_apart, 3))
        yield "time", -1.5 * other_day - 0.4 * np.log1p(self.gap) - self.gap / 180


class PairMeasurer:
    """Measures any pairs of rows of the views, from any thread."""

    def __init__(self, views: Views) -> None:
        self._views = views
        days = views.published * views.timed
        self._uses = present(views.words)
        self._is_plain = ~views.is_name
        lengths = np.sqrt(squared_lengths(views.words, self._is_plain))
        self._plain_lengths = np.maximum(lengths, 1e-15).astype(np.float32)
        self._shares = with_values(views.headline, views.headline.data**2)
        self._rare_names = _by_rarity(scaled_columns(views.words, views.is_name), days)
        self._rare_people = _by_rarity(scaled_columns(views.entities, views.is_person), days)
        self._places = scaled_columns(views.entities, views.is_place)
        self._placed = np.diff(self._places.indptr) > 0

    def __call__(self, rows: Integers, others: Integers) -> Pairs:
        views, uses, shares, placed = self._views, self._uses, self._shares, self._placed

        def products(view: Matrix, other_view: Matrix | None = None) -> _Measures:
            return pair_products(view, rows, others, other_view).astype(np.float32)

        def apart(days: Integers) -> _Days:
            return np.asarray(np.abs(days[rows] - days[others]) * views.timed, np.int32)

        words, plain, shared, own_headline = word_overlaps(
            views.words, self._is_plain, shares, rows, others
        )
        return Pairs(
            words=words,
            plain_words=plain / self._plain_lengths[rows] / self._plain_lengths[others],
            shared_words=shared,
            entities=products(views.entities),
            types=products(views.types),
            headline=np.maximum(products(uses, shares), own_headline),
            rare_names=products(self._rare_names),
            rare_people=products(self._rare_people),
            other_places=placed[rows] & placed[others] & (products(self._places) == 0),
            published_apart=apart(views.published),
            happened_apart=apart(views.happened),
        )


def _by_rarity(names: Matrix, days: Integers) -> Matrix:
    """Rows whose product counts the shared names, each by how rare it is."""
    ever = np.bincount(names.indices, minlength=1)[names.indices] - 1
    uses = (ever + uses_within(names, names, days, BACKGROUND_DAYS)) / 2
    counts_half = min(RARE, max(len(days) * RARE_SHARE, 2))
    return with_values(names, (1 + (uses / counts_half) ** 2) ** -0.5)
