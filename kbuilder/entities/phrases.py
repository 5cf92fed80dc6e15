"""Finding the user's own names in articles: all of them in one pass, with Aho-Corasick."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ahocorasick_rs import AhoCorasick

from kbuilder.annotate.names.keys import is_acronym, name_key
from kbuilder.annotate.names.margins import is_own_outlet
from kbuilder.annotate.names.spotting import (
    HEADLINE,
    SURE,
    Spot,
    context_of,
    decode_names,
    encode_names,
    opens_sentence,
    own_text,
)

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
        if not (matches := list(self._matches(whole))):
            return encoded
        spots = {spot.key: spot for spot in decode_names(encoded)}
        headline = spots.pop("", None)  # if it is capitalised: linking searches it by key
        positions = defaultdict(set, {key: set(spot.positions) for key, spot in spots.items()})
        covering = {
            at: (start, spot)
            for spot in spots.values()
            for start in spot.positions
            for at in range(start, start + len(spot.name))
        }
        for start, end, name in matches:
            key = name_key(name)
            touched = dict(covering[at] for at in range(start, end) if at in covering)
            longer = any(len(spot.name) >= end - start for spot in touched.values())
            if longer or is_own_outlet(key, source) or (headline and start < len(title)):
                continue
            for at, spot in touched.items():
                positions[spot.key].discard(at)
            positions[key].add(start)
            if key not in spots:
                before, after = context_of(whole, start, end)
                flags = HEADLINE * (start < len(title))
                spots[key] = Spot(name, key, [], flags, before=before, after=after)
            unsure = name.istitle() and " " not in name and opens_sentence(whole, start)
            if not unsure and SURE not in spots[key].flags:
                spots[key].flags += SURE
        kept = [replace(spots[key], positions=sorted(at)) for key, at in positions.items() if at]
        return encode_names([*kept, headline] if headline else kept)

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
