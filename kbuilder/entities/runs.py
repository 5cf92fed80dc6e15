"""Finding runs of capitalised words, and cutting each into the names that it holds.

"French President Jacques Chirac of the Union for a Popular Movement" is one run and three names.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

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


def _after_a_capital(words: Iterable[str]) -> str:
    return "|".join(f"{word[1:]}(?<={word})" for word in sorted(map(str.title, words)))


# A run's pattern starts at a capital, which lets the search skip all else. So each form of a word
# goes on from its second letter, and a prefix of the first word is found by looking back.
_TAIL = rf"[\w\u0300-\u036f]*+(?:(?:[-&]|['’](?!(?:[sSdmt]|ll|re|ve)\b))\w+|-{CAPITAL}\.)*"
_INITIALS = r"\.(?<=W\.)Va\b|\.(?<=[A-Z]\.)(?:[A-Z]\.)*(?:[A-Z]\b)?(?!\w)"
_SAINT = r"t(?<=St)\.? (?!Petersburg|Louis)[A-Z]\w+"
_OWNER = _after_a_capital(("people", "women", "men", "children", "lord"))  # People's Party
_REST = (
    rf"(?:[a-z]{{2,}}+(?=[ ,\n])"  # most words, at once
    rf"|{_INITIALS}|(?=[a-z]*+[.'’]|t )"
    rf"(?:(?:{_OWNER}|{_SAINT})['’]s(?= [A-Z])|(?:{_after_a_capital(ABBREVIATIONS)})\.)|{_TAIL})"
)
_PREFIXES = ("(?:[aeu]l|a[dnrstz])-", "d['’]", "[ei]")
_WORD = rf"(?:{CAPITAL}{_REST}|(?:{'|'.join(_PREFIXES)}){CAPITAL}{_TAIL})"
_APART = r"(?<![\w@#/.])"
_PREFIXED = "|".join(f"(?<={_APART}({prefix}).)" for prefix in _PREFIXES)
_LINK = "|".join(["of the", "of", "for the", "for", "on", "and", "&", *sorted(PARTICLES)])
_RUN = re.compile(
    rf"{CAPITAL}(?:(?<![^ \n].){_REST}|(?:{_PREFIXED}){_TAIL}|(?<![\w@#/.].){_REST})"
    rf"(?: (?:(?:{_LINK}) ){{0,2}}{_WORD}){{0,15}}"
)

# US-based, Obama-era; but Ban Ki-moon and Port-au-Prince keep their tails.
_MODIFIER = re.compile(
    r"-(?:(\w{2,}ed|\w{3,}ing)|born|led|run|made|held|built|bound|era|style|like|wide|area|elect"
    r"|class|only|friendly|hit|language|to-\w+|designate|general|in-chief)$",
    re.IGNORECASE,
)
_PREFIX = re.compile(r"(?:anti|pro|ex|non|post|pre|mid|then|vice|co(?!-o))-", re.IGNORECASE)
_GARBLED = re.compile("[a-z][ÃÂ]|[ÃÂâ]$|&(?:amp|quot|nbsp)")  # text that was decoded wrongly
_AFFILIATION = re.compile(r"[DR]-(?!Day)[A-Z]")  # Sen. Ann Orr, D-Ohio
_PARTISANS = word_set("names", "partisans")
_JOINING = word_set("names", "joining")
_GIVEN_NAMES_TOO = word_set("names", "given_names_too")


# Its offset into the run, its name, its key, and whether it follows a title and so is a person
Piece = tuple[int, str, str, bool]


@dataclass(slots=True)
class _Word:
    start: int
    end: int
    key: str


def find_runs(text: str) -> Iterator[tuple[int, str]]:
    """Each with its offset."""
    for run in _RUN.finditer(text):
        if prefix := run.lastindex:
            yield run.start(prefix), run[prefix] + run[0]
        else:
            yield run.start(), run[0]


@lru_cache(maxsize=1 << 17)
def split_run(run: str) -> tuple[Piece, ...]:
    """The names in a run.

    >>> [name for _, name, *_ in split_run("On Monday US Secretary of State John Kerry")]
    ['US', 'John Kerry']
    """
    is_sound = (run.isascii() and "&" not in run) or not _GARBLED.search(run)
    if run.isalpha() and is_sound:  # most runs are one plain word
        key = name_key(run)
        return () if key in _NEVER_ALONE or not 1 < len(key) <= 100 else ((0, run, key, False),)
    written = run.split(" ")
    if len(written) == 2 and len(run) <= 100 and all(map(_plain_key, written)):
        return ((0, run, " ".join(map(_plain_key, written)), False),)
    pieces = []
    for phrase in _phrases(written):
        for part in _unjoined(phrase):
            for untitled in _untitled(part):
                for words, titled in _undescribed(*untitled):
                    if not 0 < len(words) <= MAX_WORDS:
                        continue
                    name = run[words[0].start : words[-1].end]
                    if (is_sound or not _GARBLED.search(name)) and 1 < len(
                        key := name_key(name)
                    ) <= 100:
                        pieces.append((words[0].start, name, key, titled))
    return tuple(pieces)


@lru_cache(maxsize=1 << 16)
def _plain_key(word: str) -> str:
    """Its key if no rule below could cut a run at this word, and otherwise empty."""
    is_title_case = len(word) > 1 and word.isascii() and word.isalpha() and word.istitle()
    return name_key(word) if is_title_case and word.lower() not in _TELLING else ""


def _phrases(run: list[str]) -> Iterator[list[_Word]]:
    """The run's words, broken at weekdays, at modifiers and between hyphenated countries."""
    words: list[_Word] = []
    end = -1
    for at, word in enumerate(run):
        start, end = end + 1, end + 1 + len(word)
        if (key := _plain_key(word)) or ("-" in word and _belongs_to_a_body(word, run[at + 1 :])):
            words.append(_Word(start, end, key or name_key(word)))
            continue
        bare, follows_a_stop = word, at > 0 and run[at - 1][-1] == "."
        if "-" in word:
            if prefix := _PREFIX.match(word):
                yield words
                words, start, word = [], start + prefix.end(), word[prefix.end() :]
            bare = _MODIFIER.sub(_unless_a_name, word)
            halves = bare.split("-")
            if len(halves) == 2 and name_key(bare) not in known_names() and _are_known(halves):
                yield [*words, _Word(start, start + len(halves[0]), name_key(halves[0]))]
                words, start, bare = [], start + len(halves[0]) + 1, halves[1]
        key = name_key(bare) if bare != "&" else bare
        # After "the U.S." a new sentence may have begun.
        restarts = follows_a_stop and key in OPENERS and bare.istitle() and words
        affiliation = _AFFILIATION.match(word) or (key in _PARTISANS and not _is_a_party(words))
        if key in WEEKDAYS or affiliation or (restarts and len(key) > 1):
            yield words
            words = []
        elif not words and bare[:1].islower() and bare.islower():
            continue
        else:
            words.append(_Word(start, start + len(bare), key))
        if bare != word and key not in TITLES and words and words[-1].end < end:
            yield words
            words = []
    yield words


