"""Where the last poll of each URL ended, as notes in the store."""

from collections.abc import Iterable

import polars as pl

from kbuilder.sources.finding import Source
from kbuilder.store.protocol import Store
from kbuilder.store.schema import NOTE


def recall_bookmarks(store: Store, sources: Iterable[Source]) -> None:
    if polls := {source.poll.id: source.poll for source in sources if source.poll}:
        for id_, noted in store.read(NOTE, ["id", "value"], {"id": list(polls)}).rows():
            polls[id_].recall(noted)


def bookmark_notes(sources: Iterable[Source]) -> pl.DataFrame:
    """To be committed with the last of these sources' articles, or a 304 could hide those."""
    notes = {source.poll.id: source.poll.to_note() for source in sources if source.poll}
    return NOTE.frame({"id": id_, "value": value} for id_, value in notes.items() if value)
