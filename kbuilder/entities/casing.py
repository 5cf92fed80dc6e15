"""Giving text in capitals, or in Title Case, the case that prose would have.

Ordinary words go into lower case, unless they are part of a name that is known or that the words
beside them show. Every character keeps its place, so offsets hold.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from kbuilder.entities.dictionary import classes_of, is_ordinary
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.text.english import (
    GENERIC,
    ORGANISATION_HEADS,
    PARTICLES,
    PLACE_HEADS,
    REGNAL_TITLES,
    STOP_WORDS,
    TITLES,
    word_set,
)
from kbuilder.text.folding import name_key

_WORD = re.compile(r"(?:[A-Z]\.){2,}|[^\W_]+(?:['’](?![sS]\b)\w+)*")
# Three words at the least. Starting at a space and a capital lets the search skip most of a text.
_SHOUT = re.compile(r" [A-Z][A-Z'’]+[,.:;!]? [^a-z\n]*[A-Z]{2}[^a-z\n]*(?![^\W_])")
_SHOUT_START = re.compile(r"(?<![^\W_])[^a-z\n]*$")
_LOWER_CASE = re.compile("[a-z]{4}")  # McCAIN and 1990s have fewer
_POSSESSIVE = re.compile(r"(?<=\w['’])S\b")
_CONTRACTION = re.compile(r"['’](?:d|ll|m|re|t|ve)$")
_DERIVED = re.compile(r"...(?:able|ation|ful|ical|ism|ist|ity|ive|i[sz]ed|ly|ment|ness|ous)s?$")
_LONGEST_NAME = 5  # words
_LONGEST_ACRONYM = 4
_BEFORE_A_NAME = TITLES | REGNAL_TITLES | word_set("names", "storms")
_AFTER_A_NAME = ORGANISATION_HEADS | PLACE_HEADS


def shouted_passages(text: str) -> Iterator[tuple[int, int]]:
    """Where prose is in capitals, as opposed to a list of acronyms."""
    if _is_shouted(text) and _is_prose(text):
        yield 0, len(text)
        return
    reached = 0
    for found in _SHOUT.finditer(text):
        start = _SHOUT_START.search(text, max(reached, found.start() - 200), found.start())
        at = start.start() if start else found.start()
        if _is_prose(text[at : found.end()]):
            yield at, (reached := found.end())


def _is_shouted(text: str) -> bool:
    return not _LOWER_CASE.search(text) and 10 * sum(map(str.islower, text)) < len(text)


def _is_prose(capitals: str) -> bool:
    words = [word.lower() for word in _WORD.findall(capitals) if word.isalpha()]
    ordinary = sum(word in STOP_WORDS or (len(word) > 3 and is_ordinary(word)) for word in words)
    return len(words) > 2 and ordinary > 1 and ordinary * 3 > len(words)


def recased(text: str) -> str:
    """
    >>> recased("QUAKE HITS NEW ZEALAND, SAYS MAYOR BOB PARKER")
    'quake hits New Zealand, says Mayor Bob Parker'
    """
    words = list(_WORD.finditer(text))
    is_shouted = _is_shouted(text)
    letters = list(_POSSESSIVE.sub("s", text))
    named = [*_named(text, words, is_shouted), False]
    for at, word in enumerate(words):
        written = word[0] if named[at] else word[0].lower()
        if named[at] and is_shouted:
            follows = named[at - 1] and word.start() - words[at - 1].end() == 1
            precedes = named[at + 1] and words[at + 1].start() - word.end() == 1
            written = _spelt(written, follows, precedes)
        if len(written) == len(word[0]):
            letters[word.start() : word.end()] = written
    return "".join(letters)


def _named(text: str, words: list[re.Match[str]], is_shouted: bool) -> list[bool]:
    """Which words are in a name, or in the title before one."""
    keys = [name_key(word[0]) for word in words]
    gaps = (text[one.end() : other.start()] for one, other in pairwise(words))
    joined = [
        gap in (" ", "-") or (gap == ". " and _is_short(key))
        for gap, key in zip(gaps, keys, strict=False)
    ]
    named = [
        not _reads_as_a_word(word[0].lower(), key)
        or (not is_shouted and len(key) > 1 and not word[0][1:].islower())
        for key, word in zip(keys, words, strict=True)
    ]
    for start, phrase in enumerate(keys):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(keys)) + 1):
            if _is_known(phrase, keys[start - 1] if start else ""):
                named[start:end] = [True] * (end - start)
            if end == len(keys) or not joined[end - 1]:
                break
            phrase = f"{phrase} {keys[end]}"
    for at in (at for at, is_joined in enumerate(joined) if is_joined):
        first, second = keys[at : at + 2]
        if first in STOP_WORDS - TITLES or second in STOP_WORDS:
            continue
        is_given = "Given" in classes_of(first) and first not in GENERIC
        is_surname = {"Person", "Given"} & {*classes_of(second)} and "adj" not in classes_of(first)
        if (is_given or first in _BEFORE_A_NAME) and (named[at + 1] or is_surname):
            named[at] = named[at + 1] = True
        elif named[at] and second in _AFTER_A_NAME and first not in known_names():
            named[at + 1] = True
    return [is_name and not word[0].islower() for is_name, word in zip(named, words, strict=True)]


@lru_cache(maxsize=1 << 15)
def _reads_as_a_word(word: str, key: str) -> bool:
    """Those that the dictionary lacks too: don't, transformative, bedsheets."""
    if is_ordinary(key) or _CONTRACTION.search(word):
        return True
    if classes_of(key) or key in known_names() or gazetteer().is_city(key):
        return False
    halves = ((key[:at], key[at:]) for at in range(3, len(key) - 3))
    is_a_compound = len(key) > 7 and any(all(map(is_ordinary, two)) for two in halves)
    return is_a_compound or _DERIVED.search(key) is not None


def _is_short(key: str) -> bool:
    return len(key) == 1 or (len(key) < 5 and key in TITLES | {"st"})


def _is_known(key: str, previous: str) -> bool:
    if key in STOP_WORDS:  # the US, the WHO
        return previous == "the" and key in known_names()
    if " " not in key:
        known = known_names().get(key)
        is_city = gazetteer().is_famous(key) and previous in ("in", "near", "of")
        return bool(known and known.code) or key in gazetteer().regions or is_city
    is_listed = key in known_names() or key in gazetteer().regions or gazetteer().is_city(key)
    is_phrase = not STOP_WORDS.isdisjoint((key.partition(" ")[0], key.rpartition(" ")[2]))
    return is_listed or (not is_phrase and bool({"Person", "Group", "Place"} & {*classes_of(key)}))


def _spelt(word: str, follows: bool, precedes: bool) -> str:
    """A word of a name, given whether such words stand before and after it."""
    key = name_key(word)
    if len(key) == 1 or "." in word or any(map(str.isdigit, word)):
        return word
    if (known := known_names().get(key)) and not known.adjective and len(key) <= _LONGEST_ACRONYM:
        return word.title() if word.title() in known.name else word
    if follows and precedes and (key in STOP_WORDS or key in PARTICLES or key == "au"):
        return word.lower()
    vowels = sum(map(key.count, "aeiouy"))
    is_named = vowels and {"Person", "Given", "Place"} & {*classes_of(key)}
    is_word = is_ordinary(key) or is_named or gazetteer().is_city(key) or key == "st"
    if not is_word and len(key) <= _LONGEST_ACRONYM and not (vowels and (follows or precedes)):
        return word if len(key) < _LONGEST_ACRONYM or vowels < 2 else word.title()
    return f"Mc{word[2:].title()}" if word.startswith("MC") else word.title()
