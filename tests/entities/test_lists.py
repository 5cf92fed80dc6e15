from pathlib import Path

import pytest
from entities.newsdesk import entities, mentioned, rows

from kbuilder import KnowledgeBase
from kbuilder.errors import KBuilderError
from kbuilder.store.schema import LISTED, LISTED_OPENING

OBAMA = "http://www.wikidata.org/entity/Q76"


def written(content, name="list.csv"):
    Path(name).write_text(content, encoding="utf-8")
    return Path(name)


def load(kb, content):
    return kb.load_entities(written(content))


def test_a_list_takes_over_stored_entities_and_finds_new_ones(kb):
    before = entities(kb)
    report = load(
        kb,
        "name,variants,kind,iri\nBarack H. Obama II,Barack Obama,,Q76\ncholera,,other,\n"
        "Acme Freight Ltd,,,\nNobody Known,,,\nHaiti,,,urn:x:haiti\n",
    )
    assert (report.entries, report.mentioned) == (5, 4)
    after = entities(kb)
    obama = after["Barack H. Obama II"]
    assert (obama["same_as"], obama["kind"], obama["listed"]) == ([OBAMA], "person", True)
    assert obama["id"] == before["Barack Obama"]["id"]
    assert after["Haiti"]["same_as"] == ["urn:x:haiti", *before["Haiti"]["same_as"]]
    assert "Barack H. Obama II" in mentioned(kb, "a2")  # which has only the surname
    assert mentioned(kb, "a3") == {"Maria Quill", "Paris", "cholera", "Acme Freight Ltd"}

    kb.ingest(rows([("Cholera Worries Obama", "They say that nobody known is ill.")], 5))
    assert mentioned(kb, "a5") == {"Barack H. Obama II", "cholera"}

    assert kb.unload_entities("list.csv") == 5
    assert entities(kb)["Barack Obama"]["id"] == obama["id"]
    assert not any(row["listed"] for row in entities(kb).values())


def test_namesakes_that_nothing_tells_apart_stay_unlinked(kb):
    load(kb, "name,iri\nAnna Berg,urn:x:1\nAnna Berg,urn:x:2\nParis,urn:x:3\nParis,urn:x:4\n")
    assert entities(kb)["Anna Berg"]["same_as"] == []
    assert entities(kb)["Paris"]["same_as"] == ["https://sws.geonames.org/2988507/"]


def test_a_list_may_come_first_and_matches_whole_names_only():
    with KnowledgeBase("kb") as kb:
        load(kb, "name,kind\nParis,place\nGone with the Wind,other\nart,other\nSão Tomé,place\n")
        text = "At a party in Sao Tome, Ms Paris Hilton quoted Gone with the Wind."
        kb.ingest(rows([("A party", text)]))
        assert mentioned(kb, "a1") == {"São Tomé", "Paris Hilton", "Gone with the Wind"}


def test_loading_a_file_again_replaces_its_list(kb):
    load(kb, "name\ncholera\nships\n")
    assert load(kb, "name\nships\n").dropped == 1
    assert "cholera" not in entities(kb)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Ann Orr\nJo Marsh\n", "no column is called name"),
        ("name\n", "lists no entities"),
        ("name,iri\nJo Marsh,wd:Q1\n", "line 2: wd:Q1 is not a full IRI"),
        ("name,iri\nAnn Orr,http://x.org/a b\n", "not a full IRI"),
        ("name,kind\nAnn Orr,persn\n", "line 2: the kind persn"),
        ("name,kind\n,person\n", "the name is empty"),
        (f"name\n{'x' * 301}\n", "longer than 300"),
    ],
)
def test_a_faulty_list_is_refused_before_anything_is_written(content, message):
    with KnowledgeBase("kb") as kb, pytest.raises(KBuilderError, match=message):
        load(kb, content)
    assert not Path("kb").exists()


def test_an_update_reads_only_the_entries_that_its_articles_need(kb, monkeypatch):
    fillers = "".join(f"Filler {number},,\n" for number in range(1_100))
    listed = (
        "Gone with the Wind,,urn:x:gone\nscarlet fever,,\nNils Olaf Holm,Nils Holm,urn:x:holm\n"
    )
    load(kb, f"name,variants,iri\n{listed}{fillers}")
    read, scan = [], kb.store.scan

    def noting(table, *more, **named):
        for batch in scan(table, *more, **named):
            read.append(batch.height * (table is LISTED))
            yield batch

    monkeypatch.setattr(kb.store, "scan", noting)
    text = "The envoy, Nils Holm, had scarlet fever, and read Gone with the Wind."
    kb.ingest(rows([("A rest", text)], 5))
    assert mentioned(kb, "a5") == {"Nils Olaf Holm", "scarlet fever", "Gone with the Wind"}
    assert 0 < sum(read) < 10
    kb.unload_entities("list.csv")
    assert not kb.store.count(LISTED_OPENING)
