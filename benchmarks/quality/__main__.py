"""`python -m benchmarks.quality FOLDER`"""

import hashlib
import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.quality.methods import METHODS
from benchmarks.quality.table import CorpusResults, as_markdown
from benchmarks.quality.tasks import find_corpora, load_task
from kbuilder.cli.output import warn
from kbuilder.errors import KBuilderError

_CHOICES = {
    **{name: [name] for name in METHODS},
    "all": list(METHODS),
}


def main(
    folder: Annotated[Path, typer.Argument(help="One subfolder for each labelled corpus.")],
    results: Annotated[
        Path | None, typer.Option(help="Keep scores in this JSON file, and run only what it lacks.")
    ] = None,
    rerun: Annotated[
        str | None,
        typer.Option(help=f"Run these and no others, with commas between: {', '.join(_CHOICES)}."),
    ] = None,
    stores: Annotated[
        Path | None, typer.Option(help="Keep the ingested corpora in this folder for next time.")
    ] = None,
) -> None:
    """Print one table of grouping and chaining quality."""
    chosen = _chosen(rerun) if rerun else None
    kept: dict[str, CorpusResults] = {}
    if results and results.exists():
        kept = json.loads(results.read_bytes())
    corpora = find_corpora(folder)
    with TemporaryDirectory() as scratch:
        for name, (articles, labels) in corpora.items():
            files = hashlib.sha256(articles.read_bytes() + labels.read_bytes()).hexdigest()[:16]
            if name in kept and kept[name]["files"] != files:
                del kept[name]
            if name in kept and not _to_run(kept[name], chosen):
                continue
            task = load_task(articles, labels, (stores or Path(scratch)) / name)
            fresh = CorpusResults(
                files=files, articles=len(task.corpus), level=task.level, methods={}
            )
            for method in _to_run(kept.setdefault(name, fresh), chosen):
                began = time.process_time()
                scores = task.score(METHODS[method].run(task))
                kept[name]["methods"][method] = {key: round(x, 4) for key, x in scores.items()}
                warn(f"{name}, {method}: {time.process_time() - began:.1f} CPU-seconds")
                if results:
                    results.write_text(json.dumps(kept, indent=1, sort_keys=True) + "\n")
    print(as_markdown({name: kept[name] for name in corpora}))


def _chosen(names: str) -> list[str]:
    try:
        return [method for name in names.split(",") for method in _CHOICES[name.strip()]]
    except KeyError as error:
        raise KBuilderError(f"No method is called {error}. Use {', '.join(_CHOICES)}.") from None


def _to_run(corpus: CorpusResults, chosen: list[str] | None) -> list[str]:
    wanted = chosen or [method for method in METHODS if method not in corpus["methods"]]
    return [method for method in wanted if corpus["articles"] <= METHODS[method].most_articles]


if __name__ == "__main__":
    try:
        typer.run(main)
    except KBuilderError as error:
        sys.exit(f"Error: {error}")
