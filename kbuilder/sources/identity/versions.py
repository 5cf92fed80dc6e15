"""Folding the rows that are one article into the version to store."""

import json
import re
from collections.abc import Mapping, Set
from hashlib import blake2b
from itertools import takewhile
from typing import Any

from kbuilder.sources.articles import Draft
from kbuilder.sources.dates import Published
from kbuilder.sources.identity.clues import Fingerprint, clue, read_fingerprint, text_clue
from kbuilder.sources.identity.overlap import WORD, bears_out, stems
from kbuilder.sources.rows import cell_text
from kbuilder.sources.urls import canonical_url, desktop_site, is_front_page
from kbuilder.text.english import word_set
from kbuilder.text.lead import PAST_VERB

Version = dict[str, Any]  # the columns of the Article table

_SHORTEST_CORRECTION = 0.5  # of the text's length
_MOST = 0.6  # of the text, which a correction keeps where a teaser does not
_UNRELATED = 0.25  # of a text's stems
_NOTICE_WORDS = word_set("prose", "notices")
_WORDS_FOR_EACH = 40  # a report has at least so many for each of those
_SENTENCE = 15  # words
_ELLIPSIS = re.compile(r"(\W{0,3}\w{0,30})?\W{0,3}(…|\.\.\.)")  # it may follow half a word
_CLOSERS = "\"'”’»)] \n"
_FULL_STOPS = (".", "!", "?", "。")
_as_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode


def revised(old: Version, draft: Draft, published: Published, shared: Set[int]) -> Version:
    """The later row wins where it says something. What it leaves out is kept.

    `shared` has the hashes of the URLs and texts that several articles have.
    """
    title, text = old.get("title") or "", old.get("text") or ""
    if draft.unmended and draft.unmended.text == text:  # the same row, mended since
        text = draft.text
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
    version: Version = {
        "title": title,
        "text": text,
        "published": published.day,
        "published_at": moment,
        "source": old.get("source") or draft.source,
        "url": url,
        "extra": _with_cells(old.get("extra") or "{}", draft.extra),
    }
    return old | version | {"digest": digest(version)}


def _with_cells(extra: str, cells: Mapping[str, Any]) -> str:
    if not cells:
        return extra
    old = json.loads(extra)
    # The number 12 from a workbook is no change to the "12" from a CSV file.
    new = {name: one for name, one in cells.items() if cell_text(one) != cell_text(old.get(name))}
    return _as_json(old | new)


def digest(version: Version) -> str:
    content = [str(version[column]) for column in ("title", "text", "published", "source")]
    content.append(canonical_url(version["url"]))
    return blake2b("\0".join(content).encode(), digest_size=16).hexdigest()


def fingerprint_of(version: Version, given_id: str) -> Fingerprint:
    url, title, day, text = (version[column] for column in ("url", "title", "published", "text"))
    return read_fingerprint(given_id, url, title, day, text, desktop_site(version["source"]))


def is_stub(draft: Draft, title: str, text: str, shared: Set[int]) -> bool:
    """Whether a row's text is poorer than the stored `text` under `title`.

    `shared` has the hashes of the texts that several articles have.
    """
    if not text or draft.text == text:
        return False
    subject = stems(f"{title} {draft.title}") - stems(draft.source)
    # A notice may quote the headline.
    new, old = draft.text.replace(draft.title or title, ""), text.replace(title, "")
    new_is_own, old_is_own = (
        any(bears_out(body, stems(heading) & subject) for heading in {title, draft.title or title})
        for body in (new, old)
    )
    is_shorter = len(draft.text) < len(text)
    if text_clue(draft.text) in shared and (is_shorter or not new_is_own):
        return True
    new_stems, old_stems = stems(new), stems(old)
    common = len(new_stems & old_stems)
    is_unrelated = common < _UNRELATED * min(len(new_stems), len(old_stems))
    if not old_is_own and (text_clue(text) in shared or (is_unrelated and new_is_own)):
        return False  # the stored text is the notice
    if is_unrelated and not draft.excerpt and _reads_as_a_report(new):
        return False  # the stored text was the wrong one
    if is_unrelated and not new_is_own:
        return old_is_own or is_shorter
    is_fraction = len(draft.text) < _SHORTEST_CORRECTION * len(text)
    is_summary = draft.excerpt and common < _MOST * len(old_stems)
    return is_shorter and (is_fraction or is_summary or _is_teaser(draft, text))


def _reads_as_a_report(text: str) -> bool:
    """Whether it tells of something that happened, and says little of the site or its reader."""
    words = WORD.findall(text.casefold())
    of_notices = sum(word in _NOTICE_WORDS for word in words)
    return of_notices * _WORDS_FOR_EACH < len(words) and PAST_VERB.search(text) is not None


def _is_teaser(draft: Draft, text: str) -> bool:
    """Whether it is the text's opening, alone or with an appeal in place of the rest."""
    new, old = WORD.findall(draft.text), WORD.findall(text)
    opening = sum(takewhile(bool, map(str.__eq__, new, old)))
    added, dropped = new[opening:], old[opening:]
    if not opening or not dropped:
        return False
    # The last word may be cut in two.
    if not added or (len(added) == 1 and dropped[0].startswith(added[0])):
        is_whole = draft.text.rstrip(_CLOSERS).endswith(_FULL_STOPS)
        breaks_off = not is_whole and text.rstrip(_CLOSERS).endswith(_FULL_STOPS)
        return draft.excerpt or breaks_off or opening < _MOST * len(old)
    parting = list(WORD.finditer(draft.text))[opening - 1].end()
    trails_off = _ELLIPSIS.match(draft.text, parting)
    appeal = stems(" ".join(added))
    is_appeal = len(appeal & stems(text)) <= _UNRELATED * len(appeal)
    loses_much = opening < _MOST * len(old) and len(dropped) - len(added) > _SENTENCE
    return bool(trails_off) or (is_appeal and loses_much)
