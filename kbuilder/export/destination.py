"""Where an export goes."""

import gzip
import io
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from kbuilder.errors import KBuilderError

_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\xc2[\x80-\x9f]")


class _Terminal(io.RawIOBase):
    """Standard output, without the escape codes that a format such as CSV lets through."""

    def write(self, data: Any, /) -> int:
        sys.stdout.buffer.write(_CONTROL.sub(b" ", data))
        return len(data)


@contextmanager
def destination(path: Path | None) -> Iterator[IO[bytes]]:
    """Standard output, or a file that replaces `path` once it is complete; `.gz` compresses."""
    if path is None:
        yield cast(IO[bytes], _Terminal()) if sys.stdout.isatty() else sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        with _replacing(path) as file:
            if path.suffix == ".gz":
                # With no name and no time in the header, equal content gives equal bytes.
                with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
                    yield cast(IO[bytes], packed)
            else:
                yield file
    except OSError as error:
        raise KBuilderError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    if path.exists() and not path.is_file():  # a pipe or a device is written to, never replaced
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    partial = target.with_name(f".kbuilder-{uuid.uuid4().hex[:12]}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
