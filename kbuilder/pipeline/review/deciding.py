"""Accepting, rejecting and setting facts, as edits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import polars as pl

from kbuilder.edits import (
    Accept,
    EventEdit,
    Fact,
    Reject,
    SetFacts,
    SplitEvent,
    UnlinkEvent,
    Verdict,
)
from kbuilder.errors import KBuilderError
from kbuilder.periods import Day, read_day
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.events.curation import (
    apply_edits,
    as_articles,
    as_it_is,
    editing,
    event_to_edit,
)
from kbuilder.pipeline.events.listing import describe, summaries
from kbuilder.pipeline.lookup import find_entity
from kbuilder.pipeline.review.facts import as_logged, named_facts, open_facts
from kbuilder.records import About, Event, EventSummary, OpenFact
from kbuilder.store import Store
from kbuilder.store.schema import EVENT, REPORTS, SUB_EVENT_OF
from kbuilder.terms import DATE_LENGTH

Answer = Literal["accept", "reject"]
Made = Iterator[tuple[EventEdit, str]]  # edits with their summaries
_EDITS: dict[Answer, type[Verdict]] = {"reject": Reject, "accept": Accept}


@dataclass(frozen=True)
class Decision:
    event: str
    answer: Answer
    fact: str | None = None  # or the event itself
    note: str | None = None
    place: str = ""  # where it was written, for messages
    # The facts that accepting the event accepts too; by default all that are asserted
    shown: Sequence[str] | None = None


def decide_on(
    store: Store, event_id: str, answer: Answer, facts: Sequence[str], note: str | None
) -> int:
    """On one event. If that takes two edits, it returns the second's number."""
    asked: Sequence[str | None] = facts or [None]
    return decide(store, [Decision(event_id, answer, fact, note) for fact in asked])[-1]


def decide(store: Store, decisions: Sequence[Decision]) -> list[int]:
    """Apply all or none, and return the edits' numbers."""
    with editing(store):
        by_event = defaultdict(list)
        for decision in decisions:
            with _blaming(decision):
                own = _on_its_event(store, decision)
                by_event[own.event].append(own)
        graph = EventGraph.read(store, by_event, (EVENT, REPORTS, SUB_EVENT_OF))
        events = describe(store, graph[EVENT].filter(pl.col("id").is_in(list(by_event))), Event)
        wholes = summaries(store, {event["parent"] for event in events if event["parent"]})
        cases = [
            _Case(graph, one, wholes.get(one["parent"] or ""), by_event[one["id"]])
            for one in events
        ]
        leaving = {(case.event["parent"], one) for case in cases for one in case.leaving}
        return apply_edits(store, [made for case in cases for made in case.edits(leaving)])


def _on_its_event(store: Store, decision: Decision) -> Decision:
    """With its event's current id. A part's place in a story is a fact of the part."""
    event = event_to_edit(store, decision.event)["id"]
    about, _, part = (decision.fact or "").partition(":")
    if about != "part":
        return replace(decision, event=event)
    return replace(decision, event=event_to_edit(store, part)["id"], fact=f"story:{event}")


@contextmanager
def _blaming(decision: Decision) -> Iterator[None]:
    try:
        yield
    except KBuilderError as error:
        if not decision.place:
            raise
        raise KBuilderError(f"{decision.place}: {error} Nothing was applied.") from None


