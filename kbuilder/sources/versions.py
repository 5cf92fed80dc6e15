"""Folding the rows that are one article into the version to store."""

import json
from collections.abc import Set
from hashlib import blake2b
from typing import Any

from kbuilder.sources.articles import Draft
from kbuilder.sources.clues import Fingerprint, clue, read_fingerprint
from kbuilder.sources.dates import Published
from kbuilder.sources.rows import cell_text
from kbuilder.sources.stubs import is_stub
from kbuilder.sources.urls import canonical_url, is_front_page
from kbuilder.sources.wording import stems

Version = dict[str, Any]  # the columns of the Article table


def revised(old: Version, draft: Draft, published: Published, shared: Set[int]) -> Version:
    """The later row wins where it says something. What it leaves out is kept.

    `shared` has the hashes of the URLs and texts that several articles have.
    """
    title, text = old.get("title") or "", old.get("text") or ""
    if not draft.text or not is_stub(draft, title, text, shared):
        title, text = draft.title or title, draft.text or text
    elif not title or stems(draft.title) & stems(f"{title} {text}"):  # a notice has its own title
        title = draft.title or title
    url = old.get("url") or draft.url
    if draft.url not in ("", url) and (page := canonical_url(draft.url)) != canonical_url(url):
        url = url if is_front_page(page) or clue(page) in shared else draft.url
    moment = published.moment
    if moment is None and old.get("published") == published.day:
        moment = old["published_at"]
    extra = json.loads(old.get("extra") or "{}")
    # The number 12 from a workbook is no change to the "12" from a CSV file.
    extra |= {k: v for k, v in draft.extra.items() if cell_text(v) != cell_text(extra.get(k))}
    version: Version = {
        "title": title,
        "text": text,
        "published": published.day,
        "published_at": moment,
        "source": old.get("source") or draft.source,
        "url": url,
        "extra": json.dumps(extra, ensure_ascii=False, sort_keys=True),
    }
    return old | version | {"digest": digest(version)}


def digest(version: Version) -> str:
    content = [str(version[column]) for column in ("title", "text", "published", "source")]
    content.append(canonical_url(version["url"]))
    return blake2b("\0".join(content).encode(), digest_size=16).hexdigest()


def fingerprint_of(version: Version, given_id: str) -> Fingerprint:
    content = (version[column] for column in ("url", "title", "published", "text", "source"))
    return read_fingerprint(given_id, *content)
