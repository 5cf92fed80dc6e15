"""What is known of a pair of reports, or of a pair of events: the features that models weigh.

How alike two rows are means little by itself. Reports of local crime are all alike, and so is a
day's coverage of one story. So a pair also has its surroundings: how alike each end is to its other
neighbours, near in time and far.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kbuilder.core.corpus import Integers, Matrix, Reals
from kbuilder.core.fitted import Features, Floats
from kbuilder.core.kernels import heaviest_cells, pair_products, ranks, word_overlaps
from kbuilder.core.neighbours import find_neighbours
from kbuilder.core.sparse import (
    by_cell,
    distinct,
    present,
    scaled_columns,
    squared_lengths,
    unit_rows,
    with_values,
)
from kbuilder.core.workers import in_threads, pieces
from kbuilder.grouping.bursts import BACKGROUND_DAYS, burst_strengths, rows_within, uses_within
from kbuilder.grouping.views import Views
from kbuilder.grouping.weights import UNEVEN

CANDIDATES = 40  # neighbours of each row
RARE = 8  # a name counts half with this many other uses, or with RARE_SHARE of all rows
RARE_SHARE = 1 / 120
LONGEST_DAYS = 270  # well short of a year, so that no link joins two editions of a yearly event
NEAR_DAYS, DISTANT_DAYS = 2, 14
_CLOSEST = 15  # neighbours that say which company a row keeps
_LARGE = 1_000  # rows: from here on, word rates are steady enough for the size not to matter
_PAIRS_AT_ONCE = 25_000


class Pairs:
    """The candidate pairs of some views, as `rows` and later `others`, and any pair's features."""

    def __init__(self, views: Views) -> None:
        self.views, days = views, views.published
        years = heaviest_cells(scaled_columns(views.gist, views.year > 0), 1)
        self._named_year = (present(years) @ views.year).astype(np.int64)
        self._year = days.astype("datetime64[D]").astype("datetime64[Y]").astype(np.int64) + 1970
        rows, others = find_neighbours(views.gist, days, CANDIDATES)
        comparable = np.abs(days[rows] - days[others]) <= LONGEST_DAYS
        comparable |= self._names_the_year(rows, others)
        comparable &= views.english[rows] | views.english[others]
        keys = np.minimum(rows, others) * len(views) + np.maximum(rows, others)
        self.rows, self.others = np.divmod(distinct(keys[comparable]), len(views))

        self.names = csr_array(views.gist - views.what)
        self.bursting = with_values(
            views.gist, views.gist.data * burst_strengths(views.gist, views.words, days)
        )
        self.places = unit_rows(scaled_columns(views.entities, views.is_place))
        self._people = unit_rows(scaled_columns(views.entities, views.is_person))
        self._bodies = unit_rows(scaled_columns(views.entities, views.is_organisation))
        is_thing = ~(views.is_person | views.is_organisation | views.is_place)
        self.things = unit_rows(scaled_columns(views.entities, is_thing))
        self._rare_names = _by_rarity(scaled_columns(views.words, views.is_name), days)
        self._rare_people = _by_rarity(self._people, days)
        self._uses, self._is_plain = present(views.words), ~views.is_name
        self._plain_lengths = np.maximum(
            np.sqrt(squared_lengths(views.words, self._is_plain)), 1e-9
        )
        self._shares = with_values(views.headline, views.headline.data**2)
        self.surroundings, company = self._surroundings()
        self._company, self._closeness = unit_rows(company), np.sqrt(squared_lengths(company))

    def runs(self) -> Iterator[tuple[Integers, Integers]]:
        for (run,) in pieces(np.arange(len(self.rows)), _PAIRS_AT_ONCE):
            yield self.rows[run], self.others[run]

    def log_odds(self, *models: Callable[[Features], Reals]) -> Reals:
        """Models × candidate pairs."""

        def weighed(rows: Integers, others: Integers) -> Reals:
            features = self.features(rows, others)
            return np.array([model(features) for model in models])

        return np.hstack([np.zeros((len(models), 0)), *in_threads(weighed, self.runs())])

    def features(self, rows: Integers, others: Integers) -> Features:
        """The same whichever end comes first."""
        views = self.views

        def products(view: Matrix, other_view: Matrix | None = None) -> Reals:
            return pair_products(view, rows, others, other_view)

        def ends(name: str, by_row: NDArray[Any]) -> Features:
            both = by_row[rows], by_row[others]
            return {f"{name}, lower": np.minimum(*both), f"{name}, higher": np.maximum(*both)}

        def both_have(view: Matrix) -> NDArray[np.bool_]:
            has = np.diff(view.indptr) > 0
            return np.asarray(has[rows] & has[others])

        words, plain, shared, borne = word_overlaps(
            views.words, self._is_plain, self._shares, rows, others
        )
        borne_other = products(self._uses, self._shares)
        gist, bursting = products(views.gist), products(self.bursting)
        lengths = self._closeness
        closest = [np.exp(self.surroundings["closest"][end]) for end in (rows, others)]
        features = {
            **likeness("wording: all words", words),
            **likeness(
                "wording: plain words",
                plain / self._plain_lengths[rows] / self._plain_lengths[others],
            ),
            **likeness("wording: gist", gist),
            **likeness("wording: what happened", products(views.what)),
            "wording: shared words": np.log1p(shared),
            "headlines: alike": products(views.headline),
            "headlines: borne out, lower": np.minimum(borne, borne_other),
            "headlines: borne out, higher": np.maximum(borne, borne_other),
            **likeness("names: in the gist", products(self.names)),
            **likeness("names: entities", products(views.entities)),
            "names: rare": np.log1p(products(self._rare_names)),
            "names: organisations": products(self._bodies),
            "names: of things and occasions": products(self.things),
            "people: alike": (people := products(self._people)),
            "people: rare": np.log1p(products(self._rare_people)),
            "people: all differ": both_have(self._people) & (people == 0),
            "places: alike": (places := products(self.places)),
            "places: all differ": both_have(self.places) & (places == 0),
            "types: alike": products(views.types),
            "types: both have one": both_have(views.types),
            **likeness("bursts: shared", bursting),
            "bursts: share of the gist": np.sqrt(bursting / (gist + 1e-6)),
            **self._time_features(rows, others),
            "surroundings: same company": (company := products(self._company)),
            # One stray word is enough to keep the same company, but only faintly.
            "surroundings: close company": company * np.minimum(lengths[rows], lengths[others]),
            "surroundings: share of the closest": gist / np.maximum(*closest),
            "surroundings: rows": np.full(len(rows), np.log(min(len(views), _LARGE))),
            "surroundings: days": np.full(
                len(rows), np.log1p(min(int(np.ptp(views.published)), 2 * BACKGROUND_DAYS))
            ),
            **ends("size: reports", np.log(views.reports)),
            **ends("size: words", np.log1p(np.diff(views.words.indptr))),
            UNEVEN: self.is_uneven(rows, others),
            "size: another language": views.english[rows] != views.english[others],
        }
        for name, by_row in self.surroundings.items():
            features |= ends(f"surroundings: {name}", by_row)
        return features

    def is_uneven(self, rows: Integers, others: Integers) -> NDArray[np.bool_]:
        """Whether one is a bare headline, and the other has a text."""
        return np.asarray(self.views.has_text[rows] != self.views.has_text[others])

    def _time_features(self, rows: Integers, others: Integers) -> Features:
        published, happened = (
            np.abs(days[rows] - days[others])
            for days in (self.views.published, self.views.happened)
        )
        named = self._named_year
        return {
            "time: published apart": np.log1p(published),
            "time: years apart": np.minimum(published / 365, 2),
            "time: happened apart": np.log1p(happened),
            "time: happened on one day": happened == 0,
            "time: within a day": np.minimum(published, happened) <= 1,
            "time: name other years": (named[rows] * named[others] > 0)
            & (named[rows] != named[others]),
            "time: one names the other's year": self._names_the_year(rows, others),
        }

    def _names_the_year(self, rows: Integers, others: Integers) -> NDArray[np.bool_]:
        """Whether one is a preview of the other's year, or looks back to it."""
        about = np.where(self._named_year > 0, self._named_year, self._year)
        looks_away = about != self._year
        return np.asarray((looks_away[rows] | looks_away[others]) & (about[rows] == about[others]))

    def _surroundings(self) -> tuple[dict[str, Floats], Matrix]:
        """By row: how alike its neighbours are, at several ranks. And the closest, as a vector."""
        size, days = len(self.views), self.views.published
        alike = pair_products(self.views.gist, self.rows, self.others).astype(np.float32)
        half = csr_array((alike, (self.rows, self.others)), shape=(size, size))
        graph = csr_array(half + half.T)
        rows = by_cell(graph, np.arange(size))
        gap = np.abs(days[rows] - days[graph.indices])

        def levels(among: NDArray[np.bool_] | bool, *spans: tuple[int, int]) -> Iterator[Floats]:
            place = ranks(rows, graph.data * among, spans[-1][1])
            for first, end in spans:
                total = np.bincount(rows, graph.data * ((place >= first) & (place < end)), size)
                yield _logged(total / (end - first)).astype(np.float32)

        names = ("closest", "next closest", "tenth closest", "nearby", "closest distant", "distant")
        found = (
            *levels(True, (0, 1), (1, 5), (5, 20)),
            *levels(gap <= NEAR_DAYS, (3, 15)),
            *levels(gap > DISTANT_DAYS, (0, 2), (2, 12)),
        )
        busy = {
            "rows that week": np.log1p(np.minimum(rows_within(days, 3), _LARGE)).astype(np.float32)
        }
        return dict(zip(names, found, strict=True)) | busy, heaviest_cells(graph, _CLOSEST)


def likeness(name: str, cosines: NDArray[Any]) -> Features:
    return {name: cosines, f"{name}, logged": _logged(cosines)}


def _logged(cosines: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.log(np.maximum(cosines, 0) + 0.01))


def _by_rarity(names: Matrix, days: Integers) -> Matrix:
    """Rows whose product counts the shared names, each by how rare it is."""
    ever = np.bincount(names.indices, minlength=1)[names.indices] - 1
    uses = (ever + uses_within(names, names, days, BACKGROUND_DAYS)) / 2
    counts_half = min(RARE, max(len(days) * RARE_SHARE, 2))
    return with_values(names, (1 + (uses / counts_half) ** 2) ** -0.5)
