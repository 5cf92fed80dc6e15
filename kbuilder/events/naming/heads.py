"""What an event may be called, before any year, place or person is added: "oil spill"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from math import log
from typing import NamedTuple

from kbuilder.events.naming.nouns import CLASSES, NOUN_OF, SIGNS, plural
from kbuilder.events.naming.phrases import Use
from kbuilder.events.naming.reading import Reader, Report
from kbuilder.text.english import word_map, word_set

MOST_NOUNS, MOST_PHRASES = 6, 4  # of an event, and of each noun
# Incidents that are news again after this many days may be several.
SERIES_DAYS = 7
SERIES_SHARE, PLURAL_SHARE = 0.55, 0.4
FEW_REPORTS = 5
# A noun or a phrase needs this share of the reports that its strongest rival has.
RIVAL = 0.3
# A noun or a phrase of less than this share of the reports names a part, and not the whole.
LEAST_SHARE = 0.1
YEAR_SHARE = 0.17  # of the uses of a phrase must state its year

_UNIQUE = re.compile(
    rf"^\d|\d$|(?i:{'|'.join(sorted(word_set('events', 'name_follows')))}) [A-Z]| (?:Act|[IVXL]+)$"
)
_SUMMING_UP = word_set("events", "summing_up")
_NAMES_ALONE = word_set("events", "names_alone")
_COMPLETIONS = word_map("events", "completions")
_ALWAYS_SEVERAL = word_set("events", "always_several")
_OFTEN_SEVERAL = CLASSES["incidents"] | word_set("events", "often_several")


class Kind(NamedTuple):
    """One of an event's types."""

    name: str
    is_asserted: bool


class Head(NamedTuple):
    noun: str
    text: str
    key: str
    year: str  # as the reports state it, if they do
    days: list[int]  # of the reports that use it, earliest first
    owners: Mapping[str, int]  # by word: how many reports tie the noun to it
    features: dict[str, float]

    @property
    def is_told(self) -> bool:
        """Whether it rests on more than signs, such as "bomb"."""
        grounds = ("noun: itself, not a sign", "type: possible")
        return any(map(self.features.get, grounds)) or self.features["noun: anywhere"] >= 0.5

    @property
    def is_unique(self) -> bool:
        """A name that needs no year, as "Flight 370" and "Hurricane Katrina"."""
        return _UNIQUE.search(self.text) is not None

    @property
    def is_proper(self) -> bool:
        """A name throughout, as "World Cup" is and "Gaza conflict" is not."""
        return not self.text.rpartition(" ")[2].islower()


class _Seen(NamedTuple):
    report: int
    use: Use
    in_headline: bool


def find_heads(reports: Sequence[Report], kinds: Sequence[Kind], reader: Reader) -> Iterator[Head]:
    """From the commonest nouns of the reports, and from the asserted types."""
    seen: dict[str, list[_Seen]] = defaultdict(list)
    for number, report in enumerate(reports):
        for uses in (report.headline, report.lead, report.further):
            for use in uses:
                seen[use.noun].append(_Seen(number, use, uses is report.headline))
    possible = {_noun_of(kind.name) for kind in kinds}
    asserted = {_noun_of(kind.name): kind.name for kind in reversed(kinds) if kind.is_asserted}
    asserted.pop("", None)
    anywhere = reader.nouns_in([report.article for report in reports])
    certain = asserted.keys() | {noun for noun in _SUMMING_UP if anywhere.get(noun, 0) >= 0.5}
    counts = {noun: _reports(seen[noun]) for noun in seen.keys() | certain}
    most = max((len({o.report for o in own if o.use.phrases}) for own in seen.values()), default=0)
    ranked = sorted(counts, key=lambda noun: (-counts[noun], -len(seen[noun]), noun))
    for rank, noun in enumerate(ranked):
        is_common = rank < MOST_NOUNS and counts[noun] >= RIVAL * most
        share = max(counts[noun] / len(reports), anywhere.get(noun, 0) / 2)
        is_enough = share >= LEAST_SHARE or noun in asserted
        if is_enough and (is_common or noun in certain):
            features = _noun_features(seen[noun], reports) | {
                "noun: anywhere": anywhere.get(noun, 0),
                "noun: beside the commonest": counts[noun] / max(counts[ranked[0]], 1),
                "type: asserted": noun in asserted,
                "type: possible": noun in possible,
                "type: another is asserted": bool(asserted.keys() - {noun}),
            }
            yield from _heads(noun, seen[noun], asserted.get(noun, ""), features, reports, reader)


def _noun_of(kind: str) -> str:
    word = kind.split()[-1].lower()
    return NOUN_OF.get(word) or SIGNS.get(word, "")


