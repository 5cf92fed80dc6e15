import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/crash-test"


def test_kills_leave_old_events_or_new_ones(location):
    command = [sys.executable, SCRIPT, "--kills", "2", *["--neo4j"] * ("://" in location)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "2 kills survived" in done.stdout, done.stderr
