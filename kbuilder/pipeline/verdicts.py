"""What users have said of events, laid over what was found: by an edit, and by its replay."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import polars as pl

from kbuilder.edits import (
    BY_USER,
    Accept,
    Fact,
    OneEventEdit,
    Reject,
    RenameEvent,
    RetypeEvent,
    SetFacts,
    Verdict,
)
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.records import CONFIDENT
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import (
    ENTITY,
    EVENT,
    FORMER_ENTITY,
    HAPPENED_BEFORE,
    HAS_TYPE,
    PARTICIPATED_IN,
    SUB_EVENT_OF,
)
from kbuilder.terms import DATE_LENGTH

Row = dict[str, Any]
Said = Sequence[tuple[str, OneEventEdit]]  # edits, oldest first, each with its event's id

ROLES = ("place", "actor", "subject")
_STILL_THE_SAME = 0.5  # the Jaccard index of an event's reports with those that a user judged
_PRECISIONS = {length: precision for precision, length in DATE_LENGTH.items()}
_CANDIDATES = {HAS_TYPE: "type", PARTICIPATED_IN: "entity"}


def without_verdicts(graph: EventGraph) -> EventGraph:
    """Without those that hold only while an event keeps its reports and its story."""
    events = graph[EVENT].with_columns(
        confidence=pl.coalesce("estimate", "confidence"),
        **dict.fromkeys(("estimate", "review", "parent_review")),
    )
    return EventGraph(graph.tables | {EVENT: EVENT.conform(events)})


def with_verdicts(store: Store, changes: Changes, graph: EventGraph, said: Said) -> EventGraph:
    """Events that the graph lacks are passed over. Entities are as `changes` will leave them."""
    present = set(graph[EVENT]["id"]) if said else set()
    if not (said := [(event, edit) for event, edit in said if event in present]):
        return graph
    facts = [fact for _, edit in said if isinstance(edit, Verdict) for fact in edit.facts]
    entities = _current(store, changes, {fact.value for fact in facts if fact.about in ROLES})
    sheet = _Sheet(graph, {event for event, _ in said}, entities)
    for event, edit in said:
        sheet.apply(event, edit)
    return _with_sound_chains(sheet.as_graph(), sheet.unchained)


class _Sheet:
    """The rows of some events and their stories, to be written on."""

    def __init__(self, graph: EventGraph, ids: set[str], entities: Mapping[str, str]) -> None:
        self._graph, self._entities = graph, entities
        self._parents = dict(graph[SUB_EVENT_OF]["part", "whole"].rows())
        own = graph.only(ids | {self._parents[one] for one in ids & self._parents.keys()})
        self._events = {row["id"]: row for row in own[EVENT].to_dicts()}
        members = graph.members.filter(pl.col("event").is_in(list(self._events)))
        self._members = {k: set(v) for k, v in members.group_by("event").agg("article").rows()}
        self._rows: dict[object, dict[str, Row]] = defaultdict(dict)
        for table, column in _CANDIDATES.items():
            for row in own[table].to_dicts():
                self._rows[table, row["event"]][row[column]] = row
        self.unchained: set[str] = set()

    def apply(self, event_id: str, edit: OneEventEdit) -> None:
        event = self._events[event_id]
        if isinstance(edit, RenameEvent):
            event |= {"name": edit.name, "name_review": "given"}
        elif isinstance(edit, RetypeEvent):
            given = {"event": event_id, "type": edit.type, **BY_USER}
            self._rows[HAS_TYPE, event_id] = {edit.type: given}
        elif isinstance(edit, Verdict):
            self._judge(event, edit)

    def as_graph(self) -> EventGraph:
        rows = {EVENT: list(self._events.values())} | {
            table: [row for one in self._events for row in self._rows[table, one].values()]
            for table in _CANDIDATES
        }
        others = self._graph.only(set(self._graph[EVENT]["id"]) - self._events.keys())
        written = {table: pl.concat([others[table], table.frame(rows[table])]) for table in rows}
        return EventGraph(self._graph.tables | written)

    def _judge(self, event: Row, edit: Verdict) -> None:
        judged, members = set(edit.event.articles), self._members[event["id"]]
        # What came from reports that have been withdrawn since must go with them.
        is_reduced = isinstance(edit, Accept) and (
            edit.has_lost_reports or not judged.isdisjoint(self._graph.hidden_articles)
        )
        if isinstance(edit, SetFacts):
            roles = {fact.about for fact in edit.facts}
            for row in self._rows[PARTICIPATED_IN, event["id"]].values():
                row |= {"asserted": False, "review": None} if row["role"] in roles else {}
        for fact in edit.facts:
            if isinstance(edit, Reject):
                self._deny(event, fact)
            else:
                self._affirm(event, fact, edit.review, if_found=is_reduced)
        is_same = len(judged & members) >= _STILL_THE_SAME * len(judged | members)
        if edit.itself:
            event["review"] = edit.review if is_same else "changed"
            accepted = 1 if is_same else max(event["estimate"] or event["confidence"], CONFIDENT)
            self._trust(event, accepted if isinstance(edit, Accept) else 0)
        elif isinstance(edit, Accept):
            self._vouch_for(event)
        whole = self._parents.get(event["id"])
        if whole and edit.story and (self._members[whole] - members) & set(edit.story.articles):
            event["parent_review"] = edit.review
            self._vouch_for(self._events[whole])

    def _trust(self, event: Row, confidence: float) -> None:
        estimate = event["confidence"] if event["estimate"] is None else event["estimate"]
        event |= {"confidence": confidence, "estimate": estimate}
        self.unchained |= set() if confidence else {event["id"]}

    def _vouch_for(self, event: Row) -> None:
        """A fact can be asserted only of an event that is."""
        if not event["review"]:
            self._trust(event, max(event["confidence"], CONFIDENT))

    def _affirm(self, event: Row, fact: Fact, review: str, *, if_found: bool) -> None:
        if fact.about == "name":
            if not if_found and (event["name"], event["name_review"]) != (fact.value, "given"):
                event |= {"name": fact.value, "name_review": review}
        elif fact.about == "day":
            if _has_day(event, fact) or not if_found:
                self._date(event, fact, review)
        elif found := self._candidate(event, fact):
            rows, key, blank = found
            is_found = key in rows and rows[key].get("role", fact.about) == fact.about
            if if_found and not is_found:
                return
            row = rows[key] if is_found else blank
            for rival in rows.values() if fact.about == "type" else ():
                if rival["asserted"] and rival is not row:
                    rival |= {"asserted": False, "review": None}
            review = "given" if row.get("review") == "given" else review
            rows[key] = row | {"asserted": True, "probability": 1.0, "review": review}

    def _date(self, event: Row, fact: Fact, review: str) -> None:
        assert fact.period
        start, end = fact.period
        if not _has_day(event, fact):
            event |= {"date_sentence": None, "date_article": None, "date_review": None}
        event |= {
            "start_date": start,
            "end_date": end or max(start, event["end_date"]),
            "date_precision": _PRECISIONS[len(fact.value)],
            "date_probability": 1.0,
            "date_asserted": True,
            "date_review": "given" if event["date_review"] == "given" else review,
            "planned": False,
        }
        self.unchained.add(event["id"])

    def _deny(self, event: Row, fact: Fact) -> None:
        if fact.about == "day":
            if _has_day(event, fact):
                event |= {"date_asserted": False, "date_review": "rejected"}
        elif found := self._candidate(event, fact):
            rows, key, _ = found
            if key in rows and rows[key].get("role", fact.about) == fact.about:
                rows[key] |= {"asserted": False, "probability": 0.0, "review": "rejected"}

    def _candidate(self, event: Row, fact: Fact) -> tuple[dict[str, Row], str, Row] | None:
        """The event's rows of the fact's kind, its key among them, and a new row for it."""
        own = event["id"]
        if fact.about == "type":
            return (
                self._rows[HAS_TYPE, own],
                fact.value,
                {"event": own, "type": fact.value, "score": 1.0},
            )
        if entity := self._entities.get(fact.value):
            row = {"event": own, "entity": entity, "role": fact.about, "involvement": 1.0}
            return self._rows[PARTICIPATED_IN, own], entity, row
        return None


def _has_day(event: Row, fact: Fact) -> bool:
    return str(event["start_date"]).startswith(fact.value)


def _current(store: Store, changes: Changes, entities: Collection[str]) -> dict[str, str]:
    """The id that each entity has, unless it is gone."""
    former: dict[str, str] = dict(
        store.read(FORMER_ENTITY, ["id", "successor"], {"id": entities}).rows()
    )
    merging = changes.successors.get(ENTITY, {})
    now = {one: merging.get(stored := former.get(one, one), stored) for one in entities}
    present = set(store.read(ENTITY, ["id"], {"id": set(now.values())})["id"])
    present -= set(changes.keys_to_delete(ENTITY)["id"]) if present else set()
    return {one: current for one, current in now.items() if current in present}


def _with_sound_chains(graph: EventGraph, doubted: set[str]) -> EventGraph:
    """Without the links that a new day reverses, or that only a rejected story held together."""
    if not doubted:
        return graph
    parents = dict(graph[SUB_EVENT_OF]["part", "whole"].rows())
    starts = dict(graph[EVENT]["id", "start_date"].rows())
    asserted = set(graph[EVENT].filter(pl.col("confidence") >= CONFIDENT)["id"])

    def stories(event: str) -> set[str]:
        return {parents[event], *stories(parents[event])} if event in parents else set()

    def holds(earlier: str, later: str) -> bool:
        shared = stories(earlier) & stories(later)
        is_loose = not shared.isdisjoint(doubted) and shared.isdisjoint(asserted)
        return starts[earlier] <= starts[later] and not is_loose

    links = graph[HAPPENED_BEFORE]
    kept = pl.Series([holds(*link) for link in links.iter_rows()], dtype=pl.Boolean)
    return EventGraph(graph.tables | {HAPPENED_BEFORE: links.filter(kept)})
