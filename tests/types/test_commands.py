"""The training texts here are model-written."""

import json

import pytest
from typer.testing import CliRunner

from kbuilder.cli import app
from kbuilder.errors import KBuilderError
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.pipeline.history import full_build_reason
from kbuilder.pipeline.type_names import find_type, types_under
from kbuilder.pipeline.types import (
    forget_types,
    stage_taxonomy,
    train_types,
    trained_categories,
)
from kbuilder.sources.examples import read_examples
from kbuilder.store.changes import Changes
from kbuilder.store.schema import EVENT_TYPE, SUBCLASS_OF
from kbuilder.types.training import Example
from kbuilder.types.wordnet import ROOT

EARTHQUAKE, SOCCER, DEATH = "07428954-n", "00478262-n", "07355491-n"
ROWS = "category,text\nFloods in Peru,The river rose.\nObituaries,She was 90.\n,No label here.\n"
WIKI = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/"><page>
<title>Lima flood</title><ns>0</ns><revision><text>The '''river''' rose.
[[Category:Floods in Lima, Peru]] [[Category:1950 births]] [[Category:Rivers|Lima]]</text>
</revision></page></mediawiki>"""


@pytest.fixture
def written(tmp_path):
    def write(text, name="examples.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return write


def run(location, *arguments):
    result = CliRunner().invoke(app, [*arguments, "--store", location], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.output


def test_the_stored_graph_is_rooted_and_staged_once(store):
    def staged(used):
        stage_taxonomy(store, changes := Changes(), used)
        return changes

    with store.writing():
        store.commit(staged(["07466832-n"]))
    links = store.read(SUBCLASS_OF)
    assert set(store.read(EVENT_TYPE)["id"]) == set(links["type"]) | {ROOT} >= set(links["parent"])
    assert not staged([]) and not staged([EARTHQUAKE])
    cypher = """MATCH (:EventType {id: $id})-[:SUBCLASS_OF*1..20]->(broad:EventType)
                RETURN broad.name AS name"""
    above = {row["name"] for row in store.query(cypher, {"id": "07466832-n"})}
    assert above == {"match", "contest", "social event", "event"}


def test_types_by_name_plural_synonym_and_id(store):
    for name in ("earthquake", " Earthquakes", "quake", EARTHQUAKE, "n07428954"):
        assert find_type(store, name) == EARTHQUAKE
    assert EARTHQUAKE in types_under(store, "natural_phenomenon")
    assert SOCCER in types_under(store, "sports")
    assert SOCCER not in types_under(store, "earthquake")
    assert "00987863-n" not in types_under(store, "fire")  # shelling is fire in another sense
    with pytest.raises(KBuilderError, match="Did you mean earthquake"):
        types_under(store, "eartquake")
    for unknown in ("02084071-n", "zzzz", ""):  # the first is a dog
        with pytest.raises(KBuilderError, match="No event type is called"):
            types_under(store, unknown)


def test_everyday_words_cover_more_than_wordnets_types(store):
    assert EARTHQUAKE in types_under(store, "disasters") & types_under(store, "natural disaster")
    assert EARTHQUAKE not in types_under(store, find_type(store, "disaster"))
    assert find_type(store, "assassination") in types_under(store, "crime")
    assert find_type(store, "Olympic Games") in types_under(store, "sport")


def test_the_tree_counts_what_the_filter_finds(example, location):
    rows = run(location, "types", "--json")
    by_name = {row["name"]: row for row in rows}
    assert rows[0]["id"] == ROOT
    assert rows[0]["events"] == sum(row["own"] for row in rows if not row["repeated"])
    for name in ("earthquake", "sport", "natural phenomenon"):
        listed = run(location, "events", "--type", by_name[name]["id"], "--limit", "0", "--json")
        assert by_name[name]["events"] == len(listed) > 0
    branch = run(location, "types", "--under", "natural phenomenon")
    assert "    earthquake" in branch and "soccer" not in branch
    assert "  earthquake" in run(location, "types", "--under", "disaster")
    assert "tornado" not in by_name and "tornado" in run(location, "types", "--all")


def test_training_changes_the_next_build_and_forgetting_undoes_it(example, location, written):
    def first_types():
        return {event["name"]: event["types"][0]["name"] for event in example.events(all=True)}

    before = first_types()
    texts = ("Slovakia adopts the euro as its currency", "Latvia joins the euro currency zone")
    file = written("\n".join(["label,title", *(f"Currency changeovers,{text}" for text in texts)]))
    assert "Currency changeovers" in run(location, "types", "train", str(file))
    assert example.build().full
    changed = {name: type for name, type in first_types().items() if before.get(name) != type}
    assert changed == {"Estonia adopts the euro": "conversion"}
    assert len(example.events(type="currency changeovers", all=True)) == 1
    run(location, "types", "forget", "--all")
    example.build()
    assert first_types() == before


def test_training_reports_replaces_and_maps(store, location, written):
    output = run(location, "types", "train", str(written(ROWS)))
    assert "of words: 1" in output and "(Obituaries)" in output
    assert full_build_reason(store)
    again = written(ROWS.replace("Floods", "FLOODS") + "floods in peru,Rain fell.\n")
    run(location, "types", "train", str(again), "--map", "obituaries=death")
    assert run(location, "types", "trained", "--json") == [
        {"category": "FLOODS in Peru", "examples": 2, "type": "flood", "wordnet": "11454591-n"},
        {"category": "Obituaries", "examples": 1, "type": "death", "wordnet": DEATH},
    ]
    with pytest.raises(KBuilderError, match="No trained category is called Fires"):
        forget_types(store, ["obituaries", "Fires"])
    assert forget_types(store, ["obituaries"]) == 1
    assert [category.name for category in trained_categories(store)] == ["FLOODS in Peru"]


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [
        ('{"text": "Río rose.", "categories": ["flood", "storm"]}', "a.jsonl", "utf-8"),
        ("Body,Label\nRío rose.,flood|storm\n", "a.csv", "utf-16"),
        ('Our labels\n\ntext;category\nRío rose.;"flood; storm"\n', "a.csv", "cp1252"),
        ('text,category\nRío rose.,"flood, storm"\n', "a.csv", "utf-8-sig"),
        ("text,category\nRío rose.,\"['flood', 'storm']\"\n", "a.csv", "utf-8"),
    ],
)
def test_tables_as_users_save_them(written, text, name, encoding):
    examples = list(read_examples(written(text, name, encoding)))
    assert examples == [Example("", "Río rose.", ["flood", "storm"])]


def test_a_mediawiki_export_gives_its_categories(written):
    [example] = read_examples(written(WIKI, "dump.xml"))
    assert example == Example("Lima flood", "The river rose.", ["Floods in Lima, Peru", "Rivers"])


@pytest.mark.parametrize(
    ("text", "types", "message"),
    [
        ("kind,text\nflood,The river rose.\n", {}, "no column named category.*kind, text"),
        ("category,words\nflood,The river rose.\n", {}, "no column named text"),
        ("category,text\nRivers,The river rose.\n", {}, '--map "Rivers='),
        ("category,text\n", {}, "no text with a category"),
        (f"category,text\n{'x' * 300},The river rose.\n", {}, "line 2.*longer than 255"),
        ('{"label": "flood", "text": "Wet."}\n{"label": "fl\n', {}, "line 2"),
        (ROWS, {"Obits": "death"}, "no text in the category Obits"),
        (ROWS, {"Obituaries": "deth"}, "Did you mean death"),
    ],
)
def test_a_bad_file_names_the_cause_and_stores_nothing(tmp_path, written, text, types, message):
    with KnowledgeBase(tmp_path / "kb") as kb:
        with pytest.raises(KBuilderError, match=message):
            train_types(kb.store, written(text), types)
        assert trained_categories(kb.store) == []
