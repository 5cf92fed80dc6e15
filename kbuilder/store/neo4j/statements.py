"""Cypher for each table. Only names from the schema enter these texts; data goes in parameters.

A node of ours has the label KBuilder, and its table's name in the property `kbuilder`. A
relationship of ours has `kbuilder: true`. Everything else in the database is the user's.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from kbuilder.resources import CYPHER
from kbuilder.store.protocol import AsLongAs, Bound, Where, entry_column
from kbuilder.store.schema import STORED, TABLES, USER_NODE
from kbuilder.store.table import DATE, TEXT, Table

_BY_KEY = "MATCH (n:KBuilder {{kbuilder: '{}'}}) USING INDEX SEEK n:KBuilder(kbuilder, id)"
_END = """CASE WHEN {0}:KBuilder THEN {{table: {0}.kbuilder, id: {0}.id}}
    ELSE {{id: elementId({0}), labels: labels({0}), properties: properties({0})}} END"""
# The users' relationships that touch a node in one of `$tables`, with their ends.
USER_LINKS = f"""
    MATCH (n:KBuilder)-[link]-() WHERE link.kbuilder IS NULL
    WITH DISTINCT link WITH link, startNode(link) AS a, endNode(link) AS b
    WHERE all(n IN [a, b] WHERE NOT n:KBuilder OR n.kbuilder IN $tables)
    RETURN type(link), properties(link), {_END.format("a")}, {_END.format("b")}"""


def schema() -> Iterator[str]:
    yield from (CYPHER / "schema.cypher").read_text(encoding="utf-8").split(";")[:-1]
    for table in TABLES:
        for column in table.indexed:
            owner = f"()-[n:{table.name}]-()" if table.ends else f"(n:{table.name})"
            yield (
                f"CREATE INDEX kbuilder_{table.name}_{column} IF NOT EXISTS "
                f"FOR {owner} ON (n.kbuilder, n.`{column}`)"
            )


def ids(table: Table, where: Where, costly: str | None = None) -> str:
    """The ids of the nodes that meet `$where`, and then the `costly` condition."""
    entry = entry_column(table, where)
    match = _by_index(table, entry) if entry in table.indexed else _BY_KEY.format(table.name)
    tests = " AND ".join(["n.id IS NOT NULL", *_tests(table, where)])
    if costly:
        tests += f" WITH n SKIP 0 WHERE {costly}"  # or the planner may test it first
    return f"{match} WHERE {tests} RETURN collect(n.id)"


def next_ids(table: Table) -> str:
    """`$count` of the ids from `$first` on. Sorting by both columns lets the index order them."""
    return (
        f"{_BY_KEY.format(table.name)} WHERE n.id >= $first "
        "WITH n.kbuilder AS kind, n.id AS id ORDER BY kind, id SKIP $skip LIMIT $count "
        "RETURN collect(id)"
    )


def element_ids(table: Table, column: str, where: Where) -> str:
    """Of the relationships that meet `$where`, by the index of a column, in the key's order."""
    order = ", ".join(_cell(table, name) for name in table.key)
    return (
        f"{_by_index(table, column)} WHERE {' AND '.join(_tests(table, where))} "
        f"WITH * ORDER BY {order} RETURN collect(elementId(n))"
    )


def may_contain(table: Table, columns: Sequence[str]) -> str:
    """The condition that a text in these columns has `$text` in it, or is not ASCII."""
    texts = " + ".join(
        f"[n.`{name}`]" if table.columns[name] == TEXT else f"coalesce(n.`{name}`, [])"
        for name in columns
    )
    return rf"any(t IN {texts} WHERE toLower(t) CONTAINS $text OR NOT t =~ '\\p{{ASCII}}*')"


def extremes(table: Table, column: str, where: Where, highest: bool) -> str:
    """The `$count` outmost values. Sorting by both columns of the index lets it give the order."""
    tests = " AND ".join([f"n.`{column}` IS NOT NULL", *_tests(table, where)])
    way = "DESC" if highest else "ASC"
    return (
        f"{_by_index(table, column)} WHERE {tests} "
        f"WITH n ORDER BY n.kbuilder {way}, n.`{column}` {way} LIMIT $count "
        f"RETURN collect(n.`{column}`)"
    )


