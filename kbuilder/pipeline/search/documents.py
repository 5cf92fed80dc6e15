"""What of a store is searched: its events and their reports, unless they are hidden."""

from collections.abc import Collection

import polars as pl

from kbuilder.core.workers import pieces
from kbuilder.pipeline.event_graph import events_of, with_parts, with_wholes
from kbuilder.search.engine import EVENT_FIELDS, VERSION, prepared
from kbuilder.store import Store
from kbuilder.store.protocol import AtLeast, Where
from kbuilder.store.schema import (
    ARTICLE,
    ENTITY,
    EVENT,
    EVENT_TYPE,
    HAS_TYPE,
    PARTICIPATED_IN,
    REPORTS,
    SUB_EVENT_OF,
)
from kbuilder.store.table import TEXT, TEXTS
from kbuilder.store.trail import Changed

_MAIN_INVOLVEMENT = 0.3
_LEAD_CHARACTERS = 300
_EVENTS_AT_ONCE = 20_000
_FIELDS = pl.Struct({"name": TEXT, "participants": TEXTS, "keywords": TEXTS})


def changed_stories(store: Store, changed: Changed) -> set[str]:
    """The events whose documents may differ, with the rest of their stories."""
    events = changed.ids(EVENT, EVENT, REPORTS, PARTICIPATED_IN, HAS_TYPE, SUB_EVENT_OF)
    main: Where = {"entity": changed.ids(ENTITY, ENTITY), "involvement": AtLeast(_MAIN_INVOLVEMENT)}
    events.update(store.read(PARTICIPATED_IN, ["event"], main)["event"])
    events.update(events_of(store, changed.ids(ARTICLE, ARTICLE)))
    return with_parts(store, with_wholes(store, events))


def wanted_rows(store: Store, stories: Collection[str] | None = None) -> pl.DataFrame:
    """Rows of the catalogue for all that is searched, or for some whole stories.

    A store without files is a past or partial state, of which only events are searched.
    """
    rows = _event_rows(store, stories)
    if store.search_files is not None:
        rows = pl.concat([rows, _article_rows(store, rows["id"], stories)], how="diagonal")
    return rows.with_columns(is_live=True)


def event_documents(store: Store, rows: pl.DataFrame) -> pl.DataFrame:
    """The fields to index for rows of the catalogue, which may have them already."""
    if rows["fields"].has_nulls():
        rows = _with_fields(store, rows["id"].to_list()).join(rows.select("id", "key"), "id")
        return rows.select("key", *EVENT_FIELDS)
    return rows.select("key", pl.col("fields").str.json_decode(_FIELDS).struct.unnest())


def _article_rows(store: Store, shown: pl.Series, stories: Collection[str] | None) -> pl.DataFrame:
    """Rows of the catalogue for the reports of the events that are `shown`."""
    reports = store.read(REPORTS, ("article", "event"), _among("event", stories))
    reports = reports.filter(pl.col("event").is_in(shown.implode()))
    some = None if stories is None else reports["article"].to_list()
    articles = store.read(ARTICLE, ("id", "published", "digest"), _among("id", some))
    return articles.join(reports, left_on="id", right_on="article").select(
        "id", within="event", start_date="published", key=_key(pl.col("digest")), is_event=False
    )


def article_documents(store: Store, rows: pl.DataFrame) -> pl.DataFrame:
    """The fields to index for rows of the catalogue."""
    articles = store.read(ARTICLE, ("id", "title", "text"), {"id": rows["id"].to_list()})
    fields = articles.join(rows.select("id", "key"), "id").select(
        "key", headline=prepared(pl.col("title")), text=prepared(pl.col("text"))
    )
    lead = pl.col("text").str.head(_LEAD_CHARACTERS).str.replace(r"\w+$", "")  # no half word
    return fields.with_columns(lead=lead)


def _event_rows(store: Store, stories: Collection[str] | None) -> pl.DataFrame:
    """Their `fields` are one text of JSON, which takes least memory."""
    batches: list[Collection[str] | None] = [stories]
    if (store.count(EVENT) if stories is None else len(stories)) > _EVENTS_AT_ONCE:
        ids = store.read(EVENT, ["id"])["id"].to_list() if stories is None else sorted(stories)
        batches = [some for (some,) in pieces(ids, _EVENTS_AT_ONCE)]
    content = [pl.col(field).list.join("\n") for field in ("participants", "keywords")]
    packed = {
        "key": _key(pl.col("name"), *content),
        "fields": pl.struct(EVENT_FIELDS).struct.json_encode(),
    }
    events = pl.concat(
        _with_fields(store, some).with_columns(**packed).drop(EVENT_FIELDS) for some in batches
    )
    events = events.join(_wholes(store, events["id"], stories), "id", "left")
    has_parts = pl.col("id").is_in(events["within"].drop_nulls().implode())
    return events.with_columns(is_event=True, has_parts=has_parts)


def _with_fields(store: Store, ids: Collection[str] | None) -> pl.DataFrame:
    columns = ("id", "name", "keywords", "start_date", "end_date")
    events = store.read(EVENT, columns, {"hidden": [False], **_among("id", ids)})
    main = {"involvement": AtLeast(_MAIN_INVOLVEMENT), **_among("event", ids)}
    roles = store.read(PARTICIPATED_IN, ("entity", "event"), main)
    entities = store.read(ENTITY, ("id", "name", "variants"), {"id": set(roles["entity"])})
    names = entities.select(entity="id", words=pl.concat_list("name", "variants"))
    types = store.read(HAS_TYPE, ("event", "type"), {"asserted": [True], **_among("event", ids)})
    lemmas = store.read(EVENT_TYPE, ("id", "lemmas")).select(type="id", words="lemmas")
    keywords = events.select(event="id", words="keywords")
    fields = {
        "participants": roles.join(names, "entity"),
        "keywords": pl.concat([keywords, types.join(lemmas, "type").drop("type")]),
    }
    events = events.drop("keywords").with_columns(prepared(pl.col("name").fill_null("")))
    for field, rows in fields.items():
        words = rows.explode("words").select(prepared(pl.col("words")), id="event").drop_nulls()
        listed = words.unique().sort("words").group_by("id").agg(pl.col("words").alias(field))
        events = events.join(listed, "id", "left").with_columns(pl.col(field).fill_null([]))
    return events


def _among(column: str, ids: Collection[str] | None) -> Where:
    return {} if ids is None else {column: ids}


def _wholes(store: Store, shown: pl.Series, stories: Collection[str] | None) -> pl.DataFrame:
    """Frame[id, within]: the nearest story above each part that is not hidden."""
    nesting = store.read(SUB_EVENT_OF, ("part", "whole"), _among("part", stories))
    above, public = dict(nesting.rows()), set(shown)
    rows = []
    for part, whole in above.items():
        passed = set()  # so that it ends even on the cycle of a damaged store
        while whole and whole not in public and whole not in passed:
            passed.add(whole)
            whole = above.get(whole)
        rows.append((part, whole))
    return pl.DataFrame(rows, {"id": pl.String, "within": pl.String}, orient="row")


def _key(*content: pl.Expr) -> pl.Expr:
    """It changes with the content. If a new Polars hashes otherwise, all is indexed again."""
    parts = pl.concat_str(pl.lit(VERSION), "id", *content, separator="\0", ignore_nulls=True)
    return parts.hash().reinterpret(signed=True)
