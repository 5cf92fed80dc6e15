"""Attachments held as rows end, or move to an heir, as they would in Neo4j."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import polars as pl

from kbuilder.store.changes import Changes
from kbuilder.store.schema import ADDITION, NAMED_TABLES, TABLES, USER_LINK, USER_NODE
from kbuilder.store.table import TEXT, Table

Row = dict[str, Any]
Attachments = Mapping[Table, pl.DataFrame]

ENDS = ("start", "end")  # of a link


def identified(table: Table, rows: Iterable[Row]) -> pl.DataFrame:
    """Additions or links as a frame. Equal links are counted."""
    by_id: dict[str, Row] = {}
    for row in rows:
        content = json.dumps([row[name] for name in table.columns if name not in ("id", "copies")])
        id_ = hashlib.blake2b(content.encode(), digest_size=16).hexdigest()
        copies = by_id.get(id_, {}).get("copies", 0) + row.get("copies", 1)
        by_id[id_] = row | {"id": id_, "copies": copies}
    return table.frame(by_id.values()).sort("id")


def stage_following(read: Callable[[Table], pl.DataFrame], changes: Changes) -> None:
    """Add to `changes` what they do to the stored attachments."""
    additions, links = read(ADDITION), read(USER_LINK)
    if additions.is_empty() and links.is_empty():
        return
    fates = _Fates(changes)
    additions, links = _spared(changes, ADDITION, additions), _spared(changes, USER_LINK, links)
    changes.replace(ADDITION, additions, identified(ADDITION, _followed(additions, fates)))
    moved = (
        link | {f"{end}_id": fates.heir(link[f"{end}_table"], link[f"{end}_id"]) for end in ENDS}
        for link in links.to_dicts()
    )
    kept = identified(USER_LINK, (link for link in moved if link["start_id"] and link["end_id"]))
    changes.replace(USER_LINK, links, kept)
    linked = _user_nodes(kept) | _user_nodes(changes.rows_to_put(USER_LINK))
    changes.delete(USER_NODE, pl.DataFrame({"id": list(_user_nodes(links) - linked)}, {"id": TEXT}))


class _Fates:
    def __init__(self, changes: Changes) -> None:
        self._successors = {table.name: heirs for table, heirs in changes.successors.items()}
        self._deleted = {
            table.name: set(changes.keys_to_delete(table).cast(TEXT).rows())
            for table in changes.touching(TABLES)
        }

    def heir(self, table: str, id_: str) -> str | None:
        """The node that has this one's attachments afterwards: itself, another or none."""
        heir = self._successors.get(table, {}).get(id_, id_)
        return None if self._is_deleted(table, [heir]) else heir

    def owner(self, table: str, key: list[str]) -> list[str] | None:
        """The same for the key of a node or a relationship. A relationship has no heir."""
        if ends := NAMED_TABLES[table].ends.values():
            parts = [(table, key), *((nodes.name, [key[n]]) for n, nodes in enumerate(ends))]
            return None if any(self._is_deleted(*part) for part in parts) else key
        return [heir] if (heir := self.heir(table, key[0])) else None

    def _is_deleted(self, table: str, key: list[str]) -> bool:
        return tuple(key) in self._deleted.get(table, ())


def _spared(changes: Changes, table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    return rows.join(changes.keys_to_delete(table), on="id", how="anti")


def _followed(additions: pl.DataFrame, fates: _Fates) -> Iterable[Row]:
    by_owner: dict[tuple[str, ...], Row] = {}
    for row in additions.sort("owner").to_dicts():
        if owner := fates.owner(row["owner_table"], row["owner"]):
            key = (row["owner_table"], *owner)
            if earlier := by_owner.get(key):
                # The heir's own values win.
                row = _merged(row, earlier) if owner == row["owner"] else _merged(earlier, row)
            by_owner[key] = row | {"owner": owner}
    return by_owner.values()


def _merged(winner: Row, other: Row) -> Row:
    properties = json.loads(other["properties"]) | json.loads(winner["properties"])
    return winner | {
        "labels": sorted({*winner["labels"], *other["labels"]}),
        "properties": json.dumps(properties, sort_keys=True),
    }


def _user_nodes(links: pl.DataFrame) -> set[str]:
    return {
        id_
        for end in ENDS
        for id_ in links.filter(pl.col(f"{end}_table") == USER_NODE.name)[f"{end}_id"]
    }
