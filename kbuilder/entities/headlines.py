"""Names in a headline whose capitals say nothing: Title Case, or all upper case."""

import re
from collections.abc import Callable, Collection, Iterator

from kbuilder.entities.spotting import HEADLINE, SURE, Spot, context_of
from kbuilder.text.english import GENERIC, STOP_WORDS
from kbuilder.text.folding import is_acronym, name_key

_WORD = re.compile(r"(?:[A-Z]\.){2,}|[^\W_]+(?:(?:&|['’](?![sS]\b))\w+)*")
_MAX_WORDS = 6
_ENDINGS = ("s", "es", "d", "ed", "ing", "er", "ers", "ly")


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


def guess_in_headline(headline: str, common: Collection[str]) -> Iterator[Spot]:
    """Runs of words that are not ordinary English, for a headline with no text to learn from."""
    runs: list[list[re.Match[str]]] = []
    for word in _WORD.finditer(headline):
        if word[0][0].isupper() and not is_ordinary(word[0].lower(), common):
            if runs and headline[runs[-1][-1].end() : word.start()] == " ":
                runs[-1].append(word)
            else:
                runs.append([word])
    for run in runs:
        start, end = run[0].start(), run[-1].end()
        name = headline[start:end].title() if headline.isupper() else headline[start:end]
        before, after = context_of(headline.lower(), start, end)
        if len(run) <= 3 and len(name) <= 60 and (key := name_key(name)):
            yield Spot(name, key, [start], HEADLINE, before=before, after=after)


def is_ordinary(word: str, common: Collection[str]) -> bool:
    stems = [word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending)]
    return word in GENERIC or any(stem in common for stem in (word, *stems))
