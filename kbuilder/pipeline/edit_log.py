"""The log of users' edits, which every build replays."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from itertools import starmap

import polars as pl

from kbuilder.edits import Edit, read_edit
from kbuilder.records import Listing, LoggedEdit
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ARRIVAL, EDIT, REPORTS
from kbuilder.system import as_text


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def record_edit(store: Store, changes: Changes, edit: Edit, summary: str) -> int:
    """Add an edit to the changes and give it its number."""
    edit.number = number = store.count(EDIT) + changes.count_to_put(EDIT) + 1
    row = {
        "id": str(number),
        "number": number,
        "made_at": now(),
        "action": edit.action,
        "summary": summary,
        "note": " ".join(as_text(edit.note or "").split()) or None,
        "arguments": edit.model_dump_json(),
        "undone": False,
    }
    changes.put(EDIT, EDIT.frame([row]))
    return number


def edits_in_force(store: Store) -> list[Edit]:
    """Oldest first."""
    return decoded(store.read(EDIT).filter(~pl.col("undone")))


def decoded(rows: pl.DataFrame) -> list[Edit]:
    """Rows of EDIT, oldest first."""
    columns = rows.sort("number")["number", "action", "arguments"]
    return list(starmap(read_edit, columns.rows()))


def stage_arguments(store: Store, changes: Changes, edits: Iterable[Edit]) -> None:
    """Stage new arguments for edits that are stored or staged."""
    texts = {str(edit.number): edit.model_dump_json() for edit in edits}
    rows = pl.concat([store.read(EDIT, where={"id": texts}), changes.rows_to_put(EDIT)])
    rows = rows.unique("id", keep="last").filter(pl.col("id").is_in(list(texts)))
    arguments = pl.col("id").replace_strict(texts, return_dtype=pl.String)
    changes.put(EDIT, rows.with_columns(arguments=arguments))


def read_arrivals(store: Store, articles: Collection[str]) -> dict[str, int]:
    """How many edits had been made when each article was first built, for those after any."""
    if not (made := store.count(EDIT)):
        return {}
    unbuilt = set(articles) - set(
        store.read(REPORTS, ["article"], {"article": articles})["article"]
    )
    return dict(store.read(ARRIVAL, where={"id": articles}).rows()) | dict.fromkeys(unbuilt, made)


def stage_arrivals(store: Store, changes: Changes, articles: Iterable[str]) -> None:
    if made := store.count(EDIT):
        changes.put(ARRIVAL, ARRIVAL.frame({"id": id_, "edits": made} for id_ in articles))


def list_edits(store: Store) -> Listing[LoggedEdit]:
    return Listing.of(LoggedEdit, store.read(EDIT).sort("number"))
