"""What linking remembers between runs: verdicts, merged entities' ids and outlets' places."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice

import polars as pl

from kbuilder.entities.entity import first_id
from kbuilder.entities.kinds import Tag
from kbuilder.entities.linker.outlets import USAGE, outlet_of
from kbuilder.entities.places import GEONAMES_IRI, places
from kbuilder.entities.tagger.model import Context, Tagger, Verdict
from kbuilder.progress import step
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import FORMER_ENTITY, OUTLET_PLACE, VERDICT

_CHUNK = 2_000


def remembering(
    store: Store, tagger: Tagger, keep: Callable[[pl.DataFrame], None], asked: set[str]
) -> Tag:
    """A way to tag that looks in the store first, and gives new VERDICT rows to `keep`.

    The id of every verdict that it gives is added to `asked`.
    """

    def tag(contexts: Sequence[Context]) -> list[Verdict]:
        ids = [verdict_id(tagger, context) for context in contexts]
        asked.update(ids)
        known: dict[str, Verdict] = dict(store.read(VERDICT, where={"id": ids}).rows())
        new = {id_: context for id_, context in zip(ids, contexts, strict=True) if id_ not in known}
        if new:
            with step("Tagging names", len(new)) as advance:
                tagged = zip(new, tagger.tag(list(new.values())), strict=True)
                while chunk := dict(islice(tagged, _CHUNK)):
                    keep(VERDICT.frame({"id": id_, "percentages": v} for id_, v in chunk.items()))
                    known |= chunk
                    advance(len(chunk))
        return [known[id_] for id_ in ids]

    return tag


def verdict_id(tagger: Tagger, context: Context) -> str:
    text = "\n".join((tagger.digest, *context))
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()


def former_ids(store: Store, identities: Collection[str]) -> dict[str, str]:
    """The id that each of these identities had before it was merged, if it was."""
    ids = dict(store.read(FORMER_ENTITY, ["first_id", "id"]).rows())
    hashes = {identity: first_id(identity) for identity in identities} if ids else {}
    return {identity: ids[hashed] for identity, hashed in hashes.items() if hashed in ids}


def stage_former_ids(
    store: Store,
    changes: Changes,
    old_ids: Mapping[str, str],
    new_ids: Mapping[str, str],
    successors: Mapping[str, str],
) -> None:
    """Make each merged id lead to the survivor. Both the old ids and the new are by identity."""
    stored, current = store.read(FORMER_ENTITY), list(new_ids.values())
    ended = FORMER_ENTITY.frame(
        {"id": id_, "successor": id_, "first_id": first_id(identity)}
        for identity, id_ in old_ids.items()
        if id_ in successors
    )
    rows = pl.concat([stored, ended]).with_columns(pl.col("successor").replace(successors))
    leading = rows.filter(pl.col("successor").is_in(current), ~pl.col("id").is_in(current))
    changes.replace(FORMER_ENTITY, stored, leading)


def stored_usage(store: Store, sources: Iterable[str]) -> pl.DataFrame:
    rows = store.read(OUTLET_PLACE, list(USAGE), {"outlet": set(map(outlet_of, sources))})
    rows = rows.with_columns(place=places().numbered(rows["place"].to_numpy()))
    return rows.filter(pl.col("place") >= 0)


def usage_rows(usage: pl.DataFrame, entities: pl.DataFrame) -> pl.DataFrame:
    """Only of places that are among these entities, so that a row goes when its entity does."""
    rows = usage.with_columns(place=places().numbers[usage["place"].to_numpy()])
    rows = rows.filter(pl.col("place").is_in(geonames_ids(entities)))
    return OUTLET_PLACE.conform(rows.with_columns(id=pl.format("{} {}", "outlet", "place")))


def geonames_ids(entities: pl.DataFrame) -> list[int]:
    numbers = entities["same_as"].explode().str.extract(GEONAMES_IRI).drop_nulls()
    return numbers.cast(pl.Int64).to_list()
