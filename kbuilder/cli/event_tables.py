"""Events and their changes as tables for the terminal."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kbuilder.cli.output import print_table, say, table_width

Event = Mapping[str, Any]

_HEADINGS = ("Id", "When", "Type", "Event", "Reports", "Participants")
_ROOM_FOR_PARTICIPANTS = 130  # columns
_PARTICIPANTS = 3
_DATE_LENGTH = {"year": 4, "month": 7, "day": 10}


def when(event: Event) -> str:
    """Its dates, no more exactly than they are known. A ~ marks a date of publication."""
    start, end = (
        str(event[key])[: _DATE_LENGTH[event["date_precision"]]] for key in ("start", "end")
    )
    mark = "~" if event["date_basis"] == "publication" else ""
    period = start if start == end else f"{start} to {end}"
    return mark + period + (" (planned)" if event["planned"] else "")


def print_events(events: Iterable[Event], title: str | None = None) -> None:
    _print_rows(map(_row, events), title)


def print_stories(stories: Sequence[Event]) -> None:
    rows = []
    for story in stories:
        rows.append(_row(story))
        rows += [_row(part, "  → " if part["follows"] else "  · ") for part in story["parts"]]
        if story["more_parts"]:
            rows.append(("", "", "", f"  … {story['more_parts']:,} more", "", ""))
    _print_rows(rows, "Top events")
    say()
    say("· a sub-event   → one that follows the one above   ~ dated by publication only", "dim")


def summarise_differences(differences: Sequence[Mapping[str, Any]]) -> str:
    counts = Counter(row["change"] for row in differences)
    return ", ".join(f"{count:,} {change}" for change, count in counts.items()) or "no change"


def print_differences(differences: Sequence[Mapping[str, Any]], limit: int) -> None:
    """Up to `limit` of each kind of change, largest events first; 0 for all."""
    seen: Counter[str] = Counter()
    rows = []
    for row in differences:
        seen[row["change"]] += 1
        if not limit or seen[row["change"]] <= limit:
            relation = {"merged": f" into {row['other']}", "split": f" from {row['other']}"}
            reports = f"{row['reports_before'] or 0} → {row['reports'] or 0}"
            rows.append(
                (row["id"], row["change"] + relation.get(row["change"], ""), reports, row["name"])
            )
    if rows:
        print_table(("Id", "Change", "Reports", "Event"), rows)
    say(f"Events: {summarise_differences(differences)}.")


def _print_rows(rows: Iterable[Sequence[object]], title: str | None) -> None:
    shown = len(_HEADINGS) - (table_width() < _ROOM_FOR_PARTICIPANTS)
    print_table(_HEADINGS[:shown], (row[:shown] for row in rows), title)


def _row(event: Event, indent: str = "") -> tuple[object, ...]:
    participants = ", ".join(entity["name"] for entity in event["participants"][:_PARTICIPANTS])
    kind = event["types"][0]["name"]
    return event["id"], when(event), kind, indent + event["name"], event["reports"], participants
