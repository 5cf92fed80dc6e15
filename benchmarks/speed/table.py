"""Measuring the chosen rows into a file of results, and making Markdown of that file."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from string import Template

from benchmarks.speed.doors import Doors
from benchmarks.speed.measuring import Run
from benchmarks.speed.rows import BUILD, SCENES, Row, Scene
from kbuilder.store import schema

DOORS = {"cli": "CLI", "python": "Python", "web": "Web"}
COPY_IN, START = "Copy from a folder", "Explorer: start and first page"

_RANKS = {"cli": 3, "python": 3, "web": 10}  # how many samples a row that only reads is run on
_ENOUGH_SECONDS = 5


@dataclass
class Session:
    doors: Doors
    results: Path
    only: str | None
    through: Sequence[str]
    may_write: bool
    failures: int = 0

    def build(self) -> None:
        """It runs once, so through one door."""
        door = "python" if "cli" not in self.through and "python" in self.through else "cli"
        run = self._run(BUILD, door, 0)
        run.print(f"{BUILD.name}, {self.doors.store.kind}")
        self.record(BUILD.name, door, run)

    def measure(self, figures: dict[str, Callable[[Doors], str]]) -> None:
        if "web" in self.through and self._is_wanted(START):
            self.record(START, "web", self.doors.explorer.start)
        for scene in SCENES:
            is_allowed = self.may_write or not any(row.writes for row in scene)
            for door in self.through if is_allowed else ():
                if any(getattr(row, door) and self._is_wanted(row.name) for row in scene):
                    with self._surviving(scene[0].name):
                        self._play(scene, door)
        for name, figure in figures.items():
            if self._is_wanted(name) and ("web" in self.through or "Explorer" not in name):
                with self._surviving(name):
                    self.record(name, "", figure(self.doors))

    def record(self, name: str, door: str, outcome: Run | str) -> None:
        first = self.doors.kb.store.read(schema.BUILD, ["articles"], {"id": ["1"]})
        cell = {"store": self.doors.store.kind, "articles": first.item(), "row": name, "door": door}
        if isinstance(outcome, str):
            cell["words"] = told = outcome
        else:
            cell |= {
                key: round(getattr(outcome, key), 3) for key in ("seconds", "peak", "server_peak")
            }
            told = f"{outcome.seconds:8.2f} s{outcome.peak:6.2f} GB"
        print(f"{name:42}{door:7}{told}", file=sys.stderr, flush=True)
        with self.results.open("a", encoding="utf-8") as file:
            print(json.dumps(cell), file=file)

    def _play(self, scene: Scene, door: str) -> None:
        for row in scene:
            if row.writes and not getattr(row, door):
                self._run(row, "cli", 0)
            elif getattr(row, door):
                is_varied = len(scene) == 1 and not row.writes and _takes_a_sample(row, door)
                runs: list[Run] = []
                for rank in range(_RANKS[door] if is_varied else 1):
                    if sum(run.seconds for run in runs) < _ENOUGH_SECONDS:
                        runs.append(self._run(row, door, rank))
                if row.name:
                    self.record(row.name, door, max(runs, key=lambda run: run.seconds))

    def _run(self, row: Row, door: str, rank: int) -> Run:
        return getattr(self.doors, door)(getattr(row, door), self.doors.sample(rank))

    def _is_wanted(self, name: str) -> bool:
        if self.only is None:
            return not name.startswith("Quality")
        return bool(name and re.search(self.only, name, re.IGNORECASE))

    @contextmanager
    def _surviving(self, name: str) -> Iterator[None]:
        try:
            yield
        except ChildProcessError as error:
            self.failures += 1
            print(f"{name} failed: {error}", file=sys.stderr)


def markdown(results: Path) -> Iterator[str]:
    """A table for each store, and one of the figures. A cell's last result counts."""
    lines = map(json.loads, results.read_text(encoding="utf-8").splitlines())
    cells = {(one["store"], one["articles"], one["row"], one["door"]): one for one in lines}
    names = [BUILD.name, COPY_IN, START, *(row.name for row in chain(*SCENES))]
    for store in sorted({key[0] for key in cells if key[3]}):
        sizes = sorted({key[1] for key in cells if key[0] == store and key[3]})
        first, *others = DOORS.values()
        headings = [one for size in sizes for one in (f"{size:,}: {first}", *others, "GB")]
        yield _line(f"{store}, seconds", *headings)
        yield "|---|" + "---:|" * len(headings)
        for name in dict.fromkeys(names):
            texts = []
            for size in sizes:
                own = [cells.get((store, size, name, door)) for door in DOORS]
                peak = max((cell["peak"] for cell in own if cell), default=0)
                texts += [_figure(cell["seconds"]) if cell else "" for cell in own]
                texts.append(f"{peak:.2f}" if peak else "")
            if any(texts):
                yield _line(name, *texts)
        yield ""
    if told := [cell for cell in cells.values() if "words" in cell]:
        yield _line("Figure", "Store", "Articles", "Result")
        yield "|---|---|---:|---|"
        for cell in sorted(told, key=lambda cell: (cell["row"], cell["store"], cell["articles"])):
            yield _line(cell["row"], cell["store"], f"{cell['articles']:,}", cell["words"])


def _takes_a_sample(row: Row, door: str) -> bool:
    return bool(set(Template(getattr(row, door)).get_identifiers()) - {"output"})


def _figure(seconds: float) -> str:
    return f"{seconds:,.{2 if seconds < 1 else 1 if seconds < 10 else 0}f}"


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
