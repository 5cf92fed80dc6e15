"""Finding runs of capitalised words, and cutting each into the names that it holds.

"French President Jacques Chirac of the Union for a Popular Movement" is one run and three names.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from kbuilder.entities.dictionary import classes_of, is_ordinary
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.text.english import (
    ABBREVIATIONS,
    CALENDAR,
    DOUBTFUL_TITLES,
    HEADS,
    NAME_SUFFIXES,
    OFFICES,
    OPENERS,
    ORGANISATION_HEADS,
    OTHER_HEADS,
    PARTICLES,
    REGNAL_TITLES,
    TITLES,
    WEEKDAYS,
    word_set,
)
from kbuilder.text.folding import CAPITAL, name_key
from kbuilder.text.outlets import is_outlet

MAX_WORDS = 8

_ABBREVIATION = "|".join(sorted(word.title() for word in ABBREVIATIONS))
_TAIL = rf"[\w\u0300-\u036f]*(?:(?:[-&]|['’](?!(?:[sSdmt]|ll|re|ve)\b))\w+|-{CAPITAL}\.)*"
_SAINT = r"St\.? (?!Petersburg|Louis)[A-Z]\w+"
_OWNER = rf"(?:People|Women|Men|Children|Lord|{_SAINT})['’]s(?= [A-Z])"  # People's Party
_WORD = (
    rf"(?:W\.Va\b|(?:[A-Z]\.)+(?:[A-Z]\b)?(?!\w)|{_OWNER}|(?:{_ABBREVIATION})\.|{CAPITAL}{_TAIL}"
    rf"|(?:[aeu]l-|a[dnrstz]-|d['’]|[ei]){CAPITAL}{_TAIL})"
)
_LINK = "|".join(["of the", "of", "for the", "for", "on", "and", "&", *sorted(PARTICLES)])
# The first lookahead lets most positions fail at once.
_RUN = re.compile(
    rf"(?=[^\x00-@bcf-hj-tv-~])(?<![\w@#/.]){_WORD}(?: (?:(?:{_LINK}) ){{0,2}}{_WORD}){{0,15}}"
)
_CAPITAL = re.compile(CAPITAL)
_LONGEST_PREFIX = len("al-")

# US-based, Obama-era; but Ban Ki-moon and Port-au-Prince keep their tails.
_MODIFIER = re.compile(
    r"-(?:(\w{2,}ed|\w{3,}ing)|born|led|run|made|held|built|bound|era|style|like|wide|area|elect"
    r"|class|only|friendly|hit|language|to-\w+|designate|general|in-chief)$",
    re.IGNORECASE,
)
_PREFIX = re.compile(r"(?:anti|pro|ex|non|post|pre|mid|then|vice|co(?!-o))-", re.IGNORECASE)
_GARBLED = re.compile("[a-z][ÃÂ]|[ÃÂâ]$|&(?:amp|quot|nbsp)")  # text that was decoded wrongly
_TOKEN = re.compile(r"\S+")
_AFFILIATION = re.compile(r"[DR]-(?!Day)[A-Z]")  # Sen. Ann Orr, D-Ohio
_PARTISANS = word_set("names", "partisans")
_JOINING = word_set("names", "joining")
_GIVEN_NAMES_TOO = word_set("names", "given_names_too")


class Piece(NamedTuple):
    offset: int  # into the run
    name: str
    key: str
    titled: bool  # it follows a title, so it is a person


class _Word(NamedTuple):
    start: int
    end: int
    key: str


def find_runs(text: str) -> Iterator[re.Match[str]]:
    """Skipping to each capital first is several times quicker than trying every place."""
    at = 0
    while capital := _CAPITAL.search(text, at):
        if not (run := _RUN.search(text, max(at, capital.start() - _LONGEST_PREFIX))):
            return
        yield run
        at = run.end()


@lru_cache(maxsize=1 << 16)
def split_run(run: str) -> tuple[Piece, ...]:
    """The names in a run.

    >>> [piece.name for piece in split_run("On Monday US Secretary of State John Kerry")]
    ['US', 'John Kerry']
    """
    is_sound = run.isascii() or not _GARBLED.search(run)
    if run.isalpha() and is_sound:  # most runs are one plain word
        key = name_key(run)
        return (
            () if key in _NEVER_ALONE or not 1 < len(key) <= 100 else (Piece(0, run, key, False),)
        )
    if len(run) <= 100 and run.count(" ") == 1 and all(map(_is_plain, run.split(" "))):
        return (Piece(0, run, name_key(run), False),)
    pieces = []
    for phrase in _phrases(run):
        for part in _unjoined(phrase):
            for words, titled in (one for two in _untitled(part) for one in _undescribed(*two)):
                name = run[words[0].start : words[-1].end] if words else ""
                if (
                    not _GARBLED.search(name)
                    and len(words) <= MAX_WORDS
                    and 1 < len(key := name_key(name)) <= 100
                ):
                    pieces.append(Piece(words[0].start, name, key, titled))
    return tuple(pieces)


def _is_plain(word: str) -> bool:
    """Whether no rule below could cut a run at this word."""
    is_title_case = len(word) > 1 and word.isascii() and word.isalpha() and word.istitle()
    return is_title_case and word.lower() not in _TELLING


def _phrases(run: str) -> Iterator[list[_Word]]:
    """The run's words, broken at weekdays, at modifiers and between hyphenated countries."""
    words: list[_Word] = []
    for match in _TOKEN.finditer(run):
        start, word = match.start(), match[0]
        if _is_plain(word) or _belongs_to_a_body(run, match):
            words.append(_Word(start, match.end(), name_key(word)))
            continue
        if prefix := _PREFIX.match(word):
            yield words
            words, start, word = [], start + prefix.end(), word[prefix.end() :]
        bare = _MODIFIER.sub(_unless_a_name, word)
        key = name_key(bare) if bare != "&" else bare
        halves = bare.split("-")
        if len(halves) == 2 and key not in known_names() and _are_known(halves):
            yield [*words, _Word(start, start + len(halves[0]), name_key(halves[0]))]
            words, start, bare = [], start + len(halves[0]) + 1, halves[1]
            key = name_key(bare)
        # After "the U.S." a new sentence may have begun.
        restarts = key in OPENERS and bare.istitle() and words and run[start - 2] == "."
        affiliation = _AFFILIATION.match(word) or (key in _PARTISANS and not _is_a_party(words))
        if key in WEEKDAYS or affiliation or (restarts and len(key) > 1):
            yield words
            words = []
        elif bare[:1].islower() and not words and bare.islower():
            continue
        else:
            words.append(_Word(start, start + len(bare), key))
        if bare != word and key not in TITLES and words and words[-1].end < match.end():
            yield words
            words = []
    yield words


