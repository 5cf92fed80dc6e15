"""Files as streams of bytes or lines, unpacked and within the limits."""

import codecs
import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import chardet
from xopen import xopen

from kbuilder.errors import KBuilderError
from kbuilder.sources import limits
from kbuilder.text.mending import is_garbled

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_DECLARED = re.compile(
    rb"""(?=\s*<).{0,4000}?<(?:\?xml|meta)[^<>]{0,200}(?:encoding|charset)=["']?([\w.-]+)""",
    re.I | re.S,
)
_SURE = 0.5
_CHUNK = 1 << 16


@dataclass(frozen=True)
class Input:
    """A file that can be read more than once, or one member of a zip archive."""

    path: Path
    name: str  # as messages call it
    encoding: str | None = None
    member: str | None = None
    url: str = ""  # where it was downloaded from
    found_at: str = ""  # where that URL redirected to
    charset: str | None = None  # what its server says

    @contextmanager
    def binary(self) -> Iterator[io.BufferedReader]:
        """The content, decompressed."""
        try:
            with ExitStack() as stack:
                packed: IO[bytes] = stack.enter_context(self.path.open("rb"))
                stream = packed
                if self.member:
                    archive = stack.enter_context(zipfile.ZipFile(packed))
                    stream = stack.enter_context(archive.open(self.member))
                stream = stack.enter_context(xopen(stream, "rb", threads=0))
                yield io.BufferedReader(_Guarded(stream, packed, self.name), _CHUNK)
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            reason = getattr(error, "strerror", None) or error
            raise KBuilderError(f"Cannot read {self.name}: {reason}.") from None

    @contextmanager
    def text(self) -> Iterator[io.TextIOWrapper]:
        """The content, decoded. Bytes that do not decode are for `undecoded` to find."""
        encoding = self.text_encoding
        try:
            with self.binary() as stream:
                yield io.TextIOWrapper(stream, encoding, "surrogateescape")
        except UnicodeError:
            raise KBuilderError(
                f"{self.name} is not {encoding} text. Name its encoding with --encoding."
            ) from None

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The content for formats that are read from their end: a copy, if it was compressed."""
        with self.binary() as stream, self.path.open("rb") as stored, TemporaryFile() as copy:
            if not self.member and stream.peek(4)[:4] == stored.peek(4)[:4]:
                yield stored
            else:
                shutil.copyfileobj(stream, copy)
                copy.seek(0)
                yield copy

    @contextmanager
    def on_disk(self) -> Iterator["Input"]:
        """A file of its own with the content, which may then be opened as a zip file."""
        with self.binary() as stream, copied(stream, self) as file:
            yield file

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number."""
        with self.text() as text:
            for number, line in enumerate(iter(lambda: text.readline(limits.RECORD_BYTES), ""), 1):
                if len(line) == limits.RECORD_BYTES:
                    raise limits.record_too_large(self.name, number)
                yield number, line.lstrip("\ufeff")  # files joined by `cat` keep their marks

    def whole(self, limit: int) -> bytes:
        with self.binary() as stream:
            content = stream.read(limit + 1)
        if len(content) > limit:
            raise KBuilderError(
                f"{self.name} is larger than the limit of {limit // limits.MEGABYTE} MB "
                "for a page, feed or export. Split it."
            )
        return content

    def whole_text(self, limit: int) -> str:
        """`whole`, decoded as `text` is."""
        self.whole(limit)
        with self.text() as text:
            return text.read().lstrip("\ufeff")

    def check_expansion(self) -> None:
        """Expose a decompression bomb now, and not after a million rows of it."""
        with self.binary() as stream:
            for _ in range(limits.EXPANSION_FREE_BYTES // _CHUNK + 3):
                stream.read(_CHUNK)

    @cached_property
    def text_encoding(self) -> str:
        if self.encoding:
            return self.encoding
        # Only what is not ASCII tells encodings apart, and it may come late in a file.
        with self.binary() as stream:
            declared = _DECLARED.match(stream.peek(_CHUNK))
            chunks = iter(lambda: stream.read(_CHUNK) + stream.readline(_CHUNK), b"")
            sample = next((chunk for chunk in chunks if not chunk.isascii() or b"\0" in chunk), b"")
        found = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
        encoding = found["encoding"] or "utf-8"
        # Many who name a charset send UTF-8, which is not valid by chance.
        if sample and encoding.lower().startswith("utf") and found["confidence"] > _SURE:
            return encoding
        if named := self.charset or legacy_charset(declared[1].decode() if declared else None):
            return named
        if sample and is_garbled(sample.decode(encoding, "replace")):
            raise KBuilderError(
                f"{self.name} is not in UTF-8, UTF-16 or Windows-1252. "
                "Name its encoding with --encoding, such as cp1251, shift_jis or mac-roman."
            )
        return encoding


def legacy_charset(label: str | None) -> str | None:
    """The codec for a label, unless it is unknown or only what servers say by default."""
    try:
        "".encode(name := codecs.lookup(label or "").name)
    except (LookupError, ValueError):
        return None
    if name.startswith(("utf", "ascii")):
        return None
    return "cp1252" if name == "iso8859-1" else name  # as browsers read it


def undecoded(text: str) -> str | None:
    """Why a piece of `Input.text` cannot be used, if it holds bytes of another encoding."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return "it has bytes that are not in the file's encoding (see --encoding)"
    return None


@contextmanager
def copied(stream: IO[bytes], like: Input) -> Iterator[Input]:
    """A stream as a file, since telling its format and encoding means reading it twice."""
    with TemporaryDirectory(prefix="kbuilder-") as folder:
        path = Path(folder, "input")
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield replace(like, path=path, member=None)


class RecordBytes:
    """What a streaming parser reads from. Set `size` to 0 after each record."""

    def __init__(self, read: Callable[[int], bytes], name: str) -> None:
        self._read, self._name = read, name
        self.size = 0

    def read(self, size: int) -> bytes:
        if self.size > limits.RECORD_BYTES:
            raise limits.record_too_large(self._name)
        data = self._read(size)
        self.size += len(data)
        return data


class _Guarded(io.RawIOBase):
    """Unpacked bytes, until they outgrow the packed bytes read so far."""

    def __init__(self, unpacked: IO[bytes], packed: IO[bytes], name: str) -> None:
        self._unpacked, self._packed, self._name = unpacked, packed, name
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._unpacked.read(min(len(buffer), _CHUNK))
        except Exception as error:  # each codec has errors of its own
            raise KBuilderError(
                f"{self._name} is damaged or cut short ({error}). Fetch it again."
            ) from None
        self._size += len(data)
        limits.check_expansion(self._name, self._packed.tell(), self._size)
        buffer[: len(data)] = data
        return len(data)
