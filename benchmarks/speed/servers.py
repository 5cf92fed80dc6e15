"""Throw-away servers on loopback: Neo4j, and a Dask cluster."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

_WITH_NEO4J = Path(__file__).parents[2] / "scripts/with-neo4j"
_TELL_AND_WAIT = "import json, os; print(json.dumps(dict(os.environ)), flush=True); open(0).read()"
_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Neo4j(NamedTuple):
    env: dict[str, str]  # with KBUILDER_STORE and the password
    process: psutil.Process


@contextmanager
def neo4j() -> Iterator[Neo4j]:
    command = [sys.executable, _WITH_NEO4J, sys.executable, "-c", _TELL_AND_WAIT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as script:
        env = json.loads(script.stdout.readline() or sys.exit("Neo4j did not start."))
        [java] = [one for one in psutil.Process(script.pid).children() if one.name() == "java"]
        yield Neo4j(env | {"KBUILDER_STORE": env["NEO4J_URI"]}, java)


class Dask:
    """A scheduler with worker processes of one thread each. Nothing restarts a dead worker."""

    def __init__(self, stack: ExitStack, workers: int) -> None:
        from distributed import Client

        folder = stack.enter_context(TemporaryDirectory())
        contact = ("--scheduler-file", f"{folder}/scheduler.json")

        def start(*arguments: str) -> subprocess.Popen[bytes]:
            command = [sys.executable, "-m", "dask", *arguments, *contact, *_LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        options = ("--no-nanny", "--nthreads", "1", "--local-directory", folder)
        self._workers = [start("worker", "--name", f"w{n}", *options) for n in range(workers)]
        self.client = stack.enter_context(Client(scheduler_file=contact[1], set_as_default=False))
        if workers:
            self.client.wait_for_workers(workers, timeout=120)
        self.address: str = self.client.scheduler.address
        self.killed = threading.Event()

    def kill_a_worker_during(self, task: str) -> None:
        """From now on, watch for the first worker to be given such a task."""
        workers = self.client.scheduler_info()["workers"]
        [address] = [address for address, about in workers.items() if about["name"] == "w0"]

        def watch() -> None:
            while not any(key.startswith(task) for key in self.client.processing()[address]):
                time.sleep(0.02)
            self._workers[0].kill()
            self.killed.set()

        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def dask(workers: int = 2) -> Iterator[Dask]:
    with ExitStack() as stack:
        yield Dask(stack, workers)
