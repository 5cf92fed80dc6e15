"""Ingest: read every source to its end, match the rows to known articles, then write in batches.

Nothing is written before all sources are read, so a refused file leaves the store as it was.
Each batch is whole, so running an interrupted ingest again does only what is left.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from kbuilder.core.dask_cluster import using_scheduler
from kbuilder.core.workers import end_processes
from kbuilder.errors import KBuilderError
from kbuilder.options import ReadOptions
from kbuilder.pipeline.articles.bookmarks import bookmark_notes, recall_bookmarks
from kbuilder.pipeline.articles.head_start import HeadStart
from kbuilder.pipeline.articles.identifying import Identifier
from kbuilder.pipeline.articles.writing import Outcome, write_articles
from kbuilder.pipeline.attention import ingest_attention
from kbuilder.progress import Advance, step
from kbuilder.records import IngestReport
from kbuilder.settings import Settings
from kbuilder.sources.articles import check_fields
from kbuilder.sources.finding import Source, Sources, find_sources
from kbuilder.sources.spool import Rejections, Spool
from kbuilder.store.embedded.files import require_outside_stores
from kbuilder.store.protocol import Store
from kbuilder.store.schema import ARTICLE, UNLINKED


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
        spool = Spool(options, rejections)
        head_start = HeadStart(spool, store.count(ARTICLE))
        stack.callback(end_processes)
        if not options.restore:  # what was retracted has to be downloaded again
            recall_bookmarks(store, found)
        read, failures = _read(found, spool, head_start)
        outcome, skipped = Outcome(), 0
        if rows := len(spool):
            stack.enter_context(store.writing())
            articles = Identifier(store, spool, options)
            with _step("Matching articles", head_start) as advance:
                articles.survey(advance)
            notes = bookmark_notes(read)
            outcome = write_articles(store, spool, articles, articles.shared, head_start, notes)
            skipped = articles.skipped
        end_processes()  # before linking, which needs their memory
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


@contextmanager
def _step(description: str, head_start: HeadStart) -> Iterator[Advance]:
    """One during which the workers annotate."""
    with step(description) as advance:

        def go_on(rows: int) -> None:
            advance(rows)
            head_start.keep_busy()

        yield go_on


def _read(
    sources: list[Source], spool: Spool, head_start: HeadStart
) -> tuple[list[Source], list[str]]:
    """Fill the spool. Return the sources that are in it, and why others or their rest are not."""
    read, failures = [], []
    with _step("Reading articles", head_start) as advance:
        for source in sources:
            try:
                spool.add(source, advance)
            except KBuilderError as error:
                if not source.dispensable:
                    raise
                failures.append(str(error))
            else:
                read.append(source)
                if source.poll and source.poll.failure:
                    failures.append(source.poll.failure)
    if failures and not read:
        others = f" The other {len(failures) - 1} failed too." if len(failures) > 1 else ""
        raise KBuilderError(failures[0] + others)
    return read, list(dict.fromkeys(failures))
