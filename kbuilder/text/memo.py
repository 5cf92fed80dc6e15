"""Remembering what a function gave for a word or a name."""

from collections.abc import Callable
from functools import update_wrapper
from typing import Any, TypeVar

Result = TypeVar("Result")


def memoized(limit: int) -> Callable[[Callable[[str], Result]], Callable[[str], Result]]:
    """Like `lru_cache`, in half the memory and time. It forgets all when it is full."""

    def decorate(function: Callable[[str], Result]) -> Callable[[str], Result]:
        class Memo(dict[str, Result]):
            __call__: Any = dict.__getitem__

            def __missing__(self, text: str) -> Result:
                if len(self) >= limit:
                    self.clear()
                result = self[text] = function(text)
                return result

        return update_wrapper(Memo(), function)

    return decorate
