"""The graph schema, the Store protocol and its two back ends."""

from pathlib import Path

from kbuilder.store.protocol import Store

__all__ = ["Store", "open_store"]


def open_store(location: str) -> Store:
    """The store at a Neo4j URI or in a folder."""
    if "://" in location:
        from kbuilder.store.neo4j import Neo4jStore

        return Neo4jStore(location)
    from kbuilder.store.embedded import EmbeddedStore

    return EmbeddedStore(Path(location).expanduser())
