"""Disposable copies of a store for query engines, each of which serves until the next commit.

A view of an earlier revision may hold a retracted article, so a commit removes it even from under
a reader. A reader that has it open goes on reading. One that has not yet does without.
"""

import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from kbuilder.store.schema import FORMAT_VERSION

T = TypeVar("T")


class Views:
    def __init__(self, folder: Path, latest_revision: Callable[[], str]) -> None:
        self._folder, self._latest_revision = folder, latest_revision

    def open(
        self, revision: str, name: str, write: Callable[[Path], None], read: Callable[[Path], T]
    ) -> T | None:
        view = self._folder / f"{revision}-{FORMAT_VERSION}-{name}"
        try:
            str(view).encode()  # the engines take only paths that are valid text
            if not view.exists():
                self._write(view, revision, write)
            return read(view) if view.exists() else None
        except (OSError, RuntimeError, UnicodeError):  # removed, damaged, or nothing can be written
            _remove(view)
            return None
        finally:
            self.sweep()

    def sweep(self) -> None:
        """Remove all that is not of the latest revision, finished or not."""
        with suppress(OSError):
            if entries := list(self._folder.iterdir()):
                latest = self._latest_revision()
                for entry in entries:
                    if not entry.name.startswith(f"{latest}-"):
                        _remove(entry)
            self._folder.rmdir()

    def _write(self, view: Path, revision: str, write: Callable[[Path], None]) -> None:
        """Under another name until it is whole."""
        self._folder.mkdir(exist_ok=True)
        with TemporaryDirectory(prefix=f"{revision}-", dir=self._folder) as scratch:
            # Asked once the scratch folder is there, where any later commit will find it.
            if self._latest_revision() == revision:
                draft = Path(scratch, "view")
                write(draft)
                with suppress(OSError):  # another reader was faster, or a commit was
                    draft.rename(view)


def _remove(entry: Path) -> None:
    """Renamed first, so that no engine opens half of it or goes on adding to it."""
    with suppress(OSError):
        doomed = entry.rename(entry.with_name(f"removed-{uuid.uuid4().hex}"))
        shutil.rmtree(doomed, ignore_errors=True)
        doomed.unlink()  # it was a single file
