import shutil

import pytest

from kbuilder import KnowledgeBase


@pytest.fixture
def kb(built_example, tmp_path):
    """A copy of the built example, for what no back end bears on."""
    with KnowledgeBase(shutil.copytree(built_example, tmp_path / "copy")) as copy:
        yield copy


@pytest.fixture
def short_eras(monkeypatch):
    monkeypatch.setattr("kbuilder.pipeline.build.eras.ERA_ARTICLES", 10)
    monkeypatch.setattr("kbuilder.pipeline.build.eras.CONTEXT_ARTICLES", 5)
    monkeypatch.setattr("kbuilder.pipeline.build.scope.CONTEXT_ARTICLES", 5)
    monkeypatch.setattr("kbuilder.pipeline.build.scope._CONTEXT_PER_ARTICLE", 1)
    monkeypatch.setattr("kbuilder.pipeline.build.scope._SAMPLE", 5)
