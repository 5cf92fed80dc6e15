"""Regular expressions in the forms that Python searches quickly.

`re` skips through a text only if every branch of a pattern begins with a plain character, and it
stops at each such character. Any other pattern is tried at every position, ten times as slowly.
"""

import re
from collections.abc import Iterable
from itertools import groupby

_COMMON_FIRST = " etaoinsrhldcumpfgwybv,.k"


def any_of(*phrases: str) -> str:
    """A pattern that finds these phrases by their rarest character, where its match then starts.

    >>> any_of("today", "news")
    'w(?:s(?<=news))|y(?:(?<=today))'
    """
    rests: dict[str, list[str]] = {}
    for phrase in phrases:
        rarest = max(phrase, key=f"{_COMMON_FIRST}{phrase}".index)
        rest = re.escape(phrase.partition(rarest)[2])
        rests.setdefault(re.escape(rarest), []).append(f"{rest}(?<={re.escape(phrase)})")
    return "|".join(f"{rarest}(?:{'|'.join(rests[rarest])})" for rarest in sorted(rests))


def not_after(words: Iterable[str], ending: str) -> str:
    """Holds unless one of these whole words, and then `ending`, has just been passed."""
    by_length = groupby(sorted(sorted(words), key=len), len)
    return "".join(rf"(?<!\b(?:{'|'.join(same)}){ending})" for _, same in by_length)
