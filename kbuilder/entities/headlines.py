"""Names in a headline whose capitals say nothing: Title Case, or all upper case."""

import re
from collections.abc import Iterator

_WORD = re.compile(r"(?:[A-Z]\.){2,}|[^\W_]+(?:(?:&|['’](?![sS]\b))\w+)*")
_MAX_WORDS = 6


def phrases_in(headline: str) -> Iterator[tuple[int, str]]:
    """Each stretch of words that could be a name, with its offset: leftmost and longest first."""
    words = list(_WORD.finditer(headline))
    for first, word in enumerate(words):
        if word[0].islower() or word[0].lower() == "the":
            continue
        last = first
        while last + 1 < min(len(words), first + _MAX_WORDS):
            if headline[words[last].end() : words[last + 1].start()] not in (" ", "-", ". ", " & "):
                break
            last += 1
        for end in range(last, first - 1, -1):
            yield word.start(), headline[word.start() : words[end].end()]
