import shutil

import pytest

from kbuilder import KnowledgeBase


@pytest.fixture
def kb(built_example, tmp_path):
    """A copy of the built example, for what no back end bears on."""
    with KnowledgeBase(shutil.copytree(built_example, tmp_path / "copy")) as copy:
        yield copy
