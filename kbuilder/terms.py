"""A model's terms and an event's facts in words, the same for the commands and the explorer."""

from collections.abc import Iterator, Mapping
from operator import itemgetter
from typing import NamedTuple

from kbuilder.records import Event, EventParticipant, EventType, Match

DATE_LENGTH = {"year": 4, "month": 7, "day": 10}


def as_sum(terms: Mapping[str, float]) -> str:
    return f"{sum(terms.values()):+.1f} bits: {listed(terms)}" if terms else ""


def listed(terms: Mapping[str, float]) -> str:
    """The strongest first, and without those that round to nothing."""
    kinds = sorted(terms, key=lambda kind: -abs(terms[kind]))
    return ", ".join(f"{kind} {terms[kind]:+.1f}" for kind in kinds if round(terms[kind], 1))


def why_found(match: Match) -> str:
    """Where a search found its terms, as in "name: London, bombings; date: 2005"."""
    by_field: dict[str, list[str]] = {}
    for one in match["terms"]:
        by_field.setdefault(one["field"] or "missing", []).append(one["term"])
    return "; ".join(f"{field}: {', '.join(terms)}" for field, terms in by_field.items())


class Fact(NamedTuple):
    about: str
    value: str
    probability: float | None
    article: str | None
    sentence: str | None


def start_of(event: Event) -> str:
    """No more exactly than it is known."""
    return str(event["start"])[: DATE_LENGTH[event["date_precision"]]]


def asserted_facts(event: Event) -> Iterator[Fact]:
    if event["date_asserted"]:
        evidence = event["date_probability"], event["date_article"], event["date_sentence"]
        yield Fact("start", start_of(event), *evidence)
    named: list[tuple[str, EventType | EventParticipant]] = [("type", k) for k in event["types"]]
    named += sorted(((one["role"], one) for one in event["participants"]), key=itemgetter(0))
    for about, one in named:
        if one["asserted"]:
            yield Fact(about, one["name"], one["probability"], one["article"], one["sentence"])
