"""Phrases by which news refers to an event: "the Gulf oil spill", "Hurricane Katrina"."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kbuilder.annotate.dates_phrases import MONTHS, WEEKDAYS
from kbuilder.annotate.words import STOP_WORDS

LONGEST_PHRASE_WORDS = 7


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The nouns that end an event's name, by what tells one such event from another.
# These happen at a moment and in a place, so several of them take a plural.
INCIDENTS = _words(
    """earthquake tsunami eruption landslide mudslide avalanche tornado hurricane typhoon cyclone
    storm blizzard wildfire bushfire fire explosion bombing shooting stabbing massacre attack
    airstrike crash derailment collision collapse stampede sinking shipwreck spill disaster
    accident hijacking kidnapping raid coup blackout cyberattack"""
)
# These are fixed in a calendar, and are in the news long before they happen.
FIXTURES = _words(
    """election by-election referendum primary caucus runoff midterm census summit conference
    convention olympics paralympics games cup championship tournament final playoff league season
    series open prix marathon bowl tour festival award prize oscar contest expo conclave
    inauguration debate budget"""
)
# These go on for a time in a place.
EPISODES = _words(
    """flood drought famine heatwave outbreak epidemic pandemic protest riot unrest uprising
    revolution demonstration clash violence strike war conflict invasion offensive insurgency
    siege battle crisis standoff shutdown lockdown recession blockade ceasefire crackdown talks
    negotiation dispute intervention mutiny rebellion evacuation withdrawal"""
)
# These are known by whom or what they concern.
AFFAIRS = _words(
    """trial impeachment scandal controversy affair investigation inquiry probe hearing lawsuit
    case nomination confirmation resignation assassination murder killing death funeral wedding
    disappearance arrest indictment campaign visit merger takeover acquisition bankruptcy bailout
    recall leak hack breach mission launch flight operation deal agreement treaty reform repeal
    ban bill act ruling speech"""
)
HEADS = INCIDENTS | FIXTURES | EPISODES | AFFAIRS
# Alone, these are too vague or too often mean something else.
NEED_A_MODIFIER = _words(
    """games cup final league season series open prix bowl tour award prize contest conference
    convention championship tournament battle case affair mission launch flight operation deal
    agreement treaty reform repeal ban bill act ruling speech collapse debate playoff marathon
    festival hearing visit campaign withdrawal leak breach recall"""
)
_SYNONYMS = {"quake": "earthquake", "flooding": "flood", "blast": "explosion", "crises": "crisis"}
_IRREGULAR_PLURALS = {"crisis": "crises"}
# A name follows these: "Hurricane Katrina", "Flight 370", "Tour de France".
_NAME_FOLLOWS = _words("hurricane typhoon cyclone storm operation flight bowl tour battle siege")
_ALSO_VERBS = _words(
    """attack strike protest debate visit ban launch fire crash raid storm battle probe arrest
    recall leak hack open tour award deal act bill campaign clash dispute collapse flood contest
    repeal reform spill murder blast hearing killing shooting"""
)
_DETERMINERS = _words("the a an this that its his her their 's s'")
_PREPOSITIONS = _words("of in on at for after over during from by with amid since about following")
_JOINERS = _words("of de del")
# What a report says of an event, as opposed to what the event is called.
_COMMENTS = _words(
    """deadly fatal massive major huge big large small strong powerful severe violent devastating
    tragic horrific brutal bloody historic controversial possible potential apparent likely new
    latest recent current ongoing upcoming forthcoming coming next last past previous early late
    first second third fourth fifth final annual worst key crucial critical long short full
    entire whole growing looming impending continuing widespread nationwide peaceful fresh similar
    mass magnitude partial formal official public top two three four five six seven eight nine ten
    nation country world's year month week day so-called close tight main global"""
) | {name.lower() for name in (*MONTHS, *WEEKDAYS)}

_TOKEN = re.compile(r"(?:[A-Z]\.){2,}|\w+(?:[-–.&]\w+|'(?!s\b)\w+)*|'s\b|\S")
YEAR = re.compile(r"\b(?:19|20)\d\d(?:[-–](?:20)?\d\d)?\b")


class Mention(NamedTuple):
    head: str  # in the singular
    words: tuple[str, ...]  # the whole phrase, without its year
    starts: tuple[int, ...]  # where in `words` a shorter phrase may start without cutting a name
    year: str
    is_new: bool  # introduced by "a" or "an"


def plural(noun: str) -> str:
    """
    >>> plural("crash"), plural("primary"), plural("talks")
    ('crashes', 'primaries', 'talks')
    """
    if noun.endswith(("sh", "us", "ch")):
        return noun + "es"
    if noun.endswith("y"):
        return noun[:-1] + "ies"
    return _IRREGULAR_PLURALS.get(noun, noun if noun.endswith("s") else noun + "s")


