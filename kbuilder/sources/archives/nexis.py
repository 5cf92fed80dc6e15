"""Nexis exports as Word, text or HTML files, cut into their documents."""

import re
from collections.abc import Iterable, Iterator
from html import unescape

from kbuilder.errors import KBuilderError
from kbuilder.sources import limits
from kbuilder.sources.archives.nexis_document import (
    ENDS,
    classic_cells,
    is_finished,
    is_one_uni_document,
    uni_cells,
)
from kbuilder.sources.opening import Input, undecoded
from kbuilder.sources.rows import Row
from kbuilder.sources.word import main_part, read_paragraphs

_COUNT = (
    r"(?:FOCUS - )?(?:\d+ (?:of|van|de|di) \d+ DOCUMENT\w{0,2}"
    r"|Do[ck]ument \d+ (?:of|von|de|sur) \d+)"
)
_START = re.compile(_COUNT, re.IGNORECASE)
_OF_TEXT = re.compile(rf"^[ \t]*{_COUNT}[ \t]*$|^LOAD-DATE: ", re.IGNORECASE | re.MULTILINE)
_UNI_END = re.compile(rf"^[ \t]*({'|'.join(sorted(ENDS))})[ \t]*$", re.IGNORECASE | re.MULTILINE)
_OF_HTML = re.compile(r"<!-- LXNComment|<DOCFULL>")
_HTML_BLOCK = re.compile(r"</(?:p|div|tr)>", re.IGNORECASE)
_HTML_UNSHOWN = re.compile(r"<!--(?:[^-]|-(?!->))*+(?:-->)?|<(?!br)[^<>]*>", re.IGNORECASE)
_HTML_BREAK = re.compile(r"<br[^<>]*>", re.IGNORECASE)
_LINE_END_IN_A_WORD = re.compile(r"(?<=\w-) *\n(?=\w)")
_HEAD = 1 << 20  # characters; a cover page lists up to 500 documents
_CUT_SHORT = "the file ends in the middle of this document"


def is_nexis_text(head: str) -> bool:
    return bool(_OF_TEXT.search(head) or _UNI_END.search(head))


def is_nexis_html(head: str) -> bool:
    return bool(_OF_HTML.search(head))


def has_documents(file: Input) -> bool:
    """Whether a Word file is an export, and not its list of contents or someone's notes."""
    part = main_part(file)
    return bool(part) and any(map(_is_border, read_paragraphs(file, part or "", _is_border)))


def read_nexis(file: Input) -> Iterator[Row]:
    """Rows are numbered as the export's documents."""
    file.check_expansion()
    number = 0
    for number, (paragraphs, is_uni, is_whole) in enumerate(_documents(file), 1):
        cells = uni_cells(paragraphs) if is_uni else classic_cells(paragraphs)
        problem = undecoded("".join(paragraphs))
        if not is_whole:
            problem = _CUT_SHORT
        elif not cells:
            problem = "it has no line with its date"
        yield Row(number, cells or {"raw": "\n".join(paragraphs)}, problem)
    if not number:
        raise KBuilderError(
            f"{file.name} holds no Nexis documents. Download them as full documents, "
            "or put other articles in a table with a date column."
        )


def _documents(file: Input) -> Iterator[tuple[list[str], bool, bool]]:
    """Each one's paragraphs, whether they are in Nexis Uni's layout, and whether it is whole."""
    gathered: list[str] = []
    size, is_uni, has_started = 0, False, False
    for paragraph in _paragraphs(file):
        if not _is_border(paragraph):
            gathered.append(paragraph)
            if (size := size + len(paragraph) + 1) > limits.RECORD_BYTES:
                raise limits.record_too_large(file.name)
            continue
        is_uni = paragraph.strip().lower() in ENDS
        # What comes before the first count is the cover page.
        if (is_uni or has_started) and any(map(str.strip, gathered)):
            yield gathered, is_uni, True
        gathered, size, has_started = [], 0, not is_uni
    if is_uni:
        if uni_cells(gathered):
            yield gathered, True, False
    elif not has_started and is_one_uni_document(gathered):
        yield gathered, True, True
    elif (is_whole := is_finished(gathered)) or has_started:  # a single one has no count
        yield gathered, False, is_whole


def _is_border(paragraph: str) -> bool:
    line = " ".join(paragraph.split()) if len(paragraph) < 200 else ""
    return line.lower() in ENDS or bool(_START.fullmatch(line))


def _paragraphs(file: Input) -> Iterator[str]:
    if part := main_part(file):
        return read_paragraphs(file, part, _is_border)
    with file.text() as text:
        head = text.read(_HEAD)
    if is_nexis_html(head):
        return _html_paragraphs(file.whole_text(limits.EXPORT_BYTES))
    lines = (line for _, line in file.lines())
    return lines if _UNI_END.search(head) else _blocks(lines, file.name)


def _html_paragraphs(page: str) -> Iterator[str]:
    """The export is machine-written and flat, and hides its own XML in comments."""
    for block in _HTML_BLOCK.split(page):
        yield unescape(_HTML_BREAK.sub("\n", _HTML_UNSHOWN.sub("", block)))


def _blocks(lines: Iterable[str], name: str) -> Iterator[str]:
    """Lines are wrapped. A blank one ends a paragraph, and so does an indented one in a text."""
    block: list[str] = []
    size = 0
    for line in lines:
        is_indented = line.startswith(" ") and bool(block) and not block[-1].startswith(" " * 8)
        if block and (not line.strip() or is_indented or _is_border(line) or _is_border(block[0])):
            yield _LINE_END_IN_A_WORD.sub("", "".join(block))
            block, size = [], 0
        if line.strip():
            block.append(line)
        if (size := size + len(line)) > limits.RECORD_BYTES:
            raise limits.record_too_large(name)
    yield _LINE_END_IN_A_WORD.sub("", "".join(block))
