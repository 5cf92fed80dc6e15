"""Features whose libraries are optional."""

from collections.abc import Iterator
from contextlib import contextmanager

from kbuilder.errors import KBuilderError


@contextmanager
def needing_extra(extra: str, what: str) -> Iterator[None]:
    """Turn a failed import inside into a message that names the extra."""
    try:
        yield
    except ImportError:
        raise KBuilderError(
            f"{what} needs the '{extra}' extra: pip install 'kbuilder[{extra}]'."
        ) from None
