"""JSON Lines, and JSON documents: an object, an array of them, or an API's answer around one."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import ijson

from kbuilder.errors import KBuilderError
from kbuilder.sources import limits
from kbuilder.sources.layouts import LISTS, WRAPPERS, records_within
from kbuilder.sources.opening import Input, RecordBytes, undecoded
from kbuilder.sources.rows import Row

_WHOLE_CHARACTERS = limits.RECORD_BYTES  # longer documents are streamed
_DECODER = json.JSONDecoder(strict=False)
_OWN_TEXT = frozenset(
    {"text", "body", "content", "maintext", "headline", "published", "publishedAt"}
)


def read_json_lines(file: Input) -> Iterator[Row]:
    for number, line in file.lines():
        if not (line := line.strip()):
            continue
        try:
            value = loaded(line, file.name)
        except ValueError as error:
            yield Row(
                number, {"raw": line}, f"it is not valid JSON ({getattr(error, 'msg', error)})"
            )
            continue
        if problem := undecoded(line):
            yield Row(number, {"raw": line}, problem)
        else:
            yield from (_row(number, record) for record in _records(value))


def read_json_document(file: Input) -> Iterator[Row]:
    """Records are numbered from 1, since a document is often a single line."""
    with file.text() as text:
        start = text.read(_WHOLE_CHARACTERS)
    # Only Python's own parser takes the NaN that pandas and json.dump write.
    if len(start) < _WHOLE_CHARACTERS and not undecoded(start):
        with suppress(ValueError):
            records = _records(loaded(start, file.name))
            return (_row(number, record) for number, record in enumerate(records, 1))
    return _streamed_rows(file)


def loaded(text: str, name: str) -> Any:
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise limits.nested_too_deeply(name) from None
    has_inner = "[" in text or text.find("{", 1) > 0
    if has_inner and text.count("[") + text.count("{") > limits.NESTING and _too_deep(value):
        raise limits.nested_too_deeply(name)
    return value


def _streamed_rows(file: Input) -> Iterator[Row]:
    with file.text() as text:
        # ijson takes UTF-8, in which a character has up to four bytes.
        stream = RecordBytes(lambda size: text.read(size // 4).encode(), file.name)
        # Large reads, since the parser scans an unfinished string again after each.
        events = ijson.basic_parse(
            stream, buf_size=limits.RECORD_BYTES // 5, multiple_values=True, use_float=True
        )
        number = 0
        try:
            for first in events:
                for record in _streamed(first, events, file.name, depth=0):
                    number += 1
                    stream.size = 0
                    yield _row(number, record)
        except ijson.JSONError as error:
            reason = str(error).splitlines()[0].rstrip(".")
            raise KBuilderError(
                f"{file.name} is not valid JSON after record {number} ({reason}). Repair it, "
                "or pass --format jsonl if it has one record a line."
            ) from None


def _row(number: int, record: Any) -> Row:
    if isinstance(record, dict):
        return Row(number, record)
    return Row(number, {"raw": record}, "it is not a JSON object")


def _records(value: Any) -> list[Any]:
    """The records in a value that is already in memory."""
    if isinstance(value, list) and (not value or any(isinstance(item, dict) for item in value)):
        return [record for item in value for record in _records(item)]
    if isinstance(value, dict) and not _OWN_TEXT & value.keys():
        for key, inner in value.items():
            if key in LISTS and isinstance(inner, list) and all(type(x) is dict for x in inner):
                return inner
            if key in WRAPPERS and isinstance(inner, dict) and LISTS & inner.keys():
                return _records(inner)
        return records_within(value) or [value]
    return [value]


Event = tuple[str, Any]


def _streamed(first: Event, events: Iterator[Event], name: str, depth: int) -> Iterator[Any]:
    """The records in the value that begins with `first`, one in memory at a time."""
    if first[0] == "start_array":
        while (event := next(events))[0] != "end_array":
            yield from _records(_built(event, events, name))
        return
    if first[0] != "start_map" or depth > 1:
        yield _built(first, events, name)
        return
    own: dict[str, Any] = {}
    listed = False
    while (event := next(events))[0] != "end_map":
        key, start = event[1], next(events)
        holds_records = (key in LISTS and start[0] == "start_array") or (
            key in WRAPPERS and start[0] == "start_map"
        )
        if holds_records and not _OWN_TEXT & own.keys():
            listed = True
            yield from _streamed(start, events, name, depth + 1)
        else:
            own[key] = _built(start, events, name)
    if not listed or _OWN_TEXT & own.keys():
        yield from records_within(own) or [own]


def _built(event: Event, events: Iterator[Event], name: str) -> Any:
    builder, depth = ijson.ObjectBuilder(), 0
    while True:
        builder.event(*event)
        depth += event[0].startswith("start_") - event[0].startswith("end_")
        if depth == 0:
            return builder.value
        if depth > limits.NESTING:
            raise limits.nested_too_deeply(name)
        event = next(events)


def _too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, dict | list)
        ]
    return bool(level)
