"""The log of users' edits, which every build replays."""

import json
from datetime import UTC, datetime
from typing import Any

import polars as pl

from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.history import EDIT


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def record_edit(store: Store, changes: Changes, action: str, summary: str, **arguments: Any) -> int:
    """Add an edit to the changes and return its number."""
    number = store.count(EDIT) + 1
    row = {
        "id": str(number),
        "number": number,
        "made_at": now(),
        "action": action,
        "summary": summary,
        "arguments": json.dumps(arguments, sort_keys=True),
        "undone": False,
    }
    changes.put(EDIT, EDIT.frame([row]))
    return number


def edits_in_force(store: Store, without: int = 0) -> list[tuple[str, dict[str, Any]]]:
    """Each edit's action and arguments, oldest first, leaving out the number `without`."""
    edits = store.read(EDIT).filter(~pl.col("undone"), pl.col("number") != without).sort("number")
    return [(action, json.loads(text)) for action, text in edits["action", "arguments"].rows()]


def list_edits(store: Store) -> list[dict[str, Any]]:
    return store.read(EDIT).sort("number").drop("id", "arguments").to_dicts()
