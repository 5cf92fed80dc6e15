"""The example's events, joined with those of the example's extract."""

import shutil
from pathlib import Path

import pytest
import rdflib
from pipeline.readers import DUBAI_TOWER, HAITI_QUAKE, event_of, rows_of
from rdflib.namespace import OWL, RDF, RDFS

from kbuilder import ExportOptions, KBuilderError, KnowledgeBase

EXTRACT = Path(__file__).parents[2] / "examples/extract.ttl"
BASE, SCHEMA = map(rdflib.Namespace, ("https://base.example/resource/", "http://schema.org/"))
YAGO = rdflib.Namespace("http://yago-knowledge.org/resource/")
SPILL, HAITI = str(BASE.Deepwater_Horizon), str(BASE.Haiti_earthquake_2010)
LINKED = {
    HAITI: "2010 Haiti earthquake",
    SPILL: "Deepwater Horizon oil spill",
    str(BASE.Chile_earthquake_2010): "2010 Chile earthquake",
    str(BASE.UK_election_2010): "2010 United Kingdom general election",
    str(BASE.Killing_of_bin_Laden): "Killing of Osama bin Laden",
}


@pytest.fixture(scope="module")
def joined_folder(built_example, tmp_path_factory):
    folder = shutil.copytree(built_example, tmp_path_factory.mktemp("joined") / "kb")
    with KnowledgeBase(folder) as kb:
        kb.load_entities(EXTRACT)
    return folder


@pytest.fixture
def joined(joined_folder, location):
    with KnowledgeBase(joined_folder) as kb:
        kb.copy_to(location)
    with KnowledgeBase(location) as kb:
        yield kb


def links(kb):
    pairs = [(iri, event) for event in kb.events(all=True) for iri in event["same_as"]]
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def names(kb):
    return {iri: event["name"] for iri, event in links(kb).items()}


def test_known_events_are_linked_and_their_look_alikes_are_not(joined):
    assert names(joined) == LINKED
    assert links(joined)[HAITI]["id"] == event_of(joined, HAITI_QUAKE)["parent"]
    assert len(list(joined.to_rdflib().subjects(OWL.sameAs, BASE.Deepwater_Horizon))) == 1
    spill = links(joined)[SPILL]["id"]
    joined.unload_entities(EXTRACT)
    assert not links(joined)
    assert joined.event(spill)["name"] != LINKED[SPILL]


def test_updates_link_as_a_full_build_does(example_file):
    articles = sorted(rows_of(example_file), key=lambda row: row["published"])
    with KnowledgeBase("kb") as kb:
        kb.load_entities(EXTRACT)
        late = [row for row in articles if "Haiti" in row["text"]][1:] + articles[-15:]
        kb.build([row for row in articles if row not in late])
        assert not kb.build(late).full
        assert names(kb) == LINKED
        assert links(kb)[HAITI]["reports"] == 10


def test_a_name_of_the_users_outranks_a_known_one(joined):
    number = joined.rename(links(joined)[SPILL]["id"], "The spill")
    joined.build(full=True)
    assert names(joined)[SPILL] == "The spill"
    joined.undo(number)
    assert names(joined) == LINKED


@pytest.mark.parametrize("rebuilt", [False, True])
def test_links_by_hand_are_edits(joined, rebuilt):
    spill, haiti = (links(joined)[iri]["id"] for iri in (SPILL, HAITI))
    tower = event_of(joined, DUBAI_TOWER)
    numbers = [joined.link(tower["id"], "deepwater horizon oil spill"), joined.unlink(haiti)]
    if rebuilt:
        joined.build(full=True)
    assert links(joined)[SPILL]["id"] == tower["id"]
    assert names(joined) == {iri: name for iri, name in LINKED.items() if iri != HAITI}
    assert joined.event(spill)["name"] != LINKED[SPILL]
    assert [edit["action"] for edit in joined.edits()] == ["link-event", "unlink-event"]
    for number in numbers:
        joined.undo(number)
    assert (names(joined), links(joined)[SPILL]["id"]) == (LINKED, spill)
    assert joined.event(tower["id"])["name"] == tower["name"]
    assert joined.check() == []


def test_any_iri_can_be_linked_but_no_unknown_name(joined):
    tower = event_of(joined, DUBAI_TOWER)
    with pytest.raises(KBuilderError, match="Did you mean 2010 Haiti earthquake"):
        joined.link(tower["id"], "Haiti")
    with pytest.raises(KBuilderError, match="linked to no known event"):
        joined.unlink(tower["id"])
    joined.link(tower["id"], "Q1")
    assert names(joined)["http://www.wikidata.org/entity/Q1"] == tower["name"]
    joined.unlink(tower["id"], "Q1")
    assert names(joined) == LINKED


def test_an_approved_export_has_only_links_that_a_user_stands_by(joined):
    spill, approved = links(joined)[SPILL]["id"], ExportOptions(approved=True)
    joined.accept(spill, "day")
    assert BASE.Deepwater_Horizon not in joined.to_rdflib(approved).all_nodes()
    joined.link(spill, SPILL)
    assert BASE.Deepwater_Horizon in joined.to_rdflib(approved).all_nodes()


def test_a_hidden_event_passes_its_link_to_none_of_its_parts(joined):
    joined.hide(links(joined)[SPILL]["id"])
    for _ in ("at once", "after a full build"):
        assert SPILL not in links(joined)
        for options in (ExportOptions(), ExportOptions(new=True)):
            assert BASE.Deepwater_Horizon not in joined.to_rdflib(options).all_nodes()
        joined.build(full=True)


def test_only_what_is_new_is_exported_in_the_bases_iris(joined):
    new, base = joined.to_rdflib(ExportOptions(new=True)), rdflib.Graph().parse(EXTRACT)
    assert not set(new) & set(base)
    assert (BASE.Haiti_earthquake_2010, SCHEMA.location, BASE["Port-au-Prince"]) in new
    assert (BASE.UK_election_2010, YAGO.participant, BASE.Nick_Clegg) in new
    assert (None, SCHEMA.superEvent, BASE.Haiti_earthquake_2010) in new
    for restated in (RDFS.label, SCHEMA.startDate):
        assert not set(new.subjects(restated)) & set(base.subjects())
    assert not list(new.objects(BASE.Haiti_earthquake_2010, RDF.type))
    minted = {node for node in new.all_nodes() if node.startswith("https://example.org/kb/")}
    assert minted <= set(new.subjects(RDF.type))

    count = joined.export("new.jsonl", options=ExportOptions(new=True))
    assert count == len(set(new.subjects(RDF.type, SCHEMA.Event))) == len(joined.events()) - 5
    assert not any(row["same_as"] for row in rows_of(Path("new.jsonl")))
