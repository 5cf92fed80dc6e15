"""Telling a file's format from its first bytes, whatever it is called."""

import json
import re
import zipfile
from pathlib import Path

from kbuilder.errors import KBuilderError
from kbuilder.options import Format
from kbuilder.sources.opening import Input

_HEAD = 1 << 18  # characters
_PROLOGUE = re.compile(r"(?:\s+|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_ROOT = re.compile(r"<(?:\w+:)?(rss|feed|RDF|mediawiki)[\s>]")
_HTML = re.compile(r"<(!doctype\s+html|html|head|body|meta|title|article|div)\b", re.IGNORECASE)
_JSON = re.compile(r"\s*(\{\s*[\"}]|\[\s*[\[{\]])")
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx or CSV",
    b"%PDF": "a PDF. Put its text in a table with a date column",
    b"SQLite format": "an SQLite database. Export its articles as CSV",
}


def is_archive(path: Path) -> bool:
    """Whether this is a zip file of other files, as a workbook is not."""
    try:
        with zipfile.ZipFile(path) as archive:
            return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return False


def detect_format(file: Input) -> Format:
    with file.binary() as stream:
        start = stream.read(512)
    if start.startswith(b"PK\x03\x04"):
        return "xlsx"
    if start.startswith(b"PAR1"):
        return "parquet"
    if start.startswith(b"WARC/"):
        return "warc"
    for magic, what in _UNSUPPORTED.items():
        if start.startswith(magic):
            raise KBuilderError(f"{file.name} is {what}.")
    if start[257:262] == b"ustar":
        raise KBuilderError(f"{file.name} is a tar archive. Unpack it and ingest the folder.")
    with file.text() as text:
        head = text.read(_HEAD).lstrip("\ufeff")
    if not head.strip() and len(head) < _HEAD - 1:
        raise KBuilderError(f"{file.name} is empty. Check the export that made it.")
    suffixes = {suffix.lower() for suffix in Path(file.name).suffixes}
    if _JSON.match(head):
        return "jsonl" if _has_record_lines(head, suffixes) else "json"
    markup = _PROLOGUE.sub("", head, count=1)
    if markup.startswith("<"):
        if not _HTML.match(markup) and (root := _ROOT.search(markup)):
            return "mediawiki" if root[1] == "mediawiki" else "feed"
        if _HTML.search(markup):
            return "html"
        raise KBuilderError(
            f"{file.name} is XML, but not RSS, Atom or a MediaWiki dump. Convert it to CSV."
        )
    if suffixes & {".html", ".htm"}:
        return "html"
    if ".json" in suffixes:
        return "json"
    return "jsonl" if suffixes & {".jsonl", ".ndjson"} else "csv"


def _has_record_lines(head: str, suffixes: set[str]) -> bool:
    lines = [line for line in head.split("\n") if line.strip()]
    first = lines[0].strip()
    if first.endswith(("{", "[")) or (first.startswith("[") and not _parses(first)):
        return False
    if suffixes & {".jsonl", ".ndjson"}:
        return True
    return len(lines) > 1 and any(map(_parses, lines[:2]))


def _parses(line: str) -> bool:
    try:
        return isinstance(json.loads(line, strict=False), dict | list)
    except (ValueError, RecursionError):
        return False
