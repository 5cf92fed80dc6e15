"""A WordPress export (WXR) as a table of its items. data/layouts.toml says which are articles."""

import re
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element

from kbuilder.sources.opening import Input, RecordBytes
from kbuilder.sources.rows import Row
from kbuilder.sources.xml_stream import ended_elements, local_name

# By a piece of the namespace, whose version varies
_PREFIXES = {
    "/excerpt/": "excerpt:",
    "wordpress.org/": "wp:",
    "/content/": "content:",
    "/dc/": "dc:",
}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # WordPress lets them through
_DECLARATION = re.compile(r"\A[\s\ufeff]*(<\?xml[^>]*>)?")


def read_wordpress(file: Input) -> Iterator[Row]:
    """Rows are numbered as the export's items."""
    with file.text() as text:
        stream = RecordBytes(_WellFormed(text).read, file.name)
        number = 0
        for element, ancestors in ended_elements(stream, file.name):
            if len(ancestors) == 2:
                if element.tag == "item":
                    number += 1
                    yield Row(number, _cells(element))
                stream.size = 0
                ancestors[-1].remove(element)


class _WellFormed:
    """A text as UTF-8, without what keeps real exports from being XML."""

    def __init__(self, text: IO[str]) -> None:
        self._text, self._has_begun = text, False

    def read(self, size: int) -> bytes:
        piece = self._text.read(size)
        if not self._has_begun:
            piece, self._has_begun = _DECLARATION.sub(" ", piece), True
        return _NOT_XML.sub(" ", piece).encode()


def _cells(item: Element) -> dict[str, Any]:
    """Comments and custom fields, which have elements of their own, are left out."""
    cells: dict[str, Any] = {"wp:post_type": "", "wp:status": ""}
    for child in item:
        prefix = next((p for piece, p in _PREFIXES.items() if piece in child.tag), "")
        if child.tag == "category":
            cells.setdefault("category", []).append(child.text or "")
        elif not len(child):
            cells[prefix + local_name(child)] = child.text or ""
    return cells
