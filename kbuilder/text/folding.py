"""Text without accents or case, and the key under which spellings of a name are the same."""

import re
import unicodedata
from functools import lru_cache

import polars as pl

from kbuilder.text.english import COMPANY_SUFFIXES, STATE_ABBREVIATIONS, word_map

CAPITAL = "[{}]".format("".join(c for c in map(chr, range(0x1F00)) if c.isupper()))

_SILENT = re.compile(r"[.'’‘ʻ`]")
_WORD = re.compile(r"[^\W_]+|[+#]+")
_ACCENT = re.compile("[\u0300-\u036f]")
# Letters that Unicode does not take apart
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "ß": "ss", "ς": "σ"}
_PLAIN_LETTERS = str.maketrans(_LETTERS | {one.upper(): _LETTERS[one].title() for one in "øłđæ"})
_SPELLINGS = word_map("names", "spellings")


def unaccented(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).translate(_PLAIN_LETTERS)


def fold(text: str) -> str:
    """In lower case and without accents.

    >>> fold("Łódź, Tromsø and Gießen")
    'lodz, tromso and giessen'
    """
    return unaccented(text.lower()).lower()


def folded(text: pl.Expr) -> pl.Expr:
    """`fold`, for a column."""
    bare = text.str.normalize("NFKD").str.to_lowercase().str.replace_all(_ACCENT.pattern, "")
    return bare.str.replace_many(_LETTERS)


def folded_words(text: pl.Expr, space: str = " ") -> pl.Expr:
    """Folded, with `space` for each run of what is no letter or digit."""
    return folded(text).str.replace_all(r"[\W_]+", space).str.strip_chars()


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
        written = _WORD.findall(_SILENT.sub("", fold(name)).replace("&", " and "))
    words = [_SPELLINGS.get(word, word) for word in written]
    if len(words) > 1 and words[0] == "the":
        del words[0]
    return " ".join(words)


def without_company_suffix(key: str) -> str:
    start, _, last = key.rpartition(" ")
    return start if start and last in COMPANY_SUFFIXES else key


def is_acronym(name: str) -> bool:
    return name.isupper() and " " not in name and 2 <= len(name.replace(".", "")) <= 7
