import shutil
from pathlib import Path

import pytest


@pytest.fixture
def folder(built_example):
    """A copy of the built example in ./kb."""
    return Path(shutil.copytree(built_example, "kb"))
