"""How much of their wording titles and texts have in common."""

import re
from collections.abc import Iterable, Set
from zlib import crc32

from kbuilder.text.english import STOP_WORDS

# Scripts without spaces give a word for every two characters.
WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W_\u3040-\u9fff]+")

_STEM = 5  # letters, which is enough to find "elected" for "election" in any language
_BORNE_OUT = 1 / 3  # of a title's stems
_OPENINGS = (300, 3_000)  # characters of a text that are searched for them; mostly the first do
_LONGER_THAN_A_NOTICE = 200  # characters, for a text without a title
_CODES = [f"{code:x}" for code in range(1 << 10)]  # so few that each stands for a great many words


def stems(text: str) -> set[str]:
    """The beginnings of the content words.

    >>> sorted(stems("The election of 2010"))
    ['2010', 'elect']
    """
    return {word[:_STEM] for word in WORD.findall(text.casefold()) if word not in STOP_WORDS}


def bears_out(text: str, title_stems: Set[str]) -> bool:
    """Whether a text is about its title, as a paywall's notice or an error page is not."""
    if not (telling := [stem for stem in title_stems if len(stem) > 2 or not stem.isascii()]):
        return len(text) > _LONGER_THAN_A_NOTICE
    for length in _OPENINGS:
        if sum(map(text[:length].casefold().__contains__, telling)) >= _BORNE_OUT * len(telling):
            return True
    return False


def encoded(words: Iterable[str]) -> str:
    """Short hashes in a fixed order, by which words can be compared but not read."""
    return " ".join(sorted({_CODES[crc32(word.encode()) % len(_CODES)] for word in words}))


def alike(codes: str, others: str) -> bool:
    """Whether two encoded titles have about half of their words in common."""
    ours, theirs = set(codes.split()), set(others.split())
    return len(ours & theirs) >= 0.4 * len(ours | theirs) > 0


def nearly_same(codes: str, others: str) -> bool:
    """Whether they differ by an addition, or by one word in seven."""
    ours, theirs = set(codes.split()), set(others.split())
    needed = 0.6 if ours <= theirs or theirs <= ours else 0.75
    return len(ours & theirs) >= needed * len(ours | theirs) > 0


def is_standing(codes: str) -> bool:
    """Whether an encoded title is as short as "Letters", which may head several items a day."""
    return len(codes.split()) < 3


def distinctive(codes: str) -> bool:
    """Whether an encoded title is longer than a daily one, such as "Morning news briefing"."""
    return len(codes.split()) > 3
