"""A user's own entities: finding their names in articles, and which found entities they are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import starmap
from typing import NamedTuple

import polars as pl

from kbuilder.entities.entity import OTHER, PERSON, Entity, Lexicon, Meaning, Reach
from kbuilder.entities.known_names import is_adjective
from kbuilder.entities.lexicon import fixed_meaning
from kbuilder.entities.spotting import (
    HEADLINE,
    SURE,
    Spot,
    context_of,
    decode_names,
    encode_names,
    own_text,
)
from kbuilder.text.folding import fold, is_acronym, name_key, without_company_suffix
from kbuilder.text.outlets import is_own_outlet
from kbuilder.text.sentences import may_open_sentence

# Lower case without accents, one character for one, so that offsets hold.
_FOLDED = {code: (fold(chr(code)) or chr(code))[0] for code in range(0x2000)} | str.maketrans(
    "’‘–-", "''  "
)


class Entry(NamedTuple):
    entity: Entity  # its kind may be empty
    names: tuple[str, ...]

    def name_keys(self) -> set[str]:
        keys = set(map(name_key, self.names))
        return keys | set(map(without_company_suffix, keys))


def with_listed(lexicon: Lexicon, entries: Sequence[Entry]) -> tuple[Lexicon, dict[str, Entity]]:
    """The lexicon with the listed names in it, and the entry that takes over each found entity.

    A name that several entries have means none of them.
    """
    claims = _claims(entries)
    changed: Lexicon = {}
    claimants: dict[Entity, set[Entity]] = defaultdict(set)
    kinds: dict[Entity, str] = {}
    for key, claiming in sorted(claims.items()):
        found = _meaning(key, lexicon).entity
        if found is None or is_adjective(key):
            continue
        # A bare surname says too little to hand over the person who is best known by it.
        is_surname = found.kind == PERSON and " " not in key and found.identity != key
        if len(claiming) > 1 and (is_surname or found.same_as):
            changed[key] = Meaning(None if is_surname else Entity(key, found.name, found.kind))
        if len(claiming) == 1:
            kinds.setdefault(min(claiming), found.kind)
        if not is_surname:
            claimants[found] |= claiming

    heirs = {}
    links: dict[Entity, tuple[str, ...]] = {}
    for found, claiming in claimants.items():
        heir, *rivals = claims.get(name_key(found.name)) or claiming
        if not rivals and not (found.same_as and heir.kind not in ("", found.kind)):
            heirs[found.identity] = heir
            links[heir] = links.get(heir) or found.same_as

    def completed(entity: Entity) -> Entity:
        same_as = tuple(dict.fromkeys(entity.same_as + links.get(entity, ())))
        return entity._replace(kind=entity.kind or kinds.get(entity, OTHER), same_as=same_as)

    ordinary = {name_key(name) for entry in entries for name in entry.names if name.islower()}
    for key, (entity, *rivals) in claims.items():
        if not rivals:
            found, reach = _meaning(key, lexicon)
            anywhere = key in ordinary or (" " in key and not found)
            changed[key] = Meaning(completed(entity), Reach.HEADLINES if anywhere else reach)
    return lexicon | changed, {identity: completed(heir) for identity, heir in heirs.items()}


def _claims(entries: Sequence[Entry]) -> dict[str, set[Entity]]:
    """The entries that have each name. Acme Inc. also answers to Acme, unless that is listed."""
    written: dict[str, set[Entity]] = defaultdict(set)
    shortened: dict[str, set[Entity]] = defaultdict(set)
    for entity, names in entries:
        for key in map(name_key, names):
            written[key].add(entity)
            if (short := without_company_suffix(key)) != key:
                shortened[short].add(entity)
    return {**shortened, **written}


def _meaning(key: str, lexicon: Lexicon) -> Meaning:
    return lexicon.get(key) or fixed_meaning(key) or Meaning(None)


class PhraseFinder:
    def __init__(self, names: Iterable[str]) -> None:
        spellings = defaultdict(list)
        for name in sorted(set(names)):
            if len(name_key(name)) > 1:
                spellings[name.translate(_FOLDED)].append(name)
        self._spellings = dict(spellings)
        self._patterns = pl.Series(list(spellings), dtype=pl.String).implode()

    def add_to(self, articles: pl.DataFrame) -> pl.Series:
        """The `names` of a frame[names, title, text, source], with the user's found in each."""
        wholes = list(starmap(own_text, articles["title", "text", "source"].iter_rows()))
        folded = pl.Series([whole.translate(_FOLDED) for whole in wholes], dtype=pl.String)
        found = folded.str.extract_many(self._patterns, overlapping=True).list.unique()
        rows = zip(
            *articles["names", "title", "source"], wholes, folded, found.to_list(), strict=True
        )
        return pl.Series(
            [
                self._with_matches(
                    encoded, title, source, whole, list(self._matches(whole, *present))
                )
                for encoded, title, source, whole, *present in rows
            ],
            dtype=pl.String,
        )

    def _with_matches(
        self, encoded: str, title: str, source: str, whole: str, matches: list[tuple[int, int, str]]
    ) -> str:
        """An article's encoded names, with those that only the user's spelling reveals.

        A phrase replaces the spots inside it, and yields to a longer one: listing Paris does not
        break up Paris Hilton.
        """
        if not matches:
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
            unsure = name.istitle() and " " not in name and may_open_sentence(whole, start)
            if not unsure and SURE not in spots[key].flags:
                spots[key].flags += SURE
        kept = [replace(spots[key], positions=sorted(at)) for key, at in positions.items() if at]
        return encode_names([*kept, headline] if headline else kept)

    def _matches(
        self, whole: str, folded: str, phrases: list[str]
    ) -> Iterator[tuple[int, int, str]]:
        """Leftmost, longest, whole words, with a capital wherever the user's name has one."""
        found = (
            (phrase, at, at + len(phrase)) for phrase in phrases for at in _places(phrase, folded)
        )
        words = [
            (start, -end, phrase)
            for phrase, start, end in found
            if not whole[start - 1 : start].isalnum() and not whole[end : end + 1].isalnum()
        ]
        reached = 0
        for start, negated_end, phrase in sorted(words):
            written = whole[start:-negated_end]
            fitting = (name for name in self._spellings[phrase] if _fits(name, written))
            if start >= reached and (name := next(fitting, None)):
                reached = -negated_end
                yield start, reached, name


def _places(phrase: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(phrase, at + 1)) >= 0:
        yield at


def _fits(name: str, written: str) -> bool:
    if is_acronym(name):
        return written.isupper()
    return name.islower() or not written.islower()
