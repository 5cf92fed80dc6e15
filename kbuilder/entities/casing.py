"""Giving text in capitals, or in Title Case, the case that prose would have.

Ordinary words go into lower case, unless they are part of a name that is known or that the words
beside them show. Every character keeps its place, so offsets hold.
"""

import re
from collections.abc import Iterator

from kbuilder.entities.dictionary import classes_of, is_ordinary
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.text.english import (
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
_LOWER_CASE = re.compile("[a-z]")
_POSSESSIVE = re.compile(r"(?<=\w['’])S\b")
_LONGEST_NAME = 5  # words
_LONGEST_ACRONYM = 4
_BEFORE_A_NAME = TITLES | REGNAL_TITLES | word_set("names", "storms")
_AFTER_A_NAME = ORGANISATION_HEADS | PLACE_HEADS


def shouted_passages(text: str) -> Iterator[tuple[int, int]]:
    """Where prose is in capitals, as opposed to a list of acronyms."""
    reached = 0
    for found in _SHOUT.finditer(text):
        start = _SHOUT_START.search(text, max(reached, found.start() - 200), found.start())
        at = start.start() if start else found.start()
        words = [word.lower() for word in _WORD.findall(text, at, found.end())]
        ordinary = sum(word in STOP_WORDS or (len(word) > 3 and is_ordinary(word)) for word in words)
        if len(words) > 2 and ordinary > 1 and ordinary * 3 > len(words):
            yield at, (reached := found.end())


def recased(text: str) -> str:
    """
    >>> recased("QUAKE HITS NEW ZEALAND, SAYS MAYOR BOB PARKER")
    'quake hits New Zealand, says Mayor Bob Parker'
    """
    words = list(_WORD.finditer(text))
    is_shouted = not _LOWER_CASE.search(text)
    letters = list(_POSSESSIVE.sub("s", text))
    for word, is_name in zip(words, _named(text, words, is_shouted), strict=True):
        written = word[0]
        if not is_name:
            written = written.lower()
        elif is_shouted and not _is_an_acronym(written):
            is_small = written.lower() in STOP_WORDS or written.lower() in PARTICLES
            is_inner = text[word.start() - 1 : word.start()] == "-" and len(written) < 3
            written = written.lower() if (is_small and len(written) > 1) or is_inner else _title(written)
        if len(written) == len(word[0]):
            letters[word.start() : word.end()] = written
    return "".join(letters)


def _named(text: str, words: list[re.Match[str]], is_shouted: bool) -> list[bool]:
    """Which words are in a name, or in the title before one."""
    keys = [name_key(word[0]) for word in words]
    gaps = (text[one.end() : other.start()] for one, other in zip(words, words[1:], strict=False))
    joined = [gap in (" ", "-") or (gap == ". " and _is_short(key)) for gap, key in zip(gaps, keys, strict=False)]
    named = [
        not is_ordinary(key.removesuffix("nt") if "'" in word[0].replace("’", "'") else key)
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
        leads = first in _BEFORE_A_NAME or "Given" in classes_of(first)
        if leads and (named[at + 1] or {"Person", "Given"} & {*classes_of(second)}):
            named[at] = named[at + 1] = True
        elif named[at] and second in _AFTER_A_NAME and first not in known_names():
            named[at + 1] = True
    return [is_name and not word[0].islower() for is_name, word in zip(named, words, strict=True)]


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


def _is_an_acronym(word: str) -> bool:
    key = name_key(word)
    if "." in word or not word.isalpha() or key in ("us", "uk", "usa"):
        return "'" not in word and "’" not in word
    if len(key) > _LONGEST_ACRONYM or key in PARTICLES or key == "au":
        return False
    if known := known_names().get(key):
        return known.kind == "organisation" and not known.adjective
    is_word = is_ordinary(key) or {"Person", "Given", "Place"} & {*classes_of(key)}
    return not is_word and not gazetteer().is_city(key) and (len(key) < 4 or sum(map(key.count, "aeiouy")) < 2)


def _title(word: str) -> str:
    return f"Mc{word[2:].title()}" if word.startswith("MC") else word.title()