def rows(table: Table, columns: Sequence[str], anchor: str | None, where: Where) -> str:
    """Rows whose `anchor`, an id or an end, or else whose element id, is in `$ids`."""
    cells = [_sent(_cell(table, name), table.columns[name]) for name in columns]
    tests = " AND ".join(["true" if anchor else "elementId(n) = id", *_tests(table, where)])
    if table.ends:
        start, end = (
            _node(name, nodes, "id") if name == anchor else f"(`{name}`)"
            for name, nodes in table.ends.items()
        )
        pattern = f"{start}-[n:{table.name} {{kbuilder: true}}]->{end}"
    else:
        pattern = _node("n", table, "id")
    if anchor:  # or a plan that was made for a small table may scan it
        pattern += f" USING INDEX SEEK `{anchor if table.ends else 'n'}`:KBuilder(kbuilder, id)"
    return f"UNWIND $ids AS id MATCH {pattern} WHERE {tests} RETURN collect([{', '.join(cells)}])"


def count(table: Table) -> str:
    return f"{_every(table)} RETURN count(n)"


def counts_by_label() -> str:
    """The server's own counts. It is one text for all tables, as it takes long to plan."""
    labels = ["KBuilder", *(table.name for table in STORED if not table.ends)]
    counts = ", ".join(f"{label}: COUNT {{ (:{label}) }}" for label in labels)
    unlabelled = "(n:KBuilder) WHERE n.kbuilder IN ['State', 'Staged'] AND n.id IS NOT NULL"
    return f"CYPHER replan=skip RETURN {{{counts}, unlabelled: COUNT {{ {unlabelled} }}}}"


def tally(table: Table, column: str, where: Where) -> str:
    """Relationships are grouped by the node at an end, whose id is then read only once."""
    if column in table.ends:
        grouped, value = f"`{column}`", "value.id"
    else:
        grouped, value = _cell(table, column), _sent("value", table.columns[column])
    return (
        f"{matching(table, where)} WITH {grouped} AS value, count(*) AS count "
        f"WHERE count >= $least RETURN collect([{value}, count])"
    )


def degrees(table: Table, end: str) -> str:
    """The server's own counts at each node, which include the users' relationships of that type."""
    ends = [f"({'node' if name == end else ''})" for name in table.ends]
    return (
        f"MATCH (node:{table.ends[end].name}) "
        f"WITH node, COUNT {{ {f'-[:{table.name}]->'.join(ends)} }} AS count WHERE count >= $least "
        "WITH * SKIP 0 WHERE node:KBuilder RETURN collect([node.id, count])"
    )


def cross_tally(table: Table, column: str, where: Where) -> str:
    (start, nodes), (end, _) = table.ends.items()
    value = _sent("value", nodes.columns[column])
    return (
        f"{matching(table, where)} WITH `{end}` AS node, `{start}`.`{column}` AS value, "
        f"count(*) AS count RETURN collect([node.id, {value}, count])"
    )


def starts(table: Table, where: Where) -> str:
    """The ids of the nodes at which a relationship starts that meets `$where`."""
    return f"{matching(table, where)} RETURN collect(DISTINCT {_cell(table, table.key[0])})"


def matching(table: Table, where: Where) -> str:
    """A MATCH of the rows that meet `$where`."""
    entry, tests = entry_column(table, where), _tests(table, where)
    if entry in table.indexed:
        match = _by_index(table, entry)
    elif table.ends:
        start, end = (
            f"(`{name}`:KBuilder {{kbuilder: '{nodes.name}'}})" if name == entry else f"(`{name}`)"
            for name, nodes in table.ends.items()
        )
        match = f"MATCH {start}-[n:{table.name} {{kbuilder: true}}]->{end}"
    else:
        match, tests = _BY_KEY.format(table.name), ["n.id IS NOT NULL", *tests]
    return f"{match} WHERE {' AND '.join(tests) or 'true'}"


def is_empty(table: Table) -> str:
    return f"RETURN NOT EXISTS {{ {_every(table)} }}"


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


def create(table: Table) -> str:
    """Write `$rows` that are known to be new, and so need no search.

    The rows of relationships are grouped, as [start, [[end, properties…], …]].
    """
    names = [name for name in table.columns if name not in list(table.ends)[:1]]
    cells = [f"`{name}`: row[{n}]" for n, name in enumerate(names) if name not in table.ends]
    if not table.ends:
        owned = ", ".join([f"kbuilder: '{table.name}'", *cells])
        return f"UNWIND $rows AS row CREATE (:KBuilder:{table.name} {{{owned}}})"
    start, end = table.ends.values()
    return (
        f"UNWIND $rows AS group MATCH {_node('a', start, 'group[0]')} "
        f"UNWIND group[1] AS row MATCH {_node('b', end, 'row[0]')} "
        f"CREATE (a)-[:{table.name} {{{', '.join(['kbuilder: true', *cells])}}}]->(b)"
    )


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


