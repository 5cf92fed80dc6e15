from types import SimpleNamespace

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from kbuilder.events.lineage import ANCHORS, find_successors, trace_lineage, with_new_anchors


def members(events):
    """Events as strings of one-letter articles; a leading + marks a super-event."""
    rows = [(key, a, text[0] == "+") for key, text in events for a in text.lstrip("+")]
    return pl.DataFrame(rows, ["event", "article", "whole"], orient="row")


def anchored(*states):
    """The anchors of events that were asserted in each of these states in turn."""
    anchors = pl.DataFrame(schema=ANCHORS)
    for state in states:
        anchors = with_new_anchors(anchors, members(state.items()).with_columns(asserted=True))
    return anchors


def trace(old, new, *earlier):
    anchors = anchored(*earlier, old)
    after = members(enumerate(new))
    traced = trace_lineage(
        members(old.items()), after, anchors, new, set(anchors["event"]).intersection
    )
    heirs = dict(find_successors(anchors, after)["id", "successor"].rows())
    ended = old.keys() - set(traced.ids)
    successors = {one: traced.ids[heirs[one]] if one in heirs else None for one in ended}
    return SimpleNamespace(**vars(traced), successors=successors)


def test_an_id_stays_with_its_first_reports_and_not_with_those_that_joined():
    assert trace({"old": "abcdefg"}, ["ab", "cdefg"], {"old": "ab"}).ids[0] == "old"


def test_an_id_does_not_drift_by_small_steps():
    lineage = trace({"old": "bcde"}, ["ab", "cdef"], {"old": "abc"}, {"old": "abcd"})
    assert lineage.ids[0] == "old"


def test_an_id_never_leaves_the_one_report_that_it_was_first_asserted_for():
    lineage = trace({"old": "abc"}, ["a", "bc"], {"old": "a"})
    assert "old" not in lineage.ids
    assert lineage.successors == {"old": lineage.ids[1]}


def test_an_id_that_ended_comes_back_with_its_reports():
    assert trace({"big": "abcde"}, ["ab", "cde"], {"big": "cde", "small": "ab"}).ids == [
        "small",
        "big",
    ]


def test_a_story_that_dissolves_names_its_successors():
    now = members({"one": "ab", "two": "c", "three": "de", "other": "+dexy"}.items())
    found = find_successors(anchored({"story": "+abcde"}), now)
    assert found.rows() == [("story", "one", ["one", "three", "two"])]


def test_an_event_keeps_its_id_however_much_it_grows():
    assert trace({"quake": "a"}, ["abcdefgh"]).ids == ["quake"]


def test_a_merge_keeps_the_larger_id_and_redirects_the_other():
    lineage = trace({"small": "d", "large": "abc"}, ["abcd"])
    assert (lineage.ids, lineage.successors) == (["large"], {"small": "large"})


def test_a_split_leaves_the_id_with_the_larger_half():
    lineage = trace({"old": "abcde"}, ["ab", "cde"])
    assert lineage.ids[1] == "old"
    assert lineage.origins == {lineage.ids[0]: "old"}


def test_an_event_that_gains_parts_gives_its_id_to_the_whole():
    assert trace({"old": "abcd"}, ["ab", "cd", "+abcd"]).ids[2] == "old"


def test_an_absorbed_report_does_not_give_its_id_to_a_new_story():
    lineage = trace({"one": "a", "three": "bcd", "two": "ef"}, ["abcd", "ef", "+abcdef"])
    assert lineage.successors == {"one": "three"}


def test_an_event_without_reports_is_gone():
    assert trace({"kept": "a", "lost": "b"}, ["a"]).successors == {"lost": None}


def test_a_fresh_id_is_never_one_in_use():
    [first] = trace({"x": "z"}, ["a"]).ids
    assert trace({first: "z"}, ["a"]).ids != [first]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=20))
def test_every_old_id_resolves_to_an_event_that_shares_a_report(assignments):
    old, new = {}, {}
    for number, (before, after) in enumerate(assignments):
        old[str(before)] = old.get(str(before), "") + chr(97 + number)
        new[after] = new.get(after, "") + chr(97 + number)
    lineage = trace(old, list(new.values()))
    now = dict(zip(lineage.ids, new.values(), strict=True))
    assert len(now) == len(new)
    for key, articles in old.items():
        assert set(articles) & set(now[lineage.successors.get(key, key)])
