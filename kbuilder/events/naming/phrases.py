"""Phrases by which news refers to an event: "the Gulf oil spill", "Hurricane Katrina"."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from kbuilder.events.naming.nouns import (
    AFFAIRS,
    ALSO_VERBS,
    INCIDENTS,
    NAME_FOLLOWS,
    NOUN_OF,
    SIGNS,
    SYNONYMS,
    plural,
)
from kbuilder.text.dates.grammar import MONTHS, WEEKDAYS
from kbuilder.text.english import STOP_WORDS, word_set
from kbuilder.text.lead import PAST_VERB

LONGEST_PHRASE_WORDS = 7
YEAR = re.compile(r"\b(?:19|20)\d\d(?:[-–/](?:20)?\d\d)?\b")

_TOKEN = re.compile(r"(?:[A-Z]\.){2,}|[A-Z]\. [a-z]+|\w+(?:[-–.&]\w+|/\d+|'(?!s\b)\w+)*|'s\b|\S")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_DETERMINERS = word_set("events", "determiners")
_PREPOSITIONS = word_set("events", "prepositions")
_OPENERS = _DETERMINERS | _PREPOSITIONS
_RECALLING = word_set("events", "recalling")
_JOINERS = word_set("events", "joiners")
_UNREAL_BEFORE = word_set("events", "unreal_before")
_UNREAL_AFTER = word_set("events", "unreal_after")
_NOT_EVENTS = word_set("events", "not_events")
_STORM_GRADES = word_set("events", "storm_grades")
_COMMENTS = word_set("events", "comments") | {name.lower() for name in (*MONTHS, *WEEKDAYS)}
_NOT_MODIFIERS = _COMMENTS | STOP_WORDS | _PREPOSITIONS


class Mention(NamedTuple):
    noun: str  # in the singular
    words: tuple[str, ...] = ()  # the whole phrase without its year; none if only a sign was seen
    starts: tuple[int, ...] = ()  # where a shorter phrase may start without cutting a name
    year: str = ""
    is_known: bool = False  # "the crash", as opposed to "a crash" or "crashes"
    is_new: bool = False  # "a crash", or "Crash kills ten"
    owner: str = ""  # the name in "the trial of Saddam Hussein" or "Kavanaugh's nomination"


def tokenise(sentence: str, is_name: Callable[[str], bool]) -> list[str]:
    """Words and marks, with only the capitals that mark names.

    `is_name` decides where a capital says nothing, as at the start of a sentence.
    """
    tokens = _TOKEN.findall(sentence.replace("’", "'"))
    is_title_case = not any(
        token.islower() and token not in _NOT_MODIFIERS for token in tokens if token != "'s"
    )
    return [
        token.lower()
        if (is_title_case or place == 0 or tokens[place - 1] in ":\"“'‘")
        and token.istitle()
        and not is_name(token)
        else token
        for place, token in enumerate(tokens)
    ]


def spellings(sentences: Iterable[str]) -> Counter[str]:
    """How words are written in mid-sentence."""
    return Counter(token for sentence in sentences for token in _TOKEN.findall(sentence)[1:])


def find_mentions(tokens: list[str]) -> Iterator[Mention]:
    for place, token in enumerate(tokens):
        noun = NOUN_OF.get(token.lower()) or SIGNS.get(token)
        if noun is None or token in _NOT_EVENTS:
            continue
        before = {word.lower() for word in tokens[max(place - 4, 0) : place]}
        if before & _UNREAL_BEFORE or _at(tokens, place + 1).lower() in _UNREAL_AFTER:
            continue
        if token in SIGNS:
            is_known = bool(before & _RECALLING) or _at(tokens, place - 1).istitle()
            yield Mention(noun, is_known=is_known, is_new=not is_known)
        elif mention := _mention(tokens, place, noun):
            yield mention


def find_subjects(tokens: list[str]) -> Iterator[str]:
    """Common-noun phrases of up to three words, such as "fiscal cliff"."""
    for place, token in enumerate(tokens):
        if token not in _OPENERS:
            continue
        end = place + 1
        while end < len(tokens) and (_is_modifier(tokens[end]) or tokens[end] in _COMMENTS):
            end += 1
        if token in ("a", "an") and tokens[end - 1].endswith("s"):
            continue  # "a train collides"
        start = end
        while start > max(place + 1, end - 3) and tokens[start - 1].islower():
            start -= 1
            if not _is_modifier(tokens[start]) or tokens[end - 1].endswith("ing"):
                break
            if not PAST_VERB.search(f" {tokens[end - 1]}"):
                yield " ".join(tokens[start:end])


def _mention(tokens: list[str], place: int, noun: str) -> Mention | None:
    start = _phrase_start(tokens, place)
    end = _phrase_end(tokens, start, place, noun)
    if tokens[place][0].isupper() and _at(tokens, end)[:1].isupper():
        return None  # inside another name: "Election Commission", "Bill Clinton"
    opener = _opener(tokens, start)
    if opener not in _OPENERS:
        if _may_be_verb(tokens, place, noun):
            return None
        # Without a determiner, a lower-case word before the noun may be the sentence's verb.
        is_sure = all(not word.islower() for word in tokens[max(start, 1) : place])
    else:
        is_sure = True
    phrase = tokens[start:end]
    phrase[place - start] = SYNONYMS.get(tokens[place], tokens[place])
    is_bare = phrase[0].islower() or (not opener and _at(tokens, end).endswith("s"))
    near = (_at(tokens, start - 1), _at(tokens, end))
    return Mention(
        noun,
        tuple(phrase),
        tuple(at for at in range(place - start + 1) if is_sure and _may_start(phrase, at)),
        year=next(filter(YEAR.fullmatch, near), ""),
        is_known=opener not in ("a", "an") and tokens[place] != plural(noun),
        is_new=opener in ("a", "an") or (opener not in _DETERMINERS and is_bare),
        owner=_owner(tokens, start, end),
    )


def _at(tokens: list[str], place: int) -> str:
    return tokens[place] if 0 <= place < len(tokens) else ""


def _may_start(phrase: list[str], place: int) -> bool:
    if place == 0:
        return True
    before, word = phrase[place - 1 : place + 1]
    return not {before, word} & _JOINERS and (
        before.islower() or word.islower() or before.isupper()
    )


def _phrase_start(tokens: list[str], noun: int) -> int:
    start = noun
    while start > 0 and noun - start < LONGEST_PHRASE_WORDS:
        word, is_in_name = tokens[start - 1], tokens[start][0].isupper()
        if word in _JOINERS and is_in_name and _at(tokens, start - 2).istitle():
            start -= 2
        elif _is_modifier(word) and not (word.islower() and is_in_name and word != "tropical"):
            start -= 1
        else:
            break
    return start


def _is_modifier(word: str) -> bool:
    if word[0].isupper():
        is_time = word in MONTHS or word in WEEKDAYS
        return not is_time and (word[1:].isupper() or word.lower() not in STOP_WORDS)
    if word[0].isdigit():
        return _ORDINAL.fullmatch(word) is not None
    is_comment = word.endswith(("ed", "ly", "gest", "iest", "-day", "-old", "-long", "-magnitude"))
    return word[0].isalpha() and not (is_comment or word in _NOT_MODIFIERS)


def _phrase_end(tokens: list[str], start: int, place: int, noun: str) -> int:
    if noun not in NAME_FOLLOWS or not tokens[place].istitle():
        return place + 1
    if noun in INCIDENTS and not {word.lower() for word in tokens[start:place]} <= _STORM_GRADES:
        return place + 1
    first = end = place + 1 + (_at(tokens, place + 1) in _JOINERS)
    while end < len(tokens) and end - first < (2 if noun == "operation" else 1):
        word = tokens[end]
        if not ((word[0].isupper() and _is_modifier(word)) or (word.isdigit() and len(word) < 4)):
            break
        end += 1
    return end if end > first else place + 1


def _opener(tokens: list[str], start: int) -> str:
    """The word before the phrase and its adjectives."""
    for token in reversed(tokens[max(start - 4, 0) : start]):
        if not (token in _COMMENTS or token[0].isdigit() or token.endswith("-magnitude")):
            return token.lower()
    return ""


def _owner(tokens: list[str], start: int, end: int) -> str:
    if _at(tokens, end) in ("of", "against", "into"):
        after = tokens[end + 1 : end + 8]
        first = next((at for at, word in enumerate(after) if not word.islower()), len(after))
        name = list(takewhile(lambda word: word[0].isupper(), after[first:]))
        return name[-1] if name and not _OPENERS & set(after[1:first]) else ""
    if _at(tokens, start - 1) == "'s":
        return _at(tokens, start - 2)
    return ""


def _may_be_verb(tokens: list[str], place: int, noun: str) -> bool:
    """Whether a word such as "attacks" has an object, or follows "to"."""
    word, before, after = tokens[place], _at(tokens, place - 1), _at(tokens, place + 1)
    if word[0].isupper() or not {noun, word} & ALSO_VERBS:
        return False
    has_object = after[:1].isupper() or after[:1].isdigit() or after in _DETERMINERS
    is_followed = after.isalpha() and after not in STOP_WORDS
    follows_subject = word != noun and before[:1].isupper() and (is_followed or noun in AFFAIRS)
    return has_object or follows_subject or before in STOP_WORDS or before == ","
