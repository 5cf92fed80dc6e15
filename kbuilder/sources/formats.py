"""Telling a file's format from its first bytes, whatever it is called."""

import json
import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kbuilder.errors import KBuilderError
from kbuilder.options import Format
from kbuilder.sources.archives.factiva import is_factiva
from kbuilder.sources.archives.nexis import has_documents, is_nexis_html, is_nexis_text
from kbuilder.sources.articles import expected_names
from kbuilder.sources.opening import Input
from kbuilder.sources.rows import header_score
from kbuilder.sources.word import main_part

_HEAD = 1 << 18  # characters
_PROLOGUE = re.compile(r"(?:\s+|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_ROOT = re.compile(r"<(?:\w+:)?(rss|feed|RDF|mediawiki)[\s>]")
_HTML = re.compile(r"<(!doctype\s+html|html|head|body|meta|title|article|div)\b", re.IGNORECASE)
_JSON = re.compile(r"\s*(\{\s*[\"}]|\[\s*[\[{\]])")
_JSON_FEED = re.compile(r'(?<!\\)"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')
_WORDPRESS = re.compile(r"<wp:(wxr_version|post_type)>")
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx, .docx or CSV",
    b"{\\rtf": "an RTF file. Download from Nexis as DOCX, or save from Factiva as HTML",
    b"%PDF": "a PDF. Put its text in a table with a date column",
    b"SQLite format": "an SQLite database. Export its articles as CSV",
}


def is_archive(path: Path) -> bool:
    """Whether this is a zip file of other files, as a workbook is not."""
    try:
        with zipfile.ZipFile(path) as archive:
            return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())
    except (OSError, zipfile.BadZipFile, ValueError, NotImplementedError):
        return False


def detect_format(file: Input) -> Format:
    with file.binary() as stream:
        start = stream.read(512)
    if start.startswith(b"PK\x03\x04"):
        return "nexis" if main_part(file) else "xlsx"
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
        if _has_record_lines(head, suffixes):
            return "jsonl"
        return "feed" if head.lstrip()[0] == "{" and _JSON_FEED.search(head) else "json"
    markup = _PROLOGUE.sub("", head, count=1)
    if markup.startswith("<"):
        if not _HTML.match(markup) and (root := _ROOT.search(markup)):
            feed: Format = "wordpress" if _WORDPRESS.search(markup) else "feed"
            return "mediawiki" if root[1] == "mediawiki" else feed
        if _HTML.search(markup):
            return "factiva" if is_factiva(head) else "nexis" if is_nexis_html(head) else "html"
        raise KBuilderError(
            f"{file.name} is XML, but not RSS, Atom or a MediaWiki dump. Convert it to CSV."
        )
    if suffixes & {".html", ".htm"}:
        return "html"
    if ".json" in suffixes:
        return "json"
    if suffixes & {".jsonl", ".ndjson"}:
        return "jsonl"
    # A table's cells may hold whole documents from Nexis.
    first = re.split(r"[,;\t|]", head.lstrip().partition("\n")[0])
    is_table = suffixes & {".csv", ".tsv"} or header_score(first, expected_names({})) > 1
    return "nexis" if not is_table and is_nexis_text(head) else "csv"


def is_export(file: Input) -> bool:
    """Whether a text or Word file is from Nexis. A damaged one is, so that it gets reported."""
    try:
        if file.name.lower().endswith(".docx"):
            return not main_part(file) or has_documents(file)
    except KBuilderError:
        return True
    with suppress(KBuilderError), replace(file, encoding=file.encoding or "latin-1").text() as text:
        return is_nexis_text(text.read(_HEAD).replace("\0", ""))
    return False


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
