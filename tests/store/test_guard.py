"""No output can replace a file of a store."""

from pathlib import Path

import pytest
from store.folders import contents

from kbuilder import KBuilderError, KnowledgeBase

ROWS = [{"date": "2011-08-01", "title": "Honey fair opens"}, {"date": "never", "title": "No date"}]
OUTPUTS = {
    "export": lambda kb, path: kb.export(path, "turtle"),
    "rejected": lambda kb, path: kb.ingest(ROWS, rejected=path),
}


@pytest.fixture
def kb(folder):
    Path("symbolic").symlink_to("kb/kbuilder.sqlite")
    Path("dangling").symlink_to("kb/kbuilder.sqlite-journal")
    Path("linked").symlink_to("kb")
    Path("hard").hardlink_to("kb/kbuilder.sqlite")
    with KnowledgeBase(folder) as opened:
        yield opened


@pytest.mark.parametrize("output", OUTPUTS)
def test_the_files_of_the_store_are_refused(kb, output):
    before = contents("kb")
    names = [f"kbuilder.sqlite{end}" for end in ("", "-wal", "-shm", "-journal")]
    names += ["writer.lock", "kbuilder-views", "kbuilder-views/x.ttl", "../kb/kbuilder.sqlite", ""]
    others = ["symbolic", "dangling", "hard", "linked/kbuilder.sqlite"]
    for path in [*(f"kb/{name}" for name in names), *others]:
        with pytest.raises(KBuilderError, match="belongs to the store"):
            OUTPUTS[output](kb, path)
    assert contents("kb") == before


@pytest.mark.parametrize("output", OUTPUTS)
def test_other_stores_are_safe_too(kb, output):
    before = contents("kb")
    with kb.scratch_copy() as other:
        with pytest.raises(KBuilderError, match="belongs to the store"):
            OUTPUTS[output](other, "symbolic")
        OUTPUTS[output](other, "hard")
    assert contents("kb") == before


@pytest.mark.parametrize("output", OUTPUTS)
def test_other_names_in_the_folder_are_free(kb, output):
    OUTPUTS[output](kb, "kb/mine.txt")
    assert Path("kb/mine.txt").stat().st_size


def test_a_store_is_safe_before_its_first_commit(tmp_path):
    with KnowledgeBase(tmp_path) as kb, pytest.raises(KBuilderError, match="belongs to the store"):
        kb.ingest(ROWS, rejected="kbuilder.sqlite")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["kbuilder-views", "kbuilder-draft/x", "kbuilder.sqlite-journal"])
def test_a_copy_is_not_put_among_the_files_of_a_store(kb, name):
    with pytest.raises(KBuilderError, match="belongs to the store"):
        kb.copy_to(f"linked/{name}", overwrite=True)


def test_a_copy_is_not_put_into_a_cache_that_exists(kb):
    kb.sparql("ASK {}")
    with pytest.raises(KBuilderError, match="belongs to the store"):
        kb.copy_to("kb/kbuilder-views")
