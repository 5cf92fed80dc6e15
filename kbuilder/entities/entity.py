"""What a name can stand for, and the id that it keeps through every change."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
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


# By name key
Lexicon = dict[str, Meaning]


def reading_key(key: str, kind: str) -> str:
    """For a name that has two kinds, the identity of each, and the key of the second's meaning."""
    return f"{kind}:{key}"


def first_id(identity: str) -> str:
    return "n" + hashlib.blake2b(identity.encode(), digest_size=7).hexdigest()


def mint_ids(identities: Iterable[str], taken: Collection[str]) -> dict[str, str]:
    """New ids. An identity's first id may have passed to the entity that it grew into."""
    ids = {}
    for identity in identities:
        ids[identity] = first_id(identity)
        while ids[identity] in taken:
            ids[identity] = first_id(ids[identity])
    return ids


def carry_ids(
    stored: Mapping[str, str], old: pl.DataFrame, new: pl.DataFrame
) -> tuple[dict[str, str], dict[str, str]]:
    """Ids by identity for the `new` mentions, and the successor of each id that was merged away.

    `stored` has the ids by identity of the `old` mentions. An entity lives on in the one that has
    most of its mentions. If its identity is gone, that may be one with an id of its own.
    """
    identities = set(new["identity"].unique())
    ids = {identity: stored[identity] for identity in identities & stored.keys()}
    kept = set(ids.values())
    own = pl.DataFrame(
        list(ids.items()), {"identity": pl.String, "entity": pl.String}, orient="row"
    )
    moved = old.join(new.join(own, on="identity"), on=["article", "entity"], how="anti")
    heirs = (
        moved.select("article", "entity", at=pl.col("positions").list.first())
        .join(
            new.explode("positions"), left_on=["article", "at"], right_on=["article", "positions"]
        )
        .group_by("entity", "identity")
        .len("taken")
        .join(moved.group_by("entity").len("moved"), on="entity")
        .join(old.group_by("entity").len("of"), on="entity")
        .filter(
            pl.col("taken") > pl.col("of") - pl.col("moved"),
            pl.col("taken").sum().over("entity") * 2 > pl.col("moved"),
            # What a user splits off is the new one, however large.
            ~(pl.col("identity").str.starts_with("edit:") & pl.col("entity").is_in(list(kept))),
        )
        .sort("taken", "entity", "identity", descending=[True, False, False])
        .unique("entity", keep="first", maintain_order=True)
    )
    bearers = {entity: identity for identity, entity in ids.items()}
    successors = {}
    for entity, identity in heirs["entity", "identity"].rows():
        if identity not in ids:
            ids[identity] = entity
            ids.pop(bearers.get(entity, ""), None)
        elif entity not in kept:
            successors[entity] = ids[identity]
    return ids | mint_ids(identities - ids.keys(), set(stored.values())), successors
