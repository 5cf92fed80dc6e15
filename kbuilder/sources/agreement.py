"""Whether a row is a version of an article.

A row has up to four clues: its given id, its canonical URL, its title with its day, and its text.
Two must agree. Keeping two copies costs little and overwriting an article loses it, so a value
that could stand for more than one article is no clue.
"""

from collections.abc import Set

from kbuilder.sources.clues import Fingerprint
from kbuilder.sources.wording import alike, distinctive, is_standing, nearly_same


def agreeing_clues(row: Fingerprint, article: Fingerprint, shared: Set[int]) -> set[str]:
    """The names of the clues that make them one article, or none. Sources are not compared.

    `shared` has the values that several articles are known to have.
    """
    agreeing = equal_clues(row, article, shared)
    return agreeing if len(agreeing) > 1 and _are_particular(row, article, agreeing) else set()


def equal_clues(row: Fingerprint, article: Fingerprint, shared: Set[int]) -> set[str]:
    """The names of the values that they have in common, and that are clues."""
    equal = {
        name
        for name, ours, theirs in zip(row.clues._fields[:4], row.clues, article.clues, strict=False)
        if ours is not None and ours == theirs and ours not in shared
    }
    if row.front_page:
        equal.discard("url")
    if not _id_counts(row, article, equal):
        equal.discard("given_id")
    return equal


def on_other_days(row: Fingerprint, article: Fingerprint) -> bool:
    return row.day != article.day and None not in (row.day, article.day)


def contradict(one: int | None, other: int | None) -> bool:
    return one != other and None not in (one, other)


def _id_counts(row: Fingerprint, article: Fingerprint, equal: set[str]) -> bool:
    if row.id_kind == "key":
        return True
    if row.id_kind == "url":
        return "url" in equal
    if on_other_days(row, article):
        # The date may be corrected. But a daily column also has one title, and often one URL.
        same_title = bool(row.title_words) and row.title_words == article.title_words
        return same_title and ("text" in equal or distinctive(row.title_words))
    ours, theirs = row.clues, article.clues
    otherwise_differ = contradict(ours.url, theirs.url) and contradict(ours.text, theirs.text)
    return not (otherwise_differ and is_standing(row.title_words))


def _are_particular(row: Fingerprint, article: Fingerprint, agreeing: set[str]) -> bool:
    """Whether any of the clues is of this article alone.

    A notice or a section's URL is not known to be shared until a second article comes with it,
    and that one must not replace the first.
    """
    # Look-alike headlines over one notice are common, so that takes a closer title.
    similar = nearly_same if "text" in agreeing else alike
    untitled = row.clues.title is None or article.clues.title is None
    same_subject = similar(row.title_words, article.title_words) or (
        untitled and "text" not in agreeing
    )
    same_day = not on_other_days(row, article)
    # A daily column keeps its URL, and may have the same notice every day.
    own_url = (row.own_url or article.own_url) and (
        same_day or (same_subject and distinctive(row.title_words))
    )
    return (
        "title" in agreeing
        or ("given_id" in agreeing and row.id_kind == "key")
        or ("url" in agreeing and own_url)
        or ("text" in agreeing and (row.own_text or article.own_text))
        or (same_subject and same_day)
    )
