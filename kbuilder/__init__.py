"""Turn dated news into a knowledge base of named events."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kbuilder.errors import KBuilderError

if TYPE_CHECKING:
    from kbuilder.knowledge_base import KnowledgeBase
    from kbuilder.pipeline.events.selection import EventFilter
    from kbuilder.pipeline.export import ExportOptions
    from kbuilder.pipeline.headlines import ArticleFilter

__all__ = ["ArticleFilter", "EventFilter", "ExportOptions", "KBuilderError", "KnowledgeBase"]

# Imported on first use, so that `kbuilder --help` starts at once.
_HOMES = {
    "ArticleFilter": "kbuilder.pipeline.headlines",
    "EventFilter": "kbuilder.pipeline.events.selection",
    "ExportOptions": "kbuilder.pipeline.export",
    "KnowledgeBase": "kbuilder.knowledge_base",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kbuilder' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
