"""Tantivy, which splits text into stems and tells which documents have them.

A shard is a small index that never changes. It keeps no text, only each document's `key`.
"""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import polars as pl
import tantivy
from tantivy import Filter, Occur, Query, Searcher

EVENT_FIELDS = ("name", "participants", "keywords")
ARTICLE_FIELDS = ("headline", "lead", "text")
VERSION = "2 " + version("tantivy")  # raise the number with any change to what is indexed

_LONGEST_WORD = 80
_WRITER_BYTES = 50_000_000
_ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(Filter.remove_long(_LONGEST_WORD))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder().add_integer_field("key", fast=True)
    for field in (*EVENT_FIELDS, *ARTICLE_FIELDS):
        builder.add_text_field(field, tokenizer_name="stems")
    return builder.build()


_SCHEMA = _schema()


def prepared(text: pl.Expr) -> pl.Expr:
    """With accents joined to their letters, and "U.S." as one word."""
    return text.str.normalize("NFC").str.replace_all(r"(?-u:\b)([A-Za-z])\.", "$1")


def stems(text: str) -> tuple[str, ...]:
    """Of text that is `prepared`.

    >>> stems("Bombings in São Paulo")
    ('bomb', 'in', 'sao', 'paulo')
    """
    return tuple(_ANALYZER.analyze(text))


def write_shard(documents: pl.DataFrame, folder: Path | None) -> Searcher:
    """Index a frame of `key` and fields, in a new folder or else in memory."""
    if folder:
        folder.mkdir()
    index = tantivy.Index(_SCHEMA, str(folder) if folder else None)
    index.config_reader("manual")
    index.register_tokenizer("stems", _ANALYZER)
    writer = index.writer(_WRITER_BYTES, 1)
    for document in documents.write_ndjson().split("\n")[:-1]:
        writer.add_json(document)
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    return index.searcher()


def open_shard(folder: Path) -> Searcher | None:
    """None if it is gone or damaged."""
    try:
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        return index.searcher()
    except (ValueError, OSError):
        return None


def keys_with(shards: Sequence[Searcher], field: str, phrase: Sequence[str]) -> list[int]:
    """The documents that have these stems in a row."""
    if len(phrase) > 1:
        query = Query.phrase_query(_SCHEMA, field, [*phrase])
    else:
        query = Query.term_query(_SCHEMA, field, phrase[0], "basic")
    return [
        key
        for shard in shards
        for key in _keys(shard, query, min(shard.doc_freq(field, stem) for stem in phrase))
    ]


def is_common(shards: Sequence[Searcher], field: str, stem: str) -> bool:
    """Whether most documents have it, so that `keys_without` is the shorter list."""
    return sum(2 * shard.doc_freq(field, stem) - shard.num_docs for shard in shards) > 0


def keys_without(shards: Sequence[Searcher], field: str, stem: str) -> list[int]:
    having = Query.term_query(_SCHEMA, field, stem, "basic")
    query = Query.boolean_query([(Occur.Must, Query.all_query()), (Occur.MustNot, having)])
    return [
        key
        for shard in shards
        for key in _keys(shard, query, shard.num_docs - shard.doc_freq(field, stem))
    ]


def keys_near(shards: Sequence[Searcher], field: str, stem: str, slips: int) -> list[int]:
    """The documents with a stem that differs from this one by up to that many letters."""
    query = Query.fuzzy_term_query(_SCHEMA, field, stem, slips)
    return [key for shard in shards for key in _keys(shard, query, shard.num_docs)]


def _keys(shard: Searcher, query: Query, most: int) -> list[int]:
    hits = shard.search(query, most, count=False, order_by_field="key").hits if most else []
    return [key for key, _ in hits]