def additions(table: Table) -> str:
    """The nodes or relationships that have labels, or properties beyond `$ours`, of the users'."""
    key = ", ".join(f"toString({_cell(table, name)})" for name in table.key)
    if table.ends:
        start, end = table.ends
        match = (
            f"MATCH (`{start}`:KBuilder)-[n:{table.name} {{kbuilder: true}}]->(`{end}`:KBuilder)"
        )
        labels = "[]"
    else:
        match = _every(table)
        labels = f"[l IN labels(n) WHERE NOT l IN ['KBuilder', '{table.name}']]"
    return (
        f"{match} WITH *, {labels} AS labels, [k IN keys(n) WHERE NOT k IN $ours] AS names "
        "WHERE labels <> [] OR names <> [] "
        f"RETURN [{key}] AS owner, labels, [k IN names | [k, n[k]]] AS properties"
    )


def add(table: Table) -> str:
    """Give `$rows` of Addition to their owners in this table."""
    key = ", ".join(
        f"date(added.owner[{n}])" if table.columns[name] == DATE else f"added.owner[{n}]"
        for n, name in enumerate(table.key)
    )
    if table.ends:
        owner = _relationship(table, table.key, "MATCH")
    else:
        owner = f"MATCH {_node('n', table, 'row[0]')} SET n:$(added.labels)"
    return f"UNWIND $rows AS added WITH added, [{key}] AS row {owner} SET n += added.properties"


def link(start: Table, end: Table) -> str:
    """Create `$rows` of UserLink."""
    ends = " ".join(
        f"MATCH ({variable}) WHERE elementId({variable}) = {id_value}"
        if table is USER_NODE
        else f"MATCH {_node(variable, table, id_value)}"
        for variable, table, id_value in (("a", start, "row.start_id"), ("b", end, "row.end_id"))
    )
    return f"""
        UNWIND $rows AS row {ends}
        UNWIND range(1, row.copies) AS copy
        CREATE (a)-[link:$(row.type)]->(b) SET link = row.properties"""


def _every(table: Table) -> str:
    if table.ends:
        return f"MATCH ()-[n:{table.name} {{kbuilder: true}}]->()"
    return f"MATCH (n:KBuilder {{kbuilder: '{table.name}'}}) WHERE n.id IS NOT NULL"


def _by_index(table: Table, column: str) -> str:
    """With a hint, as a plan that was made for a small table would go on scanning it."""
    pattern = f"(n:{table.name} {{kbuilder: '{table.name}'}})"
    if table.ends:
        start, end = table.ends
        pattern = f"(`{start}`)-[n:{table.name} {{kbuilder: true}}]->(`{end}`)"
    return f"MATCH {pattern} USING INDEX SEEK n:{table.name}(kbuilder, `{column}`)"


def _node(variable: str, table: Table, id_value: str) -> str:
    return f"(`{variable}`:KBuilder {{kbuilder: '{table.name}', id: {id_value}}})"


def _relationship(table: Table, columns: Sequence[str], verb: str) -> str:
    start, end = table.ends.values()
    key = "".join(f", `{name}`: row[{columns.index(name)}]" for name in table.key[2:])
    # The WITH makes the planner look both ends up, and never walk an entity's many relationships.
    return (
        f"MATCH {_node('a', start, 'row[0]')} MATCH {_node('b', end, 'row[1]')} "
        f"WITH * SKIP 0 {verb} (a)-[n:{table.name} {{kbuilder: true{key}}}]->(b)"
    )


def _cell(table: Table, column: str) -> str:
    return f"`{column}`.id" if column in table.ends else f"n.`{column}`"


def _sent(cell: str, kind: object) -> str:
    """Dates come as text, which is faster."""
    return f"toString({cell})" if kind == DATE else cell


def _tests(table: Table, where: Where) -> list[str]:
    return [
        f"{_compared(table, name, allowed)} {sign} $where.`{name} {sign}`"
        for name, allowed in where.items()
        for sign in _operands(allowed)
    ]


def _compared(table: Table, column: str, allowed: object) -> str:
    cell = _cell(table, column)
    return f"size({cell})" if isinstance(allowed, AsLongAs) else cell


def parameters(where: Where) -> dict[str, Any]:
    """The value of `$where`."""
    return {
        f"{name} {sign}": operand
        for name, allowed in where.items()
        for sign, operand in _operands(allowed).items()
    }


def _operands(allowed: Collection[Any] | Bound) -> dict[str, Any]:
    return allowed.limits() if isinstance(allowed, Bound) else {"IN": list(allowed)}
