"""Reading by a key, an end or an indexed column scans nothing."""

from contextlib import closing
from datetime import date

import pytest

from kbuilder.store import open_store
from kbuilder.store.embedded import sql
from kbuilder.store.protocol import AtLeast
from kbuilder.store.schema import ARTICLE, CLUSTER, DYNAMIC_RELATION, EVENT, MENTIONS, TABLES

LATE = AtLeast(date(2010, 1, 1))
BOUNDED = [(ARTICLE, "published"), (CLUSTER, "end_date"), (DYNAMIC_RELATION, "end_date")]


def test_sqlite_searches(built_example):
    entries = [
        (table, {column: ["a", "b"]})
        for table in TABLES
        for column in (*(table.ends or table.key), *table.indexed)
    ]
    with closing(open_store(str(built_example))) as store:
        for table, where in (*entries, *((table, {name: LATE}) for table, name in BOUNDED)):
            query, values = sql.select(table, table.columns, where)
            [first, *_] = store._open().execute(f"EXPLAIN QUERY PLAN {query}", values)
            assert first[-1].startswith(f"SEARCH {table.name}"), (table, where)


@pytest.mark.parametrize("location", ["neo4j"], indirect=True)
def test_neo4j_seeks(example, monkeypatch):
    def operators(plan):
        below = (one for child in plan.get("children", ()) for one in operators(child))
        return [plan["operatorType"], *below]

    def checked(cypher, **parameters):
        with connection.session() as session:
            plan = session.run(f"EXPLAIN {cypher}", parameters).consume().plan
        assert not [one for one in operators(plan) if "Scan" in one], cypher
        return value(cypher, **parameters)

    store = example.store
    connection, value = store._connection, store._connection.value
    monkeypatch.setattr(connection, "value", checked)
    for table, column in BOUNDED:
        store.read(table, where={column: LATE})
    for table, column in ((EVENT, "id"), (MENTIONS, "article"), (MENTIONS, "entity")):
        store.read(table, where={column: ["a", "b"]})
    assert len(store.extremes(ARTICLE, "published", 5, {"published": LATE}, highest=False)) == 5
    assert store.count(ARTICLE) == store.read(ARTICLE, ["id"]).height == 100
