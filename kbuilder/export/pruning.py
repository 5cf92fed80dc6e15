"""Cutting the event structure down to chosen events, with no reference left dangling.

An event's parent becomes its nearest chosen ancestor, which also takes over the reports of parts
that were not chosen. Chains are reconnected across the gaps, as in EVIN section 6 (Kuzey, Vreeken
and Weikum, "A Fresh Look on Knowledge Bases", CIKM 2014).
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import polars as pl

from kbuilder.core.graphs import reconnect


class Structure(NamedTuple):
    events: list[str]
    nesting: pl.DataFrame  # part, whole
    reports: pl.DataFrame  # article, event and the other columns that were given
    chains: pl.DataFrame  # earlier, later


def prune(full: Structure, chosen: Collection[str], hidden: Collection[str]) -> Structure:
    """The structure among the chosen events. Hidden ones go, and take their reports with them.

    An event that is left with no report, of its own or of a part, has no source and goes too.
    """
    parents = dict(full.nesting.select("part", "whole").rows())
    candidates = set(chosen).difference(hidden)
    homes = {
        event: home
        for event in set(full.events).difference(hidden)
        if (home := _nearest(event, parents, candidates))
    }
    reports = full.reports.with_columns(
        pl.col("event").replace_strict(homes, default=None, return_dtype=pl.String)
    ).drop_nulls("event")

    wholes = {event: _nearest(parents.get(event), parents, candidates) for event in candidates}
    kept: set[str] = set()
    for event in reports["event"].unique():
        while event and event not in kept:
            kept.add(event)
            event = wholes[event]
    events = [event for event in full.events if event in kept]
    nesting = pl.DataFrame(
        [(event, wholes[event]) for event in events if wholes[event]],
        schema={"part": pl.String, "whole": pl.String},
        orient="row",
    )
    chains = full.chains if len(events) == len(full.events) else reconnect(full.chains, kept)
    return Structure(events, nesting, reports, chains)


def top_tenth(events: pl.DataFrame) -> pl.DataFrame:
    """The events whose gain reaches the 90th percentile, which is EVIN's acceptance threshold."""
    bits = pl.col("bits").fill_null(0)
    return events.filter(bits.rank("min", descending=True) <= (pl.len() + 9) // 10, bits > 0)


def _nearest(event: str | None, parents: Mapping[str, str], among: Collection[str]) -> str | None:
    while event is not None and event not in among:
        event = parents.get(event)
    return event
