"""The things that two exports may describe differently, found from the rows that were written."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import polars as pl

from kbuilder.pipeline.earlier import Earlier
from kbuilder.pipeline.exported import Exported, Ids, Part
from kbuilder.pipeline.extract import Extract
from kbuilder.store.protocol import AtLeast, AtMost, Where
from kbuilder.store.schema import (
    ARTICLE,
    CLUSTER,
    DYNAMIC_RELATION,
    ENTITY,
    EVENT_TYPE,
    FORMER_EVENT,
    HAS_TYPE,
    MEMBER_OF,
    PARTICIPATED_IN,
    REPORTS,
    SUBCLASS_OF,
    SUPPORTS,
)

_THINGS_A_PIECE = 2_000


class Affected(NamedTuple):
    """A part of the earlier export, and the same part of today's."""

    old: Extract
    new: Extract

    def pieces(self) -> Iterator["Affected"]:
        """The same in pieces of bounded size. A thing is in the same piece on both sides."""
        before, after = (vars(extract.part) for extract in self)
        for kind in before:
            sides = set(before[kind]), set(after[kind])
            ids = sorted(set.union(*sides))
            for start in range(0, len(ids), _THINGS_A_PIECE):
                some = ids[start : start + _THINGS_A_PIECE]
                yield Affected._make(
                    replace(extract, part=Part(**{kind: own.intersection(some)}))
                    for extract, own in zip(self, sides, strict=True)
                )


def affected_events(past: Earlier, old: Extract, new: Extract) -> Affected:
    """For formats in which an event holds the names of its participants."""
    columns, written = ("id", "name", "kind"), {"id": past.written(ENTITY)["id"].to_list()}
    renamed = _differing(*(one.read(ENTITY, columns, written) for one in (past, past.base)))
    roles = past.base.read(PARTICIPATED_IN, ["event"], {"entity": set(renamed["id"])})
    part = Part({*_Moves(past, old.exported, new.exported).events, *roles["event"]})
    return Affected(replace(old, part=part), replace(new, part=part))


def affected_things(past: Earlier, old: Extract, new: Extract) -> Affected:
    """Today's side may have types and builds that the past had too, as that is dear to find out."""
    moves = _Moves(past, old.exported, new.exported)
    part = Part(moves.events, moves.articles(), moves.relations(), moves.clusters(), moves.former())
    old, new = replace(old, part=part), replace(new, part=part)
    was, now = old.exported, new.exported

    def has(ids: set[str], used: set[str], exported: Callable[[Ids], set[str]]) -> set[str]:
        return (ids & used) | exported(ids - used)

    before, after = old.entities_in_use(), new.entities_in_use()
    written = set(past.written(ENTITY)["id"])
    asked = written | (before ^ after)
    before, after = has(asked, before, was.entities), has(asked, after, now.entities)
    same = (before & after) - written
    old_part, new_part = (replace(part, entities=ids - same) for ids in (before, after))

    before, after, written = old.types_in_use(), new.types_in_use(), _written_types(past)
    old_part = replace(old_part, types=has(written | before, before, was.types))
    new_part = replace(new_part, types=has(written | before | after, after, now.types))

    before, after = old.builds_in_use(), new.builds_in_use()
    old_part = replace(old_part, builds=before)
    new_part = replace(new_part, builds=has(before | after, after, now.builds))
    return Affected(replace(old, part=old_part), replace(new, part=new_part))


class _Moves:
    """How the stories that were written to are exported differently, and what that bears on."""

    def __init__(self, past: Earlier, old: Exported, new: Exported) -> None:
        self._past, self._store = past, past.base
        events = past.written_events() | set(old.named or ()) ^ set(new.named or ())
        former = {"id": past.written(FORMER_EVENT)["id"].to_list()}
        for store in (past, past.base):
            events.update(store.read(FORMER_EVENT, where=former)["successor"].drop_nulls())
        corrected = {"article": past.written(ARTICLE)["id"].to_list()}
        events.update(past.base.read(REPORTS, ["event"], corrected)["event"])
        events.update(past.base.read(HAS_TYPE, ["event"], {"type": _written_types(past)})["event"])
        before, after = old.hold(events), new.hold(events)
        reports = _differing(before.reports, after.reports)
        self._flipped_events = set(before.events) ^ set(after.events)
        self._flipped_articles = set(before.reports["article"]) ^ set(after.reports["article"])
        self._moved_articles = set(reports["article"])
        self.events = events.union(
            self._flipped_events,
            reports["event"],
            *_differing(before.nesting, after.nesting),
            *_differing(before.chains, after.chains),
        )
        # What refers to a new article is new, and so among the written rows.
        known = past.read(REPORTS, ["article"], {"article": self._flipped_articles})
        self._flipped_articles = set(known["article"])

    def articles(self) -> set[str]:
        articles = self._moved_articles | set(self._past.written(ARTICLE)["id"])
        if self._flipped_articles:
            copies = self._store.read(REPORTS, ["article"], {"copy_of": self._flipped_articles})
            articles.update(copies["article"])
        return articles

    def relations(self) -> set[tuple[str, str, date]]:
        """A relation's period covers the articles that it cites."""
        keys = set(self._past.written(DYNAMIC_RELATION).rows())
        flipped = list(self._flipped_articles)
        if days := set(self._past.read(ARTICLE, ["published"], {"id": flipped})["published"]):
            during: Where = {"end_date": AtLeast(min(days)), "start_date": AtMost(max(days))}
            cites = pl.col("articles").list.eval(pl.element().is_in(flipped)).list.any()
            for batch in self._store.scan(DYNAMIC_RELATION, where=during):
                keys.update(batch.filter(cites).select(DYNAMIC_RELATION.key).rows())
        return keys

    def clusters(self) -> set[str]:
        written = self._past.written
        supporting = self._store.read(SUPPORTS, ["cluster"], {"event": self._flipped_events})
        linked = (supporting, written(MEMBER_OF), written(SUPPORTS))
        return set(written(CLUSTER)["id"]).union(*(rows["cluster"] for rows in linked))

    def former(self) -> set[str]:
        ids = set(self._past.written(FORMER_EVENT)["id"])
        if flipped := list(self._flipped_events):
            heirs = pl.concat_list("successor", pl.col("dissolved_into").fill_null([]))
            leads_there = heirs.list.eval(pl.element().is_in(flipped)).list.any()
            ids.update(self._store.read(FORMER_EVENT).filter(leads_there)["id"])
        return ids


def _written_types(past: Earlier) -> set[str]:
    return {*past.written(EVENT_TYPE)["id"], *past.written(SUBCLASS_OF)["type"]}


def _differing(one: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([one, other]).unique(keep="none")
