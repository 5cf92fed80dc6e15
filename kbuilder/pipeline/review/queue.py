"""The review queue: events in the order in which a look at them is worth most.

An event's priority is the number of its asserted facts that are expected to be wrong, times the
square root of its popularity. Events that have changed much since they were judged come first.
A queue of limited length weighs only the most popular events.
"""

from dataclasses import replace
from typing import get_args

import polars as pl

from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.events.listing import describe, grouped, summaries, with_articles
from kbuilder.pipeline.events.selection import EventFilter, conditions
from kbuilder.pipeline.lookup import find_event
from kbuilder.pipeline.review.facts import open_facts
from kbuilder.records import CONFIDENT, Listing, OpenFact, Question, Report, Review
from kbuilder.store import Store
from kbuilder.store.protocol import AtLeast
from kbuilder.store.schema import EDIT, EVENT, HAS_TYPE, PARTICIPATED_IN, REPORTS, SUB_EVENT_OF

_REPORTS_SHOWN = 5
_WEIGHED_FOR_EACH, _LEAST_WEIGHED = 40, 2_000


def review_queue(store: Store, wanted: EventFilter, limit: int | None) -> Listing[Question]:
    return _questions(store, ranked_events(store, wanted, limit))


def ranked_events(store: Store, wanted: EventFilter, limit: int | None) -> pl.DataFrame:
    is_changed = pl.col("review").eq_missing("changed")
    reviewed = EVENT.frame()
    if store.count(EDIT):
        reviewed = store.read(EVENT, where={"review": get_args(Review)})
    if (changed := reviewed.filter(is_changed)).height:
        passing = conditions(store, replace(wanted, min_confidence=0), changed["id"].to_list())
        changed = store.read(EVENT, where=passing)
    where = conditions(store, wanted)
    if limit:
        most = max(_LEAST_WEIGHED, _WEIGHED_FOR_EACH * limit) + reviewed.height
        highest = store.extremes(EVENT, "popularity", most, where, highest=True)
        where["popularity"] = AtLeast(min(highest, default=0))
    waiting = store.read(EVENT, where=where).filter(pl.col("review").is_null())
    events = _with_priority(store, pl.concat([changed, waiting]))
    ranked = events.sort(~is_changed, -pl.col("priority"), "name", "id")
    return ranked.slice(0, limit or None)


def question(store: Store, event_id: str) -> Question:
    return _questions(store, _with_priority(store, EVENT.frame([find_event(store, event_id)])))[0]


def _with_priority(store: Store, events: pl.DataFrame) -> pl.DataFrame:
    ids = events["id"].to_list()
    nesting = store.read(SUB_EVENT_OF, where={"part": ids})
    stories = store.read(EVENT, ["id", "confidence"], {"id": set(nesting["whole"])})
    unsettled = events.filter(pl.col("parent_review").is_null())
    columns = ("event", "asserted", "probability")
    chances = [
        events.select(event="id", probability="confidence"),
        events.filter("date_asserted").select(event="id", probability="date_probability"),
        *(
            store.read(table, columns, {"event": ids}).filter("asserted").drop("asserted")
            for table in (HAS_TYPE, PARTICIPATED_IN)
        ),
        nesting.join(unsettled, left_on="part", right_on="id", how="semi")
        .join(stories.filter(pl.col("confidence") >= CONFIDENT), left_on="whole", right_on="id")
        .select(event="part", probability="confidence"),
        # A wrong story takes the place of each part with it.
        store.read(SUB_EVENT_OF, where={"whole": ids})
        .join(events, left_on="whole", right_on="id")
        .select(event="whole", probability="confidence"),
    ]
    # Whole thousandths add up to the same in any order.
    doubt = (1000 * (1 - pl.col("probability"))).round().sum() / 1000
    wrong = pl.concat(chances).group_by(id="event").agg(wrong=doubt)
    priority = pl.col("wrong") * pl.col("popularity").sqrt()
    return events.join(wrong, on="id").with_columns(priority=priority.round(3))


def _questions(store: Store, events: pl.DataFrame) -> Listing[Question]:
    questions = describe(store, events.with_columns(facts=None, evidence=None), Question)
    wholes = summaries(store, {one["parent"] for one in questions if one["parent"]})
    ids = events["id"].to_list()
    graph = EventGraph.read(store, ids, (EVENT, REPORTS, SUB_EVENT_OF))
    evidence, parts = _evidence(store, graph, ids), _parts(graph)
    for one in questions:
        facts = open_facts(one, wholes.get(one["parent"] or ""))
        one["facts"] = [fact for fact, is_asserted in facts if is_asserted] + parts[one["id"]]
        one["evidence"] = evidence[one["id"]]
    return questions


def _parts(graph: EventGraph) -> dict[str, list[OpenFact]]:
    """By story: its asserted parts, earliest first."""
    parts = graph[EVENT].filter(~pl.col("hidden"), pl.col("confidence") >= CONFIDENT)
    parts = parts.join(graph[SUB_EVENT_OF], left_on="id", right_on="part")
    facts = parts.sort("start_date", "name", "id").select(
        "whole",
        key=pl.format("part:{}", "id"),
        about=pl.lit("part"),
        value="name",
        **dict.fromkeys(("probability", "article", "sentence")),
        review="parent_review",
    )
    return grouped(facts, "whole")


def _evidence(store: Store, graph: EventGraph, ids: list[str]) -> dict[str, list[Report]]:
    """By event: a few reports, spread from its first to its last."""
    members = graph.shown_members.filter(pl.col("event").is_in(ids)).select("article", of="event")
    reports = with_articles(store, members.join(graph[REPORTS], on="article"))
    reports = reports.sort("published", "title", "id")
    place, last = pl.int_range(pl.len()), pl.len() - 1
    step = (place * (_REPORTS_SHOWN - 1) // pl.max_horizontal(last, 1)).is_first_distinct()
    chosen = reports.filter(step.over("of")).select("of", *Report.__annotations__)
    return grouped(chosen, "of")
