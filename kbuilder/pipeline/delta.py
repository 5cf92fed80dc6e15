"""An export of what has changed since a build: the difference of two exports."""

from importlib.metadata import version
from pathlib import Path

from kbuilder.errors import KBuilderError
from kbuilder.export.delta import write_jsonl_changes, write_update
from kbuilder.export.destination import destination
from kbuilder.export.terms import Minter
from kbuilder.pipeline.export import ExportOptions, output_path, quads, take_extract
from kbuilder.pipeline.lookup import require_build
from kbuilder.pipeline.past.journal import Since, as_of, find_build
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
        states = (as_of(store, build), store)
        if name == "jsonl":
            old, new = (take_extract(state, options) for state in states)
            write_jsonl_changes(old, new, file)
        else:
            before, after = (quads(state, settings, options) for state in states)
            write_update(before, after, Minter(settings.base_iri), file)
        return store.count(BUILD)
