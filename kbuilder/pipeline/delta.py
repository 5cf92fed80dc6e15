"""An export of what has changed since a build: the difference of the parts that may differ."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import polars as pl

from kbuilder.errors import KBuilderError
from kbuilder.export.delta import as_terms, lacking, write_jsonl_changes, write_update
from kbuilder.export.destination import destination
from kbuilder.export.terms import Minter
from kbuilder.pipeline.affected import Affected, affected_events, affected_things
from kbuilder.pipeline.earlier import Earlier, as_of
from kbuilder.pipeline.export import ExportOptions, describer_of, output_path, take_extract
from kbuilder.pipeline.exported import Part
from kbuilder.pipeline.lookup import require_build
from kbuilder.pipeline.past.journal import Since, find_build
from kbuilder.progress import step
from kbuilder.settings import Settings
from kbuilder.store import Store
from kbuilder.store.schema import BUILD

_FORMATS = dict.fromkeys(("sparql", "ru", "rq"), "sparql") | dict.fromkeys(
    ("jsonl", "ndjson"), "jsonl"
)


def export_changes(
    store: Store,
    settings: Settings,
    since: Since,
    format: str | None,
    output: str | Path | None,
    options: ExportOptions,
) -> int:
    """Returns the build that it leads up to, from which the next one starts."""
    path = output_path(store, output)
    suffix = Path(str(path).removesuffix(".gz")).suffix[1:] if path else "sparql"
    if not (name := _FORMATS.get((format or suffix).lower())):
        raise KBuilderError("Changes are written as sparql (a .ru file) or jsonl. Give --format.")
    if options.text or options.mentions or options.events.text or options.new:
        raise KBuilderError(
            "Changes cannot be combined with --text, --mentions, --search or --new: "
            "earlier texts and lists are not kept."
        )
    with destination(path) as file, store.reading(), step("Exporting"):
        require_build(store)
        build = find_build(store, since)
        if set(store.read(BUILD, ["version"], {"id": [str(build)]})["version"]) - {
            version("kbuilder")
        }:
            raise KBuilderError(f"Another version of kbuilder made build {build}. Export in full.")
        past = as_of(store, build)
        if name == "jsonl":
            old, new = affected_events(past, *_extracts(past, options))
            write_jsonl_changes(old, new, file)
        else:
            write_update(_described(past, settings, options), Minter(settings.base_iri), file)
        return store.count(BUILD)


def changed_triples(
    past: Earlier, settings: Settings, options: ExportOptions
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """What to remove from the past's export to get today's, and then what to add.

    Both are frames of N-Triples terms. A few of those to add may be there already.
    """
    gone, come = [as_terms(())], [as_terms(())]
    for before, after in _described(past, settings, options):
        gone.append(lacking(before, after))
        come.append(lacking(after, before))
    return pl.concat(gone), pl.concat(come)


def _extracts(past: Earlier, options: ExportOptions) -> Affected:
    return Affected._make(take_extract(store, options, Part()) for store in (past, past.base))


def _described(
    past: Earlier, settings: Settings, options: ExportOptions
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """The triples of each piece, before and after."""
    entities = "<" + Minter(settings.base_iri).prefixes["entity"]
    for piece in affected_things(past, *_extracts(past, options)).pieces():
        before, after = (as_terms(describer_of(one, settings, options).text()) for one in piece)
        if piece.old.part and piece.old.part.entities:  # other places may lie in their regions
            lost = lacking(before, after).filter(~pl.col("subject").str.starts_with(entities))
            kept = piece.new.exported.regions(set(lost["subject"].str.strip_chars("<>")))
            before = lacking(before, lost.filter(pl.col("subject").is_in([f"<{x}>" for x in kept])))
        yield before, after
