"""The paragraphs of a Word document."""

import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from kbuilder.sources.opening import Input, RecordBytes
from kbuilder.sources.xml_stream import ended_elements, local_name

_MAIN_PART = "word/document"  # Word on the web adds a number
_SPACES = {"br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}


def main_part(file: Input) -> str | None:
    """The name of the member that holds the text, if this zip file is a Word document."""
    with file.seekable() as stream:
        try:
            names = zipfile.ZipFile(stream).namelist()
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            return None
    return min((name for name in names if name.startswith(_MAIN_PART)), default=None)


def read_paragraphs(file: Input, part: str, ends_record: Callable[[str], bool]) -> Iterator[str]:
    """Without headers and footers. The limit on a record's size holds between `ends_record`s."""
    with file.on_disk() as stored, (member := replace(stored, member=part)).binary() as content:
        member.check_expansion()
        stream = RecordBytes(content.read, file.name)
        for element, ancestors in ended_elements(stream, file.name):
            if is_paragraph := element.tag.endswith("}p"):
                yield (text := "".join(map(_text, element.iter())))
                if ends_record(text):
                    stream.size = 0
            if ancestors and (is_paragraph or len(ancestors) == 2):
                ancestors[-1].remove(element)


def _text(element: Element) -> str:
    name = local_name(element)
    return element.text or "" if name == "t" else _SPACES.get(name, "")
