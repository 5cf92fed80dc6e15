"""Phrases by which a sentence refers to an event: "the Gulf oil spill", "Hurricane Katrina"."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import compress, count, filterfalse, takewhile
from typing import NamedTuple

from kbuilder.events.naming.nouns import EDITION, NOUN_OF, SIGNS, SYNONYMS, plural
from kbuilder.text.english import CALENDAR, HEADS, STOP_WORDS, TITLES, word_set

LONGEST_PHRASE_WORDS = 6
YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/](?:20)?\d\d)?")

_TOKEN = re.compile(r"(?:[A-Z]\.){2,}|\w+(?:[-–.&]\w+|/\d+|'(?!s\b)\w+)*|'s\b|\S")
_NUMBER = re.compile(r"[A-Z]{0,3}\d{1,4}|[IVXL]+")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_MISSION = re.compile(rf"(?:{'|'.join(sorted(word_set('events', 'missions')))})-\d+")
_DETERMINERS = word_set("events", "determiners")
_AUXILIARIES = word_set("events", "auxiliaries")
_JOINERS = word_set("events", "joiners")
_NAME_FOLLOWS = word_set("events", "name_follows")
_NUMBER_FOLLOWS = word_set("events", "number_follows")
_OF_FOLLOWS = word_set("events", "of_follows")
_UNREAL_BEFORE = word_set("events", "unreal_before")
_UNREAL_AFTER = word_set("events", "unreal_after")
_NOT_EVENTS = word_set("events", "not_events")
_STORM_GRADES = word_set("events", "storm_grades")
_PLURAL_MODIFIERS = word_set("events", "plural_modifiers")
_COMMENTS = word_set("events", "comments")
_FUNCTION_WORDS = STOP_WORDS | CALENDAR | {"'s"}
_CLOSERS = _FUNCTION_WORDS - _DETERMINERS
_OPENERS = _DETERMINERS | word_set("events", "prepositions")
_OPENING_MARKS = frozenset(':"“‘')
_NO_TOPICS = {*TITLES, *HEADS, *SIGNS, *word_set("events", "not_topics")}


class Phrase(NamedTuple):
    key: str  # the same for all spellings, and for singular and plural
    text: str
    is_whole: bool  # no modifier was left off


class Use(NamedTuple):
    """One word for an event, in its sentence."""

    noun: str  # in the singular
    phrases: tuple[Phrase, ...] = ()  # shortest first; none for a sign such as "dies"
    year: str = ""
    determiner: str = ""  # "the crash" is known, and "a crash" is new
    is_opened: bool = False  # it follows a word such as "the", so it begins with no verb
    is_plural: bool = False
    is_closed: bool = False  # no noun or object follows
    owners: tuple[str, ...] = ()  # names that it is tied to: "trial of X", "X dies"


def tokenise(sentence: str, is_name: Callable[[str], bool]) -> tuple[list[str], bool]:
    """Words and marks with only the capitals that mark names, and whether all had capitals.

    `is_name` decides where a capital says nothing, as at the start of a sentence.
    """
    tokens = _TOKEN.findall(sentence.replace("’", "'"))
    content = filterfalse(_FUNCTION_WORDS.__contains__, tokens)
    is_title_case = 6 * sum(map(str.islower, content)) < len(tokens)
    is_shouted = sentence.isupper()
    unsure = count() if is_title_case else (0, *_places(tokens, _OPENING_MARKS.__contains__, 1))
    for place in takewhile(len(tokens).__gt__, unsure):
        token = tokens[place].title() if is_shouted else tokens[place]
        if token.istitle():
            tokens[place] = token if is_name(token) else token.lower()
    return tokens, is_title_case


def find_uses(tokens: list[str]) -> Iterator[Use]:
    for place in _places(tokens, _may_be_use):
        token = tokens[place]
        noun = None if token in _NOT_EVENTS else NOUN_OF.get(token.lower())
        if noun or token in SIGNS:
            before = {word.lower() for word in tokens[max(place - 3, 0) : place]}
            if before & _UNREAL_BEFORE or _at(tokens, place + 1).lower() in _UNREAL_AFTER:
                continue
            if noun is None:
                determiner = "a" if before & {"a", "an"} else ""
                yield Use(SIGNS[token], determiner=determiner, owners=_patient(tokens, place))
            elif use := _use(tokens, place, noun):
                yield use
        elif token[-1].isdigit() and (use := _numbered(tokens, place)):
            yield use


def find_topics(tokens: list[str]) -> Iterator[str]:
    """Short common noun phrases, less any noun for an event: "bonus", in "the bonus scandal"."""
    for start in _places(tokens, _OPENERS.__contains__, 1):
        words: list[str] = []
        in_name = True
        for word in tokens[start : start + LONGEST_PHRASE_WORDS]:
            if _is_common(word):
                in_name = False
                words += [word] * (word not in _COMMENTS)
            elif not (in_name and _is_name(word)):
                break
        if 0 < len(words) < 3 and _is_modifier(words[-1]) and words[-1] not in _NO_TOPICS:
            yield " ".join(words) if _is_modifier(words[0]) else words[-1]


def _places(tokens: list[str], test: Callable[[str], bool], offset: int = 0) -> Iterator[int]:
    return compress(count(offset), map(test, tokens))


@lru_cache(maxsize=1 << 16)
def _may_be_use(word: str) -> bool:
    return word.lower() in NOUN_OF or word in SIGNS or word[-1].isdigit()


@lru_cache(maxsize=1 << 16)
def _is_common(word: str) -> bool:
    return word[:1].islower() and word not in _FUNCTION_WORDS and word not in NOUN_OF


def _use(tokens: list[str], place: int, noun: str) -> Use | None:
    token, end = tokens[place], _end(tokens, place, noun)
    after = _at(tokens, end)
    is_named = token[0].isupper() or end > place + 1
    if token[0].isupper() and after[:1].isupper() and after.lower() not in _FUNCTION_WORDS:
        return None  # "National Hurricane Center", "Bill Gates"
    start = _start(tokens, place, is_named)
    opener = start - 1
    while _at(tokens, opener) in _COMMENTS or _at(tokens, opener)[:1].isdigit():
        opener -= 1
    before = _at(tokens, opener).lower()
    is_opened = opener < start - 1 or before in _OPENERS
    words = tokens[start:end]
    words[place - start] = token[0].upper() + token[1:] if is_named else SYNONYMS.get(token, token)
    if end > place + 1 and words[0] in _STORM_GRADES:
        words[0] = words[0].title()
    keys = [word.lower().replace(".", "").replace("–", "-") for word in words]
    keys[place - start] = noun
    phrases = tuple(
        Phrase(" ".join(keys[at:]), " ".join(words[at:]), is_whole)
        for at in range(place - start, -1, -1)
        for is_whole in [at == 0 or not (words[at][0].isupper() or words[at] in _JOINERS | {"and"})]
    )
    is_closed = not after[:1].isalnum() or after in _CLOSERS
    owners = _names_after(tokens, end + 1) if after in ("of", "against", "into", "to", "in") else ()
    if after != "of" and (is_closed or after.endswith(("s", "ed"))):
        owners += _name_before(tokens, opener) if before == "'s" else tuple(tokens[start:place])
    return Use(
        noun,
        phrases,
        next((word for word in (_at(tokens, start - 1), after) if YEAR.fullmatch(word)), ""),
        "a" if before == "an" else before,
        is_opened,
        token.lower() == plural(noun) != noun,
        is_closed or is_named,
        owners,
    )


def _numbered(tokens: list[str], place: int) -> Use | None:
    """A name without a noun: "STS-107", or "Euro 2008"."""
    token, name = tokens[place], _name_before(tokens, place)
    if _MISSION.fullmatch(token):
        noun, text = "mission", token
    elif name and _MISSION.fullmatch(f"{name[-1]}-{token}"):
        noun, text = "mission", f"{name[-1]} {token}"
    elif name and len(token) == 4 and YEAR.match(token) and name[-1].lower() not in NOUN_OF:
        noun, text = EDITION, " ".join((*name, token))
    else:
        return None
    return Use(
        noun,
        (Phrase(text.lower(), text, True),),
        token * (noun == EDITION),
        is_opened=True,
        is_closed=True,
    )


def _end(tokens: list[str], place: int, noun: str) -> int:
    """Where the name that follows a noun ends, if one does."""
    after, has_capital = _at(tokens, place + 1), tokens[place][0].isupper()
    if tokens[place].lower() in _NAME_FOLLOWS and _is_name(after) and after.lower() not in HEADS:
        length = len(list(takewhile(_is_name, tokens[place + 1 : place + 4])))
        return place + 1 + (length if noun == "operation" else 1) * (has_capital or length == 1)
    if noun in _NUMBER_FOLLOWS and _NUMBER.fullmatch(after):
        return place + 1 + (noun == "flight" or (has_capital and not YEAR.fullmatch(after)))
    if noun in _OF_FOLLOWS and has_capital and after in _JOINERS:
        length = len(list(takewhile(_is_name, tokens[place + 2 : place + 5])))
        return place + 1 + length + bool(length)
    return place + 1


def _start(tokens: list[str], place: int, is_named: bool) -> int:
    """Where a noun's modifiers start: first names, then common words."""
    if tokens[place].lower() in _NAME_FOLLOWS and _is_name(_at(tokens, place + 1)):
        return place - (_at(tokens, place - 1).lower() in _STORM_GRADES)
    start, in_name = place, is_named
    while place - start < LONGEST_PHRASE_WORDS - 1:
        word, further = _at(tokens, start - 1), _at(tokens, start - 2)
        if _is_name(word):
            start, in_name = start - 1, True
        elif in_name and start < place and word in _JOINERS and _is_name(further):
            start -= 2
        elif in_name:
            return start - bool(is_named and _ORDINAL.fullmatch(word))
        elif start == place and word == "and" and further in NOUN_OF:
            start -= 2  # "earthquake and tsunami"
        elif _is_modifier(word):
            start -= 1
        else:
            break
    return start


