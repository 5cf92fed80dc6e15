"""Connecting to the SQLite file, also where nothing can be written, and replacing it whole."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from kbuilder.store.embedded.files import companions
from kbuilder.store.embedded.sql import format_of

_BUSY_SECONDS = 60  # another process may be copying a long log into the file
_NO_DAMAGE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL)


class Connection(sqlite3.Connection):
    """It knows when it has stopped showing what is on disk."""

    record: Path | None = None  # None for a private copy
    holds_locks = True
    _stamp: object = None

    def follow(self, record: Path, *, holds_locks: bool) -> None:
        self.record, self.holds_locks = record, holds_locks
        self._stamp = self._files_now()

    def is_outdated(self) -> bool:
        """Whether the file was replaced or, with no lock to make that safe, written to."""
        return self._stamp != self._files_now()

    def _files_now(self) -> object:
        if self.record is None:
            return None
        stamps = []
        with suppress(OSError):
            if self.holds_locks:
                return self.record.stat().st_ino
            for path in (self.record, companions(self.record)[0]):
                found = path.stat()
                stamps.append((found.st_ino, found.st_size, found.st_mtime_ns))
        return stamps


def is_read_only(record: Path) -> bool:
    paths = (record.parent, record, *companions(record))
    # Asked in this order, as the log may vanish between the two questions.
    return any(not os.access(path, os.W_OK) and os.access(path, os.F_OK) for path in paths)


def connect(record: Path) -> Connection:
    if not is_read_only(record):
        return _connect(record, "mode=rwc")
    log, index, _ = companions(record)
    if log.exists() and index.exists():  # another user may be writing, and these hold the locks
        with suppress(sqlite3.OperationalError):
            return _connect(record, "mode=ro")
    if not log.exists():
        return _connect(record, "immutable=1", holds_locks=False)
    # The log may hold the last commits. In exclusive mode, SQLite keeps its index in memory.
    unlocked = "win32-none" if os.name == "nt" else "unix-none"
    return _connect(record, f"mode=ro&vfs={unlocked}", holds_locks=False)


def private_copy(db: Connection) -> Connection:
    """A writable copy in a nameless temporary file, which not even a kill leaves behind."""
    copy = _open("")
    db.backup(copy)
    return copy


def replace_record(record: Path, draft: Path) -> None:
    """Give `record` the content of `draft`, whatever state it is in. Only its writer may."""
    if record.stat().st_nlink == 1:  # or its other names would change with it
        try:
            with closing(connect(draft)) as new, closing(connect(record)) as old:
                new.backup(old)  # one commit, so readers carry on; it reads only the header
            return
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF in _NO_DAMAGE:
                raise
    shutil.copymode(record, draft)
    for path in companions(record):  # first, or the old log would be applied to the new file
        path.unlink(missing_ok=True)
    draft.replace(record)


def _connect(record: Path, options: str, *, holds_locks: bool = True) -> Connection:
    db = _open(f"{record.absolute().as_uri()}?{options}")
    try:
        if not holds_locks:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.follow(record, holds_locks=holds_locks)
        db.execute("PRAGMA cache_size = -131072")
        db.execute("PRAGMA journal_size_limit = 67108864")  # or a build's log would stay as long
        format_of(db)  # SQLite opens the log only when it first reads
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


def _open(uri: str) -> Connection:
    return sqlite3.connect(
        uri,
        timeout=_BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        factory=Connection,
        uri=True,
    )
