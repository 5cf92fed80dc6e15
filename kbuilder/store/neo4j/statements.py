"""Cypher for each table. Only names from the schema enter these texts; data goes in parameters.

A node of ours has the label KBuilder, and its table's name in the property `kbuilder`. A
relationship of ours has `kbuilder: true`. Everything else in the database is the user's.
"""

from collections.abc import Collection, Iterator, Sequence

from kbuilder.resources import CYPHER
from kbuilder.store.schema import NODES
from kbuilder.store.schema.table import Table


def schema() -> Iterator[str]:
    yield from (CYPHER / "schema.cypher").read_text(encoding="utf-8").split(";")[:-1]
    for table in NODES:
        for column in table.indexed:
            yield (
                f"CREATE INDEX kbuilder_{table.name}_{column} IF NOT EXISTS "
                f"FOR (n:{table.name}) ON (n.kbuilder, n.`{column}`)"
            )


def ids(table: Table, filters: Collection[str]) -> str:
    """The ids of nodes whose columns have one of the values in `$where`."""
    label = table.name if set(filters) & set(table.indexed) else "KBuilder"
    tests = " AND ".join(_tests(table, filters)) or "n.id IS NOT NULL"
    return f"MATCH (n:{label} {{kbuilder: '{table.name}'}}) WHERE {tests} RETURN collect(n.id)"


def rows(table: Table, columns: Sequence[str], anchor: str, filters: Collection[str]) -> str:
    """Rows whose `anchor`, an id or an end, is in `$ids`. Dates come as text, which is faster."""
    cells = [_cell(table, name) for name in columns]
    cells = [
        f"toString({cell})" if table.columns[name].is_temporal() else cell
        for name, cell in zip(columns, cells, strict=True)
    ]
    tests = " AND ".join(_tests(table, filters)) or "true"
    if table.ends:
        start, end = (
            _node(name, nodes, "id") if name == anchor else f"(`{name}`)"
            for name, nodes in table.ends.items()
        )
        pattern = f"{start}-[n:{table.name} {{kbuilder: true}}]->{end}"
    else:
        pattern = _node("n", table, "id")
    return f"UNWIND $ids AS id MATCH {pattern} WHERE {tests} RETURN collect([{', '.join(cells)}])"


def count(table: Table) -> str:
    if table.ends:
        return f"MATCH ()-[n:{table.name} {{kbuilder: true}}]->() RETURN count(n)"
    return f"MATCH (n:KBuilder {{kbuilder: '{table.name}'}}) WHERE n.id IS NOT NULL RETURN count(n)"


def put(table: Table) -> str:
    """Write `$rows` property by property, which keeps the properties that users added."""
    settings = [
        f"n.`{name}` = row[{place}]"
        for place, name in enumerate(table.columns)
        if name not in table.key
    ]
    if table.ends:
        target = _relationship(table, list(table.columns), "MERGE")
    else:
        target = f"MERGE {_node('n', table, 'row[0]')} ON CREATE SET n:{table.name}"
    return f"UNWIND $rows AS row {target}" + (f" SET {', '.join(settings)}" if settings else "")


def delete(table: Table) -> str:
    if table.ends:
        return f"UNWIND $rows AS row {_relationship(table, table.key, 'MATCH')} DELETE n"
    return f"UNWIND $rows AS row MATCH {_node('n', table, 'row[0]')} DETACH DELETE n"


def hand_over(table: Table) -> str:
    """Move what users attached to node row[0] onto node row[1], whose own values win."""
    ours = ", ".join(f"`{name}`: heir.`{name}`" for name in table.columns)
    return f"""
        UNWIND $rows AS row
        MATCH {_node("old", table, "row[0]")}, {_node("heir", table, "row[1]")}
        CALL (old, heir) {{
            WITH properties(heir) AS kept
            SET heir += old {{.*, {ours}}}
            SET heir += kept
            SET heir:$(labels(old))
            WITH old, heir
            MATCH (old)-[link]-() WHERE link.kbuilder IS NULL
            WITH DISTINCT link,
                CASE startNode(link) WHEN old THEN heir ELSE startNode(link) END AS tail,
                CASE endNode(link) WHEN old THEN heir ELSE endNode(link) END AS head
            CREATE (tail)-[moved:$(type(link))]->(head)
            SET moved = properties(link)
            DELETE link
        }}"""


def _node(variable: str, table: Table, id_value: str) -> str:
    return f"(`{variable}`:KBuilder {{kbuilder: '{table.name}', id: {id_value}}})"


def _relationship(table: Table, columns: Sequence[str], verb: str) -> str:
    start, end = table.ends.values()
    key = "".join(f", `{name}`: row[{columns.index(name)}]" for name in table.key[2:])
    # The WITH makes the planner look both ends up, and never walk an entity's many relationships.
    return (
        f"MATCH {_node('a', start, 'row[0]')} MATCH {_node('b', end, 'row[1]')} "
        f"WITH row, a, b SKIP 0 {verb} (a)-[n:{table.name} {{kbuilder: true{key}}}]->(b)"
    )


def _cell(table: Table, column: str) -> str:
    return f"`{column}`.id" if column in table.ends else f"n.`{column}`"


def _tests(table: Table, filters: Collection[str]) -> list[str]:
    return [f"{_cell(table, name)} IN $where.`{name}`" for name in filters]
