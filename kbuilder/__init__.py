"""Turn dated news into a knowledge base of named events."""

from typing import TYPE_CHECKING, Any

from kbuilder.errors import KBuilderError

if TYPE_CHECKING:
    from kbuilder.knowledge_base import KnowledgeBase

__all__ = ["KBuilderError", "KnowledgeBase"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `kbuilder --help` starts at once.
    if name == "KnowledgeBase":
        from kbuilder.knowledge_base import KnowledgeBase

        return KnowledgeBase
    raise AttributeError(f"module 'kbuilder' has no attribute {name!r}")
