"""Name a super-event as a knowledge base would: year, anchor and noun.

The noun is the one that the story's headlines and leads most use for an event. It takes the
longest run of words that often comes before it. If no proper name is among those, the place or
person that the reports open with is the anchor. Every part needs such support: without it the
story gets no name here, since a dull name is better than a wrong one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from kbuilder.events.naming.nouns import (
    AFFAIRS,
    ALWAYS_SEVERAL,
    BETWEEN_COUNTRIES,
    EPISODES,
    FIXTURES,
    GRAVE,
    INCIDENTS,
    LASTING,
    NEED_A_MODIFIER,
    NEVER_SEVERAL,
    POLICIES,
    TAKE_OF,
    plural,
)
from kbuilder.events.naming.phrases import YEAR, Mention
from kbuilder.text.dates.grammar import MONTHS
from kbuilder.text.english import STOP_WORDS

# The share of a story's reports that must open with the noun; or half of that share, if
# THROUGHOUT_SHARE of them use it somewhere, or TYPE_SHARE do and it is the story's type.
NOUN_SHARE = 0.34
THROUGHOUT_SHARE = 0.6
TYPE_SHARE = 0.45
# The share of the reports that must open with the anchor.
ANCHOR_SHARE = 0.45
# The share of the reports with the noun that must have a longer phrase, for that to be preferred.
LONGER_SHARE = 0.25
# Incidents that are news again after this many days are several.
SERIES_DAYS = 14

_LOOKS_AWAY = re.compile(r"(?:last|next) year|years? (?:ago|after|since|on)\b|anniversary")
_NEEDS_NO_YEAR = re.compile(
    r"\d(?:st|nd|rd|th) |(?:Hurricane|Typhoon|Cyclone|Storm|Operation|Flight|Bowl) [A-Z\d]"
)
_NAME = r"[A-Z][\w-]+(?: [A-Z][\w-]+){0,3}"
_EDITION = re.compile(rf"(?<=the ){YEAR.pattern} {_NAME}|\b{_NAME} {YEAR.pattern}")
_NOT_IN_AN_EDITION = STOP_WORDS | {month.lower() for month in MONTHS}


class Report(NamedTuple):
    day: date
    opening: str  # headline and lead
    mentions: list[Mention]


class Anchor(NamedTuple):
    name: str
    kind: str  # as of an entity, or "country"
    share: float  # of the reports that open with it


class Story(NamedTuple):
    reports: Sequence[Report]  # earliest first
    anchors: Sequence[Anchor]  # best first
    types: Sequence[str]  # best first
    share_using: Callable[[str], float]  # the share of reports that have a word anywhere

    @property
    def years(self) -> str:
        """The years of all but the earliest and the latest tenth of the reports."""
        tenth = len(self.reports) // 10
        first, last = self.reports[tenth].day.year, self.reports[-1 - tenth].day.year
        return str(first) if first == last else f"{first}–{last}"


_Use = tuple[Report, Mention]
_Phrase = tuple[str, ...]


def name_story(story: Story) -> str | None:
    uses: dict[str, list[_Use]] = defaultdict(list)
    for report in story.reports:
        for mention in report.mentions:
            uses[mention.noun].append((report, mention))
    names = []
    for noun, own in uses.items():
        throughout = TYPE_SHARE if noun in story.types else THROUGHOUT_SHARE
        needed = NOUN_SHARE / 2 if story.share_using(noun) >= throughout else NOUN_SHARE
        enough = max(4 if noun in GRAVE else 2, needed * len(story.reports))
        if _reports(own) < enough:
            continue
        phrase, matching = _usual_phrase(noun, own)
        if noun in NEED_A_MODIFIER:
            own = matching if len(phrase) > 1 else []
        if _reports(own) >= enough and (name := _compose(noun, phrase, own, story)):
            # "Hurricane" says more of a story than "investigation", and a name more than either.
            weight = (0.7 if noun in AFFAIRS else 1) * (1 if " ".join(phrase).islower() else 1.3)
            weight *= 1 + 0.6 / (1 + story.types.index(noun)) if noun in story.types else 1
            names.append((_reports(own) * weight, name))
    return max(names)[1] if names else None


def name_edition(story: Story) -> str | None:
    """A proper name that reports join to a year, such as "Euro 2008"."""
    editions = Counter(
        edition
        for report in story.reports
        for edition in dict.fromkeys(_EDITION.findall(report.opening))
        if not {word.lower() for word in edition.split()} & _NOT_IN_AN_EDITION
    )
    actors = {
        word for anchor in story.anchors if anchor.kind != "other" for word in anchor.name.split()
    }
    for edition, count in editions.most_common(1):
        is_actor = set(YEAR.sub("", edition).split()) <= actors  # "Trump 2020"
        if count >= max(2, NOUN_SHARE * len(story.reports)) and not is_actor:
            return str(edition)
    return None


def _reports(uses: Sequence[_Use]) -> int:
    return len({id(report) for report, _ in uses})


def _usual_phrase(noun: str, uses: list[_Use]) -> tuple[_Phrase, list[_Use]]:
    """Grow the noun for as long as many of its uses agree, and return those uses too."""
    having: dict[_Phrase, list[_Use]] = defaultdict(list)
    spellings: dict[_Phrase, Counter[_Phrase]] = defaultdict(Counter)
    for use in uses:
        mention = use[1]
        key = tuple(_plain(word, noun) for word in mention.words)
        for start in range(len(key)):
            having[key[start:]].append(use)
        for start in mention.starts:
            spellings[key[start:]][mention.words[start:]] += 1
    enough = max(2, LONGER_SHARE * _reports(uses))
    support = {key: _reports(having[key]) for key in spellings}
    # A phrase that has a rival, as "Iowa caucuses" has in "Nevada caucuses", names only a part.
    common = [key for key in support if support[key] >= enough and not _has_rival(key, support)]
    if not common:
        return (noun,), uses
    best = max(common, key=lambda key: (len(key), support[key], key))
    return spellings[best].most_common(1)[0][0], having[best]


def _plain(word: str, noun: str) -> str:
    word = word.lower().replace(".", "").replace("–", "-")
    return noun if word == plural(noun) else word


def _has_rival(key: _Phrase, support: dict[_Phrase, int]) -> bool:
    def is_rival(other: _Phrase) -> bool:
        ours, theirs = set(key) - set(other), set(other) - set(key)
        return len(ours) == len(theirs) == 1 and ours.pop()[:4] != theirs.pop()[:4]

    return any(n > 1 and n * 2 > support[key] and is_rival(other) for other, n in support.items())


def _compose(noun: str, phrase: _Phrase, uses: list[_Use], story: Story) -> str | None:
    text = " ".join(phrase)
    if _NEEDS_NO_YEAR.search(text):
        return text.replace("tropical S", "Tropical S")
    if _is_generic(phrase, uses):
        return None
    if noun in INCIDENTS and set(text.lower().split()) <= {noun, plural(noun), "tropical"}:
        text = text.lower()
    is_series = noun in INCIDENTS - NEVER_SEVERAL and _is_series(uses)
    text = re.sub(r"\bcrashes$", "crash", text)  # most often the verb
    if is_series or (noun in ALWAYS_SEVERAL and (len(phrase) == 1 or noun not in FIXTURES)):
        text = re.sub(rf"\b{noun}$", plural(noun), text)
    stated = _stated_year(uses)
    is_past = stated.isdigit() and int(stated) < story.reports[0].day.year
    if text.islower():
        if is_past and noun in FIXTURES:
            return None  # the places in later news need not be where it was held
        anchored = _with_owner(noun, text, uses, story) or _with_place(noun, text, story)
        if anchored is None and (len(phrase) == 1 or noun not in EPISODES | POLICIES):
            return None
        text = anchored or text
    is_unseen = noun in INCIDENTS and not any(use[1].is_new for use in uses[: len(uses) // 2 + 1])
    if is_unseen or is_past:
        # The reports tell of what followed, such as a trial, and the event may be decades old.
        return f"Aftermath of the {f'{stated} {text}'.lstrip()} ({story.years})"
    if noun == "league" and not stated:
        return None  # an organisation, or a season that straddles years
    if year := stated or _reported_year(noun, uses, story, is_series):
        return f"{year} {text}"
    return f"{text[0].upper()}{text[1:]} (reported {story.years})"


def _is_series(uses: list[_Use]) -> bool:
    """Whether later reports tell of "a bombing" again and again, more than of "the bombing"."""
    names = Counter(
        mention.words[-1] for _, mention in uses if _NEEDS_NO_YEAR.search(" ".join(mention.words))
    )
    if max(names.values(), default=0) * 3 < names.total() * 2:
        return True  # Hurricane Dean and Hurricane Felix
    first = uses[0][0].day
    late = [use for use in uses if (use[0].day - first).days > SERIES_DAYS]
    known = _reports([use for use in late if use[1].is_known and use[1].words])
    new = _reports([use for use in late if not use[1].is_known])
    return new > max(known, 1) and new * 4 >= _reports(uses)


def _is_generic(phrase: _Phrase, uses: list[_Use]) -> bool:
    """Whether a name such as "Grand Prix" is mostly the ending of many different names."""
    longer = [
        mention.words[-len(phrase) - 1] for _, mention in uses if len(mention.words) > len(phrase)
    ]
    is_named = phrase[-1][0].isupper()
    return is_named and len(set(longer)) >= 5 and len(longer) * 2 > len(uses)


def _with_owner(noun: str, text: str, uses: list[_Use], story: Story) -> str | None:
    """Add whom the reports themselves attach to the noun: a prominent name may be a bystander."""
    if noun not in AFFAIRS | TAKE_OF:
        return None
    owners = Counter(mention.owner for _, mention in uses if mention.owner)
    for owner, count in owners.most_common(1):
        if count * 2 <= owners.total() or count * 8 < _reports(uses):
            return None
        kinds = ("country",) if noun == "invasion" else ("person", "organisation")
        for anchor in story.anchors:
            if anchor.kind in kinds and anchor.name.split()[-1] == owner:
                return f"{text} of {anchor.name}" if text in TAKE_OF else f"{anchor.name} {text}"
    return None


def _with_place(noun: str, text: str, story: Story) -> str | None:
    enough = max(ANCHOR_SHARE, 1.5 / len(story.reports))
    places = [
        anchor
        for anchor in story.anchors
        if anchor.kind in ("place", "country") and anchor.share >= enough
    ]
    countries = [anchor.name for anchor in places if anchor.kind == "country"]
    if not places or noun in AFFAIRS - POLICIES:
        return None
    if len(countries) > 1:
        # One of them may be the attacker or the donor, and not the scene.
        return f"{'–'.join(sorted(countries[:2]))} {text}" if noun in BETWEEN_COUNTRIES else None
    return f"{places[0].name} {text}"


def _stated_year(uses: list[_Use]) -> str:
    stated = Counter(mention.year for _, mention in uses if mention.year)
    for year, count in stated.most_common(1):
        if count * 3 > stated.total() * 2 and count * 6 >= _reports(uses) + 3:
            return year
    return ""


def _reported_year(noun: str, uses: list[_Use], story: Story, is_series: bool) -> str:
    """The year of the reports, unless they may be looking back or ahead to another."""
    first, last = story.years[:4], story.years[-4:]
    elsewhen = [
        (report, mention)
        for report, mention in uses
        if _LOOKS_AWAY.search(report.opening)
        or any(not first <= year[:4] <= last for year in YEAR.findall(report.opening))
    ]
    if _reports(elsewhen) * 4 >= _reports(uses):
        return ""
    is_historic = sum(noun.title() in use[1].words for use in uses) * 2 > len(uses)  # Vietnam War
    is_standing = noun in LASTING and sum(not use[1].is_known for use in uses) * 6 < len(uses)
    if noun not in FIXTURES and (is_historic or is_standing):
        return ""
    if noun in (INCIDENTS | TAKE_OF) - {"trial", "impeachment"} and not is_series:
        return str(uses[len(uses) // 10][0].day.year)
    if noun in FIXTURES:
        # Its reports lead up to it, so it falls in the last of their years.
        early, middle, late = (
            uses[at][0].day for at in (len(uses) // 10, len(uses) // 2, -1 - len(uses) // 10)
        )
        return str(late.year) if middle.year == late.year and (late - early).days < 330 else ""
    return story.years
