"""Finding the user's own names in articles: all of them in one pass, with Aho-Corasick."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ahocorasick_rs import AhoCorasick

from kbuilder.annotate.names import (
    CAPITALS,
    HEADLINE,
    SURE,
    Spot,
    context_of,
    decode_names,
    encode_names,
    opens_sentence,
    own_text,
)
from kbuilder.annotate.names_keys import is_acronym, name_key
from kbuilder.annotate.names_margins import is_own_outlet

# Lower case without accents, one character for one, so that offsets hold.
_FOLDED = {
    code: unicodedata.normalize("NFD", chr(code).lower())[0] for code in range(0x2000)
} | str.maketrans("’‘–-", "''  ")


class PhraseFinder:
    def __init__(self, names: Iterable[str]) -> None:
        spellings = defaultdict(list)
        for name in sorted(set(names)):
            if len(name_key(name)) > 1:
                spellings[name.translate(_FOLDED)].append(name)
        self._spellings = list(spellings.values())
        self._automaton = AhoCorasick(list(spellings))

    def add_to(self, encoded: str, title: str, text: str, source: str) -> str:
        """An article's encoded names, with those that only the user's spelling reveals.

        A phrase replaces the spots inside it, and yields to a longer one: listing Paris does not
        break up Paris Hilton.
        """
        whole = own_text(title, text, source)
        spots = decode_names(encoded)
        shouting = any(spot.flags == CAPITALS for spot in spots)
        by_key = {spot.key: spot for spot in spots}
        covering = {
            at: (start, spot)
            for spot in spots
            for start in (spot.positions if spot.key else ())
            for at in range(start, start + len(spot.name))
        }
        for start, end, name in self._matches(whole):
            key = name_key(name)
            touched = dict(covering[at] for at in range(start, end) if at in covering)
            longer = any(len(spot.name) >= end - start for spot in touched.values())
            if longer or is_own_outlet(key, source) or (shouting and start < len(title)):
                continue
            for at, spot in touched.items():
                spot.positions = [position for position in spot.positions if position != at]
            if key not in by_key:
                before, after = context_of(whole, start, end)
                flags = HEADLINE * (start < len(title))
                by_key[key] = Spot(name, key, [], flags, before=before, after=after)
            found = by_key[key]
            found.positions = sorted([*found.positions, start])
            if SURE not in found.flags and not (name.istitle() and opens_sentence(whole, start)):
                found.flags += SURE
        return encode_names(spot for spot in by_key.values() if spot.positions)

    def _matches(self, whole: str) -> Iterator[tuple[int, int, str]]:
        """Leftmost, longest, whole words, with a capital wherever the user's name has one."""
        found = self._automaton.find_matches_as_indexes(whole.translate(_FOLDED), overlapping=True)
        words = [
            (start, -end, number)
            for number, start, end in found
            if not whole[start - 1 : start].isalnum() and not whole[end : end + 1].isalnum()
        ]
        reached = 0
        for start, negated_end, number in sorted(words):
            written = whole[start:-negated_end]
            fitting = (name for name in self._spellings[number] if _fits(name, written))
            if start >= reached and (name := next(fitting, None)):
                reached = -negated_end
                yield start, reached, name


def _fits(name: str, written: str) -> bool:
    if is_acronym(name):
        return written.isupper()
    return name.islower() or not written.islower()
