"""What a name can stand for."""

from enum import IntEnum
from typing import NamedTuple

PERSON, ORGANISATION, PLACE, OTHER = KINDS = ("person", "organisation", "place", "other")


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


# By name key
Lexicon = dict[str, Meaning]
