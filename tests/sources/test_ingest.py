import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import psutil
import pytest
from joblib import cpu_count
from sources.news import NOTICE, ROWS, as_csv, as_json_lines, saved
from typer.testing import CliRunner

from kbuilder.cli import app
from kbuilder.core.disk_list import DiskList
from kbuilder.core.workers import in_processes
from kbuilder.errors import KBuilderError
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.pipeline import annotations
from kbuilder.pipeline.articles import bundling, head_start, writing
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ANNOTATION, ARTICLE, ENTITY, IDENTITY, PENDING, UNLINKED

NUMBERED = [row | {"id": str(number)} for number, row in enumerate(ROWS)]


@pytest.fixture
def annotated(monkeypatch):
    """The titles that have been annotated."""
    titles, annotate = [], annotations.annotate

    def spy(batch):
        titles.extend(article.title for article in batch)
        return annotate(batch)

    monkeypatch.setattr(annotations, "annotate", spy)
    return titles


def test_only_new_and_corrected_articles_are_annotated_and_marked(ingest, store, annotated):
    ingest(NUMBERED)
    assert [store.count(table) for table in (ANNOTATION, PENDING, UNLINKED)] == [3, 3, 3]
    changes = Changes()
    for table in (PENDING, UNLINKED):
        changes.delete(table, store.read(table))
    with store.writing():
        store.commit(changes)
    annotated.clear()

    report = ingest([NUMBERED[0], NUMBERED[1] | {"text": "Costs fell."}, NUMBERED[2] | {"n": 1}])
    assert (report.new, report.updated, report.unchanged) == (0, 2, 1)
    assert annotated == [ROWS[1]["title"]]
    assert [store.read(table)["id"].to_list() for table in (PENDING, UNLINKED)] == [["1"], ["1"]]
    assert "fell" in store.read(ANNOTATION)["words"][1]


