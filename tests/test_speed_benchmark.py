import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.speed.measuring import measure

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")

HOLD = "import os, time; held = b'x' * 200_000_000; "


def peak(code):
    return measure([sys.executable, "-c", code]).peak


def test_a_short_peak_counts_and_shared_pages_count_once():
    assert 0.2 < peak(HOLD + "del held; time.sleep(1)") < 0.3
    assert 0.15 < peak(HOLD + "os.fork(); os.fork(); time.sleep(1)") < 0.4


def test_runs_add_up_to_one_table(built_example, tmp_path):
    def table(*arguments):
        command = [sys.executable, "-m", "benchmarks.speed", "table", *arguments]
        command += ["--store", built_example, "--results", tmp_path / "results"]
        done = subprocess.run(
            command, cwd=Path(__file__).parents[1], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return [line.split("|")[1:-1] for line in done.stdout.strip().splitlines()[2:]]

    table("--only", "^status", "--doors", "cli")
    # A store that was given is not written to unasked.
    [[name, *cells]] = table("--only", "^status|rename", "--doors", "python")
    assert (name.strip(), [bool(cell.strip()) for cell in cells]) == (
        "Status",
        [True, True, False, True],
    )
