import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("sklearn", reason="needs the benchmarks extra")
pytest.importorskip("pymetis", reason="needs the benchmarks extra")

ROOT = Path(__file__).parents[2]


def table(*arguments):
    command = [sys.executable, "-m", "benchmarks.quality", "examples", *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=True)
    cells = [line.split("|") for line in done.stdout.splitlines()[3:] if line.startswith("|")]
    return {row[1].strip(" \\*"): row[2].split() for row in cells}


def test_every_method_runs_and_only_chosen_ones_run_again(built_example, tmp_path):
    shutil.copytree(built_example, tmp_path / "examples")
    options = ("--results", tmp_path / "results.json", "--stores", tmp_path)
    first = table(*options)
    assert len(first) == 8
    assert all(0.3 < float(figures[0]) <= 1 for figures in first.values())

    kept = json.loads((tmp_path / "results.json").read_bytes())
    for scores in kept["examples"]["methods"].values():
        scores["event.bcubed.f1"] = 0.001
    (tmp_path / "results.json").write_text(json.dumps(kept))
    second = table(*options, "--rerun", "metis")
    assert (second["METIS"], second["Storyline"][0]) == (first["METIS"], ".001")
