"""What a name can stand for: one by one, and in frames."""

import hashlib
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple, get_args

import polars as pl

from kbuilder.records import Kind

KINDS: tuple[str, ...] = get_args(Kind)
PERSON, ORGANISATION, PLACE, OTHER = KINDS
UNJUDGED = ""  # the kind of a name that is an entity only if the linker links it


class Entity(NamedTuple):
    identity: str  # its main name's key, or a prefixed id such as geonames:2988507
    name: str
    kind: str
    same_as: tuple[str, ...] = ()
    listed: bool = False


class Reach(IntEnum):
    """Where a name is believed. Words like Apple and Bush need their capital to mean something."""

    MID_SENTENCE = 0
    SENTENCE_START = 1
    HEADLINES = 2


class Meaning(NamedTuple):
    entity: Entity | None
    reach: int = Reach.MID_SENTENCE


Meanings = dict[str, Meaning]  # by name key

# In these frames, `same_as` has its IRIs between spaces.
ENTITY_COLUMNS = ["identity", "name", "kind", "same_as"]
LEXICON = {**dict.fromkeys(("key", *ENTITY_COLUMNS), pl.String()), "reach": pl.Int8()}
LISTED_PREFIX = "listed:"  # of an identity


def reading_key(key: str, kind: str) -> str:
    """For a name that has two kinds, the identity of each, and the key of the second's meaning."""
    return f"{kind}:{key}"


def first_id(identity: str) -> str:
    return "n" + hashlib.blake2b(identity.encode(), digest_size=7).hexdigest()


def as_entities(rows: pl.DataFrame) -> list[Entity | None]:
    return [
        identity
        and Entity(identity, name, kind, tuple(iris.split()), identity.startswith(LISTED_PREFIX))
        for identity, name, kind, iris in rows[ENTITY_COLUMNS].rows()
    ]


def as_frame(entities: Iterable[Entity | None]) -> pl.DataFrame:
    rows = [(*one[:3], " ".join(one.same_as)) if one else (None,) * 4 for one in entities]
    return pl.DataFrame(rows, dict.fromkeys(ENTITY_COLUMNS, pl.String), orient="row")


def as_meanings(lexicon: pl.DataFrame) -> Meanings:
    meanings = map(Meaning, as_entities(lexicon), lexicon["reach"])
    return dict(zip(lexicon["key"], meanings, strict=True))


def as_lexicon(meanings: Meanings) -> pl.DataFrame:
    return as_frame(one.entity for one in meanings.values()).select(
        pl.Series("key", list(meanings), pl.String),
        pl.all(),
        pl.Series("reach", [int(one.reach) for one in meanings.values()], pl.Int8),
    )
