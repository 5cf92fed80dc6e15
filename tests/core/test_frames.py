import polars as pl

from kbuilder.core import frames, spill
from kbuilder.core.frames import Tally, rows_with
from kbuilder.core.spill import Spill


def test_rows_are_found_by_keys_that_the_table_may_lack():
    table = pl.DataFrame({"key": ["b", "d", "é"], "size": [1, 2, 3]})
    keys = pl.Series(["é", "a", "c", None, "b", "b", "ü"])
    assert rows_with(keys, table).rows() == [("b", 1), ("é", 3)]
    assert rows_with(keys, table.clear()).is_empty()


def test_a_tally_adds_up_whenever_it_merges(monkeypatch):
    monkeypatch.setattr(frames, "_VALUES_AT_ONCE", 1)
    tally = Tally("key")
    for number in range(20):
        tally.add(pl.DataFrame({"key": [number % 2], "uses": [number]}))
    assert sorted(tally.total().rows()) == [(0, 90), (1, 100)]


def test_a_spill_gives_back_its_items_in_any_order_and_compressed_or_not(monkeypatch):
    monkeypatch.setattr(spill, "_PLAIN_BYTES", 10)
    items = [(number, pl.DataFrame({"words": [["é"] * number, None]})) for number in range(3)]
    spilt = Spill(items[:2])
    assert spilt[0][1].equals(items[0][1])
    spilt.append(items[2])
    assert [(n, one.rows()) for n, one in spilt] == [(n, one.rows()) for n, one in items]
