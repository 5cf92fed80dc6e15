"""Running one row on a store: as a command, as a call from Python, or as a request."""

import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from string import Template
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx2
import psutil

from benchmarks.speed.measuring import Run, highest, measure, watching
from benchmarks.speed.samples import Sample
from kbuilder import KnowledgeBase

KBUILDER = (sys.executable, "-m", "kbuilder")

_CALL = """
import time
from kbuilder import ArticleFilter, EventFilter, KnowledgeBase
with KnowledgeBase() as kb:
    began = time.perf_counter()
    {}
    print(time.perf_counter() - began)
"""


class Store(NamedTuple):
    env: dict[str, str]  # with KBUILDER_STORE
    server: psutil.Process | None = None

    @property
    def location(self) -> str:
        return self.env["KBUILDER_STORE"]

    @property
    def kind(self) -> str:
        return "Neo4j" if "://" in self.location else "Embedded"

    def run(self, *arguments: object, command: tuple[str, ...] = KBUILDER) -> Run:
        return measure([*command, *arguments], self.env, self.server)


class Explorer(NamedTuple):
    client: httpx2.Client
    process: psutil.Process
    start: Run


class Doors:
    """The explorer starts when it is first needed, and runs until the stack closes."""

    def __init__(
        self, stack: ExitStack, store: Store, scratch: Path, articles: Path | None
    ) -> None:
        self._stack, self.store, self.scratch, self.articles = stack, store, scratch, articles
        self.kb = stack.enter_context(KnowledgeBase(store.location))

    def sample(self, rank: int) -> Sample:
        return Sample(self.kb, self.scratch, rank, self.articles)

    def cli(self, arguments: str, sample: Sample) -> Run:
        return self.store.run(*(_filled(one, sample, str) for one in shlex.split(arguments)))

    def python(self, call: str, sample: Sample) -> Run:
        """The first call in a new process, which has opened the knowledge base."""
        script = _CALL.format(_filled(call, sample, repr))
        run = self.store.run(script, command=(sys.executable, "-c"))
        run.seconds = float(run.output.split()[-1])
        return run

    def web(self, address: str, sample: Sample) -> Run:
        (client, process, _), path = self.explorer, path_of(address, sample)
        with watching(process) as samples:
            seconds = timed_request(client, path)
        return Run(seconds, highest(samples))

    @cached_property
    def explorer(self) -> Explorer:
        began, command = time.perf_counter(), [*KBUILDER, "serve", "--port", "0"]
        process = psutil.Popen(command, env=self.store.env, stdout=subprocess.PIPE, text=True)
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
        with watching(process) as samples:
            url = process.stdout.readline().strip() or sys.exit("The explorer did not start.")
            client = httpx2.Client(
                base_url=url, timeout=None, trust_env=False, follow_redirects=True
            )
            timed_request(self._stack.enter_context(client), "/")
            seconds = time.perf_counter() - began
        return Explorer(client, process, Run(seconds, highest(samples)))


def path_of(address: str, sample: Sample) -> str:
    return _filled(address, sample, lambda value: quote(str(value), safe=""))


def timed_request(client: httpx2.Client, path: str) -> float:
    began = time.perf_counter()
    if (response := client.get(path)).is_error:
        raise ChildProcessError(f"{path} gave the status {response.status_code}.")
    return time.perf_counter() - began


def _filled(text: str, sample: Sample, written: Callable[[Any], str]) -> str:
    template = Template(text)
    return template.substitute({name: written(sample[name]) for name in template.get_identifiers()})
