"""Disposable copies of a store for query engines, which catch up along the trail.

A view is a folder that is named after its revision and never changes. The next one is drafted
under another name, shares the large files with it, and is renamed once it is whole.

A view that cannot catch up may hold a retracted article, so a commit removes it even from under a
reader. A reader that has it open goes on reading. One that has not yet does without.
"""

import os
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

from filelock import FileLock

from kbuilder.store.protocol import Store
from kbuilder.store.schema import FORMAT_VERSION
from kbuilder.store.trail import Changed, changed_since, ways_to

T = TypeVar("T")

_LACKS_HIDDEN = "-public"
_LOCK = ".lock"
_FAILURES = (OSError, RuntimeError, UnicodeError)  # removed, damaged, or nothing can be written


class View(NamedTuple):
    """How to make one kind of view in a new folder."""

    name: str
    write: Callable[[Path], None]
    catch_up: Callable[[Path, Path, Changed], None] | None  # from an earlier view
    lacks_hidden: bool  # then hiding removes it, as the engines' files keep what they deleted
    only_catches_up: bool = False  # for a view that nobody is waiting for

    @property
    def suffix(self) -> str:
        return f"{FORMAT_VERSION}-{self.name}{_LACKS_HIDDEN * self.lacks_hidden}"


class Views:
    def __init__(
        self,
        folder: Path,
        store: Store,
        latest_revision: Callable[[], str],
        *,
        private: bool = False,
    ) -> None:
        self._folder, self._store, self._latest_revision = folder, store, latest_revision
        self._mode = 0o700 if private else 0o777

    def open(self, view: View, read: Callable[[Path], T]) -> T | None:
        """Call it inside `store.reading()`, and `sweep` after that."""
        if not (revision := self._store.revision()):
            return None
        path = self._folder / f"{revision}-{view.suffix}"
        if view.only_catches_up and not any(self._folder.glob(f"*-{view.suffix}")):
            return None
        try:
            str(path).encode()  # the engines take only paths that are valid text
            if not (path.exists() or self._store.is_read_only()):
                self._make(view, revision, path)
            opened = read(path) if path.exists() else None
        except _FAILURES:
            if not self._store.is_read_only():
                _remove(path)
            return None
        return opened if path.exists() else None  # or it may have missed one of the files

    def sweep(self, latest_revision: Callable[[], str] | None = None) -> None:
        """Remove all that cannot catch up, finished or not. Call it outside `store.reading()`."""
        with suppress(OSError):
            entries = list(self._folder.iterdir())
            ways = ways_to(self._store, (latest_revision or self._latest_revision)())
            kept = [
                entry
                for entry in entries
                if (way := ways.get(_revision_of(entry))) is not None
                and not (_LACKS_HIDDEN in entry.name and any(step.hides for step in way))
            ]
            for entry in entries:
                if entry not in kept and not (kept and entry.suffix == _LOCK):
                    _remove(entry)
            self._folder.rmdir()

    def _make(self, view: View, revision: str, path: Path) -> None:
        """One process at a time, so that the others gain by its work."""
        if self._latest_revision() != revision:
            return
        self._folder.mkdir(self._mode, parents=True, exist_ok=True)
        with FileLock(self._folder / f"{view.suffix}{_LOCK}"):
            if path.exists():
                return
            others = set(self._folder.glob(f"*-{view.suffix}*"))
            with TemporaryDirectory(prefix=f"{path.name}-", dir=self._folder) as scratch:
                # Asked once the scratch folder is there, where any later commit will find it.
                if self._latest_revision() != revision:
                    return
                draft = Path(scratch, "view")
                if not (earlier := self._caught_up(view, revision, draft)):
                    if view.only_catches_up:
                        return
                    view.write(draft)
                if self._store.revision() != revision:  # Neo4j has no snapshots
                    return
                draft.rename(path)
            for entry in others - {earlier}:  # that one stays for readers who are a moment behind
                _remove(entry)

    def _caught_up(self, view: View, revision: str, draft: Path) -> Path | None:
        """The earlier view that the draft has been made from."""
        ways = ways_to(self._store, revision)
        paths = (self._folder / f"{start}-{view.suffix}" for start in ways)
        if not (view.catch_up and (earlier := next(filter(Path.exists, paths), None))):
            return None
        changed = changed_since(self._store, _revision_of(earlier))
        if changed and not (changed.hides and view.lacks_hidden):
            with suppress(*_FAILURES):
                view.catch_up(earlier, draft, changed)
                if earlier.exists():  # or the draft may lack one of its files
                    return earlier
        _remove(draft)
        return None


def fork(view: Path, copy: Path, *, sharing: tuple[str, ...]) -> None:
    """Copy a view. Files with these endings, which must never be written again, are linked."""

    def link_or_copy(source: str, target: str) -> None:
        if source.endswith(sharing):
            with suppress(OSError):  # another file system, or one without links
                return os.link(source, target)
        shutil.copyfile(source, target)
        return None

    shutil.copytree(view, copy, copy_function=link_or_copy, ignore=shutil.ignore_patterns("LOG*"))


def _revision_of(entry: Path) -> str:
    return entry.name.partition("-")[0]


def _remove(entry: Path) -> None:
    """Renamed first, so that no engine opens half of it or goes on adding to it."""
    with suppress(OSError):
        doomed = entry.rename(entry.with_name(f"removed-{uuid.uuid4().hex}"))
        shutil.rmtree(doomed, ignore_errors=True)
        doomed.unlink()  # it was a single file
