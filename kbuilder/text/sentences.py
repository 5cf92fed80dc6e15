"""Where sentences end.

NLTK's Punkt is ten times slower, which would add a tenth to a build.
"""

import re
from collections.abc import Iterator

from kbuilder.text.english import ABBREVIATIONS, word_set

_SELDOM_FINAL = word_set("prose", "abbreviations")
# After an abbreviation, only such a word shows that a new sentence has begun.
_OPENER = re.compile(r"(?:The|An?|It|He|She|They|This|But|In|When|According|Police)\s[^.]")
# Scraped pages lose the space between paragraphs, hence the second form.
_STOP = re.compile(
    r"[.!?。](?:(?<=。)|(?<=[a-z]{3}\.)(?=\"?[A-Z][a-z ])|[\"”’')]?\s+(?=[\"“‘'(]?[A-ZÀ-Þ]))"
)
_LAST_WORD = re.compile(r"\w*$")
_BREAKS = frozenset('\n.!?:"“‘•*|—–…[')


def split_sentences(paragraph: str) -> Iterator[str]:
    """The sentences of one paragraph.

    >>> list(split_sentences("Gov. Ann Orr met Sen. Bo Park. They spoke of the U.S. It went well."))
    ['Gov. Ann Orr met Sen. Bo Park.', 'They spoke of the U.S.', 'It went well.']
    """
    start = 0
    for stop in _STOP.finditer(paragraph):
        at = stop.start()
        word = _word_before(paragraph, at)
        is_short = _is_title(word) or word in _SELDOM_FINAL or (len(word) == 1 and word.isalpha())
        if paragraph[at] == "." and is_short and not _OPENER.match(paragraph, stop.end()):
            continue
        yield paragraph[start : stop.end()].rstrip()
        start = stop.end()
    if start < len(paragraph):
        yield paragraph[start:]


def may_open_sentence(text: str, start: int) -> bool:
    """Whether a capital there may say no more than that a sentence or a quotation begins."""
    before = text[max(start - 12, 0) : start]
    if before[-1:] in ("'", "(") or before.endswith(" - "):
        return True
    before = before.rstrip(" ”’')")
    if before[-1:] == ".":
        return not _is_title(_word_before(before, len(before) - 1))
    return not before or before[-1] in _BREAKS


def _word_before(text: str, end: int) -> str:
    return str(_LAST_WORD.findall(text[max(end - 7, 0) : end])[0])


def _is_title(word: str) -> bool:
    return word[:1].isupper() and word.lower() in ABBREVIATIONS
