"""The review queue as a spreadsheet: a row for each event, and one for each of its facts."""

from collections.abc import Iterable, Iterator
from typing import IO

from kbuilder.export.spreadsheets import write_sheet
from kbuilder.records import Question

# `event` and `fact` are all that is read back besides the user's columns, and no spreadsheet takes
# either for a number or a date.
_COLUMNS = (
    "decision",
    "note",
    "about",
    "value",
    "probability",
    "evidence",
    "sources",
    "event",
    "fact",
)


def write_review_sheet(questions: Iterable[Question], file: IO[bytes]) -> None:
    write_sheet(file, _COLUMNS, (("", "", *row) for one in questions for row in _rows(one)))


def _rows(event: Question) -> Iterator[tuple[object, ...]]:
    reports = event["evidence"]
    headlines = " | ".join(f"{one['published']} {one['title']}" for one in reports)
    sources = " | ".join(one["url"] or one["id"] for one in reports)
    yield "event", event["name"], event["confidence"], headlines, sources, event["id"], ""
    for fact in event["facts"]:
        said = fact["about"], fact["value"], fact["probability"], fact["sentence"], fact["article"]
        yield *said, event["id"], fact["key"]