class _Case:
    """The decisions on one event."""

    def __init__(
        self, graph: EventGraph, event: Event, whole: EventSummary | None, decisions: list[Decision]
    ) -> None:
        self.event, self._graph, self._whole = event, graph, whole
        self._described = as_it_is(graph, event["id"])
        self._answers: dict[str | None, Answer] = {}  # by the key of a fact
        self._facts: dict[str, OpenFact] = {}
        self._notes: dict[Answer, dict[str, None]] = defaultdict(dict)
        for decision in decisions:
            with _blaming(decision):
                self._record(decision)
        for decision in (one for one in decisions if not one.fact and one.answer == "accept"):
            for fact, is_asserted in open_facts(event, whole):
                if is_asserted and (decision.shown is None or fact["key"] in decision.shown):
                    self._facts[fact["key"]] = fact
                    self._answers.setdefault(fact["key"], "accept")
        is_leaving = any(fact["about"] == "story" for fact in self._with("reject"))
        self.leaving = self._described.articles if is_leaving else []

    def edits(self, leaving: set[tuple[str | None, str]]) -> Made:
        """`leaving` has each story with each report that these decisions take out of it."""
        name, own = f"“{self.event['name']}”", self.event["id"]
        staying = [one for one in self._described.articles if (own, one) not in leaving]
        event = self._described.model_copy(update={"articles": staying})
        story = self._whole and as_it_is(self._graph, self._whole["id"])
        if self._whole and story and self.leaving:
            groups = [sorted(set(story.articles) - set(self.leaving)), self.leaving]
            split = SplitEvent(groups=groups, event=story, note=self._note("reject"))
            yield split, f"Reject {name} as a part of “{self._whole['name']}”"
        if iris := [fact["value"] for fact in self._with("reject") if fact["about"] == "link"]:
            unlink = UnlinkEvent(event=event, iris=iris, note=self._note("reject"))
            yield unlink, f"Reject {name} as {', '.join(iris)}"
        for answer, kind in _EDITS.items():
            itself, facts = self._answers.get(None) == answer, self._with(answer)
            is_part = answer == "accept" and any(fact["about"] == "story" for fact in facts)
            facts = [
                fact
                for fact in facts
                if answer == "accept" or fact["about"] not in ("story", "link")
            ]
            logged = [
                as_logged(self.event, one, is_story=event.whole)
                for one in facts
                if one["about"] != "story"
            ]
            if itself and answer == "accept" and not iris:  # a link lends its name
                logged.append(Fact(about="name", value=self.event["name"]))
            if itself or facts:
                edit = kind(
                    event=event,
                    itself=itself,
                    facts=logged,
                    story=story if is_part else None,
                    note=self._note(answer),
                )
                # A story's name would outlast the retraction of the report that it came from.
                told = ", ".join(
                    f"the {f['about']}" + f" {f['value']}" * (f["about"] != "story") for f in facts
                )
                what = (
                    f"{name} with {told}"
                    if itself and told
                    else f"{told} of {name}"
                    if told
                    else name
                )
                yield edit, f"{answer.capitalize()} {what}"

    def _record(self, decision: Decision) -> None:
        facts = named_facts(self.event, self._whole, decision.fact) if decision.fact else []
        self._facts |= {fact["key"]: fact for fact in facts}
        keys: list[str | None] = [fact["key"] for fact in facts]
        for key in keys or [None]:
            if self._answers.setdefault(key, decision.answer) != decision.answer:
                raise KBuilderError(f"{key or self.event['id']} is both accepted and rejected.")
        if decision.note:
            self._notes[decision.answer][decision.note] = None

    def _with(self, answer: Answer) -> list[OpenFact]:
        return [fact for key, fact in self._facts.items() if self._answers[key] == answer]

    def _note(self, answer: Answer) -> str:
        return "; ".join(self._notes[answer])


def set_facts(
    store: Store,
    event_id: str,
    day: Day,
    places: Sequence[str],
    participants: Sequence[str],
    note: str | None,
) -> int:
    """Places and participants take the place of those that are asserted."""
    if not (day or places or participants):
        raise KBuilderError("Give a day, a place or a participant to set.")
    with editing(store):
        event = event_to_edit(store, event_id)
        described = as_articles(store, event["id"])
        named: dict[About, Sequence[str]] = {"place": places, "actor": participants}
        found = [(role, find_entity(store, name)) for role in named for name in named[role]]
        facts = [Fact(about=role, value=one["id"], label=one["name"]) for role, one in found]
        if len({fact.value for fact in facts}) < len({fact.key for fact in facts}):
            raise KBuilderError("An entity is either a place of an event or a participant in it.")
        if day:
            facts.insert(0, _day(day, is_story=described.whole))
        told = ", ".join(f"{fact.about} {fact.label or fact.value}" for fact in facts)
        edit = SetFacts(event=described, facts=facts, note=note)
        return apply_edits(store, [(edit, f"Give “{event['name']}” the {told}")])[0]


def _day(day: date | str, *, is_story: bool) -> Fact:
    first, last = (read_day(day, last=is_last) for is_last in (False, True))
    precision = "day" if first == last else "month" if first.month == last.month else "year"
    value = first.isoformat()[: DATE_LENGTH[precision]]
    return Fact(about="day", value=value, period=(first, None if is_story else last))
