"""Articles and tombstones of store format 1, whose hashes were of the values as they came."""

from datetime import date

import pytest
from sources.news import SLIDE

from kbuilder.pipeline.format_1 import stage_from_format_1
from kbuilder.sources.identity.versions import digest, fingerprint_of
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ARTICLE, CLUE_COLUMNS, IDENTITY, RETRACTED

HOST = "https://example.org"
LOGIN = "https://ann:hush@example.org"


@pytest.fixture
def migrated(store):
    """Stores a row as format 1 did, as an article or as a tombstone, and migrates it."""

    def run(row, retracted=False):
        article = row | {"published": date.fromisoformat(row["date"]), "language": "en"}
        article |= {"extra": "{}", "digest": digest(article)}
        clues = fingerprint_of(article, row["id"]).clues
        hashes = [{"id": row["id"], **dict(zip(CLUE_COLUMNS, clues, strict=True))}]
        changes = Changes()
        if retracted:
            changes.put(RETRACTED, RETRACTED.frame(hashes))
        else:
            changes.put(ARTICLE, ARTICLE.frame([article]))
            changes.put(IDENTITY, IDENTITY.frame(hashes))
        with store.writing():
            store.commit(changes)
            store.migrate(lambda changes: stage_from_format_1(store, changes))

    return run


@pytest.mark.parametrize(
    ("stored", "clean"),
    [
        (f"{LOGIN}/a?id=3", f"{HOST}/a?id=3"),
        (f"{LOGIN}/feed?zz=HUSH1234hush#one", f"{HOST}/feed#one"),
        (f"{HOST}/feed?api_key=hushhush#one", f"{HOST}/feed#one"),
        (f"{HOST}/a?story=Ab12Cd34Ef", f"{HOST}/a?story=Ab12Cd34Ef"),
    ],
)
def test_stored_secrets_go_and_the_article_is_still_known(migrated, ingest, store, stored, clean):
    headline = SLIDE | {"id": "c0ffee-81d2-4b", "text": ""}
    migrated(headline | {"url": stored})
    assert store.read(ARTICLE)["url"].to_list() == [clean]
    assert ingest([headline | {"url": clean}]).unchanged == 1
    assert ingest([headline | {"url": clean, "title": "Road shut"}]).updated == 1


@pytest.mark.parametrize("retracted", [False, True])
def test_a_row_of_placeholders_is_still_known(migrated, ingest, retracted):
    row = SLIDE | {"title": "Slide"} | dict.fromkeys(("id", "url", "text", "source"), "NA")
    migrated(row, retracted)
    report = ingest([row, row | {"title": "Choir"}])
    assert (report.new, report.unchanged, report.retracted) == (1, not retracted, retracted)


@pytest.mark.parametrize(
    "change",
    [{}, {"text": ""}, {"title": "Road shut"}, {"text": "New.", "id": "8"}],
    ids=str,
)
def test_a_tombstone_with_a_login_keeps_its_effect(migrated, ingest, change):
    migrated(SLIDE | {"url": f"{LOGIN}/a"}, retracted=True)
    assert ingest([SLIDE | {"url": f"{HOST}/a"} | change]).retracted == 1