def _unless_a_name(modifier: re.Match[str]) -> str:
    """The ending of al-Ahmed only looks like that of US-backed."""
    return modifier[0] if modifier[1] and not is_ordinary(modifier[1].lower()) else ""


def _belongs_to_a_body(run: str, word: re.Match[str]) -> bool:
    """Anti-Doping is part of the agency's name, where anti-Bush says something about a name."""
    if not (word[0][0].isupper() and _PREFIX.match(word[0])):
        return False
    return any(name_key(later) in HEADS for later in run[word.end() :].split()[:2])


def _is_a_party(words: list[_Word]) -> bool:
    return bool(words) and words[-1].key in ("liberal", "social", "christian", "free", "new")


def _are_known(names: list[str]) -> bool:
    return all(name_key(name) in known_names() for name in names)


def _unjoined(words: list[_Word]) -> Iterator[list[_Word]]:
    """Break at "of" and "and", except in names like Bank of England."""
    if " ".join(word.key for word in words) in known_names():
        yield words
        return
    groups: list[list[_Word]] = [[]]  # names and joining words by turns
    for word in words:
        if bool(groups[0]) and (word.key in _JOINING) == (len(groups) % 2 == 1):
            groups.append([])
        groups[-1].append(word)
    name, in_office = _trimmed(groups[0]), False  # as in Secretary of Health and Human Services
    for link, right in zip(groups[1::2], groups[2::2], strict=False):
        if name and _belong_together(name, link[0].key, right):
            name = [*name, *link, *right]
            continue
        yield name
        after_title = name[-1].key in TITLES if name else in_office
        in_office = after_title and all(word.key in _POSTS for word in right)
        if after_title and (not name or link[0].key != "and"):
            office = next((i for i, word in enumerate(right) if word.key not in _POSTS), None)
            right = [] if office is None else right[office:]
        name = _trimmed(right)
    yield name


def _belong_together(left: list[_Word], link: str, right: list[_Word]) -> bool:
    first, last = (" ".join(word.key for word in side) for side in (left, right))
    whole = f"{first} {link} {last}"
    if whole in known_names() or (link == "of" and len(left) == 1 and is_outlet(whole)):
        return True
    if {"Group", "Place", "Thing"} & {*classes_of(whole)} and left[-1].key not in TITLES:
        return True
    if right[0].key in CALENDAR or right[0].key in TITLES:
        return False
    if link != "and":
        if link == "of" and len(left) > 2 and left[-2].key in _JOINING:
            # Front for the Liberation of Palestine
            return left[-1].key.endswith("tion") or left[-1].key in HEADS
        if link == "of" and len(left) == 1 and right[-1].key in OTHER_HEADS - {"war"}:
            return "role" not in classes_of(first) and not first.endswith(
                "s"
            )  # Freedom of Information Act
        return _is_a_head(left) and (link == "of" or not _is_well_known(last))
    if first in known_names() or last in known_names():
        return False
    if any(word.key in _JOINING for word in left):  # Department of Health and Human Services
        return left[-1].key not in HEADS and right[-1].key not in HEADS and len(right) <= 2
    # Food and Drug Administration
    short = len(left) == 1 or (len(left) <= 3 and len(right) == 2)
    headed = right[-1].key in ORGANISATION_HEADS and len(right) > 1
    return short and headed and left[-1].key not in HEADS


