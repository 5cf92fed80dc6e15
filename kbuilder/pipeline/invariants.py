"""What must hold in every knowledge base."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.records import Violation
from kbuilder.store import Store
from kbuilder.store.schema import (
    ANNOTATION,
    ARTICLE,
    CLUSTER,
    DYNAMIC_RELATION,
    ENTITY,
    EVENT,
    FORMER_ENTITY,
    FORMER_EVENT,
    HAPPENED_BEFORE,
    HAS_TYPE,
    IDENTITY,
    MEMBER_OF,
    MENTIONS,
    PENDING,
    RELATIONSHIPS,
    REPORTS,
    SUB_EVENT_OF,
    UNLINKED,
)
from kbuilder.store.table import Table

Findings = Iterator[tuple[str, pl.Series]]  # what is wrong, and with which ids

_REVERSED = pl.col("start_date") > pl.col("end_date")
_EVENT_COLUMNS = (
    "id",
    "start_date",
    "end_date",
    "first_report",
    "last_report",
    "reports",
    "hidden",
)


class _Ids(dict[Table, pl.Series]):
    """By table of nodes."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def __missing__(self, table: Table) -> pl.Series:
        return self.setdefault(table, self._store.read(table, ["id"])["id"])


def check(store: Store) -> list[Violation]:
    """The broken invariants: none in a sound knowledge base."""
    with store.reading():
        ids = _Ids(store)
        tables = {
            table: store.read(table, table.key)
            for table in (REPORTS, SUB_EVENT_OF, HAPPENED_BEFORE)
        }
        graph = EventGraph(tables | {EVENT: store.read(EVENT, _EVENT_COLUMNS)})
        findings = chain(
            _of_articles(graph, ids),
            _of_events(store, graph, ids),
            _of_references(store, ids),
            _of_entities(store, ids),
        )
        return [Violation(rule, sorted(set(found))) for rule, found in findings if len(found)]


def _of_articles(graph: EventGraph, ids: _Ids) -> Findings:
    reporting = graph[REPORTS]["article"]
    yield "Articles in two events", _repeated(reporting)
    yield "Articles in no event", _outside(ids[ARTICLE], ids[PENDING], reporting)
    for table in (ANNOTATION, IDENTITY):
        both = pl.concat([ids[ARTICLE], ids[table]])
        yield f"Articles without their {table} node, or the reverse", both.filter(both.is_unique())


def _of_events(store: Store, graph: EventGraph, ids: _Ids) -> Findings:
    events, nesting, links = graph[EVENT], graph[SUB_EVENT_OF], graph[HAPPENED_BEFORE]
    wholes = nesting["whole"]
    yield "Events with no report and no part", _outside(ids[EVENT], graph[REPORTS]["event"], wholes)
    yield "Super-events with one part", wholes.filter(wholes.is_unique())
    yield "Events in two super-events", _repeated(nesting["part"])
    yield "Events with no type", _outside(ids[EVENT], _values(store, HAS_TYPE, "event"))
    backwards = events.filter(_REVERSED | (pl.col("first_report") > pl.col("last_report")))
    yield "Events that end before they start", backwards["id"]
    starts = events.select("id", "start_date")
    dated = links.join(starts, left_on="earlier", right_on="id").join(
        starts.rename({"start_date": "end_date"}), left_on="later", right_on="id"
    )
    yield "Events that start after one that they precede", dated.filter(_REVERSED)["earlier"]
    yield "Events in a cycle of HAPPENED_BEFORE", _in_cycles(links)
    yield "Events in a cycle of SUB_EVENT_OF", _in_cycles(nesting)
    # A story that an earlier version built counts the reports of its hidden parts.
    miscounted = (_miscounted(events, members) for members in (graph.shown_members, graph.members))
    yield "Events with a wrong count of reports", _repeated(pl.concat(miscounted))


def _miscounted(events: pl.DataFrame, members: pl.DataFrame) -> pl.Series:
    counted = events.join(members["event"].value_counts(), left_on="id", right_on="event")
    return counted.filter(pl.col("reports") != pl.col("count"))["id"]


def _of_references(store: Store, ids: _Ids) -> Findings:
    for table in RELATIONSHIPS:
        for end, nodes in table.ends.items():
            yield f"{table} to a missing {nodes}", _outside(_values(store, table, end), ids[nodes])
    successors = _values(store, FORMER_EVENT, "successor").drop_nulls()
    yield "Former ids that lead to a missing event", _outside(successors, ids[EVENT])
    survivors = _values(store, FORMER_ENTITY, "successor")
    yield "Former ids that lead to a missing entity", _outside(survivors, ids[ENTITY])


def _of_entities(store: Store, ids: _Ids) -> Findings:
    relations, clusters = store.read(DYNAMIC_RELATION), store.read(CLUSTER)
    yield "Relations that end before they start", relations.filter(_REVERSED)["first"]
    yield "Clusters that end before they start", clusters.filter(_REVERSED)["id"]
    cited = relations["articles"].explode().drop_nulls()
    yield "Missing articles that a relation cites", _outside(cited, ids[ARTICLE])
    # A correction may leave these to the next build.
    if not (store.count(PENDING) or store.count(UNLINKED)):
        listed = store.read(ENTITY, ["id"], {"listed": [True]})["id"]
        mentioned = _values(store, MENTIONS, "entity")
        yield "Entities that no article mentions", _outside(ids[ENTITY], listed, mentioned)
        sound = store.tally(MEMBER_OF, "cluster", least=2)["cluster"]
        yield "Clusters with fewer than two entities", _outside(ids[CLUSTER], sound)


def _values(store: Store, table: Table, column: str) -> pl.Series:
    return store.tally(table, column)[column]


def _outside(ids: pl.Series, *others: pl.Series) -> pl.Series:
    return ids.filter(~ids.is_in(pl.concat(others).implode()))


def _repeated(values: pl.Series) -> pl.Series:
    return values.filter(values.is_duplicated())


def _in_cycles(links: pl.DataFrame) -> pl.Series:
    ids = pl.concat(links.get_columns()).unique().sort()
    starts, ends = (ids.search_sorted(column).to_numpy() for column in links)
    graph = coo_array((np.ones(len(starts)), (starts, ends)), shape=(len(ids), len(ids)))
    _, part_of = connected_components(graph, connection="strong")
    return ids.gather(starts[part_of[starts] == part_of[ends]])
