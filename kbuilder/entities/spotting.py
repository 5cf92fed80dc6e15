"""The names in one article, spotted by their capitals and kept as text.

Spotting is cheap and generous. Which spots are entities is decided over the whole corpus, by
`kbuilder.entities`. The encoding has one line for each name, with its fields between tabs.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from kbuilder.entities.casing import recased, shouted_passages
from kbuilder.entities.known_names import known_names
from kbuilder.entities.runs import find_runs, split_run
from kbuilder.text.english import (
    GENERIC,
    NAME_SUFFIXES,
    STATE_ABBREVIATIONS,
    STOP_WORDS,
    word_set,
)
from kbuilder.text.folding import is_acronym, name_key
from kbuilder.text.furniture import opening_length, without_margins
from kbuilder.text.outlets import is_outlet, own_headline, own_names
from kbuilder.text.sentences import may_open_sentence

FIELDS = ("name", "positions", "flags", "longer", "within", "before", "after")  # of a line

# Flags
SURE = "s"  # capitalised where an ordinary word would not be
TITLED = "t"  # follows a title such as Mr or President
HEADLINE = "h"  # occurs in the title
LEADING = "l"  # one of the first names of the text
PLACED = "p"  # often follows a word such as "in"
SPORTING = "m"  # in a report of sport, and not PLACED
LOOSE = "e"  # the name after its comma may only continue a list, or begin a clause
DATELINE = "d"  # not a mention, but the place that the article was filed from
CAPITALS = "c"  # not a name, but a whole headline whose capitals say nothing

_LEADING_NAMES = 3
_LEAD_LENGTH = 250
_TOPIC_LENGTH = 600
_SPORT = word_set("names", "sport")
_PLACING = (" in ", " near ", " outside ", " at the ", " in the ", " outside the ", "In ")
_BODIES = word_set("names", "bodies")
_BODY = re.compile(rf" ({'|'.join(sorted(_BODIES))})\b")
_TELLING_AFTER = (".", "$", *(f" {body}" for body in _BODIES))
_ODD_SPACES = "\t\r\xa0\u2009\u202f"
_LONG_WORD = re.compile(r"\b[^\W\d_][\w'’]{3,}")
_SUBHEADING = re.compile(  # a line in Title Case, without a full stop
    r"\n(?:[^\sa-z]\S*+ (?:[a-z]{1,4} ){0,2}+){3,30}+[^\sa-z]\S*+(?<![.\"”,]) *+(?![^\n])"
)
_ATTRIBUTION = re.compile(r"(?:told|tells|according to|by|with|on|to) (?:the )?$", re.IGNORECASE)
# A US broadcaster's call sign looks like WADA or KFOR, unless it has a channel or tells the news.
_CALL_SIGN = re.compile(r"[KW][A-Z]{3}(-TV|-?\d{1,2})?")
_TOLD = re.compile(r"(?:told|tells|according to|affiliate|station) $", re.IGNORECASE)
_BROADCAST = re.compile(r"(?:['’]s)? (?:report(?:s|ed|er)\b|has learned|News\b)")
_DATELINE = re.compile(
    r"(?!B[Yy]\b)([A-Z][\w.'’ -]{1,40}?)(?:, ?([A-Z][A-Za-z. ]{1,30}?))?"
    r"\s*(?:[,(—–―:|•]|--|- | -|$)"
)
_DATELINE_LINES = 4
_CONTINUED = re.compile(r"(?:,? (?:and|or)|,) (?:the )?[A-Z]|['’-]")
_NEXT_WORD = re.compile(r" (\w+)")
_REPORTING = re.compile(r",? (?:\w+ )?(?:report|said|says|quot|cit|has learned)")


@dataclass(slots=True)
class Spot:
    """One name in one article."""

    name: str
    key: str
    positions: list[int]  # offsets into title + "\n" + text
    flags: str = ""
    longer: str = ""  # key of a name in the article that this may be short for
    within: str = ""  # key of the name after its comma: Paris, Texas
    before: str = ""  # the words around one occurrence, for the tagger
    after: str = ""


def spot_names(title: str, text: str, source: str) -> str:
    """Encode the names in an article.

    >>> spots = decode_names(spot_names("", "ROME (AP) - Mr Li met Ann Orr.", ""))
    >>> [spot.name for spot in spots if spot.flags != DATELINE]
    ['Li', 'Ann Orr']
    """
    whole = own_text(title, text, source)
    headline, body = whole[: len(title)].rstrip(), whole[len(title) + 1 :]
    capitals = _is_capitalised(headline)
    if capitals:
        whole = " " * len(title) + "\n" + body
    whole, guessed = _without_shouting(whole)
    spots, shown_at = _spots(whole, len(title), guessed)
    _note_longer_names(spots)
    own = own_names(source)
    kept = [spot for spot in spots.values() if _is_wanted(spot, whole, len(title), own)]
    opening = f"{headline} {body[:_TOPIC_LENGTH]}".lower().replace(",", "").replace(".", "")
    is_sport = len(_SPORT.intersection(opening.split())) > 1
    lead = range(len(title) + 1, len(whole) - len(body.lstrip()) + _LEAD_LENGTH)
    leading = 0
    for spot in kept:
        start = shown_at[spot.key]
        spot.before, spot.after = context_of(whole, start, start + len(spot.name))
        placed, is_in_lead = 0, False
        for at in spot.positions:
            placed += whole.endswith(_PLACING, 0, at)
            is_in_lead = is_in_lead or (leading < _LEADING_NAMES and at in lead)
        if placed and placed * (2 if is_sport else 3) >= len(spot.positions):
            spot.flags += PLACED
        elif is_sport:
            spot.flags += SPORTING
        if is_in_lead:
            spot.flags += LEADING
            leading += 1
    if capitals:
        kept.append(Spot(headline, "", [0], CAPITALS))
    return encode_names([*_dateline(text), *kept])


def _dateline(text: str) -> list[Spot]:
    for line in map(str.lstrip, text[:_TOPIC_LENGTH].split("\n")[:_DATELINE_LINES]):
        if line and (found := _DATELINE.match(line, 0, opening_length(line))):
            return [Spot(found[1], "", [0], DATELINE, within=name_key(found[2] or ""))]
    return []


def guess_names(headline: str) -> list[Spot]:
    """The names that a headline would show if it had the case of prose."""
    prose = recased(headline)
    spots, shown_at = _spots(prose, len(prose), [range(len(prose))])
    for key, spot in spots.items():
        spot.before, spot.after = context_of(prose, shown_at[key], shown_at[key] + len(spot.name))
    return [spot for key, spot in spots.items() if key not in GENERIC and not is_outlet(key)]


def own_text(title: str, text: str, source: str) -> str:
    """Title and text on separate lines, blank where they are not the news itself."""
    headline = _evenly_spaced(own_headline(title, source)).replace("\n", " ")
    body = without_margins(_evenly_spaced(text.replace("\r", "\n")))
    body = _SUBHEADING.sub(lambda line: "\n" * len(line[0]), "\n" + body)
    return headline.ljust(len(title)) + body


def _evenly_spaced(text: str) -> str:
    for space in _ODD_SPACES:
        text = text.replace(space, " ")
    return text


def encode_names(spots: Iterable[Spot]) -> str:
    return "\n".join(
        f"{spot.name}\t{' '.join(map(str, spot.positions))}\t{spot.flags}\t{spot.longer}\t"
        f"{spot.within}\t{spot.before}\t{spot.after}"
        for spot in spots
    )


def decode_names(encoded: str) -> list[Spot]:
    spots = []
    for line in encoded.split("\n") if encoded else ():
        name, at, flags, longer, within, before, after = line.split("\t")
        key = "" if flags in (CAPITALS, DATELINE) else name_key(name)
        positions = [*map(int, at.split())] if " " in at else [int(at)]
        spots.append(Spot(name, key, positions, flags, longer, within, before, after))
    return spots


def context_of(text: str, start: int, end: int) -> tuple[str, str]:
    """The two words of the same line on each side of a name."""
    before = text[start - 40 if start > 40 else 0 : start].rpartition("\n")[2]
    after = text[end : end + 40].partition("\n")[0]
    return " ".join(before.rsplit(None, 2)[-2:]), " ".join(after.split(None, 2)[:2])


def _is_capitalised(headline: str) -> bool:
    words = _LONG_WORD.findall(headline)
    lower = sum(word.islower() and word not in STOP_WORDS for word in words)
    return len(words) > 1 and lower * 6 < len(words)


def _without_shouting(whole: str) -> tuple[str, list[range]]:
    """The text with the case of prose, and where that case is only a guess."""
    parts: list[str] = []
    guessed, reached = [], 0
    for start, end in shouted_passages(whole):
        parts += whole[reached:start], recased(whole[start:end])
        guessed.append(range(start, reached := end))
    return "".join([*parts, whole[reached:]]), guessed


def _spots(
    whole: str, title_length: int, guessed: list[range]
) -> tuple[dict[str, Spot], dict[str, int]]:
    """By key: each spot, and where the occurrence is that shows its name best."""
    spots: dict[str, Spot] = {}
    shown_at: dict[str, int] = {}
    previous, previous_end = None, 0
    unsure = set().union(*guessed)
    for start, name, key, titled, begins_run in _occurrences(whole):
        end = start + len(name)
        spot = spots.get(key)
        if spot is None:
            spot = spots[key] = Spot(name, key, [], HEADLINE * (start < title_length))
        # The text shows a name better than the title does, and mid-sentence better than its start.
        was_sure = SURE in spot.flags
        if not was_sure or spot.positions[-1] < title_length:
            sure = not (begins_run and may_open_sentence(whole, start)) or is_acronym(name)
            if start in unsure and " " not in key and not titled:
                sure = False
            if sure or not was_sure:
                spot.name, shown_at[key] = name, start
            if sure and not was_sure:
                spot.flags += SURE
        if titled and TITLED not in spot.flags:
            spot.flags += TITLED
        spot.positions.append(start)
        if previous and start - previous_end == 2:
            gap = whole[previous_end:start]
            if gap == ", " and (not previous.within or LOOSE in previous.flags):
                is_loose = not name.endswith(".") or name.isupper()  # unlike Ky.
                is_loose = is_loose and _runs_on(whole, end)
                previous.within = key
                previous.flags = previous.flags.replace(LOOSE, "") + LOOSE * is_loose
            elif gap == " (" and _abbreviates(name, previous.key) and whole[end : end + 1] == ")":
                spot.longer = previous.key
        previous, previous_end = spot, end
    return spots, shown_at


def _runs_on(whole: str, end: int) -> bool:
    """As in "Paris, Texas and Ohio" and "in Baghdad, US troops"."""
    word = _NEXT_WORD.match(whole, end)
    return bool(_CONTINUED.match(whole, end) or (word and word[1] not in STOP_WORDS))


def _occurrences(whole: str) -> Iterator[tuple[int, str, str, bool, bool]]:
    for at, run in find_runs(whole):
        for offset, name, key, titled in split_run(run):
            start = at + offset
            if not whole.startswith(_TELLING_AFTER, start + len(name)):
                yield start, name, key, titled, not offset
                continue
            following = whole[start + len(name) : start + len(name) + 1]
            state = following == "." and STATE_ABBREVIATIONS.get(f"{name}.")
            if state and whole.startswith(", ", start - 2):
                name, key = f"{name}.", state
            if following != "$":  # US$5
                yield start, name, key, titled, not offset
            if (body := _BODY.match(whole, start + len(name))) and _has_bodies(key, body[1]):
                yield start, name + body[0], f"{key} {body[1]}", False, False


def _has_bodies(key: str, body: str) -> bool:
    """Greek police and the Bush administration are bodies, but not "Local police"."""
    known = known_names().get(key)
    if known and known.code:
        return True
    return " " not in key and key not in GENERIC and body == "administration"


def _abbreviates(name: str, key: str) -> bool:
    """Whether most of an acronym's letters begin words of the name before its brackets."""
    letters, initials = name_key(name), [word[0] for word in key.split()]
    shared = sum(letter in initials for letter in letters)
    return is_acronym(name) and len(initials) > 1 and shared * 2 > len(letters)


