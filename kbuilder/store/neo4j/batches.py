"""Changes cut into batches that each fit a transaction."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple

import polars as pl
from neo4j import ManagedTransaction

from kbuilder.store.changes import Changes
from kbuilder.store.neo4j import attachments, statements
from kbuilder.store.schema import ADDITION, NAMED_TABLES, STORED, USER_LINK

_ROW_BYTES = 400  # this much data counts as one more row
_DETACHED_ROWS = 20  # a deleted node takes relationships with it
_STATEMENTS = {
    "create": statements.create,
    "put": statements.put,
    "hand over": statements.hand_over,
    "delete": statements.delete,
}
_ATTACHING = {ADDITION: attachments.attach_additions, USER_LINK: attachments.attach_links}


class Batch(NamedTuple):
    action: str
    table: str
    rows: pl.DataFrame

    @property
    def weight(self) -> float:
        detaches = self.action in ("hand over", "delete") and not NAMED_TABLES[self.table].ends
        each = _DETACHED_ROWS if detaches else 1
        return self.rows.height * each + self.rows.estimated_size() / _ROW_BYTES

    def apply(self, tx: ManagedTransaction) -> None:
        table = NAMED_TABLES[self.table]
        if self.action == "attach":
            _ATTACHING[table](tx, self.rows)
            return
        if self.action in ("create", "put"):
            # A batch that a crash left staged has the columns of the format that it was made in.
            table = replace(table, columns=self.rows.schema)
        rows = self.rows.rows()
        if self.action == "create" and table.ends:  # each start is then looked up once
            rows = [(key, [row[1:] for row in own]) for key, own in groupby(rows, itemgetter(0))]
        tx.run(_STATEMENTS[self.action](table), rows=rows).consume()


def batches_of(changes: Changes, most: float) -> Iterator[Batch]:
    """The changes in a safe order, in batches that weigh about `most` or less."""
    heirs = {
        table.name: pl.DataFrame(sorted(pairs.items()), ["old", "heir"], orient="row")
        for table, pairs in changes.successors.items()
    }
    putting = changes.touching(table for table in STORED if table not in _ATTACHING)
    deleting = changes.touching(reversed(STORED))
    for whole in chain(
        (Batch("put", t.name, rows) for t in putting for rows in changes.batches_to_put(t)),
        (Batch("hand over", name, pairs) for name, pairs in heirs.items()),
        (Batch("delete", t.name, changes.keys_to_delete(t)) for t in deleting),
        (Batch("attach", t.name, changes.rows_to_put(t)) for t in changes.touching(_ATTACHING)),
    ):
        if whole.rows.height:
            fitting = max(1, int(whole.rows.height * most / whole.weight))
            yield from (whole._replace(rows=rows) for rows in whole.rows.iter_slices(fitting))
