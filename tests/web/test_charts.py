"""Dates in words, and where marks go."""

import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbuilder.web.charts import Axis, network, timeline
from kbuilder.web.wording import when


def event(start, end, **others):
    known = {"date_asserted": True, "date_precision": "day", "planned": False, "date_certain": True}
    dates = {"start": date.fromisoformat(start), "end": date.fromisoformat(end)}
    return {"id": start, "name": start} | known | dates | others


@pytest.mark.parametrize(
    ("dated", "words"),
    [
        (event("2010-01-12", "2010-01-12"), "12 Jan 2010"),
        (event("2010-01-12", "2010-01-14"), "12 – 14 Jan 2010"),
        (event("2010-01-12", "2011-01-12"), "12 Jan 2010 – 12 Jan 2011"),
        (event("2010-02-01", "2010-02-28", date_precision="month"), "Feb 2010"),
        (event("2010-01-12", "2010-01-12", date_asserted=False), "around 12 Jan 2010"),
        (
            event("2016-01-01", "2016-12-31", date_precision="year", planned=True),
            "planned for 2016",
        ),
    ],
)
def test_dates_are_no_more_certain_than_they_are(dated, words):
    assert when(dated) == words


@given(st.dates(), st.integers(0, 22).flatmap(lambda power: st.integers(0, 2**power)))
def test_any_period_gets_a_few_ticks_in_order(first, days):
    last = date.fromordinal(min(first.toordinal() + days, date.max.toordinal()))
    axis = Axis(first, last)
    places = [tick.x for tick in axis.ticks()]
    assert 1 <= len(places) <= 7
    assert places == sorted(set(places))
    assert 0 <= axis.x(first) <= axis.x(last) <= 100


def test_curves_join_only_the_rows_shown():
    events = [event("2010-01-01", "2010-01-01"), event("2010-01-09", "2010-01-09")]
    chart = timeline(events, [("2010-01-01", "2010-01-09"), ("2010-01-09", "elsewhere")])
    first, second = chart.rows
    [curve] = chart.curves
    x, y, *_, end_x, end_y = map(float, re.findall(r"[\d.]+", curve))
    assert (x, int(y), end_x, int(end_y)) == (first.start, 0, second.start, 1)
    assert (first.after, second.after) == ([], ["2010-01-01"])


@pytest.mark.parametrize("size", [1, 2, 5, 12])
def test_no_two_labels_share_a_line_on_one_side(size):
    graph = network(
        {"id": "middle", "name": "M"},
        [({"id": str(n), "name": "A long name " * n}, n + 1) for n in range(size)],
        [],
    )
    assert len({(node.x > 50, node.y) for node in graph.ring}) == size
    assert all(0 < node.y < graph.height and 15 < node.x < 85 for node in graph.ring)
