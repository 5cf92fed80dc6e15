"""The files in a store's folder, and the guard that keeps output away from them."""

import os
from contextlib import suppress
from pathlib import Path

from kbuilder.errors import KBuilderError

RECORD = "kbuilder.sqlite"
LOCK = "writer.lock"
VIEWS = "kbuilder-views"
SEARCH = "kbuilder-search"
DRAFT = "kbuilder-draft"  # the folder of a copy that is about to replace the record


def companions(record: Path) -> tuple[Path, Path, Path]:
    """SQLite's log, the log's index and the journal. They lie beside the target of a link."""
    real = os.path.realpath(record)
    return Path(f"{real}-wal"), Path(f"{real}-shm"), Path(f"{real}-journal")


def require_outside_stores(output: Path, location: str | None = None) -> None:
    """Refuse a path that leads to a file of any store, or into a folder that a store empties.

    The store at `location` is also protected before it exists, and under the names of hard links.
    """
    real = Path(os.path.realpath(output))
    folders = [folder for folder in real.parents if os.path.isfile(folder / RECORD)]  # noqa: PTH113
    if location and "://" not in location:
        folders.append(Path(os.path.realpath(location)))
    for folder in folders:
        record = folder / RECORD
        own = (record, *companions(record), *(folder / one for one in (LOCK, VIEWS, SEARCH, DRAFT)))
        if real == folder or any(_same(a, b) for a in (real, *real.parents) for b in own):
            raise KBuilderError(
                f"Cannot write {output}: it belongs to the store in {folder}. Give another name."
            )


def _same(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other)
    # One is yet to be made, perhaps on a file system that ignores case.
    return str(one).casefold() == str(other).casefold()
