"""The time and memory of a command, in all and for each stage that it reports. It needs Linux."""

import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

import psutil

_STAGE = re.compile(r"(.+): (\d+\.\d) s")
_FIELD = re.compile(r"^(\w+):\s+(\d+) kB$", re.MULTILINE)
_SAMPLE_SECONDS = 0.05
_REST = 50  # times as long as a sample took, so that sampling does not slow the command
_GB_A_KB = 1024 / 1e9


@dataclass
class Run:
    seconds: float = 0.0
    peak: float = 0.0  # GB
    server_peak: float = 0.0
    stages: list[tuple[str, float, float]] = field(default_factory=list)  # name, seconds, peak
    output: str = ""  # the end of it

    def print(self, title: str) -> None:
        rest = self.seconds - sum(seconds for _, seconds, _ in self.stages)
        lines = [
            *(f"{name:32}{seconds:9.1f} s{peak:7.2f} GB" for name, seconds, peak in self.stages),
            f"{'Start-up and short stages':32}{rest:9.1f} s",
            f"{'In all':32}{self.seconds:9.1f} s{self.peak:7.2f} GB",
            *[f"{'The server':43}{self.server_peak:7.2f} GB"] * bool(self.server_peak),
        ]
        print(f"\n{title}", *lines, sep="\n  ", file=sys.stderr, flush=True)


def measure(
    command: Sequence[object],
    env: Mapping[str, str] | None = None,
    server: psutil.Process | None = None,
) -> Run:
    """Run it to its end. If it fails, its messages are the error's."""
    ends, said, began = [], [], time.perf_counter()
    with TemporaryFile() as output, watching(server) as beside:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": subprocess.PIPE}
        process = psutil.Popen(list(map(str, command)), env=env, **streams)
        with process, watching(process) as samples:
            for line in process.stderr:
                said.append(line.decode(errors="replace"))
                if stage := _STAGE.fullmatch(said[-1].strip()):
                    ends.append((stage[1], float(stage[2]), time.perf_counter()))
            _, status, usage = os.wait4(process.pid, 0)
            run = Run(time.perf_counter() - began)
        output.seek(max(output.tell() - 100, 0))
        run.output = output.read().decode(errors="replace")
    if status:
        raise ChildProcessError("".join(said[-20:]))
    # The peak since the last sample. A child starts with that of its parent, which is none of its.
    last = usage.ru_maxrss * (usage.ru_maxrss > _sizes(os.getpid(), "status")["VmHWM"])
    run.peak, run.server_peak = max(highest(samples), last * _GB_A_KB), highest(beside)
    for name, seconds, end in ends:
        during = [sample for sample in samples if end - seconds <= sample[0] <= end]
        run.stages.append((name, seconds, highest(during)))
    return run


@contextmanager
def watching(process: psutil.Process | None) -> Iterator[list[tuple[float, float]]]:
    """Moments, each with the peak of the process and its children since the one before."""
    samples: list[tuple[float, float]] = []
    if process is None:
        yield samples
        return

    def sample() -> None:
        cost = 0.0
        while not done.wait(max(_SAMPLE_SECONDS, _REST * cost)):
            began = time.thread_time()
            samples.append((time.perf_counter(), _peak(process)))
            cost = time.thread_time() - began
        samples.append((time.perf_counter(), _peak(process)))

    _peak(process)
    done, sampler = threading.Event(), threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


def highest(samples: list[tuple[float, float]]) -> float:
    return max((size for _, size in samples), default=0)


def _peak(process: psutil.Process) -> float:
    """In GB, since it was last asked. The kernel keeps each process's peak, however short.

    Pages that they share count once: those of files as in the process that has most of them.
    """
    own = files = 0
    family = [process]
    with suppress(psutil.Error):
        family += process.children(recursive=True)
    for member in family:
        with suppress(OSError, KeyError):  # it has ended
            status = _sizes(member.pid, "status")
            Path(f"/proc/{member.pid}/clear_refs").write_text("5")  # starts the peak anew
            shares = _sizes(member.pid, "smaps_rollup") if family[1:] else {}
            own += status["VmHWM"] - status["VmRSS"]
            own += sum(
                shares.get(f"Pss_{kind}", status[f"Rss{kind}"]) for kind in ("Anon", "Shmem")
            )
            files = max(files, status["RssFile"])
    return (own + files) * _GB_A_KB


def _sizes(pid: int, file: str) -> dict[str, int]:
    text = Path(f"/proc/{pid}/{file}").read_text()
    return {name: int(size) for name, size in _FIELD.findall(text)}
