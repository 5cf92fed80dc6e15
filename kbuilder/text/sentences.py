"""Where sentences end.

NLTK's Punkt is ten times slower, which would add a tenth to a build.
"""

import re

from kbuilder.text.english import ABBREVIATIONS, word_set
from kbuilder.text.patterns import not_after

_TITLES = {case(word) for word in ABBREVIATIONS for case in (str.title, str.upper)}
_NO_TITLE = not_after(_TITLES, r"\.")
_NO_INITIAL = r"(?<!\b[^\W\d_²³¹¼½¾\u2070-\u218f]\.)"
_NO_ABBREVIATION = _NO_INITIAL + not_after(_TITLES | word_set("prose", "abbreviations"), r"\.")
# After an abbreviation, only such a word shows that a new sentence has begun.
_OPENER = r"(?:The|An?|It|He|She|They|This|But|In|When|According|Police)[^\S\n][^.\n]"
# Scraped pages lose the space between paragraphs, hence the second form.
_GAP = r"(?:[\"”’')]?[^\S\n]+(?=[\"“‘'(]?[A-ZÀ-Þ])|(?<=[a-z]{3}\.)(?=\"?[A-Z][a-z ]))"
_STOP = re.compile(
    rf"[.!?。](?:(?<=。)(?=.)|{_GAP}(?={_OPENER})|(?={_GAP}){_NO_ABBREVIATION}{_GAP})"
)
_ENDS_NO_TITLE = re.compile(_NO_TITLE)
_BREAKS = frozenset('\n.!?:"“‘•*|—–…[')


def split_sentences(paragraph: str) -> list[str]:
    """The sentences of one paragraph.

    >>> split_sentences("Gov. Ann Orr met Sen. Bo Park. They spoke of the U.S. It went well.")
    ['Gov. Ann Orr met Sen. Bo Park.', 'They spoke of the U.S.', 'It went well.']
    """
    sentences, start = [], 0
    while stop := _STOP.search(paragraph, start):
        sentences.append(paragraph[start : (start := stop.end())].rstrip())
    if paragraph:
        sentences.append(paragraph[start:])
    return sentences


def sentence_lines(text: str) -> str:
    """With a line for each sentence. Those that end inside a paragraph all get a full stop."""
    return _STOP.sub(".\n", text)


def may_open_sentence(text: str, start: int) -> bool:
    """Whether a capital there may say no more than that a sentence or a quotation begins."""
    before = text[start - 12 if start > 12 else 0 : start]
    if before.endswith(("'", "(", " - ")):
        return True
    before = before.rstrip(" ”’')")
    if not before or before[-1] not in _BREAKS:
        return not before
    return _ENDS_NO_TITLE.match(before, len(before)) is not None
