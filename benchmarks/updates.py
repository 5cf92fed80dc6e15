"""Times a full build, the update for its last 1% of articles, and a build in slices by date.

    python -m benchmarks.updates ARTICLES.jsonl.xz --labels LABELS.jsonl

Every step is a run of the `kbuilder` command, start-up included, on a store that begins empty.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from xopen import xopen

from kbuilder import KBuilderError, KnowledgeBase
from kbuilder.pipeline.maintenance import is_empty


def main(
    articles: Annotated[Path, typer.Argument(help="JSON Lines with ISO dates in `published`.")],
    labels: Annotated[Path | None, typer.Option(help="As for `kbuilder evaluate`.")] = None,
    slices: Annotated[int, typer.Option(help="0 leaves that part out.")] = 12,
    store: Annotated[str | None, typer.Option(help="An empty store. It is emptied again.")] = None,
) -> None:
    with xopen(articles, encoding="utf-8") as file:
        lines = sorted(file, key=lambda line: json.loads(line)["published"])
    with TemporaryDirectory() as scratch, KnowledgeBase(store or f"{scratch}/kb") as kb:
        if not is_empty(kb.store):
            sys.exit(f"{kb.store.location} is not empty.")

        def build(part: list[str], *flags: str) -> float:
            Path(scratch, "part.jsonl").write_text("".join(part), encoding="utf-8")
            command = ["build", *[f"{scratch}/part.jsonl"] * bool(part), *flags]
            began = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "kbuilder", *command, "--store", kb.store.location],
                stdout=subprocess.DEVNULL,
                check=True,
            )
            return time.perf_counter() - began

        def print_score(how: str) -> None:
            if labels:
                score = kb.evaluate(labels).scores["story.bcubed.f1"]
                print(f"Stories' B-cubed F1 {how}: {score:.3f}")

        cut = len(lines) - max(1, len(lines) // 100)
        full = build(lines[:cut])
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
        print(f"Ingest and full build of {cut:,} articles: {full:.1f} s, {peak:.1f} GB")
        before = {event["id"] for event in kb.events(all=True)}
        update = build(lines[cut:])
        print(f"Update for {len(lines) - cut:,} more: {update:.1f} s, {update / full:.1%} of that")
        ended = before - {event["id"] for event in kb.events(all=True)}
        lost = [event for event in ended if not _resolves(kb, event)]
        print(f"Event ids unchanged: {1 - len(ended) / len(before):.2%}; unresolved: {len(lost)}")
        if slices:
            build([], "--full")
            print_score("of a full build")
            kb.reset()
            size = -(-len(lines) // slices)
            for start in range(0, len(lines), size):
                build(lines[start : start + size])
            print_score(f"in {slices} slices")
        print(f"Broken invariants: {len(kb.check())}")
        kb.reset()


def _resolves(kb: KnowledgeBase, event_id: str) -> bool:
    try:
        return bool(kb.event(event_id))
    except KBuilderError:
        return False


if __name__ == "__main__":
    typer.run(main)
