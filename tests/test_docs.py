"""The documentation's examples run, its links lead somewhere, and it leaves out no command."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from kbuilder.cli import app
from kbuilder.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TEXT = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(command, path):
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{path} {name}")


@pytest.mark.parametrize(
    ("page", "language"),
    [(page, kind) for page in PAGES for kind in ("sh", "python") if blocks(page, kind)],
    ids=lambda value: getattr(value, "name", value),
)
def test_examples_run(page, language, built_example):
    shutil.copytree(built_example, "kb")
    shutil.copytree(ROOT / "examples", "examples")
    interpreter = ["bash", "-e"] if language == "sh" else [sys.executable]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [*interpreter, "-c", "\n".join(blocks(page, language))],
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def test_every_command_flag_and_setting_is_documented():
    found = dict(commands(typer.main.get_command(app), "kbuilder"))
    options = [p.opts for command in found.values() for p in command.params if p.opts[0][0] == "-"]
    wanted = [*found, *(names[0] for names in options), *(f"`{n}`" for n in Settings.model_fields)]
    assert sorted({term for term in wanted if term not in TEXT}) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(
        r"\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")
    )
    for target, anchor in links:
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