_HEAD_OF = {form: head for head in sorted(HEADS) for form in (head, plural(head))} | _SYNONYMS


def find_mentions(sentence: str, is_name: Callable[[str], bool]) -> Iterator[Mention]:
    """`is_name` decides on words whose capital says nothing, as at the start of a sentence."""
    tokens = _cased(_TOKEN.findall(sentence.replace("’", "'")), is_name)
    for place, token in enumerate(tokens):
        head = _HEAD_OF.get(token.lower())
        if head is None:
            continue
        start, end = _phrase_start(tokens, place), _phrase_end(tokens, place, head)
        if token[0].isupper() and tokens[end : end + 1] and tokens[end][0].isupper():
            continue  # inside another name: "Election Commission", "Bill Clinton"
        opener = _opener(tokens, start)
        is_noun = opener in _DETERMINERS or opener in _PREPOSITIONS
        if not is_noun:
            if _may_be_verb(tokens, place, head):
                continue
            # Without a determiner, a lower-case word before the noun may be the sentence's verb.
            lower = [at for at in range(start, place) if tokens[at].islower()]
            if lower and lower[0] > 0 and tokens[lower[0]].endswith("s"):
                start = lower[0] + 1
        words = tokens[start:end]
        words[place - start] = _SYNONYMS.get(token, token)
        near = [*tokens[max(start - 1, 0) : start], *tokens[end : end + 1]]
        year = next((word for word in near if YEAR.fullmatch(word)), "")
        starts = [
            at
            for at in range(place - start + 1)
            if at == 0
            or (words[at - 1].islower() != words[at].islower())
            or (words[at].islower() and words[at - 1] not in _JOINERS)
            if words[at] not in _JOINERS and (at == 0 or words[at - 1] not in _JOINERS)
        ]
        yield Mention(head, tuple(words), tuple(starts), year, opener in ("a", "an"))


def _cased(tokens: list[str], is_name: Callable[[str], bool]) -> list[str]:
    """Keep only the capitals that mark names."""
    content = [token for token in tokens if token.isalpha() and token.lower() not in STOP_WORDS]
    is_title_case = not any(token.islower() for token in content)
    return [
        token.lower()
        if (is_title_case or place == 0 or tokens[place - 1] in ":\"“'‘")
        and token.istitle()
        and not is_name(token)
        else token
        for place, token in enumerate(tokens)
    ]


def _phrase_start(tokens: list[str], head: int) -> int:
    start = head
    while start > 0 and head - start < LONGEST_PHRASE_WORDS:
        word, following = tokens[start - 1], tokens[start]
        if (
            word in _JOINERS
            and start > 1
            and following[0].isupper()
            and tokens[start - 2].istitle()
        ):
            start -= 2
        elif _is_modifier(word) and not (word.islower() and following[0].isupper()):
            start -= 1
        else:
            break
    return start


def _is_modifier(word: str) -> bool:
    lower = word.lower()
    if word[0].isupper():
        is_time = word in MONTHS or word in WEEKDAYS
        return not is_time and (word.isupper() and len(word) > 1 or lower not in STOP_WORDS)
    if word[0].isdigit():
        return re.fullmatch(r"\d+(?:st|nd|rd|th)", word) is not None
    is_comment = lower in _COMMENTS or lower.endswith(("ed", "ly", "est", "-day", "-old", "-long"))
    return word[0].isalpha() and not (is_comment or lower in STOP_WORDS or lower in _PREPOSITIONS)


def _phrase_end(tokens: list[str], place: int, head: str) -> int:
    end = place + 1
    if head not in _NAME_FOLLOWS or not tokens[place].istitle():
        return end
    if tokens[end : end + 1] and tokens[end] in _JOINERS:
        end += 1
    first = end
    while end < len(tokens) and end - first < (2 if head == "operation" else 1):
        word = tokens[end]
        if not ((word[0].isupper() and _is_modifier(word)) or (word.isdigit() and len(word) < 4)):
            break
        end += 1
    return end if end > first else place + 1


def _opener(tokens: list[str], start: int) -> str:
    """The word before the phrase and its adjectives."""
    for token in reversed(tokens[max(start - 4, 0) : start]):
        word = token.lower()
        if not (word in _COMMENTS or word[0].isdigit() or word.endswith("-magnitude")):
            return word
    return ""


def _may_be_verb(tokens: list[str], place: int, head: str) -> bool:
    """Whether a word such as "attacks" has an object, or follows "to"."""
    if tokens[place][0].isupper() or not {head, tokens[place]} & _ALSO_VERBS:
        return False
    before, after = tokens[place - 1] if place else "", " ".join(tokens[place + 1 : place + 2])
    has_object = after[:1].isupper() or after in _DETERMINERS
    is_inflected = tokens[place] != head and before[:1].isupper()
    return has_object or before in STOP_WORDS or (is_inflected and head not in EPISODES | INCIDENTS)
