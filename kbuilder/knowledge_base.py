"""The public Python API."""

from pathlib import Path
from typing import Any, Self

from kbuilder.settings import load_settings
from kbuilder.store import open_store


class KnowledgeBase:
    """A knowledge base in a folder or in Neo4j."""

    def __init__(self, store: str | Path | None = None, **settings: Any) -> None:
        self.settings = load_settings(store=store and str(store), **settings)
        self.store = open_store(self.settings.store)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