def _is_a_head(words: list[_Word]) -> bool:
    """Writers Guild may go on with "of America". Alone, a word may only have opened a sentence."""
    key = words[-1].key
    is_a_body = len(words) > 1 and bool({"group", "building"} & {*classes_of(key)})
    return key in HEADS or (
        is_a_body and key not in TITLES and "Given" not in classes_of(words[0].key)
    )


def _is_well_known(key: str) -> bool:
    return key in known_names() or gazetteer().is_anchor(key)


def _trimmed(words: list[_Word]) -> list[_Word]:
    for start, word in enumerate(words):
        is_initial = len(word.key) == 1 and word.end - word.start == 2
        is_given_name = word.key in _GIVEN_NAMES_TOO and start + 1 < len(words)
        if is_initial or is_given_name or not (word.key in OPENERS or word.key in CALENDAR):
            break
    else:
        return []
    end = len(words)
    while end > start + 1 and words[end - 1].key in _TRAILING:
        end -= 1
    return words[start:end]


def _untitled(words: list[_Word]) -> Iterator[tuple[list[_Word], bool]]:
    """The name before the last title and the person after it, or the words as they are."""
    keys = [word.key for word in words]
    for at in reversed(range(len(keys))):
        followed = at + 1 < len(keys)
        if followed and (keys[-1] in HEADS or keys[at + 1] in _JOINING or keys[at + 1] == "league"):
            continue
        regnal = keys[at] in REGNAL_TITLES and followed and at <= 1 and keys[-1] != "jr"
        doubtful = keys[at] in DOUBTFUL_TITLES and (
            followed or (at > 0 and keys[at - 1] in TITLES | OFFICES)
        )
        if keys[at] in TITLES or regnal or doubtful:
            before = at
            while before and keys[before - 1] in _AROUND_TITLES:
                before -= 1
            if keys[before - 1 : before] == ["of"]:  # Department of Justice Spokesman
                before += 1
            if before < len(words):
                yield from _untitled(words[:before])
            person = words[at if regnal else at + 1 :]
            yield (person, True) if not set(keys[at + 1 :]) <= OFFICES else ([], False)
            return
    yield words, False


def _undescribed(words: list[_Word], titled: bool) -> Iterator[tuple[list[_Word], bool]]:
    """Astronaut Ann Orr is Ann Orr, and the Swiss Urs Notter is a country and a person."""
    for at in range(len(words) - 2, max(len(words) - 4, 0), -1):
        before, last = " ".join(word.key for word in words[:at]), words[at - 1].key
        classes = classes_of(last)
        if not _is_personal(words[at:]):
            continue
        if "role" in classes and not {"Given", "Person", "Place"} & {*classes} and last[-1] != "s":
            yield from _untitled(words[: at - 1])
        elif (
            last in ("republican", "democratic")
            or (last in ORGANISATION_HEADS and "Given" in classes_of(words[at].key))
            or _is_a_region(before)
        ):
            yield words[:at], False
        else:
            continue
        yield words[at:], titled
        return
    yield words, titled


def _is_a_region(key: str) -> bool:
    """Or its adjective."""
    return key in gazetteer().regions and key not in _GIVEN


def _is_personal(words: list[_Word]) -> bool:
    """Whether nothing in these words speaks against their being a person's full name."""
    first, last = words[0].key, words[-1].key
    if last in HEADS or first in PARTICLES or len(last) < 2 or last in NAME_SUFFIXES:
        return False
    if any(word.key in _JOINING or _is_well_known(word.key) for word in words):
        return False
    whole = " ".join(word.key for word in words)
    if _is_well_known(whole) or "Place" in classes_of(whole):
        return False
    if "Given" in classes_of(first):
        return not is_ordinary(last) or "Person" in classes_of(last)
    return not (is_ordinary(first) or is_ordinary(last) or "Place" in classes_of(first))


_GIVEN = word_set("names", "places_given_too")
_TRAILING = (
    CALENDAR - _GIVEN_NAMES_TOO | {"democratic", "republican"} | word_set("names", "appendages")
)
_NEVER_ALONE = OPENERS | CALENDAR | TITLES
_TELLING = _NEVER_ALONE | _TRAILING | _PARTISANS | _JOINING | DOUBTFUL_TITLES | REGNAL_TITLES
_POSTS = OFFICES | word_set("names", "posts")
_AROUND_TITLES = TITLES | DOUBTFUL_TITLES | OFFICES | _JOINING - {"of"}
