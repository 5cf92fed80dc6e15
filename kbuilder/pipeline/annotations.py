"""Annotating articles, reading the annotations back, and redoing those of other rules."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

import polars as pl

from kbuilder.core.corpus import Corpus, make_corpus
from kbuilder.core.workers import (
    distributed,
    end_processes,
    in_processes,
    in_turn,
    pieces,
    process_count,
)
from kbuilder.entities.annotating import Annotation, Unread, annotate
from kbuilder.pipeline.history import require_full_build
from kbuilder.pipeline.linked import Linked, StoredLinks
from kbuilder.progress import step
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ANNOTATION, ARTICLE
from kbuilder.text import RULES

TASK_ARTICLES = 100
_WORTH_WORKERS = 4_000_000  # characters to annotate; below this, starting workers costs more
_ARTICLE_COST = 300  # in characters, besides its text

_BATCH = 1_000  # articles

_ARTICLE_COLUMNS = ("id", "title", "published", "published_at", "source", "language", "digest")


def is_worth_workers(articles: float, characters: float) -> bool:
    return characters + _ARTICLE_COST * articles > _WORTH_WORKERS and process_count() > 1


def start_annotating(articles: Sequence[Unread], in_parallel: bool) -> Iterator[Annotation]:
    """Annotations in order. Workers begin at once."""
    local = in_processes if in_parallel else in_turn
    return chain.from_iterable(distributed(annotate, pieces(articles, TASK_ARTICLES), local))


def read_annotations(
    store: Store, columns: Sequence[str], ids: Collection[str] | None = None
) -> Iterator[pl.DataFrame]:
    """The annotations of these articles or of all, as today's rules make them, in batches."""
    where = {} if ids is None else {"id": ids}
    is_whole = store.count(ANNOTATION) >= store.count(ARTICLE)
    missing = set() if is_whole else set(store.read(ARTICLE, ["id"], where)["id"])
    for batch in store.scan(ANNOTATION, list(dict.fromkeys(("id", *columns, "rules"))), where):
        missing.update(batch.filter(pl.col("rules").ne_missing(RULES))["id"])
        if (current := batch.filter(rules=RULES)).height:
            missing.difference_update(() if is_whole else current["id"])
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
        end_processes()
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
