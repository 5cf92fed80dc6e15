"""python -m benchmarks.speed --help

Every figure is of a run of the `kbuilder` command, start-up included, on a store that begins empty.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple

import psutil
import typer
from platformdirs import user_cache_path
from xopen import xopen

from benchmarks.speed import servers
from benchmarks.speed.measuring import Run, measure

HERE = Path(__file__).parent
KBUILDER = (sys.executable, "-m", "kbuilder")
EXAMPLE = HERE.parents[1] / "examples/news.jsonl"
# Without this, the peer spends a tenth of its time giving memory back and asking for it again.
_PEER_MALLOC = {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**31)}
_REPEATS = 5

app = typer.Typer(no_args_is_help=True, add_completion=False)
Articles = Annotated[Path, typer.Argument(help="JSON Lines with `title`, `text` and `published`.")]
Neo4jOption = Annotated[bool, typer.Option("--neo4j", help="On a throw-away Neo4j too.")]


class Store(NamedTuple):
    title: str
    env: dict[str, str]
    server: psutil.Process | None = None

    def run(self, *arguments: object) -> Run:
        return measure([*KBUILDER, *arguments], self.env, self.server)

    def ask(self, *arguments: str) -> bytes:
        command = [*KBUILDER, *arguments]
        return subprocess.run(command, env=self.env, capture_output=True, check=True).stdout


@app.command()
def peer(
    articles: Articles,
    neo4j: Neo4jOption = False,
    environment: Annotated[
        Path, typer.Option(help="The peer's. It is made with micromamba, mamba or conda.")
    ] = user_cache_path("kbuilder") / "peer",  # noqa: B008
) -> None:
    """Compare a build with spaCy, MiniLM and community detection on the same articles."""
    rival = (_peer_python(environment), HERE / "peer.py")
    with _unpacked(articles) as file:
        _warm_up()
        measure([*rival, EXAMPLE])  # downloads its model
        with _store(neo4j=False) as store:
            ours = store.run("build", file)
            ours.print(store.title)
        if neo4j:
            with _store(neo4j=True) as store:
                for state in ("just started", "emptied after that build"):
                    run = store.run("build", file)
                    run.print(f"{store.title}, {state}")
                    print(f"  {run.seconds / ours.seconds:.2f} times the embedded time")
                    store.ask("reset", "--yes")
        theirs = measure([*rival, file], os.environ | _PEER_MALLOC)
        theirs.print("The peer")
        count = sum(1 for _ in file.open("rb"))
    each = (f"{1000 * run.seconds / count:.1f} ms" for run in (ours, theirs))
    print(f"\n{count:,} articles, at {' against the peer’s '.join(each)} each:")
    print(f"{theirs.seconds / ours.seconds:.1f} times the peer's throughput")


@app.command()
def scale(
    articles: Annotated[list[Path], typer.Argument(help="Smallest first.")],
    neo4j: Annotated[bool, typer.Option("--neo4j", help="On a throw-away Neo4j instead.")] = False,
) -> None:
    """Build each file, export it as RDF, and time the listings. Compare each with the first."""
    _warm_up()
    builds = []
    for path in articles:
        with _unpacked(path) as file, _store(neo4j) as store, TemporaryDirectory() as scratch:
            builds.append(run := store.run("build", file))
            run.print(f"{store.title}: {path.name}")
            if (first := builds[0]) is not run:
                print(f"  {run.seconds / first.seconds:.1f} times the first file's time", end=", ")
                print(f"and {run.peak / first.peak:.1f} times its memory")
            held = json.loads(store.ask("status", "--json"))
            print(
                "  {articles:,} articles, {entities:,} entities, {events:,} events".format(**held)
            )
            triples = Path(scratch, "events.nt")
            export = store.run("export", "--output", triples)
            count = sum(1 for _ in triples.open("rb"))
            print(f"  Export of {count:,} triples: {export.seconds:.1f} s, {export.peak:.2f} GB")
            _time_listings(store, held["last_published"][:4])


@app.command()
def dask(articles: Articles) -> None:
    """Build locally, on two Dask workers, and on two of which one is killed. Compare exports."""
    _warm_up()

    def exported(title: str, *flags: str) -> bytes:
        with _store(neo4j=False) as store:
            store.run("build", articles, *flags).print(title)
            return store.ask("export", "--all", "--format", "jsonl")

    local = exported("Local")
    with servers.dask() as cluster:
        same = [exported("Two workers", "--scheduler", cluster.address) == local]
        cluster.kill_a_worker_during("labels")
        same += [exported("One killed while tagging", "--scheduler", cluster.address) == local]
    print(f"\nA worker was killed: {cluster.killed.is_set()}. The exports are the same: {same}")
    sys.exit(not (all(same) and cluster.killed.is_set()))


def _time_listings(store: Store, year: str) -> None:
    top = json.loads(store.ask("events", "--json"))
    largest = max(top, key=lambda event: event["reports"])
    commands = {
        "--help": ["--help"],
        "events": ["events"],
        f"events --since {year} --sort date": ["events", "--since", year, "--sort", "date"],
        "events earthquake": ["events", "earthquake"],
        f"show, of {top[-1]['reports']:,} reports": ["show", top[-1]["id"]],
        f"show, of {largest['reports']:,} reports": ["show", largest["id"]],
    }
    for title, arguments in commands.items():
        seconds = []
        while len(seconds) < _REPEATS and sum(seconds) < _REPEATS:
            began = time.perf_counter()
            store.ask(*arguments)
            seconds.append(time.perf_counter() - began)
        print(f"  kbuilder {title}: {median(seconds):.2f} s", flush=True)


@contextmanager
def _store(neo4j: bool) -> Iterator[Store]:
    if neo4j:
        with servers.neo4j() as server:
            yield Store("kbuilder on Neo4j", *server)
    else:
        with TemporaryDirectory() as folder:
            yield Store("kbuilder, embedded", os.environ | {"KBUILDER_STORE": folder})


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    if path.suffix == ".jsonl":
        yield path
        return
    with TemporaryDirectory() as folder:
        with xopen(path, "rb") as packed, Path(folder, "articles.jsonl").open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        yield Path(plain.name)


def _warm_up() -> None:
    """Download the tagger and compile the inner loops, as a first run does once."""
    with _store(neo4j=False) as store:
        store.ask("build", str(EXAMPLE))


def _peer_python(environment: Path) -> Path:
    if not (python := environment / "bin/python").exists():
        tool = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
        if tool is None:
            sys.exit("The peer's environment needs micromamba, mamba or conda.")
        create = ["env", "create", "--yes", "--quiet", "--prefix", environment]
        subprocess.run([tool, *create, "--file", HERE / "peer.yml"], check=True)
    return python


app()
