"""Annotations that are missing, or that another version of the rules made."""

from collections.abc import Collection, Iterator, Sequence

import polars as pl

from kbuilder.annotate import RULES
from kbuilder.pipeline.articles.annotation import Unread, start_annotating
from kbuilder.pipeline.staleness import require_full_build
from kbuilder.progress import stage
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.articles import ANNOTATION, ARTICLE

_BATCH = 1_000  # articles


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
        with stage("Annotating again by the current rules", len(stale)) as advance:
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
