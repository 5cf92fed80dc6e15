"""The asserted participants, and the topics, that can tell one event from others of its kind."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from kbuilder.entities.entity import PERSON, PLACE
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.events.naming.reading import Reader, Report
from kbuilder.text.english import word_set
from kbuilder.text.folding import name_key

MOST_IN_A_SLOT = 3
COUNTRY, TOPIC = "country", "topic"
# A topic is a phrase of its own in this share of the reports, and is in this share of headlines.
TOPIC_SHARE, TOPIC_HEADLINES = 0.1, 0.3

_NOT_ADJECTIVES = word_set("events", "not_adjectives")
_TAKES_THE = re.compile(r"^United |(?:lands|ines|Republic|Strip|East|Bank)$")


class Participant(NamedTuple):
    name: str
    kind: str
    variants: list[str] | None
    role: str
    probability: float | None


class Anchor(NamedTuple):
    name: str
    text: str  # as it stands in a name: "Iraqi", for Iraq
    kind: str
    signs: frozenset[str]  # single words by which reports refer to it
    features: dict[str, float]


def find_anchors(
    participants: Sequence[Participant], reports: Sequence[Report], reader: Reader
) -> dict[str, list[Anchor]]:
    """By slot of a pattern, best first."""
    slots: dict[str, list[Anchor]] = defaultdict(list)
    for one in participants:
        name = one.name.partition(",")[0].partition(" (")[0]
        region = gazetteer().regions.get(name_key(name)) if one.kind == PLACE else None
        is_country = region is not None and len(region.regions) == 1
        adjectives = _adjectives()[name] if is_country else []
        forms = [name, *(one.variants or ()), *adjectives]
        signs = frozenset(form.split()[-1] for form in forms if form)
        features = _spread(name, signs, reports, reader) | {
            "probability": 1 if one.probability is None else one.probability,
            "a country": is_country,
            "a person": one.kind == PERSON,
            "the scene": one.role == "place",
        }
        for slot in _slots(one, is_country, bool(adjectives)):
            text = adjectives[0] if slot == "adjective" else name
            text = f"the {text}" if slot == "destination" and _TAKES_THE.search(text) else text
            text = _as_headlined(name, signs, reports) if slot == "actor" else text
            slots[slot].append(
                Anchor(name, text, COUNTRY if is_country else one.kind, signs, features)
            )
    named = {word for one in participants for word in one.name.lower().split()}
    slots[TOPIC] = [one for one in _topics(reports, reader) if one.signs.isdisjoint(named)][:2]
    return {slot: own[:MOST_IN_A_SLOT] for slot, own in slots.items()}


def _spread(
    name: str, signs: frozenset[str], reports: Sequence[Report], reader: Reader
) -> dict[str, float]:
    """The first reports tell of the core event. What is in other news too identifies nothing."""
    lacks, first = signs.isdisjoint, 1 + len(reports) // 4
    in_headline = [not lacks(report.headline_words) for report in reports]
    return {
        "reports": sum([not lacks(report.words) for report in reports]) / len(reports),
        "headlines": sum(in_headline) / len(reports),
        "first headlines": sum(in_headline[:first]) / first,
        "its own": min(len(reports) / reader.articles_with(name), 1) ** 0.5,
        "words": len(name.split()),
    }


def _as_headlined(name: str, signs: frozenset[str], reports: Sequence[Report]) -> str:
    """A long name's initials, if most headlines have them."""
    initials = "".join(word[0] for word in name.split() if word[0].isupper())
    using = sum(initials in report.headline_words for report in reports)
    return (
        initials if len(initials) > 2 and initials in signs and 2 * using > len(reports) else name
    )


def _topics(reports: Sequence[Report], reader: Reader) -> list[Anchor]:
    """The common noun phrases that many reports share, and that are rare elsewhere."""
    found = []
    headlined = set[str]().union(*(report.headline_words for report in reports))
    for topic, count in Counter(topic for report in reports for topic in report.topics).items():
        words = topic.split()
        signs = frozenset((words[-1], f"{words[-1]}s"))
        if count >= TOPIC_SHARE * len(reports) and not signs.isdisjoint(headlined):
            using = sum([report.words.issuperset(words) for report in reports])
            if using < 2:
                continue
            features = _spread(topic, signs, reports, reader)
            if features["headlines"] >= TOPIC_HEADLINES:
                rarity = sum(map(reader.rarity, words))
                features |= {"reports": using / len(reports), "rarity": rarity}
                found.append((-round(using * features["headlines"] * rarity, 6), topic, features))
    return [Anchor(t, t, TOPIC, frozenset(t.split()), own) for _, t, own in sorted(found)]


def _slots(one: Participant, is_country: bool, has_adjective: bool) -> Iterator[str]:
    if is_country:
        yield from ("place", "destination", "country", "adjective")[: 3 + has_adjective]
    elif one.role == "place":
        yield from ("place", "destination")
    else:
        yield "actor"
        if one.kind != PLACE:
            yield "person" if one.kind == PERSON else "thing"


@cache
def _adjectives() -> dict[str, list[str]]:
    adjectives = defaultdict(list)
    for key, known in known_names().items():
        if known.adjective and key.split()[-1] not in _NOT_ADJECTIVES:
            adjectives[known.name].append(key.title())
    return adjectives
