"""An event's possible names: each pattern of data/en.toml, filled in each way, with features."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import cache
from itertools import combinations, product, repeat
from math import log
from typing import NamedTuple

import numpy as np
import polars as pl

from kbuilder.core.fitted import Features
from kbuilder.events.naming.anchors import COUNTRY, TOPIC, Anchor
from kbuilder.events.naming.heads import Head
from kbuilder.events.naming.nouns import CLASS_OF, CLASSES, EDITION
from kbuilder.events.naming.reading import Report
from kbuilder.text.dates.grammar import MONTHS
from kbuilder.text.english import word_map, word_set

_SLOT = re.compile(r"\{(\w+)\}")
_NO_ANCHORS = ("name", "what", "year", "month")
_SPREAD = ("reports", "headlines", "first headlines", "its own", "words")
_ANCHOR_FEATURES = (*_SPREAD, "probability", "a country", "a person", "the scene")
_TELLING = ("actor", "country", "place", TOPIC)  # slots whose absence makes a name vague
_TOPIC_FEATURES = (*_SPREAD, "rarity")
_NEED_A_MODIFIER = word_set("events", "need_a_modifier")
_BETWEEN_COUNTRIES = word_set("events", "between_countries")
_TWO_SIDED = word_set("events", "two_sided")
_EPOCH = date(1970, 1, 1)


class Pattern(NamedTuple):
    text: str
    nouns: frozenset[str]
    slots: list[str]
    anchors: list[str]  # those of its slots that an anchor fills
    template: str  # with those slots unnamed, to be filled in order

    @classmethod
    def of(cls, text: str, lists: str) -> "Pattern":
        nouns = frozenset(noun for name in lists.split() for noun in word_set("events", name))
        slots = _SLOT.findall(text)
        template = _SLOT.sub(lambda slot: slot[0] if slot[1] in _NO_ANCHORS else "{}", text)
        return cls(text, nouns, slots, [one for one in slots if one not in _NO_ANCHORS], template)


PATTERNS = [Pattern.of(*item) for item in word_map("events", "patterns").items()]
(_AS_IT_IS,) = (pattern for pattern in PATTERNS if pattern.slots == ["name"])


class Subject(NamedTuple):
    """An event that is to be named."""

    event: int
    has_parts: bool
    start: date
    is_dated: bool  # its start is asserted
    reports: Sequence[Report]  # earliest first
    heads: Sequence[Head]
    anchors: Mapping[str, Sequence[Anchor]]


class Candidate(NamedTuple):
    event: int
    name: str
    pattern: Pattern
    head: Head
    anchors: tuple[Anchor, ...]
    year: str  # whether or not it states it


class Candidates:
    """Those of many events, with what a scorer needs."""

    def __init__(self, subjects: Iterable[Subject]) -> None:
        self.items: list[Candidate] = []
        self._heads: list[dict[str, float]] = []
        self._head_of: list[int] = []
        self._own: list[tuple[float, ...]] = []
        for subject in subjects:
            self._add(subject)

    def _add(self, subject: Subject) -> None:
        of_event = _event_features(subject)
        said = {head.key: head.features["phrase: reports"] for head in subject.heads}
        telling = [_by_headlines(subject.anchors.get(slot, ())) for slot in _TELLING]
        for head in subject.heads:
            year = _year(subject, head)
            if head.noun == EDITION and int(year[:4]) < subject.start.year:
                continue
            before = len(self.items)
            patterns = _patterns(head.noun, has_name=not head.text.islower())
            for pattern in [_AS_IT_IS] if head.is_unique else patterns:
                for anchors in _fillings(pattern, head, year, subject):
                    self.items.append(_candidate(subject, pattern, head, anchors, year))
                    self._head_of.append(len(self._heads))
                    self._own.append(_own_features(subject, pattern, head, anchors, said, telling))
            if len(self.items) > before:
                self._heads.append(of_event | _head_features(subject, head, year) | head.features)

    def features(self) -> Features:
        heads = np.array([list(one.values()) for one in self._heads], np.float32)[self._head_of]
        features = dict(zip(self._heads[0], heads.T, strict=True))
        features |= dict(zip(_OWN_FEATURES, np.array(self._own, np.float32).T, strict=True))
        number = {pattern.text: n for n, pattern in enumerate(PATTERNS)}
        patterns = np.array([number[item.pattern.text] for item in self.items])
        return features | {f"pattern: {text}": patterns == n for text, n in number.items()}

    def uses(self) -> pl.DataFrame:
        """Each candidate's `row` and `word`s: its noun, alone and with what goes with it."""
        rows = pl.DataFrame(
            [
                (c.head.noun, c.head.text, c.pattern.text, c.anchors[0].kind if c.anchors else "")
                for c in self.items
            ],
            ["noun", "text", "pattern", "anchor"],
            orient="row",
        ).with_columns(row=pl.int_range(pl.len()))
        words = (
            pl.col("noun"),
            pl.format("= {}", pl.col("text").str.split(" ").list.last()),
            pl.format("{} {}", "noun", "pattern"),
            pl.format("{}: {}", "anchor", "text"),
        )
        return pl.concat(rows.select("row", word=word) for word in words)


