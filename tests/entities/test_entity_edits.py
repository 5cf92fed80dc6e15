import json

import pytest
from entities.newsdesk import entities, mentioned, rows
from typer.testing import CliRunner

from kbuilder import KnowledgeBase
from kbuilder.cli import app
from kbuilder.errors import KBuilderError
from kbuilder.pipeline.entity_edits import (
    alias_entity,
    block_entities,
    merge_entities,
    split_entity,
)


def test_a_merge_keeps_the_first_entity_and_holds_for_new_articles(kb):
    kept = entities(kb)["Northwind Shipping"]["id"]
    kb.merge_entities("Northwind Shipping", "acme freight")
    assert "Acme Freight" not in entities(kb)
    assert entities(kb)["Northwind Shipping"]["id"] == kept
    assert entities(kb)["Northwind Shipping"]["variants"] == ["Acme Freight"]
    kb.ingest(rows([("A sale", "The board of Acme Freight met.")], 5))
    assert mentioned(kb, "a5") == {"Northwind Shipping"}


def test_a_variant_is_split_off_and_merged_back(kb):
    kb.split_entity("Caribbean Relief Agency", "cra", kind="other")
    assert entities(kb)["CRA"]["kind"] == "other"
    assert "Caribbean Relief Agency" not in mentioned(kb, "a2")
    kb.merge_entities("Caribbean Relief Agency", "CRA")
    assert "Caribbean Relief Agency" in mentioned(kb, "a2")


def test_a_namesake_is_split_off_by_article(kb):
    kb.split_entity("Miami", articles=["a2"], name="Miami, Ohio")
    assert "Miami" in mentioned(kb, "a1") - mentioned(kb, "a2")
    assert entities(kb)["Miami, Ohio"]["same_as"] == []


def test_an_alias_is_found_in_lower_case(kb):
    kb.alias_entity("Haiti", "cholera ward")
    assert "Haiti" in mentioned(kb, "a3")


def test_a_block_covers_every_variant(kb):
    kb.block_entities("U.S.")
    kb.ingest(rows([("A visit", "Two American envoys left the USA for Haiti.")], 5))
    assert "United States" not in entities(kb)
    assert mentioned(kb, "a5") == {"Haiti"}


@pytest.mark.parametrize(
    ("edit", "arguments", "message"),
    [
        (merge_entities, ("Obama", ["Barack Obama"]), "already"),
        (split_entity, ("Barack Obama", ["Haiti"]), "It has: Obama"),
        (split_entity, ("Haiti", [], ["a4"]), "does not mention"),
        (split_entity, ("Haiti",), "either"),
        (alias_entity, ("Haiti", ["?"]), "two letters"),
        (block_entities, (["Atlantis"],), "No entity is called"),
    ],
)
def test_an_impossible_edit_is_refused(ingested, edit, arguments, message):
    with KnowledgeBase(ingested) as kb:
        with pytest.raises(KBuilderError, match=message):
            edit(kb.store, kb.settings, *arguments)
        assert kb.edits() == []


def test_commands_change_events_at_once_and_can_be_undone(built_example):
    with KnowledgeBase(built_example) as built:
        built.copy_to("kb")

    def run(*arguments):
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout

    def participants():
        events = json.loads(run("events", "--json", "--limit", "0"))
        return {entity["name"] for event in events for entity in event["participants"]}

    [haiti] = json.loads(run("entities", "--search", "HAÏTI", "--kind", "place", "--json"))
    assert haiti["articles"] > 2
    assert "Haiti" in participants()
    assert "edit 1" in run("entities", "--store", "kb", "block", haiti["id"])
    assert "Haiti" not in participants()
    run("undo", "1")
    assert "Haiti" in participants()
    assert haiti["id"] in run("entities")
