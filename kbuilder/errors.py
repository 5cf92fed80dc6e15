"""The failures that users are told of in one line."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path


class KBuilderError(Exception):
    """A problem that the user can fix. The message is one line that says how."""


@contextmanager
def needing_extra(extra: str, what: str) -> Iterator[None]:
    """Turn a failed import inside into a message that names the extra."""
    try:
        yield
    except ImportError:
        raise KBuilderError(f"{what} needs the '{extra}' extra: {_installing(extra)}") from None


def _installing(extra: str) -> str:
    """A command that adds the extra's packages, by their own names: kbuilder is on no index."""
    from importlib.metadata import requires

    marked = (requirement.partition(";") for requirement in requires("kbuilder") or ())
    packages = [
        f'"{name.strip()}"' for name, _, marker in marked if extra in re.findall(r"\w+", marker)
    ]
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return " ".join(["pipx inject kbuilder", *packages])
    if find_spec("pip"):
        return " ".join([python, "-m pip install", *packages])
    return " ".join(["uv pip install --python", python, *packages])  # uv's environments lack pip


class NotFoundError(KBuilderError):
    """Nothing, or more than one thing, answers to a name."""


class QueryError(KBuilderError):
    """A search or a query is wrongly written."""
