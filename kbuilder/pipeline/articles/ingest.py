"""Ingest: read every source to its end, match the rows to known articles, then write in batches.

Nothing is written before all sources are read, so a refused file leaves the store as it was.
Each batch is whole, so running an interrupted ingest again does only what is left.
"""

from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from kbuilder.core.dask_cluster import using_scheduler
from kbuilder.errors import KBuilderError
from kbuilder.options import ReadOptions
from kbuilder.pipeline.articles.known import (
    find_candidates,
    find_tombstones,
    known_as_shared,
    name_articles,
    record_shared,
    retracted_sources,
)
from kbuilder.pipeline.articles.writing import Outcome, write_articles
from kbuilder.pipeline.attention import ingest_attention
from kbuilder.progress import step
from kbuilder.records import IngestReport
from kbuilder.settings import Settings
from kbuilder.sources.articles import check_fields
from kbuilder.sources.finding import Source, Sources, find_sources
from kbuilder.sources.identity.clues import Fingerprint, read_fingerprint
from kbuilder.sources.identity.matching import Known, match_rows
from kbuilder.sources.identity.resemblance import Graveyard, Wording
from kbuilder.sources.identity.sharing import find_shared
from kbuilder.sources.spool import Rejections, Spool
from kbuilder.store.changes import Changes
from kbuilder.store.embedded.files import require_outside_stores
from kbuilder.store.protocol import Store
from kbuilder.store.schema import RETRACTED, UNLINKED


def ingest(
    store: Store, settings: Settings, sources: Sources, options: ReadOptions, *, link: bool = True
) -> IngestReport:
    """Store the articles of files, folders, URLs, "-" for standard input, frames or dicts.

    Without `link`, their names are left for the next build to link.
    """
    _check(options)
    found = list(find_sources(sources, options))
    with ExitStack() as stack:
        stack.enter_context(using_scheduler(settings.scheduler))
        rejections = Rejections()
        if options.rejected:
            rejections.file = stack.enter_context(_created(Path(options.rejected), found, store))
        spool = Spool(stack.enter_context(TemporaryFile()), options, rejections)
        failures = _read(found, spool)
        outcome, skipped = Outcome(), 0
        if rows := sum(spool.sizes):
            stack.enter_context(store.writing())
            articles, shared = _identify(store, spool, options.restore)
            skipped = articles.count(None)
            outcome = write_articles(store, spool, articles, shared)
        if link and store.count(UNLINKED):
            # Imported late, so that a refused file is answered without loading the tagger's code.
            from kbuilder.pipeline.build.links import link_new_articles

            link_new_articles(store, settings)
    counts = ingest_attention(store, options.attention, options) if options.attention else 0
    return IngestReport(
        outcome.new,
        outcome.updated,
        rows - outcome.new - outcome.updated - skipped,
        rejections.count,
        skipped,
        {code: count for code, count in outcome.languages.most_common() if code != "en"},
        rejections.examples,
        failures,
        spool.notes,
        counts,
    )


def _check(options: ReadOptions) -> None:
    check_fields(options.columns)
    if options.attention and not Path(options.attention).exists():
        raise KBuilderError(f"{options.attention} does not exist. Check the path.")
    try:
        "".encode(options.encoding or "utf-8")
    except LookupError:
        raise KBuilderError(
            f"--encoding {options.encoding} is not known. Use a name such as cp1251 or shift_jis."
        ) from None


def _created(path: Path, sources: list[Source], store: Store) -> IO[str]:
    require_outside_stores(path, store.location)
    if path.is_file() and any(s.path and path.samefile(s.path) for s in sources):
        raise KBuilderError(f"--rejected would overwrite the source {path}. Name another file.")
    try:
        if path.is_file() and path.stat().st_nlink > 1:  # its other names keep their content
            path.resolve().unlink()
        return path.open("w", encoding="utf-8")
    except OSError as error:
        raise KBuilderError(f"Cannot write {path}: {error.strerror}.") from None


def _read(sources: list[Source], spool: Spool) -> list[str]:
    """Fill the spool, and return why any sources were left out."""
    failures = []
    with step("Reading articles") as advance:
        for source in sources:
            try:
                spool.add(source, advance)
            except KBuilderError as error:
                if not source.dispensable:
                    raise
                failures.append(str(error))
            except OSError as error:
                raise KBuilderError(
                    f"Reading {source.name} failed: {error.strerror}. "
                    "Check that the temporary folder (TMPDIR) has room for its text."
                ) from None
    if failures and len(failures) == len(sources):
        others = f" The other {len(failures) - 1} failed too." if len(failures) > 1 else ""
        raise KBuilderError(failures[0] + others)
    return list(dict.fromkeys(failures))


def _identify(store: Store, spool: Spool, restore: bool) -> tuple[list[Known | None], set[int]]:
    """Each row's article, with its id, or None if it is retracted; and the shared values."""
    rows, given_ids = [], []
    with step("Matching articles"):
        for draft, published in spool:
            rows.append(
                read_fingerprint(
                    draft.id, draft.url, draft.title, published.day, draft.text, draft.source
                )
            )
            given_ids.append(draft.id)
        remaining = iter(rows)
        files = [list(islice(remaining, size)) for size in spool.sizes]
        shared = known_as_shared(store, rows)
        candidates = find_candidates(store, rows, shared)
        stored = [article.fingerprint for article in candidates]
        shared |= known_as_shared(store, stored)
        if found := find_shared(files, stored, shared):
            record_shared(store, found)
            shared |= found
        tombstones = find_tombstones(store, rows, shared)
        candidates += [Known(gone.fingerprint, gone.id, retracted=True) for gone in tombstones]
        matched = match_rows(files, candidates, shared)
        if tombstones:
            _mark_comebacks(spool, rows, matched, Graveyard(tombstones, shared))
        banned = retracted_sources(store, {article.source for article in matched})
        if restore:
            _lift_tombstones(store, matched, list(banned.values()))
        articles = [
            article if restore or not (article.retracted or article.source in banned) else None
            for article in matched
        ]
        unnamed: dict[Known, str] = {}
        for article, given_id in zip(articles, given_ids, strict=True):
            if article and article.id is None:
                unnamed[article] = unnamed.get(article) or given_id
        name_articles(store, unnamed)
    return articles, shared


def _mark_comebacks(
    spool: Spool, rows: list[Fingerprint], articles: list[Known], graveyard: Graveyard
) -> None:
    """Take a new article for a retracted one if any of its rows resembles that."""
    for (draft, _), row, article in zip(spool, rows, articles, strict=True):
        wording = Wording(draft.title, draft.text, draft.source)
        if article.id is None and (tombstone := graveyard.find(row, wording)):
            article.id, article.retracted = tombstone.id, True


def _lift_tombstones(store: Store, articles: list[Known], of_sources: list[str]) -> None:
    restored = {article for article in articles if article.retracted}
    ids = [*of_sources, *(article.id for article in restored)]
    changes = Changes()
    changes.delete(RETRACTED, RETRACTED.frame({"id": id_} for id_ in ids))
    store.commit(changes)
    for article in restored:
        article.id, article.retracted = None, False