def _noun_features(seen: list[_Seen], reports: Sequence[Report]) -> dict[str, float]:
    count, named = len(reports), [one for one in seen if one.use.phrases]
    using, sizes = [0] * 4, _quarters(count)
    for report in {one.report for one in seen}:
        using[4 * report // count] += 1
    shares = [using[quarter] / size for quarter, size in sizes.items()]
    late = [one for one in seen if reports[one.report].day > reports[0].day + SERIES_DAYS]
    return {
        "noun: reports": sum(using) / count,
        "noun: headlines": _reports(one for one in seen if one.in_headline) / count,
        "noun: first reports": shares[0],
        "noun: where it is rarest": min(shares),
        "noun: itself, not a sign": _reports(named) / count,
        "noun: after 'the'": sum(one.use.determiner == "the" for one in named) / max(len(named), 1),
        "noun: new at first": any(one.report == 0 and one.use.determiner != "the" for one in seen),
        "noun: new, late on": _reports(one for one in late if one.use.determiner == "a") / count,
    }


@cache
def _quarters(reports: int) -> Counter[int]:
    return Counter(4 * report // reports for report in range(reports))


def _heads(
    noun: str,
    seen: list[_Seen],
    kind: str,
    of_noun: dict[str, float],
    reports: Sequence[Report],
    reader: Reader,
) -> Iterator[Head]:
    """The noun alone, as the type has it, and in the phrases that the reports most use."""
    having: dict[str, list[_Seen]] = defaultdict(list)
    spellings: dict[str, dict[str, int]] = defaultdict(dict)
    for one in seen:
        is_unsure = one.in_headline and reports[one.report].is_title_case
        for phrase in one.use.phrases:
            having[phrase.key].append(one)
            if phrase.is_whole and (phrase.key != noun or noun in _NAMES_ALONE):
                votes = spellings[phrase.key]
                votes[phrase.text] = votes.get(phrase.text, 0) + (1 if is_unsure else 10)
    spelt = {key: max(votes, key=votes.__getitem__) for key, votes in spellings.items()}
    support = {key: _reports(having[key]) for key in spellings}
    # What one report of many says, or what may start with a verb, is no name.
    is_few = len(reports) <= FEW_REPORTS
    usual = [
        key
        for key, count in support.items()
        if (is_few or count > 1)
        and (any(one.use.is_opened for one in having[key]) or (count > 1 and _is_named(spelt[key])))
    ]
    usual.sort(key=lambda key: (-support[key], key))
    texts = {key: spelt[key] for key in usual[:MOST_PHRASES]}
    if kind.endswith(f" {noun}") and kind.islower():
        texts.setdefault(kind, kind)
    if noun not in _NAMES_ALONE:
        texts[noun] = noun
    is_several = _is_several(noun, seen, of_noun)
    owners = Counter(word for _, word in {(o.report, w) for o in seen for w in o.use.owners})
    for key, text in texts.items():
        own, using = having[key], _reports(having[key])
        rival = max([0, *[n for k, n in support.items() if not _end_alike(k, key)]])
        is_minor = using < max(RIVAL * rival, LEAST_SHARE * len(reports))
        if is_minor and key not in (noun, kind):
            continue
        longer = max([0, *[n for k, n in support.items() if k.endswith(f" {key}")]])
        uses = max(len(own), 1)
        years = sorted([one.use.year for one in own if one.use.year])
        year = max(years, key=years.count, default="")
        stating = years.count(year)
        year *= stating >= max(YEAR_SHARE * uses, min(2, using / 2))
        features = of_noun | {
            "phrase: reports": using / len(reports),
            "phrase: its own": min(len(reports) / reader.articles_with(text), 1) ** 0.5,
            "phrase: count": log(1 + using),
            "phrase: headlines": _reports(one for one in own if one.in_headline) / len(reports),
            "phrase: of the noun's": using / max(_reports(seen), 1),
            "phrase: stands whole": sum(one.use.phrases[-1].key == key for one in own) / uses,
            "phrase: follows no verb": sum(one.use.is_opened for one in own) / uses,
            "phrase: ends with the noun": sum(one.use.is_closed for one in own) / uses,
            "phrase: a longer one": longer / max(using, 1),
            "phrase: a rival": rival / max(using + rival, 1),
            "phrase: the noun alone": key == noun,
            "phrase: the type": key == kind,
            "phrase: plural": is_several,
            "year: stated": stating / uses,
        }
        days = [reports[one.report].day for one in own or seen] or [one.day for one in reports]
        yield Head(noun, _inflected(text, noun, is_several), key, year, days, owners, features)


def _is_several(noun: str, seen: list[_Seen], features: dict[str, float]) -> bool:
    """Whether the reports mostly use the plural, or tell of "a bombing" again and again."""
    # In a headline, "crashes" is most often the verb.
    sure = [o.use for o in seen if o.use.phrases and (o.use.is_opened or not o.in_headline)]
    is_usual = sum(use.is_plural for use in sure) > PLURAL_SHARE * len(sure)
    is_series = features["noun: new, late on"] > SERIES_SHARE * features["noun: reports"]
    return noun in _ALWAYS_SEVERAL or (noun in _OFTEN_SEVERAL and (is_usual or is_series))


def _is_named(text: str) -> bool:
    """Whether only names go before the noun."""
    return not any(map(str.islower, text.split()[:-1]))


def _end_alike(one: str, other: str) -> bool:
    return f" {one}".endswith(f" {other}") or other.endswith(f" {one}")


def _inflected(text: str, noun: str, is_several: bool) -> str:
    start, space, last = text.rpartition(" ")
    if last in _COMPLETIONS:
        return f"{text} {_COMPLETIONS[last]}"
    if NOUN_OF.get(last) != noun or not (is_several or noun in _OFTEN_SEVERAL):
        return text
    return start + space + (plural(noun) if is_several else noun)


def _reports(seen: Iterable[_Seen]) -> int:
    return len({one.report for one in seen})
