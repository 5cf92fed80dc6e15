"""What linking remembers between runs: verdicts, meanings, merged ids and outlets' places."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice

import polars as pl

from kbuilder.core.frames import among, mapped
from kbuilder.core.workers import pieces
from kbuilder.entities.entity import LEXICON, first_id
from kbuilder.entities.kinds import Tag
from kbuilder.entities.linker.outlets import USAGE, outlet_of
from kbuilder.entities.places import GEONAMES_IRI, places
from kbuilder.entities.tagger.model import Context, Tagger, Verdict
from kbuilder.progress import step
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import FORMER_ENTITY, MEANING, OUTLET_PLACE, VERDICT

_CHUNK = 2_000  # verdicts
_KEYS_AT_ONCE = 50_000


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


def stored_meanings(store: Store, keys: pl.Series | None = None) -> pl.DataFrame:
    """The lexicon of these keys, or all of it."""
    rows = store.read(MEANING, where=None if keys is None else {"id": keys.unique().to_list()})
    same_as = pl.when(pl.col("identity").is_not_null()).then(pl.col("same_as").list.join(" "))
    return rows.with_columns(same_as, key="id").select(*LEXICON).cast(pl.Schema(LEXICON))


def meaning_rows(lexicon: pl.DataFrame) -> pl.DataFrame:
    return MEANING.conform(lexicon.with_columns(listed_iris(), id="key"))


def listed_iris() -> pl.Expr:
    """`same_as`, as it is stored."""
    return pl.col("same_as").fill_null("").str.extract_all("[^ ]+")


def former_ids(store: Store, identities: pl.Series) -> pl.DataFrame:
    """Frame[identity, id] of those that had an id before they were merged."""
    found = [pl.DataFrame(schema={"identity": pl.String, "id": pl.String})]
    for (some,) in pieces(identities, _KEYS_AT_ONCE) if store.count(FORMER_ENTITY) else ():
        asked = pl.DataFrame({"identity": some, "first_id": mapped(some, first_id, pl.String)})
        rows = store.read(
            FORMER_ENTITY, ["first_id", "id"], {"first_id": asked["first_id"].to_list()}
        )
        found.append(
            asked.join(rows.unique("first_id", keep="last"), on="first_id").drop("first_id")
        )
    return pl.concat(found)


def stage_former_ids(
    store: Store,
    changes: Changes,
    old_ids: pl.DataFrame,
    current: pl.Series,
    successors: Mapping[str, str],
) -> None:
    """Make each merged id lead to the survivor. `old_ids` is a frame[identity, id]."""
    stored = store.read(FORMER_ENTITY)
    ended = FORMER_ENTITY.frame(
        {"id": id_, "successor": id_, "first_id": first_id(identity)}
        for identity, id_ in old_ids.filter(among(pl.col("id"), successors)).rows()
    )
    rows = pl.concat([stored, ended]).with_columns(pl.col("successor").replace(successors))
    leading = rows.filter(among(pl.col("successor"), current), ~among(pl.col("id"), current))
    changes.replace(FORMER_ENTITY, stored, leading)


def stored_usage(store: Store, sources: Iterable[str]) -> pl.DataFrame:
    rows = store.read(OUTLET_PLACE, list(USAGE), {"outlet": set(map(outlet_of, sources))})
    rows = rows.with_columns(place=places().numbered(rows["place"].to_numpy()))
    return rows.filter(pl.col("place") >= 0)


def usage_rows(usage: pl.DataFrame, entities: pl.DataFrame) -> pl.DataFrame:
    """Only of places among these rows of ENTITY, so that a row goes when its entity does."""
    rows = usage.with_columns(place=places().numbers[usage["place"].to_numpy()])
    rows = rows.filter(pl.col("place").is_in(geonames_ids(entities)))
    return OUTLET_PLACE.conform(rows.with_columns(id=pl.format("{} {}", "outlet", "place")))


def geonames_ids(entities: pl.DataFrame) -> list[int]:
    numbers = entities["same_as"].explode().str.extract(GEONAMES_IRI).drop_nulls()
    return numbers.cast(pl.Int64).to_list()
