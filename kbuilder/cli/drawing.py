"""Events, their changes and temporal profiles, drawn for the terminal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from math import ceil
from typing import TYPE_CHECKING

from kbuilder.cli.output import print_table, say, table_width
from kbuilder.records import Event, Peak, Story, Window, asserted_type
from kbuilder.terms import DATE_LENGTH

if TYPE_CHECKING:
    import polars

_HEADINGS = ("Id", "When", "Type", "Event", "Reports", "Participants")
_ROOM_FOR_PARTICIPANTS = 130  # columns
_PARTICIPANTS = 3

_BLOCKS = " ▁▂▃▄▅▆▇█"
_STEPS = len(_BLOCKS) - 1
_HEIGHT = 4
_MARGIN = 11


def when(event: Event) -> str:
    """Its dates, no more exactly than they are known. A ~ marks a guess."""
    length = DATE_LENGTH[event["date_precision"]]
    start, end = str(event["start"])[:length], str(event["end"])[:length]
    mark = "" if event["date_asserted"] or event["planned"] else "~"
    period = start if start == end else f"{start} to {end}"
    return mark + period + (" (planned)" if event["planned"] else "")


def print_events(events: Iterable[Event], title: str | None = None) -> None:
    _print_rows(map(_row, events), title)


def print_stories(stories: Sequence[Story]) -> None:
    rows = []
    for story in stories:
        rows.append(_row(story))
        for previous, part in zip([story, *story["parts"]], story["parts"], strict=False):
            follows = (previous["id"], part["id"]) in story["chain"]
            rows.append(_row(part, "  → " if follows else "  · "))
        if story["more_parts"]:
            rows.append(("", "", "", f"  … {story['more_parts']:,} more", "", ""))
    _print_rows(rows, "Top events")
    say()
    say("· a sub-event   → one that follows the one above   ~ a date in doubt", "dim")


def summarise_differences(differences: polars.DataFrame) -> str:
    counts = differences.group_by("change", maintain_order=True).len().rows()
    return ", ".join(f"{count:,} {change}" for change, count in counts) or "no change"


def print_differences(differences: polars.DataFrame, limit: int) -> None:
    """Up to `limit` of each kind of change, largest events first; 0 for all."""
    kinds = differences.group_by("change", maintain_order=True)
    rows = []
    for row in (kinds.head(limit) if limit else differences).iter_rows(named=True):
        relation = {"merged": f" into {row['other']}", "split": f" from {row['other']}"}
        reports = f"{row['reports_before'] or 0} → {row['reports'] or 0}"
        rows.append(
            (row["id"], row["change"] + relation.get(row["change"], ""), reports, row["name"])
        )
        # Of an event that begins or ends, every fact does.
        facts = row.get("facts", ()) if row["reports_before"] and row["reports"] else ()
        rows += [
            ("", "", "", f"  {f['about']}: {f['before'] or '–'} → {f['after'] or '–'}")
            for f in facts
        ]
    if rows:
        print_table(("Id", "Change", "Reports", "Event"), rows)
    say(f"Events: {summarise_differences(differences)}.")


def _print_rows(rows: Iterable[Sequence[object]], title: str | None) -> None:
    shown = len(_HEADINGS) - (table_width() < _ROOM_FOR_PARTICIPANTS)
    print_table(_HEADINGS[:shown], (row[:shown] for row in rows), title)


def _row(event: Event, indent: str = "") -> tuple[object, ...]:
    names = [one["name"] for one in event["participants"] if one["asserted"]]
    participants, best = ", ".join(names[:_PARTICIPANTS]), asserted_type(event)
    kind = best["name"] if best else ""
    return event["id"], when(event), kind, indent + event["name"], event["reports"], participants


def draw_profile(windows: Sequence[Window], peaks: Sequence[Peak], width: int) -> list[str]:
    """Lines of at most `width` characters: bars, an axis with ▲ at peaks, and dates.

    Where windows share a column, the highest is drawn. The axis is blank where there is no data.
    """
    first, last = windows[0]["start_date"], windows[-1]["end_date"]
    days = (windows[0]["end_date"] - first).days + 1
    count = ((last - first).days + 1) // days
    per_column = ceil(count / max(width - _MARGIN - 1, 1))

    def column(day: date) -> int:
        return int((day - first).days // days // per_column)

    highs, axis = [0] * (column(last) + 1), [" "] * (column(last) + 1)
    for window in windows:
        place = column(window["start_date"])
        highs[place], axis[place] = max(highs[place], window["count"]), "─"
    for peak in peaks:
        start, end = max(peak["start_date"], first), min(peak["end_date"], last)
        if start <= end:
            for place in range(column(start), column(end) + 1):
                axis[place] = "▲"
    top = max(highs)
    levels = [ceil(high * _HEIGHT * _STEPS / max(top, 1)) for high in highs]
    rows = [
        "".join(_BLOCKS[min(max(level - row * _STEPS, 0), _STEPS)] for level in levels)
        for row in reversed(range(_HEIGHT))
    ]
    dates = f"{first} " + f"{last}".rjust(len(axis) - len(f"{first} "))
    labels = [f"{top:,}", *[""] * (_HEIGHT + 1)]
    lines = zip(labels, [*rows, "".join(axis), dates], strict=True)
    return [f"{label:>{_MARGIN}} {line}".rstrip() for label, line in lines]
