import pytest

from kbuilder.pipeline.articles.ingest import ingest as ingest_sources
from kbuilder.settings import Settings
from kbuilder.sources.options import ReadOptions


@pytest.fixture
def unlinked(monkeypatch):
    """Leaves names unlinked, which spares these tests the tagger."""
    monkeypatch.setattr(
        "kbuilder.pipeline.entities.linking.link_new_articles", lambda store, settings: None
    )


@pytest.fixture
def ingest(store, unlinked):
    def run(sources, **options):
        return ingest_sources(store, Settings(), sources, ReadOptions(**options))

    return run