def test_an_interrupted_ingest_resumes(ingest, store, annotated, monkeypatch):
    commit = store.commit

    def commit_and_stop(changes):
        commit(changes)
        raise KeyboardInterrupt

    monkeypatch.setattr(writing, "BATCH_ARTICLES", 2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(store, "commit", commit_and_stop)
        ingest(ROWS)
    annotated.clear()
    report = ingest(ROWS)
    assert (report.new, report.unchanged, annotated) == (1, 2, [ROWS[2]["title"]])


def test_a_file_refused_at_its_last_row_leaves_the_store_unchanged(ingest, store, monkeypatch):
    monkeypatch.setattr(writing, "BATCH_ARTICLES", 1)
    ambiguous = saved(as_csv([*ROWS, ROWS[0] | {"date": "01/02/2010"}]), "late.csv")
    with pytest.raises(KBuilderError, match="--date-order"):
        ingest([saved(as_json_lines()), ambiguous])
    assert store.count(ARTICLE) == 0


def test_a_bad_file_in_a_folder_is_skipped_whole(ingest, store):
    saved(as_csv([ROWS[0], ROWS[1] | {"date": "01/02/2010"}]), "news/a.csv")
    saved(as_csv(ROWS[2:]), "news/b.csv")
    [failure] = ingest("news").failures
    assert "a.csv" in failure
    assert store.read(ARTICLE)["title"].to_list() == [ROWS[2]["title"]]


def test_a_disk_list_is_read_in_any_order_and_cut_anywhere():
    items = DiskList()
    for number in range(1000):
        items.append(number)
    assert [items[number] for number in range(999, -1, -37)] == [*range(999, -1, -37)]
    items.cut(70)
    for number in range(100):
        items.append(-number)
    assert list(items) == [*range(70), *range(0, -100, -1)]


def test_a_new_row_reads_few_stored_ones_however_many_share_its_id(ingest, store):
    def row(number):
        return {"id": 1, "title": f"The {number}", "text": f"Of {number}.", "date": "2010-01-13"}

    ingest([[row(number)] for number in range(50)])
    scan, rows_read = store.scan, []

    def counting(table, *arguments):
        for batch in scan(table, *arguments):
            rows_read.extend([table] * batch.height)
            yield batch

    store.scan = counting
    assert ingest([row(50)]).new == 1
    assert (rows_read.count(IDENTITY), rows_read.count(ARTICLE)) == (0, 1)  # the holder of id 1


def test_workers_give_the_same_annotations(monkeypatch):
    unread = [
        annotations.Unread(row["title"], row["text"], date(2010, 1, 13), "", "") for row in ROWS
    ]
    monkeypatch.setattr(annotations, "TASK_ARTICLES", 2)
    in_workers = annotations.start_annotating(unread, in_parallel=True)
    assert list(in_workers) == annotations.annotate(unread)


def tangled_files():
    """Three files with corrections, repeats, a notice, a front page and the same row numbers."""

    def row(number):
        return {
            "id": number % 60,
            "title": f"Ferry {number} reaches pier {number + 500}",
            "text": f"Ferry {number} reached its pier." if number % 4 else NOTICE,
            "url": f"example.org/ferry-{number}" if number % 3 else "example.org",
            "date": date(2012, 1, 1) + timedelta(number),
        }

    later = [row(number) for number in range(60, 120)]
    later[57] |= {"text": row(1)["text"]}  # this ties it to a row far before the first with its id
    corrected = [row(n) | {"text": f"Ferry {n} reached its pier late."} for n in range(59, 0, -7)]
    return [[row(number) for number in range(60)], later, [*corrected, row(2), row(4)]]


@pytest.mark.parametrize("stored", [0, 30], ids=["first ingest", "later ingest"])
def test_matching_in_bundles_stores_what_matching_at_once_does(tmp_path, monkeypatch, stored):
    def ingested(name):
        with KnowledgeBase(tmp_path / name) as kb:
            kb.ingest([tangled_files()[0][:stored]])
            return kb.ingest(tangled_files()), *(
                kb.store.read(t).rows() for t in (ARTICLE, IDENTITY)
            )

    monkeypatch.setattr("kbuilder.pipeline.build.links.link_new_articles", lambda *_: None)
    at_once = ingested("at once")
    for name, value in {"BUNDLE_ROWS": 5, "_CROWD": 8, "_SAMPLE": 4}.items():
        monkeypatch.setattr(bundling, name, value)
    assert ingested("in bundles") == at_once
    assert len(at_once[1]) == 120


@pytest.mark.skipif(cpu_count() < 2, reason="needs two cores")
def test_a_head_start_on_wrong_guesses_changes_nothing_and_leaves_no_worker(
    ingest, store, monkeypatch
):
    monkeypatch.setattr(annotations, "_WORTH_WORKERS", 0)
    monkeypatch.setattr(head_start, "TASK_ARTICLES", 8)

    def rows(name, last_date):
        text = "The ferry sank on Monday."
        dates = ["01/02/2010"] * 40 + [last_date]
        return as_csv(
            [{"title": f"{name} {n}", "text": text, "date": d} for n, d in enumerate(dates)]
        )

    saved(rows("Refused", "01/02/2010"), "news/a.csv")
    saved(rows("Month first", "01/13/2010"), "news/b.csv")
    saved(rows("Day first", "13/01/2010"), "news/c.csv")
    assert ingest("news").new == 82
    articles = store.read(ARTICLE, ["title", "text", "published", "source", "language"])
    expected = ANNOTATION.frame(annotations.annotate(articles.rows())).drop("id")
    assert store.read(ANNOTATION).drop("id").equals(expected)
    assert not [one for one in psutil.Process().children() if "popen_loky" in str(one.cmdline())]


@pytest.mark.skipif(sys.platform != "linux" or cpu_count() < 2, reason="needs /proc and two cores")
def test_workers_die_with_a_parent_that_is_killed():
    script = (
        "import os, time; from kbuilder.core.workers import in_processes;"
        "print(next(in_processes(os.getpid, [(), ()])), flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = Path(f"/proc/{int(parent.stdout.readline())}/stat")
        parent.kill()

    def running():
        with suppress(OSError):
            return ") Z " not in worker.read_text()

    for _ in range(300):
        if running():
            time.sleep(0.1)
    assert not running()


@pytest.mark.skipif(cpu_count() < 2, reason="needs two cores")
def test_a_worker_that_dies_is_an_error_that_says_what_to_do():
    with pytest.raises(KBuilderError, match="run the command again"):
        list(in_processes(os._exit, [(1,), (1,)]))


def test_the_python_api_takes_dicts_and_links_their_names(location):
    text = "Rescuers reached Haiti on Wednesday. The government of Haiti asked for help."
    with KnowledgeBase(location) as kb:
        assert kb.ingest(row | {"text": text} for row in ROWS).new == 3
        assert "Haiti" in kb.store.read(ENTITY)["name"]
        assert kb.store.count(UNLINKED) == 0


def test_the_command_counts_and_writes_the_rejected_rows(unlinked):
    rows = [*ROWS, ROWS[2] | {"title": "Erdbeben erschüttert Haiti"}, ROWS[0] | {"date": "soon"}]
    arguments = ["ingest", "-", "--rejected", "bad.jsonl", "--column", "date=DATE"]
    result = CliRunner().invoke(app, arguments, input=as_json_lines(rows))
    assert "4 new, 0 updated, 0 unchanged, 1 rejected" in result.stdout
    assert "1 in other languages than English (de 1)" in result.stdout
    assert "standard input, line 5: 'soon' is not a date" in result.stderr
    written = json.loads(Path("bad.jsonl").read_text())
    assert (written["file"], written["line"], written["row"]) == ("standard input", 5, rows[4])

    again = CliRunner().invoke(app, [*arguments, "--json"], input=as_json_lines(rows))
    assert json.loads(again.stdout)["unchanged"] == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv does not exist"),
        (["--attention", "views.csv"], "views.csv does not exist"),
        (["--rejected", "news.csv"], "would overwrite"),
        (["--column", "when=date"], "not one of"),
        (["--column", "date"], "FIELD=NAME"),
        (["--timezone", "Mars"], "not known"),
        (["--encoding", "klingon"], "not known"),
        (["ftp://example.org/news.csv"], "only http"),
    ],
)
def test_a_mistake_gives_one_line_and_creates_no_store(arguments, message):
    saved(as_csv(), "news.csv")
    result = CliRunner().invoke(app, ["ingest", "news.csv", *arguments])
    assert isinstance(result.exception, KBuilderError)
    assert message in str(result.exception)
    assert not Path("kb").exists()
    assert Path("news.csv").read_text(encoding="utf-8") == as_csv()
