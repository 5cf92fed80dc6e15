"""Whether two entities of one event are probably one.

Across a corpus, Senate and US Senate must stay apart. Within an event they are one participant.
"""

from typing import NamedTuple, Self

from kbuilder.annotate.names.keys import is_acronym, name_key
from kbuilder.annotate.names.words import GENERIC, NAME_SUFFIXES
from kbuilder.entities.entity import PERSON, PLACE
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names

_JOINING = frozenset({"of", "the", "and", "for", "on"})
# Central London is London for an event's purposes, but Essex County is not Essex.
_SAME_PLACE = GENERIC - {"county", "gulf", "sea", "street", "road", "avenue", "airport"}


class Name(NamedTuple):
    key: str
    kind: str
    words: frozenset[str]
    letters: str  # an acronym's own, or a longer name's initials
    is_fixed: bool  # a country, a state or a well-known body, which is never short for more

    @classmethod
    def of(cls, name: str, kind: str) -> Self:
        key = name_key(name.partition(",")[0] if kind == PLACE else name)
        words = [word for word in key.split() if word not in _JOINING]
        letters = key if is_acronym(name) else "".join(word[0] for word in words)
        is_fixed = key in known_names() or key in gazetteer().regions
        return cls(key, kind, frozenset(words), letters, is_fixed)

    def may_be(self, other: "Name") -> bool:
        if self.words.isdisjoint(other.words):
            spelt = self.letters == other.letters and self.letters in (self.key, other.key)
            return spelt and len(self.letters) > 1 and PERSON not in (self.kind, other.kind)
        if self.kind == other.kind == PERSON and _is_nickname(self.key, other.key):
            return True
        short, long = sorted((self, other), key=lambda name: len(name.words))
        extra = long.words - short.words
        if not short.words <= long.words or (extra and short.is_fixed):
            return False
        if short.kind != long.kind:  # a surname or a ship taken for something else
            return long.key.endswith(f" {short.key}") and not gazetteer().is_city(short.key)
        if short.kind == PERSON:  # a son may share all of his father's name
            return len(short.words) == 1 or extra.isdisjoint(NAME_SUFFIXES)
        if short.kind == PLACE:
            return "republic" in extra or extra <= _SAME_PLACE
        return True


def _is_nickname(one: str, other: str) -> bool:
    """Ray Quill and Raymond J. Quill."""
    (short, *short_rest), (long, *long_rest) = sorted((one.split(), other.split()))
    same_surname = short_rest[-1:] == long_rest[-1:]
    return same_surname and short != long and long.startswith(short) and len(long) > len(short) + 1
