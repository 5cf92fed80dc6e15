"""Names in a headline whose capitals say nothing: Title Case, or all upper case."""

import re
from collections.abc import Callable, Iterator

from kbuilder.entities.spotting import HEADLINE, SURE, Spot
from kbuilder.text.english import STOP_WORDS
from kbuilder.text.folding import is_acronym, name_key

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


def find_in_headline(headline: str, is_name: Callable[[str, str], bool]) -> Iterator[Spot]:
    """The longest phrases that `is_name` accepts, given their key and their spelling."""
    reached = 0
    for start, phrase in phrases_in(headline):
        if start >= reached and is_name(key := name_key(phrase), phrase):
            if key in STOP_WORDS and (
                not is_acronym(phrase) or (headline.isupper() and key != "us")
            ):
                continue
            reached = start + len(phrase)
            yield Spot(phrase, key, [start], HEADLINE + SURE)
