"""What a name's own words, and the words beside it, suggest that it is.

This is logistic regression over terms such as "last:hospital" and "before:near". It costs far
less than the tagger. fitting/name_kinds.py fits it.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import log_softmax

from kbuilder.entities.census import Usage
from kbuilder.entities.dictionary import classes_of
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import is_adjective, known_names
from kbuilder.resources import WEIGHTS
from kbuilder.text.english import GENERIC, ORGANISATION_HEADS, OTHER_HEADS, PLACE_HEADS, TITLES

TERMS = WEIGHTS / "name_terms.tsv"

_HEAD = re.compile(r"(\S+)(?: (?:of|for|on) |$)")
_TOKEN = re.compile(r"['’]s\b|\w+|\S")
_LISTS = {
    "body": ORGANISATION_HEADS,
    "area": PLACE_HEADS,
    "other": OTHER_HEADS,
    "title": TITLES,
    "generic": GENERIC,
}


class Terms(NamedTuple):
    own: list[str]
    around: list[str]
    contexts: int


class Wording(NamedTuple):
    columns: Mapping[str, int]  # by term
    weights: NDArray[np.float64]  # terms × outcomes

    def __call__(self, names: Mapping[str, Usage]) -> NDArray[np.float64]:
        """The log of each outcome's probability, for each name."""
        uses = term_matrix((terms_of(*name) for name in names.items()), self.columns)
        return np.asarray(log_softmax(uses @ self.weights, axis=1))


@cache
def fitted_wording() -> Wording:
    _, *rows = (line.split("\t") for line in TERMS.read_text(encoding="utf-8").splitlines())
    columns = {row[0]: number for number, row in enumerate(rows)}
    return Wording(columns, np.array([row[1:] for row in rows], np.float64))


def term_matrix(names: Iterable[Terms], columns: Mapping[str, int]) -> csr_array:
    """Names × terms. A name's contexts together weigh as much as one."""
    found: list[int] = []
    weights: list[float] = []
    ends = [0]
    for own, around, contexts in names:
        found += map(columns.get, own, repeat(-1))
        ends.append(len(found))
        found += map(columns.get, around, repeat(-1))
        ends.append(len(found))
        weights += 1, 1 / contexts
    used = np.array(found, np.int64)
    cells = ((used >= 0) * np.repeat(weights, np.diff(ends)), np.maximum(used, 0), ends[::2])
    return csr_array(cells, shape=(len(ends) // 2, len(columns)))


def terms_of(key: str, use: Usage) -> Terms:
    around: list[str] = []
    for before, _, after in use.samples:
        around += _before(before) + _after(after)
    return Terms(_own_terms(key, use.spelling), around, len(use.samples))


def _own_terms(key: str, spelling: str) -> list[str]:
    first, *rest = key.split()
    terms = [f"shape:{_shape(spelling)}"]
    if not rest:
        return [*terms, *_word("only", first)]
    terms += *_word("first", first), *_word("last", rest[-1])
    for word in rest[:-1]:
        terms += _word("inner", word)
    if (head := _HEAD.search(key)) and head.end() < len(key):
        terms += _word("head", head[1])
    return terms + [f"whole is:{name}" for name in _classes(key)]


@lru_cache(maxsize=1 << 16)
def _word(place: str, word: str) -> tuple[str, ...]:
    classes = _classes(word)
    terms = (f"{place}:{word}", *(f"{place} is:{name}" for name in classes or ["unknown"]))
    if any(map(str.islower, classes)):
        return *terms, f"{place} is ordinary, and ends:{word[-1]}"
    return *terms, f"{place} ends:{word[-2:]}", f"{place} ends:{word[-3:]}", f"starts:{word[:3]}"


def _classes(key: str) -> list[str]:
    classes = [*classes_of(key), *(name for name, words in _LISTS.items() if key in words)]
    if is_adjective(key):
        classes.append("Adjective")
    elif key in known_names() or key in gazetteer().regions:
        classes.append("Known")
    elif gazetteer().is_city(key):
        classes.append("City")
    return classes


def _shape(name: str) -> str:
    """Aa a Aa for Bank of England."""
    return " ".join(map(_word_shape, name.split()[:5]))


@lru_cache(maxsize=1 << 16)
def _word_shape(word: str) -> str:
    if word.istitle() and word.isalpha() and len(word) > 1:
        return "Aa"
    marks = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word
    )
    return re.sub(r"(.)\1+", r"\1", "".join(marks))[:6]


@lru_cache(maxsize=1 << 14)
def _before(text: str) -> tuple[str, ...]:
    *_, far, near = "", "", *_TOKEN.findall(text)
    return (
        f"two before:{_plain(far)} {_plain(near)}",
        *_neighbour("before", near),
        f"far before:{_plain(far)}",
    )


@lru_cache(maxsize=1 << 14)
def _after(text: str) -> tuple[str, ...]:
    near, far, *_ = *_TOKEN.findall(text), "", ""
    return f"two after:{_plain(near)} {_plain(far)}", *_neighbour("after", near)


@lru_cache(maxsize=1 << 15)
def _neighbour(side: str, token: str) -> tuple[str, ...]:
    classes = _classes(token.lower())
    return f"{side}:{_plain(token)}", *(f"{side} is:{name}" for name in classes)


def _plain(token: str) -> str:
    return "0" if token[:1].isdigit() else "Aa" if token[:1].isupper() else token