@cache
def _patterns(noun: str, *, has_name: bool) -> list[Pattern]:
    return [one for one in PATTERNS if noun in one.nouns and has_name == ("name" in one.slots)]


def _fillings(
    pattern: Pattern, head: Head, year: str, subject: Subject
) -> Iterator[tuple[Anchor, ...]]:
    # A treaty or a war stays in the news for years, so only a stated year is its own.
    is_lasting = head.is_proper and CLASS_OF[head.noun] in ("episodes", "measures")
    if is_lasting and (
        not head.features["phrase: headlines"] or ("year" in pattern.slots and not head.year)
    ):
        return
    if "month" in pattern.slots and year != str(subject.start.year):
        return
    if pattern.text.startswith("{what} of") and head.text != head.noun:
        return
    if head.key == head.noun in _NEED_A_MODIFIER and TOPIC not in pattern.slots:
        return
    if not all(map(subject.anchors.get, pattern.anchors)):
        return
    if not pattern.anchors:
        yield from [()] * ("name" in pattern.slots or " " in head.text)
        return
    options = [
        [one for one in subject.anchors.get(slot, ()) if _is_supported(one, slot, head, subject)]
        for slot in pattern.anchors
    ]
    is_pair = len(set(pattern.anchors)) < len(pattern.anchors)
    yield from combinations(options[0], 2) if is_pair else product(*options)


def _is_supported(anchor: Anchor, slot: str, head: Head, subject: Subject) -> bool:
    """Whether the facts, or the reports' own words, put the two together."""
    if slot == TOPIC:
        return head.key == head.noun
    if slot in ("person", "thing"):
        is_evident = head.features["type: asserted"] and anchor is subject.anchors[slot][0]
        return _ties(head, anchor) > 0 or bool(is_evident and head.noun not in _TWO_SIDED)
    if slot == "destination" or (slot == "place" and CLASS_OF[head.noun] == "incidents"):
        return head.is_told and bool(anchor.features["the scene"])
    return head.is_told or _ties(head, anchor) > 0


def _candidate(
    subject: Subject, pattern: Pattern, head: Head, anchors: tuple[Anchor, ...], year: str
) -> Candidate:
    month, texts = MONTHS[subject.start.month - 1], [anchor.text for anchor in anchors]
    name = pattern.template.format(*texts, name=head.text, what=head.text, year=year, month=month)
    name = name[0].upper() + name[1:] if name.partition(" ")[0].islower() else name
    return Candidate(subject.event, name, pattern, head, anchors, year)


