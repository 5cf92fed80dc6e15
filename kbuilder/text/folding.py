"""The key under which spellings of a name count as the same."""

import re
import unicodedata
from functools import lru_cache

from kbuilder.text.english import COMPANY_SUFFIXES, STATE_ABBREVIATIONS, word_map

CAPITAL = "[{}]".format("".join(c for c in map(chr, range(0x1F00)) if c.isupper()))

_SILENT = re.compile(r"[\u0300-\u036f.'’‘ʻ`]")
_WORD = re.compile(r"[^\W_]+|[+#]+")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "&": " and "})
_SPELLINGS = word_map("names", "spellings")


@lru_cache(maxsize=1 << 18)
def name_key(name: str) -> str:
    """A name without case, accents, punctuation or leading article.

    >>> name_key("U.S."), name_key("The São Paulo"), name_key("al-Qa'ida")
    ('us', 'sao paulo', 'al qaida')
    """
    if name in STATE_ABBREVIATIONS:
        return STATE_ABBREVIATIONS[name]
    if name.isascii() and name.replace(" ", "").isalpha():  # most are, and need no patterns
        written = name.lower().split()
    else:
        plain = _SILENT.sub("", unicodedata.normalize("NFKD", name).casefold())
        written = _WORD.findall(plain.translate(_LETTERS))
    words = [_SPELLINGS.get(word, word) for word in written]
    if len(words) > 1 and words[0] == "the":
        del words[0]
    return " ".join(words)


def without_company_suffix(key: str) -> str:
    start, _, last = key.rpartition(" ")
    return start if start and last in COMPANY_SUFFIXES else key


def is_acronym(name: str) -> bool:
    return name.isupper() and " " not in name and 2 <= len(name.replace(".", "")) <= 7
