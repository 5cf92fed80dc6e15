"""The graph, declared once as tables. Both back ends are generated from it."""

from kbuilder.store.schema import articles, attachments, entities, events, history, relations, types
from kbuilder.store.schema.table import Table

FORMAT_VERSION = 2

_AREAS = (articles, entities, types, events, relations, history, attachments)
NODES: tuple[Table, ...] = tuple(t for area in _AREAS for t in area.TABLES if not t.ends)
RELATIONSHIPS: tuple[Table, ...] = tuple(t for area in _AREAS for t in area.TABLES if t.ends)
TABLES = NODES + RELATIONSHIPS
NAMED_TABLES = {table.name: table for table in TABLES}
