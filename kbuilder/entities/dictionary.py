"""What WordNet knows of a word or a name. scripts/make-dictionary.py makes the table.

Classes in lower case are of ordinary words. A noun has that of its first sense: `role` (pilot),
`group`, `site` (valley), `building`, `thing`, `work`, `event`, or else `noun`. Classes with a
capital are of names: `Person`, `Given` (first name), `People` (Basque), `Group`, `Place`, `Thing`.
"""

from collections import defaultdict
from functools import cache, lru_cache

from kbuilder.resources import DATA
from kbuilder.text.english import GENERIC, STOP_WORDS, word_set

DICTIONARY = DATA / "dictionary.tsv"

_LISTED = GENERIC | STOP_WORDS | word_set("prose", "unlisted")
_NOUNS = ("role", "group", "site", "building", "thing", "work", "event", "noun")
# An ending, what it replaced, and the classes that take it
_INFLECTIONS = (
    *((ending, stem, (*_NOUNS, "verb")) for ending, stem in (("s", ""), ("es", ""), ("ies", "y"))),
    *((ending, stem, ("verb",)) for ending in ("ed", "ing") for stem in ("", "e")),
    *((ending, stem, ("adj",)) for ending in ("er", "est") for stem in ("", "e")),
    ("men", "man", _NOUNS),
)


@cache
def _classes() -> dict[str, tuple[str, ...]]:
    by_key: dict[str, tuple[str, ...]] = defaultdict(tuple)
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}
    for line in DICTIONARY.read_text(encoding="utf-8").splitlines():
        name, *keys = line.split("\t")
        for key in keys:
            both = (*by_key[key], name)
            by_key[key] = shared.setdefault(both, both)
    return dict(by_key)


@lru_cache(maxsize=1 << 17)
def classes_of(key: str) -> tuple[str, ...]:
    """A key's own classes, and those of the ordinary word that it is a form of.

    >>> classes_of("astronauts"), classes_of("honshu")
    (('role',), ('Place',))
    """
    table = _classes()
    own = table.get(key, ())
    if " " not in key and key.endswith(("s", "ed", "ing", "er", "est", "men")):
        for ending, stem, taking in _INFLECTIONS:
            if key.endswith(ending) and len(key) > len(ending) + 1:
                found = table.get(key.removesuffix(ending) + stem, ())
                own += tuple(name for name in found if name in taking and name not in own)
    return own


@lru_cache(maxsize=1 << 17)
def is_ordinary(word: str) -> bool:
    """Whether English also has the word in lower case."""
    return word in _LISTED or any(map(str.islower, classes_of(word)))