def _year(subject: Subject, head: Head) -> str:
    """As the reports state it; else a fixture's middle year, an incident's first, or a span."""
    if head.year:
        return head.year
    first, last = subject.start.year, _day(head.days[-1 - len(head.days) // 5]).year
    if CLASS_OF[head.noun] == "fixtures":
        return str(max(first, _day(head.days[len(head.days) // 2]).year))
    is_single = CLASS_OF[head.noun] == "incidents" and not head.features["phrase: plural"]
    return str(first) if is_single or last <= first else f"{first}–{last}"


def _event_features(subject: Subject) -> dict[str, float]:
    reports = subject.reports
    days = reports[-1 - len(reports) // 5].day - reports[len(reports) // 5].day
    month = subject.start.replace(day=1)
    return {
        "event: has parts": subject.has_parts,
        "event: reports": log(len(reports)),
        "event: days": log(1 + days),
        "year: start asserted": subject.is_dated,
        "year: reports of the month": _mean([_day(r.day).replace(day=1) == month for r in reports]),
    }


def _head_features(subject: Subject, head: Head, year: str) -> dict[str, float]:
    years = {year[:4], year[-4:]}
    names = {word for word in head.text.split()[:-1] if not word.islower()}
    named = [one for own in subject.anchors.values() for one in own if one.signs & names]
    return {
        "phrase: proper": head.is_proper,
        "phrase: unique": head.is_unique,
        "noun: takes two countries": head.noun in _BETWEEN_COUNTRIES,
        "phrase: words": len(head.text.split()),
        "phrase: names a participant": bool(named),
        "phrase: names a country": any(one.kind == COUNTRY for one in named),
        "year: of the start": year[:4] == str(subject.start.year),
        "year: before the reports": int(year[:4]) < _day(subject.reports[0].day).year,
        "year: before its uses": int(year[:4]) < _day(head.days[0]).year,
        "year: several": len(years) > 1,
        "year: reports name others": _mean([bool(r.years - years) for r in subject.reports]),
    } | {f"class: {name}": head.noun in nouns for name, nouns in CLASSES.items()}


_OWN_FEATURES = (
    *(f"anchor: {name}" for name in _ANCHOR_FEATURES),
    *(f"topic: {name}" for name in _TOPIC_FEATURES),
    *("anchor: tied to the noun", "anchor: as reports put it", "anchor: first of its kind"),
    *("anchor: beside the most headlined", "anchor: rivals", "year: given"),
    *(f"left out: {slot}" for slot in _TELLING),
)


def _own_features(
    subject: Subject,
    pattern: Pattern,
    head: Head,
    anchors: tuple[Anchor, ...],
    said: Mapping[str, float],
    telling: Sequence[Sequence[Anchor]],
) -> tuple[float, ...]:
    """Of two participants, the later and weaker one counts."""
    has_year = "year" in pattern.slots
    named = set(head.text.split()).union(*[anchor.signs for anchor in anchors])
    left_out = [_most_headlined(own, named) for own in telling]
    if not anchors:
        return (*[0] * (len(_OWN_FEATURES) - len(_TELLING) - 1), has_year, *left_out)
    topic = anchors[-1].features if anchors[-1].kind == TOPIC else {}
    last, rivals = anchors[0 if topic else -1], subject.anchors[pattern.anchors[0]]
    return (
        *map(last.features.get, _ANCHOR_FEATURES, repeat(0)),
        *map(topic.get, _TOPIC_FEATURES, repeat(0)),
        min(_ties(head, anchors[0]) / len(subject.reports), 1),
        said.get(f"{anchors[-1].text.lower()} {head.key}", 0),
        anchors[0] is rivals[0],
        last.features["headlines"] - max([one.features["headlines"] for one in rivals]),
        len(rivals) - 1,
        has_year,
        *left_out,
    )


def _by_headlines(anchors: Sequence[Anchor]) -> list[Anchor]:
    return sorted(anchors, key=lambda one: -one.features["headlines"])


def _most_headlined(ranked: Sequence[Anchor], named: set[str]) -> float:
    """The largest share of headlines that has an anchor other than those named."""
    for one in ranked:
        if one.signs.isdisjoint(named):
            return one.features["headlines"]
    return 0


def _ties(head: Head, anchor: Anchor) -> int:
    return max(map(head.owners.get, anchor.signs, repeat(0)))


@cache
def _day(number: int) -> date:
    return _EPOCH + timedelta(number)


def _mean(flags: Sequence[bool]) -> float:
    return sum(flags) / len(flags)
