"""The main job and its upkeep, as typed."""

import io
import json
import shutil
import sys
from pathlib import Path

import pytest

from kbuilder.cli import main


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["kbuilder", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        output = capsys.readouterr()
        assert (ended.value.code or 0) == status, output.err
        return output.out if status == 0 else output.err + output.out

    return run


@pytest.fixture
def kb(built_example):
    shutil.copytree(built_example, "kb")


def test_build_prints_typed_dated_chained_events(run, kb):
    printed = run("build")
    assert all(text in printed for text in ("Haiti earthquake", "2010-01-12", "  → "))


def test_events_filters(run, example, location):
    def names(*filters):
        return [
            e["name"] for e in json.loads(run("--store", location, "events", "--json", *filters))
        ]

    assert "2010 Haiti earthquake" in names("haiti", "quake")
    assert names("EYJAFJALLAJOKULL") == names("Eyjafjallajökull") != []
    quakes = " ".join(names("--type", "earthquake", "--since", "2010-02", "--until", "2010-02"))
    assert "Chile" in quakes and "Japan" not in quakes
    in_chile = " ".join(names("--type", "natural phenomenon", "--entity", "chile"))
    assert "earthquake" in in_chile and "miners" not in in_chile and "Japan" not in in_chile
    assert set(names("--all", "--limit", "0")) >= set(names("--limit", "0"))


def test_show_follows_an_old_id_and_prints_names_as_text(run, kb):
    first, second = json.loads(run("events", "--json", "--sort", "date", "--all"))[:2]
    run("merge", first["id"], second["id"])
    run("rename", first["id"], "[bold]Loud\x1b[31m")
    for event in (first, second):
        assert "[bold]Loud [31m" in run("show", event["id"])
    assert "merged into" in run("diff")
    assert "Rename" in run("edits")


def test_a_dry_run_with_a_source_stores_nothing(run, kb):
    Path("more.csv").write_text("date,title\n2011-08-01,Honey fair opens in Ljubljana\n")
    assert "Honey fair" in run("build", "more.csv", "--dry-run")
    assert json.loads(run("status", "--json"))["articles"] == 100


def test_reset_asks_first(run, kb, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\n"))
    run("reset", status=1)
    assert "100" in run("status")
    run("reset", "--yes")
    assert "no articles" in run("status")


def test_flags_beat_variables_which_beat_the_file(run, monkeypatch):
    Path("kbuilder.toml").write_text('store = "from-file"')
    assert "from-file" in run("status")
    monkeypatch.setenv("KBUILDER_STORE", "from-variable")
    assert "from-variable" in run("status")
    assert "from-flag" in run("status", "--store", "from-flag")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_mistake_in_the_settings_file_is_named(run, encoding):
    Path("kbuilder.toml").write_text("windw_days = 3\n", encoding=encoding)
    assert "windw_days" in run("status", status=1)


@pytest.mark.parametrize(
    "arguments",
    [
        ("build",),
        ("build", "absent.csv"),
        ("events",),
        ("export", "--output", "x.ttl"),
        ("rename", "e1", "Name"),
        ("undo", "1"),
        ("retract", "1"),
        ("copy", "--to", "other"),
    ],
)
def test_an_expected_failure_is_one_line_and_creates_nothing(run, arguments):
    [line] = run(*arguments, status=1).splitlines()
    assert line.startswith("Error: ")
    assert not list(Path().iterdir())


def test_review_takes_one_key_for_each_decision(run, kb, monkeypatch):
    queue = json.loads(run("review", "--json"))
    place = next(
        n for n, one in enumerate(queue) if sum(f["about"] == "part" for f in one["facts"]) > 2
    )
    story, second, third = queue[place : place + 3]
    keys = dict(zip("123456789bcdefghijklmnoptvwxyz", story["facts"], strict=False))
    part = next(key for key, fact in keys.items() if fact["about"] == "part")
    monkeypatch.setattr(sys, "stdin", io.StringIO("s" * place + f"{part}a?rus\nR"))
    assert story["evidence"][0]["title"] in run("review")
    shown = [json.loads(run("show", one["id"], "--json")) for one in (story, second, third)]
    assert [one["review"] for one in shown] == ["accepted", None, "rejected"]
    assert keys[part]["key"].removeprefix("part:") not in [one["id"] for one in shown[0]["parts"]]


def test_a_decision_is_logged_with_its_note_and_shows_in_diff_and_delta(run, kb):
    [quake] = json.loads(run("events", "haiti", "--limit", "1", "--json"))
    run("set", quake["id"], "--place", "Chile", "--note", "[bold]a test")
    run("accept", quake["id"], "place")
    assert "[bold]a test" in run("edits")
    assert "place: – → Chile" in run("diff", "--since", "1", "--entity", "Chile")
    assert '"given"' in run("export", "--approved", "--changes-since", "1")
    assert "no asserted subject" in run("reject", quake["id"], "subject", status=1)
