"""CSV for spreadsheets: one table of events, and one of articles."""

import codecs
import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import IO

from kbuilder.export.content import Content, ExportedEvent, Row
from kbuilder.records import EventParticipant, EventType, asserted_type

_DATING = ("start", "end", "date_certain", "date_basis", "date_precision", "planned")
_ENTITY_COLUMNS = ("people", "organisations", "places", "other_entities")
_EVENT_COLUMNS = (
    *("id", "name", *_DATING, "confidence", "reports", "sources", "first_report", "last_report"),
    *("type", "wordnet", "other_types", *_ENTITY_COLUMNS),
    *("keywords", "popularity", "bits", "parent", "before", "former_ids", "date_asserted"),
    *("review", "name_review", "date_review", "parent_review", "given"),
)
_ARTICLE_COLUMNS = ("id", "title", "published", "source", "url", "language", "copy_of")
_OF_EVENT = ("id", "name", *_DATING, "type", "confidence", "parent")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-\d+(\.\d+)?([eE][+-]?\d+)?", re.ASCII)


def write_events_csv(content: Content, file: IO[bytes]) -> None:
    columns = (*_EVENT_COLUMNS, "date_sentence") if content.evidence else _EVENT_COLUMNS
    rows = ([event[name] for name in columns] for event in map(_flat, content.events()))
    write_sheet(file, columns, rows)


def write_articles_csv(content: Content, file: IO[bytes]) -> None:
    """Articles with their event, then the user's own columns."""
    events = {
        event["id"]: [event[name] for name in _OF_EVENT] for event in map(_flat, content.events())
    }
    own = (*_ARTICLE_COLUMNS, "text") if content.text else _ARTICLE_COLUMNS
    extras = list({name: None for article in content.articles() for name in _extra(article)})
    header = [*own, *(f"event_{name}" for name in _OF_EVENT)]
    for name in extras:
        heading = name
        while heading in header or (heading != name and heading in extras):
            heading = f"extra_{heading}"
        header.append(heading)

    def rows() -> Iterator[list[object]]:
        for article in content.articles():
            extra = map(_extra(article).get, extras)
            yield [*(article[name] for name in own), *events[article["event"]], *extra]

    write_sheet(file, header, rows())


def write_csv(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    writer = csv.writer(codecs.getwriter("utf-8")(file))
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def write_sheet(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    file.write(codecs.BOM_UTF8)  # without it, Excel reads the file in a legacy encoding
    write_csv(file, header, rows)


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    if value is None or isinstance(value, date):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)


def _extra(article: Row) -> Row:
    extra: Row = json.loads(article["extra"] or "{}")
    return extra


def _flat(exported: ExportedEvent) -> Row:
    event: Row = dict(exported)
    best = asserted_type(exported)
    lists = {name: event[name] for name in ("keywords", "before", "former_ids")}
    lists["other_types"] = [kind["name"] for kind in event["types"] if kind is not best]
    lists |= {column: [] for column in _ENTITY_COLUMNS}
    for entity in event["participants"]:
        lists[_column_of(entity)].append(entity["name"])
    candidates: list[EventType | EventParticipant] = [*event["types"], *event["participants"]]
    lists["given"] = [one["name"] for one in candidates if one["review"] == "given"]
    joined = {name: " | ".join(items) for name, items in lists.items()}
    return event | joined | {"type": best and best["name"], "wordnet": best and best["wordnet"]}


def _column_of(entity: EventParticipant) -> str:
    """The first three hold only what is asserted. A state that acts is an organisation."""
    if not entity["asserted"] or entity["role"] == "subject":
        return "other_entities"
    if entity["role"] == "place":
        return "places"
    return "people" if entity["kind"] == "person" else "organisations"
