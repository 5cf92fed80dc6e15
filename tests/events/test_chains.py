from datetime import date, timedelta

import networkx as nx
import polars as pl
from events.told import report, told
from hypothesis import given
from hypothesis import strategies as st

from kbuilder.core.graphs import reconnect
from kbuilder.events.chains import LOOK_BACK, chain_events
from kbuilder.events.dating import date_events


def chained(reports, wholes=None):
    if wholes is None:
        wholes = {"story": list(dict.fromkeys(row["event"] for row in reports))}
    corpus, hierarchy, number = told(reports, wholes)
    links = chain_events(corpus, hierarchy, date_events(corpus, hierarchy))
    events = list(number)
    return {(events[earlier], events[later]) for earlier, later in links.rows()}


def test_events_are_ordered_by_when_they_happened_though_their_reports_overlap():
    reports = [
        report("arrest", "2010-01-13", "Police arrested the Oslo robber on Wednesday."),
        report("robbery", "2010-01-14", "The Oslo robber raided a bank on Monday."),
        report("robbery", "2010-01-16", "The Oslo robber took millions on Monday."),
        report("charge", "2010-01-15", "A court charged the Oslo robber on Friday."),
    ]
    assert chained(reports) == {("robbery", "arrest"), ("arrest", "charge")}


def test_a_chain_branches_where_its_story_does():
    reports = [
        report(
            "quake", "2011-03-11", "Japan quake floods reactor, wrecks towns, strands survivors."
        ),
        report("leak", "2011-03-14", "Japan reactor leaks radiation as cooling pumps fail."),
        report("aid", "2011-03-18", "Japan survivors in towns get blankets, food and shelters."),
        report("melt", "2011-03-25", "Japan reactor melts, radiation rises, cooling pumps arrive."),
        report("homes", "2011-04-02", "Japan survivors leave shelters, blankets and towns."),
    ]
    assert chained(reports) == {
        ("quake", "leak"),
        ("leak", "melt"),
        ("quake", "aid"),
        ("aid", "homes"),
    }


def test_events_of_different_stories_are_not_chained():
    reports = [report(n, f"2010-01-1{n}", "A gunman opened fire in a bar.") for n in range(5)]
    assert chained(reports, {"a": [0, 2], "b": [1, 3]}) == {(0, 2), (1, 3)}
    assert chained(reports, {}) == set()


def test_an_unknown_order_is_not_asserted():
    reports = [
        report("vague", "2010-02-20", "The Oslo bank closed branches in January."),
        report("a", "2010-01-15", "The Oslo bank fired its chief."),
        report("b", "2010-01-15", "The Oslo bank lost a lawsuit."),
        report("plan", "2010-01-16", "The Oslo bank will sell shares on February 22."),
        report("last", "2010-03-01", "The Oslo bank failed."),
    ]
    assert chained(reports) == {
        (earlier, later) for earlier in ("vague", "a", "b") for later in ("plan", "last")
    }


def test_a_long_story_is_one_chain():
    count = 2 * LOOK_BACK + 10
    days = (str(date(2010, 1, 1) + timedelta(n)) for n in range(count))
    reports = [report(n, day, "The siege of the city goes on.") for n, day in enumerate(days)]
    assert chained(reports) == {(n, n + 1) for n in range(count - 1)}


NODES = st.sampled_from("abcdefghi")


@given(st.sets(st.tuples(NODES, NODES), max_size=25), st.sets(NODES))
def test_reconnect_is_the_reduction_of_what_kept_events_reach(pairs, kept):
    links = [(max(pair), min(pair)) for pair in sorted(pairs) if pair[0] != pair[1]]
    frame = pl.DataFrame(links, {"earlier": pl.String, "later": pl.String}, orient="row")
    reached = nx.transitive_closure_dag(nx.DiGraph(links)).subgraph(kept)
    assert reconnect(frame, kept).rows() == sorted(nx.transitive_reduction(reached).edges)
