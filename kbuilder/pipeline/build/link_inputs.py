"""Stored articles as the linker takes them, in batches."""

from collections.abc import Iterator

import polars as pl

from kbuilder.entities.listed import Lists
from kbuilder.entities.overrides import Overrides
from kbuilder.entities.phrases import PhraseFinder
from kbuilder.entities.spot_tables import without_lone_words
from kbuilder.pipeline.annotations import read_annotations
from kbuilder.store import Store
from kbuilder.store.schema import ARTICLE

_ARTICLES_AT_ONCE = 500
_BATCH_BYTES, _BATCH_ARTICLES = 4_000_000, 10_000  # a batch ends at either


def articles_to_link(store: Store, ids: list[str] | None) -> pl.DataFrame:
    """These or all, in the order of their days."""
    columns = ("id", "source", "published", "language", "digest")
    articles = store.read(ARTICLE, columns, None if ids is None else {"id": ids})
    return articles.fill_null("").sort("published", maintain_order=True)


def with_names(store: Store, articles: pl.DataFrame, *more: str) -> pl.DataFrame:
    """Some of `articles_to_link` with their `names`, and with `more` annotations."""
    empty = pl.DataFrame(schema=dict.fromkeys(("id", "names", *more), pl.String))
    annotations = read_annotations(store, empty.columns, articles["id"].to_list())
    found = articles.join(pl.concat([empty, *annotations]), on="id").fill_null("")
    if len(rows := (found["language"] == "de").arg_true()):
        trusted = [without_lone_words(encoded) for encoded in found["names"].gather(rows)]
        found = found.with_columns(found["names"].scatter(rows, trusted))
    return found.drop("language", "digest")


def batches_to_link(
    store: Store, articles: pl.DataFrame, overrides: Overrides, lists: Lists | None
) -> Iterator[pl.DataFrame]:
    phrases = pl.Series(list(overrides.phrases()), dtype=pl.String)
    phrases = pl.concat([phrases, lists.names["spelling"].drop_nulls()]) if lists else phrases
    finder = PhraseFinder(phrases) if len(phrases) else None
    held: list[pl.DataFrame] = []
    for some in articles.iter_slices(_ARTICLES_AT_ONCE) if articles.height else [articles]:
        size = sum(one["names"].estimated_size() for one in held)
        if size >= _BATCH_BYTES or sum(map(len, held)) >= _BATCH_ARTICLES:
            yield _with_phrases(store, pl.concat(held), finder)
            held.clear()
        held.append(with_names(store, some, *["words"] * bool(lists)))
    yield _with_phrases(store, pl.concat(held), finder)


def _with_phrases(
    store: Store, articles: pl.DataFrame, finder: PhraseFinder | None
) -> pl.DataFrame:
    if not finder or articles.is_empty():
        return articles.with_columns(phrases=pl.lit(""))
    texts = store.read(ARTICLE, ("id", "title", "text"), {"id": articles["id"].to_list()})
    texts = articles.join(texts.fill_null(""), on="id", maintain_order="left")
    return articles.with_columns(phrases=finder.find(texts))
