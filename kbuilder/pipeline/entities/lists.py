"""Loading and unloading a user's lists of entities."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.pipeline.entities.curation import apply_now
from kbuilder.pipeline.entities.files import read_entity_file
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.entities import ENTITY, LISTED
from kbuilder.system_text import file_name


class LoadReport(NamedTuple):
    entries: int
    dropped: int  # entries of an earlier list with the same file name that this one lacks
    mentioned: int  # entities of all lists that some article mentions


def load_entities(store: Store, settings: Settings, path: str | Path) -> LoadReport:
    """Link the stored articles, and all later ones, to a list. It replaces one of the same name."""
    name = file_name(path)
    rows = LISTED.frame(
        {"id": _row_id(name, entry.identity), "list": name, **entry._asdict()}
        for entry in read_entity_file(Path(path))
    )
    with store.writing():
        old, changes = store.read(LISTED, where={"list": [name]}), Changes()
        changes.replace(LISTED, old, rows)
        if changes:
            apply_now(store, settings, changes, "an entity list was loaded")
        mentioned = store.read(ENTITY, ["listed"]).filter(pl.col("listed")).height
    return LoadReport(rows.height, old.join(rows, on="id", how="anti").height, mentioned)


def unload_entities(store: Store, settings: Settings, path: str | Path) -> int:
    """Withdraw the list that was loaded from a file of this name, and return its length."""
    name, lists = file_name(path), store.read(LISTED, ["list"])["list"].unique().sort()
    if name not in lists:
        raise KBuilderError(f"No list is called {name}. Loaded: {', '.join(lists) or 'none'}.")
    with store.writing():
        old, changes = store.read(LISTED, ["id"], {"list": [name]}), Changes()
        changes.delete(LISTED, old)
        apply_now(store, settings, changes, "an entity list was unloaded")
    return old.height


def _row_id(list_name: str, identity: str) -> str:
    return hashlib.blake2b(f"{list_name}\n{identity}".encode(), digest_size=10).hexdigest()
