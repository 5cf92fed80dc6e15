"""GTC, LTC and TRJ against their definitions, worked out by brute force and by networkx."""

from itertools import combinations

import networkx as nx
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from kbuilder.relations.clustering import gtc_clusters, ltc_clusters, trj_clusters

NODES, WINDOWS = range(6), range(-2, 6)
temporal_graphs = st.sets(
    st.sampled_from([(*pair, w) for pair in combinations(NODES, 2) for w in WINDOWS]), max_size=16
)


def clustered(algorithm, edges, **arguments):
    """Each cluster as a sorted list of its (first, second, window) edges."""
    edges = sorted(edges)
    schema = dict.fromkeys(("first", "second", "window"), pl.Int64)
    found = algorithm(pl.DataFrame(edges, schema, orient="row"), **arguments)
    groups = found.group_by("cluster").agg("edge")["edge"]
    return sorted(sorted(edges[row] for row in rows) for rows in groups)


def entities(edges):
    return frozenset(node for edge in edges for node in edge[:2])


def period(edges):
    return set(range(min(w for *_, w in edges), max(w for *_, w in edges) + 1))


def components(edges):
    graph = nx.Graph(edge[:2] for edge in edges)
    return [sorted(e for e in edges if e[0] in nodes) for nodes in nx.connected_components(graph)]


def merged(groups, belong_together):
    graph = nx.empty_graph(len(groups))
    graph.add_edges_from(
        (i, j) for i, j in combinations(graph, 2) if belong_together(groups[i], groups[j])
    )
    parts = nx.connected_components(graph)
    return sorted(sorted({edge for i in part for edge in groups[i]}) for part in parts)


def gtc_by_brute_force(edges, span):
    """Try every set of entities at every start, largest sets first."""
    kept = []
    for size in reversed(range(2, len(NODES) + 1)):
        for members in map(frozenset, combinations(NODES, size)):
            for start in WINDOWS:
                timely = [edge for edge in edges if start <= edge[2] <= start + span]
                touching = [edge for edge in timely if members & {*edge[:2]}]
                if (
                    entities(touching) == members
                    and len(components(touching)) == 1
                    and min(period(touching)) == start
                    and not any(
                        members < entities(c) and period(c) & period(touching) for c in kept
                    )
                ):
                    kept.append(touching)
    return merged(kept, lambda a, b: entities(a) == entities(b) and period(a) & period(b))


@given(temporal_graphs, st.integers(0, 3))
def test_gtc_matches_brute_force(edges, span):
    assert clustered(gtc_clusters, edges, span=span) == gtc_by_brute_force(edges, span)


@given(temporal_graphs)
def test_gtc_has_every_set_that_definition_4_2_calls_maximal(edges):
    connected = {
        entities(part)
        for start in WINDOWS
        for part in components([edge for edge in edges if start <= edge[2] <= start + 2])
    }
    maximal = {members for members in connected if not any(members < c for c in connected)}
    assert maximal <= set(map(entities, clustered(gtc_clusters, edges, span=2))) <= connected


@given(temporal_graphs)
def test_ltc_joins_the_components_of_consecutive_windows_that_share_an_edge(edges):
    weekly = [part for w in WINDOWS for part in components([e for e in edges if e[2] == w])]
    expected = merged(weekly, lambda a, b: any((x, y, w + 1) in b for x, y, w in a))
    assert clustered(ltc_clusters, edges) == expected


@given(temporal_graphs)
def test_trj_matches_networkx(edges):
    assert clustered(trj_clusters, edges) == sorted(components(edges))


def test_the_same_entities_months_apart_are_two_clusters_except_to_trj():
    edges = [(0, 1, 3), (0, 1, 4), (0, 1, 30)]
    for algorithm in (gtc_clusters, ltc_clusters):
        assert clustered(algorithm, edges) == [edges[:2], edges[2:]]
    assert clustered(trj_clusters, edges) == [edges]


def test_an_entity_that_joins_a_story_weeks_later_is_in_its_cluster():
    woods, wife, mistress = range(3)  # the paper's Example 4.1
    edges = [(woods, wife, 0), (woods, wife, 1), (woods, wife, 2), (woods, mistress, 2)]
    assert clustered(gtc_clusters, edges, span=2) == clustered(ltc_clusters, edges) == [edges]


def test_ltc_does_not_copy_a_cluster_that_meets_two_later_ones():
    edges = [(0, 1, 0), (0, 1, 1), (1, 2, 0), (2, 3, 0), (2, 3, 1)]
    assert clustered(ltc_clusters, edges) == [edges]
