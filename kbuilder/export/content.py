"""What every format is written from."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, Protocol

from kbuilder.records import Event

Row = dict[str, Any]  # the columns of a stored table, with what `pipeline/extract.py` adds


class ExportedEvent(Event):
    """Its ids refer only to what is exported with it."""

    end_stated: bool
    language: str | None  # of its name
    parts: list[str]
    before: list[str]  # the events that it happened before
    after: list[str]
    articles: list[str]
    former_ids: list[str]


class Content(Protocol):
    """Streams, each in an order that does not depend on the store."""

    @property
    def text(self) -> bool: ...
    @property
    def evidence(self) -> bool: ...
    @property
    def event_ids(self) -> Collection[str]: ...
    def events(self) -> Iterator[ExportedEvent]: ...
    def articles(self) -> Iterator[Row]: ...
    def entities(self) -> Iterator[Row]: ...
    def types(self) -> Iterator[Row]: ...
    def lemmas(self) -> Mapping[str, str]:
        """The first one of every type, by id."""

    def relations(self) -> Iterator[Row]: ...
    def clusters(self) -> Iterator[Row]: ...
    def builds(self) -> Iterator[Row]: ...
    def withdrawn(self) -> list[str]: ...
    def dissolutions(self) -> list[tuple[str, str]]: ...