@lru_cache(maxsize=1 << 16)
def _is_name(word: str) -> bool:
    return word[:1].isupper() and (word.lower() not in _FUNCTION_WORDS or word == "US")


@lru_cache(maxsize=1 << 16)
def _is_modifier(word: str) -> bool:
    is_verb = word.endswith(("s", "ed")) and not word.endswith(("ss", "us", "is"))
    is_comment = word in _FUNCTION_WORDS or not _COMMENTS.isdisjoint(word.split("-"))
    return word[:1].islower() and not is_comment and (word in _PLURAL_MODIFIERS or not is_verb)


def _patient(tokens: list[str], place: int) -> tuple[str, ...]:
    """Whom a verb befalls: its object if it has one, and else its subject."""
    after = _at(tokens, place + 1)
    if after[:1].isalnum() and (after in _DETERMINERS or after.lower() not in _FUNCTION_WORDS):
        has_object = _at(tokens, place - 1) not in _AUXILIARIES and after not in ("aged", "dead")
        if has_object:
            return _names_after(tokens, place + 1)
    while _at(tokens, place - 1) in _AUXILIARIES:
        place -= 1
    if _at(tokens, place - 1) == "," and "," in tokens[: place - 1]:
        aside = max(at for at in range(place - 1) if tokens[at] == ",")
        return _name_before(tokens, place - 1) + _name_before(tokens, aside)
    return _name_before(tokens, place)


def _name_before(tokens: list[str], end: int) -> tuple[str, ...]:
    return tuple(takewhile(_is_name, reversed(tokens[max(end - 3, 0) : max(end, 0)])))[::-1]


def _names_after(tokens: list[str], start: int) -> tuple[str, ...]:
    """Those in the noun phrase that starts here."""
    words = takewhile(
        lambda word: word in _DETERMINERS or word == "and" or word not in _FUNCTION_WORDS,
        tokens[start : start + 8],
    )
    return tuple(word for word in words if _is_name(word) and word.lower() not in TITLES)


def _at(tokens: list[str], place: int) -> str:
    return tokens[place] if 0 <= place < len(tokens) else ""
