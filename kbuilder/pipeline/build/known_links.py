"""Linking a build's events to those of users' lists."""

from collections.abc import Collection
from datetime import timedelta

import polars as pl

from kbuilder.events.known import Found, likely_matches, share_out
from kbuilder.events.known_facts import Facts, KnownEvent, as_known_events
from kbuilder.events.known_reports import FORESEEN
from kbuilder.events.replay import Overrides
from kbuilder.pipeline.event_graph import EventGraph, sharing_reports
from kbuilder.store import Store
from kbuilder.store.schema import EVENT, KNOWN_EVENT


def link_events(
    store: Store, found: Found, overrides: Overrides, taken: Collection[str]
) -> tuple[list[str], list[list[str]]]:
    """By event: its name, which a known event may lend, and the IRIs that it is the same as.

    Users' links come first. Hidden events take part, lest hiding one pass its link to another.
    """
    rows = store.read(KNOWN_EVENT)
    by_hand = rows.filter(pl.col("iri").is_in(list(overrides.links)))
    listed = {one.iri: one for one in as_known_events(by_hand)}
    wanted = [
        (event, listed.get(iri) or KnownEvent(iri, iri, "", (), Facts()))
        for iri, event in reversed(overrides.links.items())
    ]
    horizon = found.corpus.articles["published"][-1] + timedelta(FORESEEN)
    if known := as_known_events(rows.filter((pl.col("start_date") <= horizon).fill_null(True))):
        wanted += [
            (match.event, match.known)
            for match in likely_matches(found, known)
            if (match.event, match.known.iri) not in overrides.unlinked
        ]
    names, same_as = list(found.names), [list[str]() for _ in found.names]
    for event, own in share_out(wanted, {*taken, *overrides.linked_elsewhere}).items():
        names[event] = next((one.name for one in own if one.name), names[event])
        same_as[event] = sorted(one.iri for one in own)
    return names, same_as


def stored_links(store: Store) -> pl.DataFrame:
    """Frame[id, iri]. Without a list they are all users', and the edits have those."""
    has_list = store.count(KNOWN_EVENT)
    return links_of(store.read(EVENT, ["id", "same_as"]) if has_list else EVENT.frame())


def reach_links(
    old: EventGraph, new: EventGraph, articles: Collection[str]
) -> tuple[set[str], set[str]]:
    """The events that an update replaces, and those of them whose links change.

    The update's articles reach them through shared reports. All others stay as they are stored,
    even if this build would have grouped them otherwise. If an IRI passes between an event that is
    reached and another, both go, or two would have it.
    """
    moved = pl.concat([links_of(old[EVENT]), links_of(new[EVENT])]).unique(keep="none")
    members, reached = pl.concat([old.members, new.members]), set(articles)
    while True:
        replaced = sharing_reports(members, reached)
        relinked = set(moved.filter(pl.col("id").is_in(list(replaced)).any().over("iri"))["id"])
        if relinked <= replaced:
            return replaced, relinked
        reached.update(members.filter(pl.col("event").is_in(list(relinked)))["article"])


def with_links_of(graph: EventGraph, source: EventGraph, events: Collection[str]) -> EventGraph:
    """With the links of these events, and so their names, as `source` has them."""
    rows = graph[EVENT].update(source.only(events)[EVENT]["id", "name", "same_as"], on="id")
    return EventGraph(graph.tables | {EVENT: rows})


def links_of(events: pl.DataFrame) -> pl.DataFrame:
    return events.select("id", iri="same_as").explode("iri").drop_nulls()
