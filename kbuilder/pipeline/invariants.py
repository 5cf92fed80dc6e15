"""What must hold in every knowledge base."""

from collections.abc import Iterator

import networkx as nx
import polars as pl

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
    NODES,
    PENDING,
    RELATIONSHIPS,
    REPORTS,
    SUB_EVENT_OF,
    UNLINKED,
)
from kbuilder.store.table import Table

Ids = dict[Table, set[str]]
Findings = Iterator[tuple[str, set[str]]]  # what is wrong, and with which ids

_REVERSED = pl.col("start_date") > pl.col("end_date")


def check(store: Store) -> list[Violation]:
    """The broken invariants: none in a sound knowledge base."""
    with store.reading():
        ids = {table: set(store.read(table, ["id"])["id"]) for table in NODES}
        graph = EventGraph.read(store)
        findings = [
            *_of_articles(graph, ids),
            *_of_events(graph, ids),
            *_of_references(store, ids),
            *_of_entities(store, ids),
        ]
    return [Violation(rule, sorted(culprits)) for rule, culprits in findings if culprits]


def _of_articles(graph: EventGraph, ids: Ids) -> Findings:
    reporting = graph[REPORTS]["article"]
    yield "Articles in two events", _repeated(reporting)
    yield "Articles in no event", ids[ARTICLE] - ids[PENDING] - set(reporting)
    for table in (ANNOTATION, IDENTITY):
        yield f"Articles without their {table} node, or the reverse", ids[ARTICLE] ^ ids[table]


def _of_events(graph: EventGraph, ids: Ids) -> Findings:
    events, nesting, chain = graph[EVENT], graph[SUB_EVENT_OF], graph[HAPPENED_BEFORE]
    wholes = set(nesting["whole"])
    yield "Events with no report and no part", ids[EVENT] - set(graph[REPORTS]["event"]) - wholes
    yield "Super-events with one part", wholes - _repeated(nesting["whole"])
    yield "Events in two super-events", _repeated(nesting["part"])
    yield "Events with no type", ids[EVENT] - set(graph[HAS_TYPE]["event"])
    backwards = events.filter(_REVERSED | (pl.col("first_report") > pl.col("last_report")))
    yield "Events that end before they start", set(backwards["id"])
    starts = events.select("id", "start_date")
    dated = chain.join(starts, left_on="earlier", right_on="id").join(
        starts.rename({"start_date": "end_date"}), left_on="later", right_on="id"
    )
    yield "Events that start after one that they precede", set(dated.filter(_REVERSED)["earlier"])
    yield "Events in a cycle of HAPPENED_BEFORE", _in_cycles(chain)
    yield "Events in a cycle of SUB_EVENT_OF", _in_cycles(nesting)
    # A story that an earlier version built counts the reports of its hidden parts.
    miscounted = _miscounted(events, graph.shown_members) & _miscounted(events, graph.members)
    yield "Events with a wrong count of reports", miscounted


def _miscounted(events: pl.DataFrame, members: pl.DataFrame) -> set[str]:
    counted = events.join(members["event"].value_counts(), left_on="id", right_on="event")
    return set(counted.filter(pl.col("reports") != pl.col("count"))["id"])


def _of_references(store: Store, ids: Ids) -> Findings:
    for table in RELATIONSHIPS:
        links = store.read(table, list(table.ends))
        for end, nodes in table.ends.items():
            yield f"{table} to a missing {nodes}", set(links[end].unique()) - ids[nodes]
    successors = store.read(FORMER_EVENT)["successor"].drop_nulls()
    yield "Former ids that lead to a missing event", set(successors) - ids[EVENT]
    survivors = set(store.read(FORMER_ENTITY)["successor"])
    yield "Former ids that lead to a missing entity", survivors - ids[ENTITY]


def _of_entities(store: Store, ids: Ids) -> Findings:
    relations, clusters = store.read(DYNAMIC_RELATION), store.read(CLUSTER)
    yield "Relations that end before they start", set(relations.filter(_REVERSED)["first"])
    yield "Clusters that end before they start", set(clusters.filter(_REVERSED)["id"])
    cited = set(relations["articles"].explode().drop_nulls())
    yield "Missing articles that a relation cites", cited - ids[ARTICLE]
    if not ids[PENDING] | ids[UNLINKED]:  # a correction may leave these to the next build
        found = store.read(ENTITY, ["id", "listed"]).filter(pl.col("listed").ne_missing(True))
        mentioned = store.read(MENTIONS, ["entity"])["entity"].unique()
        yield "Entities that no article mentions", set(found["id"]) - set(mentioned)
        members = store.read(MEMBER_OF, ["cluster"])["cluster"]
        yield "Clusters with fewer than two entities", ids[CLUSTER] - _repeated(members)


def _repeated(values: pl.Series) -> set[str]:
    return set(values.filter(values.is_duplicated()))


def _in_cycles(links: pl.DataFrame) -> set[str]:
    graph: nx.DiGraph[str] = nx.DiGraph(links.rows())
    loops = (part for part in nx.strongly_connected_components(graph) if len(part) > 1)
    return set(nx.nodes_with_selfloops(graph)).union(*loops)
