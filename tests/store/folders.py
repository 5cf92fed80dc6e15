"""What the tests of the embedded store's files share."""

import os
import subprocess
import sys
from pathlib import Path

from kbuilder import KnowledgeBase
from kbuilder.store.schema import TABLES

KBUILDER = (sys.executable, "-m", "kbuilder")
COUNT_ARTICLES = "MATCH (a:Article) RETURN count(a) AS n"


def everything(folder):
    with KnowledgeBase(folder) as kb:
        return {table: kb.store.read(table).rows() for table in TABLES}


def contents(folder):
    """Read by another process, since closing a file would drop this one's locks on it."""
    files = sorted(str(path) for path in Path(folder).rglob("*") if path.is_file())
    return {name: subprocess.check_output(["cat", name]) for name in files}


def files_holding(folder, text):
    return [name for name, content in contents(folder).items() if text.encode() in content]


def die_after(code):
    """Run it on `kb` in a process that then ends without closing anything."""
    program = f"import os, kbuilder\nkb = kbuilder.KnowledgeBase('kb')\n{code}\nos._exit(9)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 9


def obeying_modes(*command):
    """The command, without root's right to write to everything."""
    drop = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override")
    return [*(drop if os.geteuid() == 0 else ()), *command]
