"""What holds for every format, and how the output file is written."""

import gzip
import os
import stat
import sys
from dataclasses import replace

import pytest
from export.sample import SAMPLE, write

from kbuilder.errors import KBuilderError
from kbuilder.pipeline import extract
from kbuilder.pipeline.export import ALL_EVENTS, FORMATS, export
from kbuilder.settings import Settings
from kbuilder.store import open_store

EVERYTHING = replace(ALL_EVENTS, text=True, mentions=True)


def test_bytes_depend_on_neither_store_nor_batching(store, exported, monkeypatch):
    expected = {format: exported(format, EVERYTHING) for format in FORMATS}
    write(store, {table: rows[::-1] for table, rows in SAMPLE.items()})
    monkeypatch.setattr(extract, "BATCH", 3)
    assert {format: exported(format, EVERYTHING, store) for format in FORMATS} == expected


@pytest.mark.parametrize("format", FORMATS)
def test_a_hidden_event_leaves_no_trace(exported, format):
    content = exported(format, EVERYTHING)
    for trace in (b"secret", b"Withheld", b"Informer", b"/s1", b'"s1"'):
        assert trace not in content


@pytest.mark.parametrize("format", FORMATS)
def test_article_text_is_left_out_unless_asked_for(exported, format):
    texts = (b"Body of q1", b"It struck on Tuesday")
    assert not any(text in exported(format) for text in texts)
    assert any(text in exported(format, EVERYTHING) for text in texts)


def test_a_failed_export_keeps_the_old_file(sample, tmp_path, monkeypatch):
    def full_disk(self):
        raise OSError(28, "No space left on device")

    (tmp_path / "events.ttl").write_text("old")
    monkeypatch.setattr(extract.Extract, "builds", full_disk)
    monkeypatch.setattr(extract.Extract, "withdrawn", full_disk)
    with pytest.raises(KBuilderError, match="No space left"):
        export(sample, Settings(), output="events.ttl")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("events.ttl", "old")]


def test_a_mistyped_store_does_not_empty_the_old_file(tmp_path):
    (tmp_path / "events.ttl").write_text("old")
    with pytest.raises(KBuilderError, match="kbuilder build"):
        export(open_store("nowhere"), Settings(), output="events.ttl")
    assert (tmp_path / "events.ttl").read_text() == "old"


def test_links_and_permissions_outlast_an_export(sample, tmp_path):
    (tmp_path / "private.nt").touch(0o600)
    (tmp_path / "link.nt").symlink_to("private.nt")
    export(sample, Settings(), output="link.nt")
    assert (tmp_path / "link.nt").is_symlink()
    assert stat.S_IMODE((tmp_path / "private.nt").stat().st_mode) == 0o600
    assert b"Quake hits Haiti" in (tmp_path / "private.nt").read_bytes()


def test_a_pipe_is_written_to(sample, tmp_path):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        export(sample, Settings(), "csv", "pipe")
        assert b"Quake hits Haiti" in reader.read()
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("format", FORMATS)
def test_a_terminal_gets_no_escape_code(sample, capsys, monkeypatch, format):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    export(sample, Settings(), format)
    shown = capsys.readouterr().out
    assert "😀" in shown
    assert not {"\x1b", "\x85"} & set(shown)


def test_the_name_gives_the_format_and_compression(command, exported, tmp_path):
    for name in ("one.nt.gz", "two.nt.gz"):
        command("export", "--all", "-o", name)
    packed = (tmp_path / "one.nt.gz").read_bytes()
    assert packed == (tmp_path / "two.nt.gz").read_bytes()
    assert gzip.decompress(packed) == exported("N-Triples")


def test_the_command_filters_and_prints(command):
    lines = command("export", "-f", "jsonl", "--since", "2010", "--type", "election").splitlines()
    assert len(lines) == 1
    assert "Haiti to vote" in lines[0]
    assert "Rumour" not in command("export")
    assert "Rumour" in command("export", "--min-confidence", "0.1")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-f", "pdf"], "one of turtle"),
        (["-o", "events.txt"], "does not tell the format"),
        (["-o", "missing/events.ttl"], "Cannot write"),
        (["-f", "turtle", "-o", "."], "Cannot write"),
        (["--profile", "cyc"], "Choose from yago45"),
        (["--base-iri", "my kb"], "not an absolute IRI"),
    ],
)
def test_mistakes_are_named(command, arguments, message):
    with pytest.raises(KBuilderError, match=message):
        command("export", *arguments)
