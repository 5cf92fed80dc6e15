"""Linking: from the names spotted in articles to entities and their mentions.

A census finds the names that matter, the lexicon says what each usually means, each article then
resolves its own names, and the user's lists and edits have the last word.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

import polars as pl

from kbuilder.entities.census import take_census
from kbuilder.entities.entity import ORGANISATION, PERSON, PLACE, Entity, Lexicon, reading_key
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.headlines import phrases_in
from kbuilder.entities.kinds import Tag
from kbuilder.entities.known_names import is_adjective
from kbuilder.entities.lexicon import make_lexicon
from kbuilder.entities.mentions import resolve_names
from kbuilder.entities.overrides import Overrides
from kbuilder.entities.spotting import (
    CAPITALS,
    PLACED,
    SPORTING,
    SURE,
    TITLED,
    Spot,
    decode_names,
    encode_names,
    guess_names,
)
from kbuilder.entities.tagger.model import Context
from kbuilder.text.english import GENERIC, PARTICLES
from kbuilder.text.folding import name_key

MAX_VARIANTS = 30
_MENTIONS = {"article": pl.String(), "identity": pl.String(), "positions": pl.List(pl.Int64)}
_FEW_NAMES = 8
_BATCH = 100_000


class Links(NamedTuple):
    lexicon: Lexicon  # before lists and edits
    entities: dict[str, Entity]  # by identity
    variants: dict[str, set[str]]  # by identity
    mentions: pl.DataFrame  # article, identity, positions


def link_names(
    names: pl.DataFrame,
    common: Collection[str],
    tag: Tag,
    overrides: Overrides,
    corpus_size: int,
    look_up: Callable[[set[str]], Lexicon] | None = None,
) -> Links:
    """Link a frame[id, names] of articles. `look_up` gives meanings that are already settled."""
    articles = with_guesses(names["names"])
    settled = look_up(keys_in(articles) | overrides.keys()) if look_up else {}
    census = take_census(articles, overrides.keys() | settled.keys(), corpus_size)
    lexicon = make_lexicon(census, settled, common, tag)
    del articles, census
    meanings = overrides.prepare(lexicon)
    entities: dict[str, Entity] = {}
    variants: dict[str, set[str]] = defaultdict(set)
    batches, rows = [], []
    for article, encoded in names.iter_rows():
        positions: dict[str, list[int]] = {}
        for spot, resolved in resolve_names(decode_names(encoded), meanings):
            if not (entity := overrides.final(article, spot.key, resolved)):
                continue
            identity = entity.identity
            # Edits may describe one entity differently; the order of articles must not decide.
            if (other := entities.setdefault(identity, entity)) is not entity:
                entities[identity] = min(entity, other)
            at = positions.get(identity)
            positions[identity] = sorted({*at, *spot.positions}) if at else spot.positions
            if spot.name not in variants[identity] and _is_a_name(spot, entity, common):
                variants[identity].add(spot.name)
        rows += [(article, identity, at) for identity, at in positions.items()]
        if len(rows) > _BATCH:
            batches.append(_frame(rows))
            rows = []
    return Links(lexicon, entities, variants, pl.concat([*batches, _frame(rows)]))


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


def _frame(rows: list[tuple[str, str, list[int]]]) -> pl.DataFrame:
    """Polars builds a list column far faster from text than from Python's lists."""
    as_text = [(article, identity, repr(at)) for article, identity, at in rows]
    frame = pl.DataFrame(as_text, dict.fromkeys(_MENTIONS, pl.String), orient="row")
    return frame.with_columns(pl.col("positions").str.json_decode(_MENTIONS["positions"]))


def _is_a_name(spot: Spot, entity: Entity, common: Collection[str]) -> bool:
    """Whether a way to refer to an entity is also a name of it, unlike French, Court or Joe."""
    if spot.key in GENERIC or is_adjective(spot.key):
        return False
    if SURE not in spot.flags and " " in spot.key and spot.key.partition(" ")[0] in common:
        return False
    described = spot.name.endswith(f" {entity.name}")
    return entity.kind != PERSON or not (described or spot.longer.startswith(f"{spot.key} "))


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
    return keys
