"""The process itself: its memory, and the text of its arguments, variables and names of files.

Python keeps each byte that the locale cannot decode as a lone surrogate. A path needs those to find
its file, but no store, query engine or export can hold them.
"""

import gc
import re
import sys
from pathlib import Path

from kbuilder.errors import KBuilderError

_ESCAPED_BYTES = re.compile("[\udc80-\udcff]+")
_SURROGATE = re.compile("[\ud800-\udfff]")


def as_text(given: str) -> str:
    r"""Read as UTF-8 what the locale could not, and refuse what is not that either.

    >>> as_text("caf\udcc3\udca9")
    'café'
    """
    text = _decoded(given, "surrogateescape")
    if _SURROGATE.search(text):
        shown = _decoded(given, "backslashreplace")
        raise KBuilderError(f'"{shown}" is not valid text. Give it in UTF-8.')
    return text


def file_name(path: str | Path) -> str:
    r"""A file's name as text that can be stored.

    >>> print(file_name("lists/caf\udce9.csv"))
    caf\xe9.csv
    """
    return _decoded(Path(path).name, "backslashreplace")


def _decoded(given: str, errors: str) -> str:
    return _ESCAPED_BYTES.sub(
        lambda found: found[0].encode(errors="surrogateescape").decode(errors=errors), given
    )


def collect_garbage_seldom() -> None:
    """Our objects are many and rarely in cycles, so the default spends a tenth of a run in vain."""
    gc.set_threshold(200_000, 30, 30)


def release_freed_memory() -> None:
    """glibc keeps the small blocks that are freed, and large arrays cannot reuse them."""
    import ctypes

    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
