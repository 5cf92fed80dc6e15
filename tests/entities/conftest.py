import pytest
from entities.newsdesk import rows

from kbuilder import KnowledgeBase


@pytest.fixture(scope="session")
def ingested(tmp_path_factory):
    folder = tmp_path_factory.mktemp("newsdesk")
    with KnowledgeBase(folder) as kb:
        kb.ingest(rows())
    return folder


@pytest.fixture
def kb(ingested, location):
    """The articles of `newsdesk`, linked but not built, once for each back end."""
    with KnowledgeBase(ingested) as original:
        original.copy_to(location)
    with KnowledgeBase(location) as copy:
        yield copy
