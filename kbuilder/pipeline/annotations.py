"""Annotating articles, reading the annotations back, and redoing those of other rules."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from itertools import chain
from typing import Any, NamedTuple

import polars as pl

from kbuilder.core.corpus import Corpus, make_corpus
from kbuilder.core.workers import distributed, in_processes, in_turn, pieces
from kbuilder.entities.spotting import spot_names
from kbuilder.pipeline.history import require_full_build
from kbuilder.pipeline.linked import Linked, StoredLinks
from kbuilder.progress import step
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ANNOTATION, ARTICLE
from kbuilder.text import RULES
from kbuilder.text.dates.cues import read_dates
from kbuilder.text.language import detect_language
from kbuilder.text.lead import read_lead
from kbuilder.text.words import read_words

_TASK_ARTICLES = 100

_BATCH = 1_000  # articles

_ARTICLE_COLUMNS = ("id", "title", "published", "published_at", "source", "language", "digest")


class Unread(NamedTuple):
    title: str
    text: str
    published: date
    source: str
    declared_language: str


def annotate(batch: Sequence[Unread]) -> list[dict[str, Any]]:
    """Each article's language and Annotation columns. It depends on nothing but its argument."""
    return [
        {
            "language": detect_language(title, text, declared),
            "lead": read_lead(text),
            "words": read_words(title, text),
            "names": spot_names(title, text, source),
            "dates": read_dates(title, text, published),
            "rules": RULES,
        }
        for title, text, published, source, declared in batch
    ]


def start_annotating(articles: Sequence[Unread], in_parallel: bool) -> Iterator[dict[str, Any]]:
    """Annotations in order. Workers begin at once."""
    local = in_processes if in_parallel else in_turn
    return chain.from_iterable(distributed(annotate, pieces(articles, _TASK_ARTICLES), local))


def read_annotations(
    store: Store, columns: Sequence[str], ids: Collection[str] | None = None
) -> Iterator[pl.DataFrame]:
    """The annotations of these articles or of all, as today's rules make them, in batches."""
    where = {} if ids is None else {"id": ids}
    missing = set(store.read(ARTICLE, ["id"], where)["id"])
    for batch in store.scan(ANNOTATION, (*columns, "rules"), where):
        if (current := batch.filter(rules=RULES)).height:
            missing.difference_update(current["id"])
            yield current.select(columns)
    for batch in _annotated(store, sorted(missing)):
        yield batch.select(columns)


def has_stale_annotations(store: Store, recent: Collection[str]) -> bool:
    """A quick test, which trusts the last full build for all but the `recent` articles."""
    rules = store.read(ANNOTATION, ["rules"], {"id": recent})["rules"]
    return store.count(ANNOTATION) < store.count(ARTICLE) or rules.ne_missing(RULES).any()


def annotate_again(store: Store) -> int:
    """Redo them, and return how many. Each batch is a commit, so an interruption loses little."""
    current = store.read(ANNOTATION, ["id"], {"rules": [RULES]})
    stale = store.read(ARTICLE, ["id"]).join(current, on="id", how="anti")["id"].sort().to_list()
    if stale:
        with step("Annotating again by the current rules", len(stale)) as advance:
            for batch in _annotated(store, stale):
                changes = Changes()
                changes.put(ANNOTATION, batch)
                require_full_build(changes, "articles were annotated again")
                store.commit(changes)
                advance(batch.height)
    return len(stale)


def _annotated(store: Store, ids: Sequence[str]) -> Iterator[pl.DataFrame]:
    columns = ("id", "title", "text", "published", "source", "language")
    for start in range(0, len(ids), _BATCH):
        articles = store.read(ARTICLE, columns, {"id": ids[start : start + _BATCH]})
        unread = list(map(Unread._make, articles.drop("id").fill_null("").rows()))
        annotations = start_annotating(unread, in_parallel=len(ids) > _BATCH)
        yield ANNOTATION.frame(annotations).with_columns(articles["id"])


def load_corpus(
    store: Store,
    ids: Collection[str] | None = None,
    linked: Linked | None = None,
) -> Corpus:
    """The corpus of these articles, or of all. There must be at least one.

    `linked` has the entities and mentions, if they are not the stored ones.
    """
    by_id = None if ids is None else {"id": ids}
    articles = store.read(ARTICLE, _ARTICLE_COLUMNS, by_id)
    return make_corpus(
        articles,
        read_annotations(store, ("id", "lead", "words", "dates"), ids),
        *(linked or StoredLinks(store)).of(articles["id"].to_list()),
    )


def read_texts(store: Store, corpus: Corpus) -> Iterator[pl.DataFrame]:
    """Each `article`, as a row of the corpus, with its title and `text` as positions count them."""
    rows = corpus.articles.select("id", "title", article=pl.int_range(pl.len()))
    where = {} if len(corpus) == store.count(ARTICLE) else {"id": rows["id"].to_list()}
    for batch in store.scan(ARTICLE, ("id", "text"), where):
        whole = pl.format("{}\n{}", "title", pl.col("text").fill_null(""))
        yield batch.join(rows, on="id").select("article", text=whole)
