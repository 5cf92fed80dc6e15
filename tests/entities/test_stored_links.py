import pytest
from entities.newsdesk import ARTICLES, entities, mentioned, rows

from kbuilder import KnowledgeBase
from kbuilder.entities.tagger.model import Tagger
from kbuilder.pipeline.build import link_inputs
from kbuilder.pipeline.build.links import relink
from kbuilder.pipeline.linked import StoredLinks
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ENTITY, MENTIONS, NOTE


def relinked(kb):
    changes = Changes()
    with kb.store.writing():
        relink(kb.store, kb.settings, changes)
        kb.store.commit(changes)
    return changes


def without_ids(kb):
    joined = kb.store.read(MENTIONS).join(kb.store.read(ENTITY), left_on="entity", right_on="id")
    return joined.drop("entity").sort("article", "identity").rows()


def test_relinking_what_was_just_linked_changes_nothing(kb):
    assert not relinked(kb)


def test_nothing_is_tagged_twice(kb, monkeypatch):
    forget = Changes()
    forget.delete(NOTE, kb.store.read(NOTE))
    kb.store.commit(forget)
    monkeypatch.setattr(Tagger, "tag", lambda *_: pytest.fail("tagged again"))
    changes = relinked(kb)
    assert changes.rows_to_put(NOTE).height == 1  # so it did link everything
    assert changes.rows_to_put(ENTITY).is_empty()
    assert changes.rows_to_put(MENTIONS).is_empty()


def test_order_and_batching_do_not_matter_after_a_relink(ingested):
    with KnowledgeBase("backwards") as other, KnowledgeBase(ingested) as kb:
        for row in reversed(rows()):
            other.ingest([row])
        relinked(other)
        assert without_ids(other) == without_ids(kb)


def test_new_articles_join_the_stored_entities(kb):
    before = entities(kb)
    kb.ingest(rows([("Obama Thanks The CRA", "The envoy, Nils Holm, flew to Haiti.")], 5))
    assert mentioned(kb, "a5") == {"Barack Obama", "Caribbean Relief Agency", "Nils Holm", "Haiti"}
    assert {name: row["id"] for name, row in entities(kb).items() if name != "Nils Holm"} == {
        name: row["id"] for name, row in before.items()
    }


def test_an_id_outlasts_a_fuller_name(location):
    with KnowledgeBase(location) as kb:
        kb.ingest(rows([ARTICLES[1]]))
        first = entities(kb)["Obama"]["id"]
        kb.ingest(rows([ARTICLES[0]], 2))
        relinked(kb)
        assert entities(kb)["Barack Obama"]["id"] == first
        assert "Obama" not in entities(kb)


def test_an_entity_that_turns_out_to_be_another_hands_over(kb):
    kb.ingest(rows([("A visit", "The envoy, Mr Holmqvist, said little.")], 5))
    kb.ingest(rows([("A speech", "The envoy, Nils Holmqvist, said more.")], 6))
    before = entities(kb)
    assert relinked(kb).successors[ENTITY] == {
        before["Holmqvist"]["id"]: before["Nils Holmqvist"]["id"]
    }
    assert mentioned(kb, "a5") == {"Nils Holmqvist"}


def test_a_new_namesake_does_not_become_the_stored_bearer_of_the_surname(kb):
    kb.ingest(rows([("A book", "The author Auma Obama spoke. Then Obama signed books.")], 5))
    assert mentioned(kb, "a5") == {"Auma Obama"}


def test_a_correction_drops_the_entities_that_nothing_mentions(kb):
    text = "A court fined the farmer Peter Quill in Oslo. Mr Quill said he would not appeal."
    kb.ingest([rows()[3] | {"text": text}])
    assert mentioned(kb, "a4") == {"Peter Quill", "Oslo"}
    assert "Dublin" not in entities(kb)


def test_german_nouns_are_not_names():
    text = (
        "Die Besitzer der Plattformen trafen am Morgen mit Angela Merkel in Berlin zusammen. "
        "Danach sagte Merkel, dass die Besitzer für ihre Plattformen haften sollen."
    )
    with KnowledgeBase("kb") as kb:
        kb.ingest(rows([("Streit über Plattformen geht weiter", text)]))
        assert {"Angela Merkel", "Berlin"} <= mentioned(kb, "a1")
        assert mentioned(kb, "a1").isdisjoint({"Besitzer", "Plattformen", "Morgen"})


def test_a_team_keeps_its_id_when_its_town_comes_into_the_news():
    matches = [
        ("", f"In the league match, Liverpool beat {rival} 2-0 with two late goals.")
        for rival in ("Everton", "Arsenal")
    ]
    fires = [("", f"A fire closed a {house} in Liverpool today.") for house in ("school", "shop")]
    with KnowledgeBase("kb") as kb:
        kb.ingest(rows(matches))
        team = entities(kb)["Liverpool"]
        kb.ingest(rows(fires, 3))
        relinked(kb)
        ids = dict(kb.store.read(ENTITY, ["kind", "id"], {"name": ["Liverpool"]}).rows())
    assert ids.keys() == {"organisation", "place"}
    assert ids[team["kind"]] == team["id"]


def test_a_staged_relink_gives_the_rows_that_it_will_store(kb, monkeypatch):
    monkeypatch.setattr(link_inputs, "_ARTICLES_AT_ONCE", 3)
    monkeypatch.setattr(link_inputs, "_BATCH_ARTICLES", 3)
    kb.ingest(rows([("A speech", "The envoy, Nils Holm, met Maria Quill in Haiti.")], 5))
    changes, asked = Changes(), ["a1", "a5", "unknown"]
    with kb.store.writing():
        staged = relink(kb.store, kb.settings, changes).of(asked)
        kb.store.commit(changes)
    assert set(staged[1]["article"]) == {"a1", "a5"}
    for table, own, stored in zip(
        (ENTITY, MENTIONS), staged, StoredLinks(kb.store).of(asked), strict=True
    ):
        assert own.sort(table.key).equals(stored)
