"""The time and memory of a command, in all and for each stage that it reports."""

import re
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

_STAGE = re.compile(r"(.+): (\d+\.\d) s")
_SAMPLE_SECONDS = 0.5


@dataclass
class Run:
    seconds: float = 0.0
    peak: float = 0.0  # GB
    peak_with_server: float = 0.0
    stages: list[tuple[str, float, float]] = field(default_factory=list)  # name, seconds, peak

    def print(self, title: str) -> None:
        rest = self.seconds - sum(seconds for _, seconds, _ in self.stages)
        print(f"\n{title}")
        for name, seconds, peak in self.stages:
            print(f"  {name:32}{seconds:9.1f} s{peak:7.2f} GB")
        print(f"  {'Start-up and short stages':32}{rest:9.1f} s")
        print(f"  {'In all':32}{self.seconds:9.1f} s{self.peak:7.2f} GB", flush=True)
        if self.peak_with_server:
            print(f"  {'With the server':43}{self.peak_with_server:7.2f} GB", flush=True)


def measure(
    command: Sequence[object],
    env: Mapping[str, str] | None = None,
    server: psutil.Process | None = None,
) -> Run:
    """Run it to its end. Memory is the resident size of the process and its children together."""
    samples: list[tuple[float, float]] = []
    ends, together, done = [], [0.0], threading.Event()
    began = time.perf_counter()
    with psutil.Popen(
        list(map(str, command)), env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:

        def sample() -> None:
            while not done.wait(_SAMPLE_SECONDS):
                samples.append((time.perf_counter(), _resident(process)))
                if server:
                    together.append(samples[-1][1] + _resident(server))

        threading.Thread(target=sample, daemon=True).start()
        for line in map(bytes.decode, process.stderr):
            sys.stderr.write(line)
            if stage := _STAGE.fullmatch(line.strip()):
                ends.append((stage[1], float(stage[2]), time.perf_counter()))
    peak = max((size for _, size in samples), default=0)
    run = Run(time.perf_counter() - began, peak, max(together))
    done.set()
    if process.returncode:
        sys.exit(f"{command[0]} ended with status {process.returncode}.")
    for name, seconds, end in ends:
        during = (size for moment, size in samples if end - seconds <= moment <= end)
        run.stages.append((name, seconds, max(during, default=0)))
    return run


def _resident(process: psutil.Process) -> float:
    """In GB, with its children's."""
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            total += member.memory_info().rss
    return total / 1e9
