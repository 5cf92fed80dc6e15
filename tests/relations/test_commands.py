import json
from pathlib import Path

import pytest
from relations.newsroom import FLOOD, SIEGE, TREATY, add, background, build, week
from typer.testing import CliRunner

from kbuilder.cli.drawing import draw_profile
from kbuilder.cli.relations import app
from kbuilder.errors import KBuilderError
from kbuilder.options import ReadOptions
from kbuilder.pipeline.attention import ingest_attention
from kbuilder.store.changes import Changes
from kbuilder.store.schema import EVENT


@pytest.fixture
def run(store, location):
    add(store, background() + SIEGE + TREATY + FLOOD)
    build(store)

    def run(*arguments):
        result = CliRunner().invoke(app, [*arguments, "--store", location], catch_exceptions=False)
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return run


def test_relations_by_entity_pair_and_period(run):
    def listed(*arguments):
        return [
            (found["first"]["name"], found["second"]["name"], found["events"][0]["id"])
            for found in run("relations", *arguments, "--json")
        ]

    assert len(listed()) == 5
    assert listed("--limit", "1") == [("Avalon", "Camelot", "flood")]
    assert listed("dunwich") == [("Dunwich", "Avalon", "flood"), ("Dunwich", "Camelot", "flood")]
    assert [found[2] for found in listed("Brigadoon", "Avalon")] == ["siege", "treaty"]
    assert listed("Avalon", "--since", "2021-07") == [("Avalon", "Brigadoon", "treaty")]
    assert "siege  The siege" in run("relations", "--until", "2021-03-15")
    assert "No relation" in run("relations", "Erewhon")
    with pytest.raises(KBuilderError, match="Did you mean Avalon"):
        run("relations", "Avallon")


def test_clusters_come_most_popular_first(run):
    flood, *others = run("clusters", "--json")
    assert [member["name"] for member in flood["entities"]] == ["Avalon", "Camelot", "Dunwich"]
    assert [event["id"] for event in flood["events"]] == ["flood"]
    assert run("clusters", "Brigadoon", "--json") == others
    assert "Avalon, Camelot, Dunwich" in run("clusters", "--since", "2021-05", "--until", "2021-05")


def test_an_entity_has_its_profile_peaks_events_and_relations(run):
    avalon = run("entity", "avalon", "--json")
    counts = [window["count"] for window in avalon["profiles"][0]["windows"]]
    assert (len(counts), counts[10], counts[20], sum(counts)) == (40, 3, 6, 12)
    assert [peak["start_date"] for peak in avalon["peaks"]] == [str(week(n)) for n in (10, 20, 30)]
    assert [event["id"] for event in avalon["events"]] == ["flood", "siege", "treaty"]
    drawn = run("entity", "Avalon")
    assert "─" * 10 + "▲" + "─" * 9 + "▲" in drawn
    assert "Avalon – Brigadoon" in drawn
    assert "─▲" not in run("entity", "Avalon", "--since", "2030")


def test_hidden_events_are_not_shown(run, store):
    changes = Changes()
    changes.put(EVENT, store.read(EVENT, where={"id": ["flood"]}).with_columns(hidden=True))
    with store.writing():
        store.commit(changes)
    for arguments in (["relations"], ["clusters"], ["entity", "Avalon"]):
        assert "The flood" not in run(*arguments)
        assert "The siege" in run(*arguments)


def test_a_series_of_attention_is_listed_drawn_and_forgotten(run, store):
    for name in ("page-views-1.csv", "trends.csv"):
        Path(name).write_text(f"date,entity,count\n{week(1)},Avalon,1200\n{week(1)},Oz,5\n")
        ingest_attention(store, name, ReadOptions())
    assert "Page views per week" in run("entity", "Avalon")
    assert "trends" in run("attention")
    [left] = run("attention", "--forget", "page views", "--json")
    assert (left["series"], left["days"], left["counts"]) == ("trends", 1, 2)
    with pytest.raises(KBuilderError, match="No series is called page views"):
        run("attention", "--forget", "page views")


def test_a_chart_leaves_gaps_blank_and_fits_its_width():
    def windows(counts):
        return [
            {"start_date": week(n), "end_date": week(n, 6), "count": count}
            for n, count in enumerate(counts)
            if count is not None
        ]

    short = windows([0, 1, None, 8])
    assert [line[12:] for line in draw_profile(short, short[-1:], 80)[:5]] == [
        "   █",
        "   █",
        "   █",
        " ▄ █",
        "── ▲",
    ]
    assert max(map(len, draw_profile(windows([1] * 999), [], 80))) <= 80
