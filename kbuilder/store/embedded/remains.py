"""Erasing what deleted rows leave in the file's pages and in its log.

`PRAGMA secure_delete` is not enough: it misses the copies that rows leave when they move between
pages, and all that was deleted without it. So the file is rewritten, and then the log is emptied.
The step that is due is noted in the file, so that any process can finish what another began.
"""

import sqlite3
import time
from contextlib import suppress
from enum import StrEnum

from kbuilder.store.embedded.sql import revision

_POLL_SECONDS = 0.05


class Step(StrEnum):
    REWRITE = "rewrite"
    EMPTY_LOG = "empty log"


def note(db: sqlite3.Connection, step: Step) -> None:
    db.execute("CREATE TABLE IF NOT EXISTS erasure (id INTEGER PRIMARY KEY, step TEXT)")
    db.execute("REPLACE INTO erasure VALUES (1, ?)", [step.value])


def due(db: sqlite3.Connection) -> Step | None:
    if not db.execute("PRAGMA table_info(erasure)").fetchall():
        return None
    return next((Step(step) for (step,) in db.execute("SELECT step FROM erasure")), None)


def rewrite(db: sqlite3.Connection) -> None:
    """Only the store's writer may."""
    db.execute("VACUUM")
    note(db, Step.EMPTY_LOG)


def empty_log(db: sqlite3.Connection, patience: float) -> None:
    """It stays due if, after `patience` seconds, a reader still needs the old pages."""
    db.execute("PRAGMA busy_timeout = 0")  # waiting inside SQLite would keep writers out
    began_at, deadline = revision(db), time.monotonic() + patience
    while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        if time.monotonic() >= deadline:
            return
        time.sleep(_POLL_SECONDS)
    with suppress(sqlite3.OperationalError):  # the worst is that the log is emptied twice
        db.execute(
            "DELETE FROM erasure WHERE step = ? AND ? = (SELECT revision FROM state)",
            [Step.EMPTY_LOG.value, began_at],
        )
