"""The forms in which a store may hold a row's article, if the row was once taken literally."""

from collections.abc import Iterator
from datetime import date

from kbuilder.sources.articles import Draft
from kbuilder.sources.identity.clues import Fingerprint, read_fingerprint
from kbuilder.sources.opening import legacy_charset
from kbuilder.sources.rows import cell_text
from kbuilder.sources.urls import bare_url, canonical_url, desktop_site


def literal_forms(
    draft: Draft, day: date, encoding: str | None
) -> Iterator[tuple[str, Fingerprint]]:
    """Each with the name of what is left unmended in it. Most rows have none."""
    written = draft.unmended or draft
    id_, url, title, text = written.id, written.url, written.title, written.text
    source = desktop_site(written.source)
    if draft.unmended:
        day = written.dates[0].day
        yield "words", read_fingerprint(id_, url, title, day, text, source)
    if source != written.source or (url and bare_url(url) != canonical_url(url)):
        yield "address", read_fingerprint(id_, url, title, day, text, written.source, bare_url)
    if encoding and legacy_charset(encoding):
        title, text, source = (
            cell_text(value.encode(encoding, "replace").decode("cp1252", "replace"))
            for value in (title, text, source)
        )
        yield "encoding", read_fingerprint(id_, url, title, day, text, source)
