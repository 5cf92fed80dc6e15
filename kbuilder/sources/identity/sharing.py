"""Finding the URLs, titles and texts that different articles have, such as a paywall's notice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from kbuilder.sources.identity.clues import Fingerprint, agreeing_clues, contradict, on_other_days
from kbuilder.sources.identity.overlap import alike, nearly_same

_STORE = -1
_COMPARED = 20  # holders of one value; an article hardly has more versions than that


class _Holder(NamedTuple):
    fingerprint: Fingerprint
    file: int


def find_shared(
    files: Sequence[Sequence[Fingerprint]], stored: Iterable[Fingerprint], known: Set[int]
) -> set[int]:
    """The values, besides those `known`, that articles of one source have and otherwise differ."""
    holders = [_Holder(row, file) for file, rows in enumerate(files) for row in rows]
    holders += [_Holder(article, _STORE) for article in stored]
    return {
        value
        for clue in ("url", "title", "text")
        for value, group in _groups(holders, clue)
        if value not in known and _has_several_articles(group, clue, known)
    }


def _groups(holders: Sequence[_Holder], clue: str) -> Iterator[tuple[int, list[_Holder]]]:
    """Each value with its holders in one source, in an order that is not that of their arrival."""
    by_value: dict[int, list[_Holder]] = defaultdict(list)
    for holder in holders:
        if (value := getattr(holder.fingerprint.clues, clue)) is not None:
            by_value[value].append(holder)
    for value, group in by_value.items():
        if len(group) == 1:
            continue
        by_source: dict[int | None, dict[str, _Holder]] = defaultdict(dict)
        for holder in group:
            clues = holder.fingerprint.clues
            by_source[clues.source].setdefault(str(clues), holder)
        for named in by_source.values():
            distinct = by_source.get(None, {}) | named
            yield value, [distinct[key] for key in sorted(distinct)[:_COMPARED]]


def _has_several_articles(group: Sequence[_Holder], clue: str, known: Set[int]) -> bool:
    # The first and the last version of an article may have only this value in common.
    versions, others = [group[0]], list(group[1:])
    for version in versions:
        versions += [other for other in others if _are_versions(version, other, known)]
        others = [other for other in others if other not in versions]
    return any(_differ(one, other, clue) for one in versions for other in others)


def _are_versions(one: _Holder, other: _Holder, known: Set[int]) -> bool:
    if one.file == _STORE:
        one, other = other, one
    row, article = one.fingerprint, other.fingerprint
    agreeing = agreeing_clues(row, article, known)
    if one.file != other.file or nearly_same(row.title_words, article.title_words):
        return bool(agreeing)
    # One file seldom holds an article under two titles.
    if one.file == _STORE or contradict(row.clues.given_id, article.clues.given_id):
        return False
    by_key = "given_id" in agreeing and row.id_kind == "key"
    by_text = "text" in agreeing and (row.own_text or article.own_text)
    return by_key or by_text or "title" in agreeing


def _differ(one: _Holder, other: _Holder, clue: str) -> bool:
    row, article = one.fingerprint, other.fingerprint
    if clue == "title":
        ours, theirs = row.clues, article.clues
        named_apart = contradict(ours.url, theirs.url) or contradict(ours.given_id, theirs.given_id)
        return named_apart and contradict(ours.text, theirs.text)
    similar = nearly_same if one.file == other.file else alike
    titles = row.title_words, article.title_words
    return on_other_days(row, article) or (all(titles) and not similar(*titles))
