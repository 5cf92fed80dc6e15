"""A backup opens from read-only storage, and restores over whatever is left of a store."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from store.folders import (
    COUNT_ARTICLES,
    KBUILDER,
    contents,
    die_after,
    everything,
    files_holding,
    obeying_modes,
)

from kbuilder import KBuilderError, KnowledgeBase
from kbuilder.store import open_store
from kbuilder.store.protocol import StoreBusyError

RECORD, LOG, INDEX = (Path(f"kb/kbuilder.sqlite{end}") for end in ("", "-wal", "-shm"))
ADD_ONE = "kb.ingest([{'date': '2011-08-01', 'title': 'Quillon honey fair opens'}])"


def run(*arguments):
    return subprocess.run(obeying_modes(*KBUILDER, *arguments), capture_output=True, text=True)


def answer(*arguments):
    done = run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def set_format(version):
    with closing(sqlite3.connect(RECORD)) as db:
        db.execute(f"PRAGMA user_version = {version}")


@pytest.fixture
def protect(folder):
    def protect(on=True):
        for path in (folder, *folder.iterdir()):
            path.chmod(path.stat().st_mode & ~0o222 if on else path.stat().st_mode | 0o200)

    yield protect
    protect(False)


@pytest.mark.parametrize("state", ["closed", "log", "log and index", "format 1"])
def test_a_read_only_backup_answers_and_stays_as_it_is(folder, protect, state):
    if "log" in state:
        die_after(ADD_ONE)
    if state == "log":
        INDEX.unlink()
    if state == "format 1":
        set_format(1)
    protect()
    before, articles = contents(folder), 101 if "log" in state else 100
    assert answer("cypher", COUNT_ARTICLES) == [{"n": articles}]
    assert answer("sparql", "ASK { ?event a schema:Event }")["boolean"]
    assert "changes" in answer("build", "--dry-run")
    assert run("copy", "--to", "restored").returncode == 0
    assert answer("status", "--store", "restored")["articles"] == articles
    [refusal] = run("reset", "--yes").stderr.splitlines()
    assert "it is read-only" in refusal
    assert contents(folder) == before


def test_a_protected_file_in_a_writable_folder_gets_no_companions(folder):
    RECORD.chmod(0o444)
    before = contents(folder)
    assert answer("status")["articles"] == 100
    assert contents(folder) == before


def test_a_reader_who_cannot_write_sees_what_the_owner_commits(folder, protect):
    program = (
        "import kbuilder\nkb = kbuilder.KnowledgeBase('kb')\n"
        "for _ in range(2): print(kb.status()['articles'], flush=True); input()"
    )
    protect()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(obeying_modes(sys.executable, "-c", program), **pipes) as reader:
        assert reader.stdout.readline() == "100\n"
        protect(False)
        with KnowledgeBase(folder) as kb:
            kb.retract("news-001")
        protect()
        assert reader.communicate("\n\n")[0] == "99\n"


def overwrite(offset, size):
    with RECORD.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xa5" * size)


def leave_log_of_another_file():
    die_after("kb.retract('news-001'); kb.ingest([{'date': '2011-09-01', 'title': 'Quillon'}])")
    log = LOG.read_bytes()
    with KnowledgeBase("kb") as kb:
        kb.retract(source="Example Wire")
    LOG.write_bytes(log)


DAMAGES = {
    "none": lambda: None,
    "garbage": lambda: RECORD.write_bytes(b"Quillon " * 9_000),
    "emptied": lambda: RECORD.write_bytes(b""),
    "truncated": lambda: os.truncate(RECORD, 50_001),
    "header": lambda: overwrite(16, 12),
    "schema": lambda: overwrite(100, 3_000),
    "pages": lambda: overwrite(RECORD.stat().st_size // 3, 80_000),
    "stale log": leave_log_of_another_file,
    "garbage log": lambda: LOG.write_bytes(b"Quillon " * 9_000),
    "garbage and log": lambda: (die_after(ADD_ONE.replace("08", "07")), overwrite(0, 9_000)),
    "only a log": lambda: (die_after(ADD_ONE.replace("08", "07")), RECORD.unlink()),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_backup_restores_over_damage(folder, built_example, damage):
    with KnowledgeBase(folder) as kb:
        kb.ingest([{"date": "2011-10-01", "title": "Quillon regatta is called off"}])
    DAMAGES[damage]()
    with KnowledgeBase(built_example) as backup:
        backup.copy_to(folder, overwrite=True)
    assert files_holding(folder, "Quillon") == []
    files = sorted(path.name for path in folder.rglob("*") if path.is_file())
    assert files in (["kbuilder.sqlite", "writer.lock"], ["kbuilder.sqlite", "lock", "writer.lock"])
    with closing(sqlite3.connect(RECORD)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA journal_mode").fetchall() == [("wal",)]
    assert everything(folder) == everything(built_example)


@pytest.mark.parametrize("damage", ["none", "truncated"])
def test_an_open_knowledge_base_follows_a_restore(folder, built_example, damage):
    with KnowledgeBase(folder) as kb, KnowledgeBase(built_example) as backup:
        kb.retract("news-001")
        DAMAGES[damage]()
        backup.copy_to(folder, overwrite=True)
        assert kb.status()["articles"] == 100
        kb.retract("news-002", "news-003")
    assert answer("status")["articles"] == 98


def test_a_damaged_backup_destroys_nothing(folder, built_example):
    shutil.copytree(built_example, "good")
    DAMAGES["pages"]()
    with pytest.raises(KBuilderError, match="store in kb"), KnowledgeBase(folder) as backup:
        backup.copy_to("good", overwrite=True)
    assert not Path("good/kbuilder-draft").exists()
    assert everything("good") == everything(built_example)


def test_a_restore_respects_a_writer_and_a_newer_format(folder, built_example):
    with KnowledgeBase(built_example) as backup:
        with closing(open_store("kb")) as rival, rival.writing(), pytest.raises(StoreBusyError):
            backup.copy_to(folder, overwrite=True)
        set_format(99)
        with pytest.raises(KBuilderError, match="format 99"):
            backup.copy_to(folder, overwrite=True)


def test_a_store_may_be_copied_onto_itself(folder, built_example):
    with KnowledgeBase(folder) as kb:
        kb.copy_to(folder, overwrite=True)
    assert everything(folder) == everything(built_example)
