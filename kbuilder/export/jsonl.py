"""JSON Lines: one event a line."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import IO

from kbuilder.export.content import Content

# Nothing here says when or in which build an event was found, so equal events give equal lines.
_FIELDS = (
    "id",
    "name",
    "start",
    "end",
    "date_certain",
    "date_asserted",
    "date_probability",
    "date_article",
    "date_basis",
    "date_precision",
    "planned",
    "confidence",
    "parent",
    "before",
    "articles",
    "types",
    "participants",
    "first_report",
    "last_report",
    "reports",
    "sources",
    "bits",
    "popularity",
    "keywords",
    "same_as",
    "former_ids",
    "review",
    "name_review",
    "date_review",
    "parent_review",
)
# Legal in JSON, but line breaks to some readers and commands to a terminal.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=str)


def write_jsonl(content: Content, file: IO[bytes]) -> None:
    file.writelines(line for _, line in json_lines(content))


def json_lines(content: Content) -> Iterator[tuple[str, bytes]]:
    """Each with its event's id."""
    fields = (*_FIELDS, "date_sentence") if content.evidence else _FIELDS
    for event in content.events():
        values: Mapping[str, object] = event
        yield event["id"], as_json({name: values[name] for name in fields}) + b"\n"


def as_json(value: object) -> bytes:
    line = _ENCODER.encode(value)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line).encode()
