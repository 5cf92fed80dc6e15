"""python -m benchmarks.speed --help

A command's time includes its start-up.
"""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from platformdirs import user_cache_path
from xopen import xopen

from benchmarks.speed import servers
from benchmarks.speed.doors import KBUILDER, Doors, Store
from benchmarks.speed.figures import figures
from benchmarks.speed.measuring import measure
from benchmarks.speed.table import COPY_IN, DOORS, Session, markdown

HERE = Path(__file__).parent
EXAMPLE = HERE.parents[1] / "examples/news.jsonl"
# Without this, the peer spends a tenth of its time giving memory back and asking for it again.
_PEER_MALLOC = {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**31)}
_ARTICLES = "JSON Lines with `title`, `text` and `published`."

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
Articles = Annotated[Path, typer.Argument(help=_ARTICLES)]


@app.command()
def table(
    articles: Annotated[Path | None, typer.Argument(help=_ARTICLES)] = None,
    store: Annotated[
        str | None, typer.Option(help="A folder or URI. If it is empty, ARTICLES are built in it.")
    ] = None,
    write: Annotated[
        bool,
        typer.Option("--write", help="Also run the rows that change a built --store for good."),
    ] = False,
    neo4j: Annotated[
        bool, typer.Option("--neo4j", help="On a throw-away Neo4j, which gets a copy of --store.")
    ] = False,
    only: Annotated[str | None, typer.Option(metavar="PATTERN", help="Rows of such names.")] = None,
    doors: Annotated[str, typer.Option(help="Some of the three.")] = ",".join(DOORS),
    labels: Annotated[Path | None, typer.Option(help="For the row of a build in slices.")] = None,
    results: Annotated[Path, typer.Option(help="It is added to.")] = Path("speed.jsonl"),
) -> None:
    """Time every feature through every door, and print all results so far as Markdown."""
    if not set(through := doors.split(",")) <= set(DOORS):
        raise typer.BadParameter(f"--doors takes {', '.join(DOORS)}.")
    failures = 0
    with ExitStack() as stack:
        if articles or store:
            own = stack.enter_context(_store(neo4j)) if neo4j or not store else _at(store)
            os.environ.update(own.env)  # with the password
            file = articles and stack.enter_context(_unpacked(articles))
            opened = Doors(stack, own, Path(stack.enter_context(TemporaryDirectory())), file)
            session = Session(opened, results, only, through, write or neo4j or not store)
            if neo4j and store:
                session.record(
                    COPY_IN, "cli", own.run("copy", "--store", store, "--to", own.location)
                )
            elif not opened.kb.status()["last_build"]:
                if not file:
                    sys.exit(f"{store} is not built. Give ARTICLES.")
                _warm_up(KBUILDER)
                session.build()
            session.measure(figures(labels))
            failures = session.failures
    results.touch()
    print(*markdown(results), sep="\n")
    sys.exit(failures > 0)


@app.command()
def peer(
    articles: Articles,
    neo4j: Annotated[bool, typer.Option("--neo4j", help="On a throw-away Neo4j too.")] = False,
    other: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Another kbuilder, such as a release's.")
    ] = None,
    environment: Annotated[
        Path, typer.Option(help="The peer's. It is made with micromamba, mamba or conda.")
    ] = user_cache_path("kbuilder") / "peer",  # noqa: B008
) -> None:
    """Compare a build with spaCy, MiniLM and community detection on the same articles."""
    rival, runs = (_peer_python(environment), HERE / "peer.py"), {}
    commands = {"kbuilder": KBUILDER} | ({other: tuple(shlex.split(other))} if other else {})
    with _unpacked(articles) as file:
        for title, command in commands.items():
            _warm_up(command)
            with _store(neo4j=False) as store:
                runs[title] = store.run("build", file, command=command)
        if neo4j:
            with _store(neo4j=True) as store:
                runs["On a Neo4j that has just started"] = store.run("build", file)
                store.run("reset", "--yes")
                runs["On a warm Neo4j, emptied after that build"] = store.run("build", file)
        measure([*rival, EXAMPLE])  # downloads its model
        runs["The peer"] = measure([*rival, file], os.environ | _PEER_MALLOC)
        count = sum(1 for _ in file.open("rb"))
    for title, run in runs.items():
        run.print(title)
    print(f"| {count:,} articles | Seconds | An article, ms | GB | Times kbuilder's time |")
    print("|---|---:|---:|---:|---:|")
    for title, run in runs.items():
        each, ratio = 1000 * run.seconds / count, run.seconds / runs["kbuilder"].seconds
        print(f"| {title} | {run.seconds:.1f} | {each:.1f} | {run.peak:.1f} | {ratio:.2f} |")


@app.command()
def dask(articles: Articles) -> None:
    """Build locally, on two Dask workers, and on two of which one is killed. Compare exports."""
    _warm_up(KBUILDER)

    def exported(title: str, *flags: str) -> bytes:
        with _store(neo4j=False) as store:
            store.run("build", articles, *flags).print(title)
            command = [*KBUILDER, "export", "--all", "--format", "jsonl"]
            return subprocess.run(command, env=store.env, capture_output=True, check=True).stdout

    local = exported("Local")
    with servers.dask() as cluster:
        same = [exported("Two workers", "--scheduler", cluster.address) == local]
        cluster.kill_a_worker_during("labels")
        same += [exported("One killed while tagging", "--scheduler", cluster.address) == local]
    print(f"\nA worker was killed: {cluster.killed.is_set()}. The exports are the same: {same}")
    sys.exit(not (all(same) and cluster.killed.is_set()))


@contextmanager
def _store(neo4j: bool) -> Iterator[Store]:
    if neo4j:
        with servers.neo4j() as server:
            yield Store(*server)
    else:
        with TemporaryDirectory() as folder:
            yield _at(folder)


def _at(location: str) -> Store:
    return Store(os.environ | {"KBUILDER_STORE": location})


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    if path.suffix == ".jsonl":
        yield path
        return
    with TemporaryDirectory() as folder:
        with xopen(path, "rb") as packed, Path(folder, "articles.jsonl").open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        yield Path(plain.name)


def _warm_up(command: tuple[str, ...]) -> None:
    """Download the tagger and compile the inner loops, as a first run does once."""
    with _store(neo4j=False) as store:
        store.run("build", EXAMPLE, command=command)


def _peer_python(environment: Path) -> Path:
    if not (python := environment / "bin/python").exists():
        tool = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
        if tool is None:
            sys.exit("The peer's environment needs micromamba, mamba or conda.")
        create = ["env", "create", "--yes", "--quiet", "--prefix", environment]
        subprocess.run([tool, *create, "--file", HERE / "peer.yml"], check=True)
    return python


app()
