"""Folding the rows that are one article into the version to store."""

import json
from hashlib import blake2b
from typing import Any

from kbuilder.sources.articles import Draft
from kbuilder.sources.dates import Published
from kbuilder.sources.rows import cell_text
from kbuilder.sources.urls import canonical_url

Version = dict[str, Any]  # the columns of the Article table


def revised(old: Version, draft: Draft, published: Published) -> Version:
    """The later row wins where it says something. What it leaves out is kept."""
    title, text = old.get("title") or "", old.get("text") or ""
    # A feed's summary is no correction of the full text.
    if not (draft.excerpt and len(text) > 2 * len(draft.text)):
        text = draft.text or text
    url = old.get("url") or draft.url
    if draft.url not in ("", url) and canonical_url(draft.url) != canonical_url(url):
        url = draft.url
    moment = published.moment
    if moment is None and old.get("published") == published.day:
        moment = old["published_at"]
    extra = json.loads(old.get("extra") or "{}")
    # The number 12 from a workbook is no change to the "12" from a CSV file.
    extra |= {k: v for k, v in draft.extra.items() if cell_text(v) != cell_text(extra.get(k))}
    version: Version = {
        "title": draft.title or title,
        "text": text,
        "published": published.day,
        "published_at": moment,
        "source": old.get("source") or draft.source,
        "url": url,
        "extra": json.dumps(extra, ensure_ascii=False, sort_keys=True),
    }
    content = [version["title"], text, str(published.day), version["source"], canonical_url(url)]
    digest = blake2b("\0".join(content).encode(), digest_size=16).hexdigest()
    return old | version | {"digest": digest}
