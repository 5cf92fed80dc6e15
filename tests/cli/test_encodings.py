"""No locale, terminal or argument gives a traceback, or changes what is stored and exported."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
NAME = "Łódź café 火山"
UNDECODABLE = os.fsdecode(b"caf\xe9")


def run(*arguments, status=0, **variables):
    command = [sys.executable, "-m", "kbuilder", *arguments]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True)
    assert done.returncode == status and b"Traceback" not in done.stderr, done.stderr
    return done.stderr if status else done.stdout


@pytest.fixture
def event(built_example):
    shutil.copytree(built_example, "kb")
    return json.loads(run("events", "--json"))[0]["id"]


@pytest.mark.parametrize("variables", [ASCII_LOCALE, {"PYTHONIOENCODING": "cp1252"}])
def test_text_survives_a_narrow_encoding(event, variables):
    run("rename", event, NAME, **variables)
    assert rb"\u706b" in run("events", **variables)
    assert json.loads(run("show", event, "--json", **variables))["name"] == NAME
    assert NAME.encode() in run("export", **variables)


@pytest.mark.parametrize(
    "arguments",
    [
        ("rename", "e1", UNDECODABLE),
        ("entities", "--search", UNDECODABLE),
        ("entities", "block", "Haiti", UNDECODABLE),
        ("cypher", f"RETURN '{UNDECODABLE}'"),
        ("cypher", "RETURN $a", "-p", r'a=["\ud800"]'),
    ],
)
def test_an_argument_that_is_no_text_is_refused(arguments):
    [line] = run(*arguments, status=1).splitlines()
    assert b"is not valid text" in line


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_paths_may_hold_any_bytes(event):
    Path(UNDECODABLE).mkdir()
    store, listed = f"{UNDECODABLE}/kb", Path(f"{UNDECODABLE}.csv")
    listed.write_text("name\nHaiti\n")
    run("copy", "--to", store)
    assert rb"caf\udce9" in run("status", "--store", store)
    query = "MATCH (a:Article) RETURN count(a) AS n"
    rows = run("cypher", query, "--json", "--store", store, TMPDIR=UNDECODABLE)
    assert json.loads(rows) == [{"n": 100}]
    assert run("sparql", "ASK { ?s ?p ?o }", "--store", store) == b"true\n"
    run("entities", "load", listed)
    run("entities", "unload", listed)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, paths are always Unicode")
def test_a_path_that_the_locale_cannot_hold_is_explained():
    Path("kbuilder.toml").write_text('store = "火山"', encoding="utf-8")
    Path("news.csv").write_text("date,title\n2011-08-01,Honey fair opens\n")
    assert b"UTF-8 locale" in run("ingest", "news.csv", status=1, **ASCII_LOCALE)