def _note_longer_names(spots: dict[str, Spot]) -> None:
    """Point each single word at the first name that it ends, else begins, or is the initials of."""
    by_last: dict[str, str] = {}
    by_first: dict[str, str] = {}
    by_initials: dict[str, str] = {}
    for key, spot in reversed(spots.items()):  # so that the first is written last
        if " " not in key:
            continue
        first, last, lasts, initials = _short_forms(key)
        if last in _BODIES and spot.name.endswith(last):
            continue
        by_first[first] = key
        for short in lasts:
            by_last[short] = key
        for short in initials:
            by_initials[short] = key
    for key, spot in spots.items():
        if not spot.longer:
            if key in by_initials and is_acronym(spot.name):
                spot.longer = by_initials[key]
            else:
                spot.longer = by_last.get(key) or by_first.get(key, "")


@lru_cache(maxsize=1 << 15)
def _short_forms(key: str) -> tuple[str, str, tuple[str, ...], tuple[str, ...]]:
    """A name's first and last word, the endings that may stand for it, and its initials."""
    words = key.split()
    end = len(words) - (words[-1] in NAME_SUFFIXES)
    lasts = [words[end - 1]]
    if end > 2:  # bin Laden, Ki-moon
        lasts.append(" ".join(words[end - 2 : end]))
    initials = ["".join([word[0] for word in words])]
    if not STOP_WORDS.isdisjoint(words):
        initials.append("".join([word[0] for word in words if word not in STOP_WORDS]))
    return words[0], words[-1], () if "of" in words else tuple(lasts), tuple(initials)


def _is_wanted(spot: Spot, whole: str, title_length: int, own: frozenset[str]) -> bool:
    if (spot.key in GENERIC and not spot.longer) or spot.key.replace(" ", "") in own:
        return False
    if spot.key in STOP_WORDS and SURE not in spot.flags and not spot.longer:
        return False
    if (spot.name[0] in "KW" and _is_a_station(spot, whole)) or is_outlet(spot.key):
        # Another outlet is part of the news only where the article opens with it.
        start = spot.positions[0]
        cited = _ATTRIBUTION.search(whole, max(start - 20, 0), start) or _REPORTING.match(
            whole, start + len(spot.name)
        )
        return not cited and (HEADLINE in spot.flags or start - title_length < 30)
    return True


def _is_a_station(spot: Spot, whole: str) -> bool:
    if not (sign := _CALL_SIGN.fullmatch(spot.name)) or spot.longer or len(spot.positions) > 2:
        return False
    return bool(sign[1]) or any(
        _TOLD.search(whole, max(at - 20, 0), at) or _BROADCAST.match(whole, at + len(spot.name))
        for at in spot.positions
    )
