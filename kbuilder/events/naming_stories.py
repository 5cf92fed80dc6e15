"""Name a super-event as a knowledge base would: year, anchor and noun.

The noun is the one that most of the story's headlines and leads use for an event. It takes the
longest run of words that often comes before it. If no proper name is among those, the place or
person that most reports open with is the anchor. Every part needs such support: without it the
story gets no name here, since a dull name is better than a wrong one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from datetime import date
from typing import NamedTuple

from kbuilder.events.naming_phrases import (
    AFFAIRS,
    FIXTURES,
    INCIDENTS,
    NEED_A_MODIFIER,
    YEAR,
    Mention,
    plural,
)

# Shares of a story's reports that must use the noun, and that must open with the anchor.
NOUN_SHARE = 0.34
ANCHOR_SHARE = 0.5
# The share of the reports with a phrase that must have a longer one, for that to be preferred.
LONGER_SHARE = 0.3

_LOOKS_AWAY = re.compile(r"(?:last|next) year|years? (?:ago|after|since|on)\b|anniversary")
_HAS_NO_YEAR = re.compile(
    r"^\d+(?:st|nd|rd|th) |(?:Hurricane|Typhoon|Cyclone|Storm|Operation|Flight|Bowl) \w"
)


class Report(NamedTuple):
    day: date
    opening: str  # headline and lead
    mentions: list[Mention]


class Anchor(NamedTuple):
    name: str
    kind: str
    share: float  # of the reports that name it in their headline or lead


_Use = tuple[Report, Mention]


def name_story(
    reports: Sequence[Report], anchors: Sequence[Anchor], types: Collection[str]
) -> str | None:
    """Reports come earliest first, and anchors best first."""
    uses: dict[str, list[_Use]] = defaultdict(list)
    for report in reports:
        for mention in report.mentions:
            uses[mention.head].append((report, mention))
    names = []
    for head, own in uses.items():
        enough = max(2, NOUN_SHARE * len(reports))
        if _reports(own) < enough:
            continue
        phrase, matching = _usual_phrase(own)
        if head in NEED_A_MODIFIER and (len(phrase) == 1 or _reports(matching) < enough * 0.75):
            continue
        is_proper = not " ".join(phrase).islower()
        if name := _compose(head, phrase, own, reports, anchors):
            # "Hurricane" says more of a story than "death" or "investigation".
            weight = (0.7 if head in AFFAIRS else 1) * (1.3 if is_proper else 1)
            names.append((_reports(own) * weight * (1.2 if head in types else 1), name))
    return max(names)[1] if names else None


def years_of(days: Sequence[date]) -> str:
    """The years in which all but the earliest and latest tenth of some sorted days fall."""
    first, last = days[len(days) // 10].year, days[-1 - len(days) // 10].year
    return str(first) if first == last else f"{first}–{last}"


def _reports(uses: Sequence[_Use]) -> int:
    return len({id(report) for report, _ in uses})


def _usual_phrase(uses: list[_Use]) -> tuple[tuple[str, ...], list[_Use]]:
    """Grow the noun for as long as many of its uses agree, and return those uses too."""
    having: dict[tuple[str, ...], list[_Use]] = defaultdict(list)
    spellings: dict[tuple[str, ...], Counter[tuple[str, ...]]] = defaultdict(Counter)
    for use in uses:
        mention = use[1]
        key = tuple(_plain(word, mention.head) for word in mention.words)
        for start in range(len(key)):
            having[key[start:]].append(use)
        for start in mention.starts:
            spellings[key[start:]][mention.words[start:]] += 1
    head = uses[0][1].head
    enough = max(2, LONGER_SHARE * _reports(uses))
    support = {key: _reports(having[key]) for key in spellings}
    common = [key for key in spellings if support[key] >= enough]
    # A word that has a rival, as "Iowa" has in "Nevada caucuses", names only a part of the story.
    common = [key for key in common if not _has_rival(key, support)]
    if not common:
        return (head,), uses
    best = max(common, key=lambda key: (len(key), support[key], key))
    return spellings[best].most_common(1)[0][0], having[best]


def _plain(word: str, head: str) -> str:
    word = word.lower().replace(".", "").replace("–", "-")
    return head if word == plural(head) else word


def _has_rival(key: tuple[str, ...], support: dict[tuple[str, ...], int]) -> bool:
    def differs(other: tuple[str, ...]) -> bool:
        shared = set(key) & set(other)
        is_variant = shared in (set(key), set(other)) or other[0][:4] == key[0][:4]
        return not is_variant and len(shared) >= min(len(key), len(other)) - 1

    return any(
        count * 2 > support[key] and count > 1 and differs(other)
        for other, count in support.items()
    )


def _compose(
    head: str,
    phrase: tuple[str, ...],
    uses: list[_Use],
    reports: Sequence[Report],
    anchors: Sequence[Anchor],
) -> str | None:
    text = " ".join(phrase)
    if _HAS_NO_YEAR.search(text):
        return text
    is_series = head in INCIDENTS and _is_series(uses)
    if phrase[-1] == head and (is_series or (len(phrase) == 1 and _is_mostly_plural(head, uses))):
        text = " ".join([*phrase[:-1], plural(head)])
    if text.islower():
        anchor = _anchor(head, anchors)
        if anchor is None:
            return None
        text = f"{anchor} {text}"
    year = _year(head, uses, reports, is_once=head in INCIDENTS and not is_series)
    return f"{year} {text}" if year else text[0].upper() + text[1:]


def _is_series(uses: list[_Use]) -> bool:
    """Whether "a bombing" is news again and again, weeks apart."""
    days = [report.day for report, mention in uses if mention.is_new]
    return len(days) >= 3 and (days[len(days) * 2 // 3] - days[0]).days > 14


def _is_mostly_plural(head: str, uses: list[_Use]) -> bool:
    return sum(mention.words[-1].lower() == plural(head) for _, mention in uses) * 2 > len(uses)


def _anchor(head: str, anchors: Sequence[Anchor]) -> str | None:
    kinds = ("person", "organisation") if head in AFFAIRS else ("place",)
    fitting = [
        anchor for anchor in anchors if anchor.kind in kinds and anchor.share >= ANCHOR_SHARE
    ]
    return fitting[0].name if fitting else None


def _year(head: str, uses: list[_Use], reports: Sequence[Report], is_once: bool) -> str:
    """The event's own year, which need not be that of its reports. Empty if in doubt."""
    reported = years_of([report.day for report in reports])
    stated = Counter(mention.year for _, mention in uses if mention.year)
    for year, count in stated.most_common(1):
        if count * 3 > stated.total() * 2 and count * 6 >= _reports(uses):
            return year
    elsewhen = [
        (report, mention)
        for report, mention in uses
        if _LOOKS_AWAY.search(report.opening)
        or any(
            not reported[:4] <= year[:4] <= reported[-4:] for year in YEAR.findall(report.opening)
        )
    ]
    if _reports(elsewhen) * 4 >= _reports(uses):
        return ""
    if is_once:
        return reported[:4]
    return "" if head in FIXTURES and len(reported) > 4 else reported
