"""The failures that users are told of in one line."""

from collections.abc import Iterator
from contextlib import contextmanager


class KBuilderError(Exception):
    """A problem that the user can fix. The message is one line that says how."""


@contextmanager
def needing_extra(extra: str, what: str) -> Iterator[None]:
    """Turn a failed import inside into a message that names the extra."""
    try:
        yield
    except ImportError:
        raise KBuilderError(
            f"{what} needs the '{extra}' extra: pip install 'kbuilder[{extra}]'."
        ) from None


class NotFoundError(KBuilderError):
    """Nothing, or more than one thing, answers to a name."""
