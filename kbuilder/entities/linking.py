"""Linking: from the names spotted in articles to entities and their mentions.

A census finds the names that matter, the lexicon says what each usually stands for, each article
resolves its own names, the linker chooses among the places and listed entities that have them, and
the user's edits have the last word.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from kbuilder.entities.census import take_census
from kbuilder.entities.entity import ORGANISATION, PLACE, Lexicon, reading_key
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.headlines import phrases_in
from kbuilder.entities.kinds import Tag
from kbuilder.entities.lexicon import make_lexicon
from kbuilder.entities.linker.entries import choose_entries, find_entries, keys_by_entity
from kbuilder.entities.linker.names import Reader
from kbuilder.entities.linker.outcome import Outcome, gather
from kbuilder.entities.linker.outlets import outlet_of, summed
from kbuilder.entities.linker.rounds import locate
from kbuilder.entities.listed import Lists
from kbuilder.entities.overrides import Overrides
from kbuilder.entities.spotting import (
    CAPITALS,
    PLACED,
    SPORTING,
    TITLED,
    Spot,
    decode_names,
    encode_names,
    guess_names,
)
from kbuilder.entities.tagger.model import Context
from kbuilder.system import release_freed_memory
from kbuilder.text.english import PARTICLES
from kbuilder.text.folding import name_key

MAX_VARIANTS = 30
_FEW_NAMES = 8
_BATCH = 3_000  # articles


class Settled(NamedTuple):
    """What the articles that were linked before have shown."""

    meanings: Callable[[set[str]], Lexicon]  # of these keys
    usage: pl.DataFrame  # of the outlets


class Links(NamedTuple):
    lexicon: Lexicon  # before the linker, lists and edits
    usage: pl.DataFrame  # of the outlets
    outcome: Outcome


def link_names(
    articles: pl.DataFrame,
    common: Collection[str],
    tag: Tag,
    overrides: Overrides,
    corpus_size: int,
    lists: Lists | None = None,
    settled: Settled | None = None,
) -> Links:
    """Link a frame[id, source, names, phrases]. Lists also need `published` and `words`."""
    guessed = with_guesses(articles["names"])
    keys = keys_in(guessed) | keys_in(articles["phrases"]) if lists or settled else set()
    known = settled.meanings(keys | overrides.keys()) if settled else {}
    wanted = overrides.keys() | known.keys() | (lists.without_kind(keys) if lists else set())
    lexicon = make_lexicon(take_census(guessed, wanted, corpus_size), known, common, tag)
    del guessed
    release_freed_memory()

    listed = lists.meanings(keys, lexicon) if lists else {}
    reader = Reader(overrides.prepare(lexicon | listed), common)
    batches = [
        reader.read(articles.slice(first, _BATCH), first)
        for first in range(0, articles.height or 1, _BATCH)
    ]
    outlets = np.array(list(map(outlet_of, articles["source"])), np.int64)
    earlier = settled.usage if settled else summed([])
    located, usage = locate([batch.names for batch in batches], outlets, earlier)
    listing = None
    if lists:
        other_keys = keys_by_entity(lexicon, reader.entities)
        listing = choose_entries(*find_entries(batches, located, other_keys, lists, articles))
    outcome = gather(articles["id"], list(reader.entities), batches, located, listing)
    if not settled:
        lexicon |= overrides.heirs_among(outcome.heirs, lexicon)
    overrides.prepare(lexicon)
    return Links(lexicon, usage, outcome.edited(overrides))


def contexts_in(articles: pl.Series) -> set[Context]:
    """All that linking may show the tagger of these articles' encoded names."""
    spots = (spot for names in with_guesses(articles) for spot in decode_names(names))
    return {Context(spot.before, spot.name, spot.after) for spot in spots}


def without_lone_words(encoded: str) -> str:
    """The names that can be trusted in a language that gives every noun a capital."""

    def is_trusted(spot: Spot) -> bool:
        is_place = gazetteer().is_anchor(spot.key)
        is_surname = spot.longer and PARTICLES.isdisjoint(spot.longer.split())  # Rat der Stadt
        is_lone = spot.name.isalpha() and spot.name.istitle() and not is_surname
        return is_place or not is_lone or TITLED in spot.flags

    return encode_names(filter(is_trusted, decode_names(encoded)))


def listed_variants(name: str, spellings: Collection[str]) -> list[str]:
    """An entity's other spellings, without those that only shout, and no more than MAX_VARIANTS."""
    quiet = {text.upper() for text in (name, *spellings) if not text.isupper() and len(text) > 4}
    shortest_first = sorted(set(spellings) - quiet - {name}, key=lambda text: (len(text), text))
    return shortest_first[:MAX_VARIANTS]


def with_guesses(articles: pl.Series) -> pl.Series:
    """For the census, guess at the names in each capitalised headline whose text shows few."""
    is_capitalised = articles.str.contains(f"\t0\t{CAPITALS}\t", literal=True)
    is_short = articles.str.count_matches("\n", literal=True) < _FEW_NAMES
    if not len(rows := (is_capitalised & is_short).arg_true()):
        return articles
    return articles.clone().scatter(rows, list(map(_guessed, articles.gather(rows))))


def _guessed(encoded: str) -> str:
    *spots, headline = decode_names(encoded)
    by_key = {spot.key: spot for spot in (*guess_names(headline.name), *spots)}
    return encode_names([*by_key.values(), headline])


def keys_in(articles: pl.Series) -> set[str]:
    keys = set()
    for spot in (spot for encoded in articles for spot in decode_names(encoded)):
        if spot.flags == CAPITALS:
            keys |= {name_key(phrase) for _, phrase in phrases_in(spot.name)}
        if PLACED in spot.flags or SPORTING in spot.flags or spot.within:
            keys |= {reading_key(spot.key, kind) for kind in (ORGANISATION, PLACE)}
        keys.add(spot.key)
    return keys - {""}