def _unless_a_name(modifier: re.Match[str]) -> str:
    """The ending of al-Ahmed only looks like that of US-backed."""
    return modifier[0] if modifier[1] and not is_ordinary(modifier[1].lower()) else ""


def _belongs_to_a_body(word: str, following: list[str]) -> bool:
    """Anti-Doping is part of the agency's name, where anti-Bush says something about a name."""
    if not (word[0].isupper() and _PREFIX.match(word)):
        return False
    return any(name_key(later) in HEADS for later in following[:2])


def _is_a_party(words: list[_Word]) -> bool:
    return bool(words) and words[-1].key in ("liberal", "social", "christian", "free", "new")


def _are_known(names: list[str]) -> bool:
    return all(name_key(name) in known_names() for name in names)


def _unjoined(words: list[_Word]) -> Iterator[list[_Word]]:
    """Break at "of" and "and", except in names like Bank of England."""
    keys = [word.key for word in words]
    if " ".join(keys) in known_names():
        yield words
        return
    if _JOINING.isdisjoint(keys):
        yield _trimmed(words)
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
    first, last = _key(left), _key(right)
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


def _key(words: list[_Word]) -> str:
    return " ".join([word.key for word in words])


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
        if keys[at] not in _ANY_TITLE:
            continue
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
    for at in (len(words) - 2, len(words) - 3):
        if at < 1:
            break
        last = words[at - 1].key
        classes = classes_of(last)
        is_role = "role" in classes and _OF_NAMES.isdisjoint(classes) and last[-1] != "s"
        describes = (
            is_role
            or last in ("republican", "democratic")
            or (last in ORGANISATION_HEADS and "Given" in classes_of(words[at].key))
            or _is_a_region(_key(words[:at]))
        )
        if not (describes and _is_personal(words[at:])):
            continue
        yield from _untitled(words[: at - 1]) if is_role else [(words[:at], False)]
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
    whole = _key(words)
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
_ANY_TITLE = TITLES | DOUBTFUL_TITLES | REGNAL_TITLES
_OF_NAMES = frozenset({"Given", "Person", "Place"})
_POSTS = OFFICES | word_set("names", "posts")
_AROUND_TITLES = TITLES | DOUBTFUL_TITLES | OFFICES | _JOINING - {"of"}
