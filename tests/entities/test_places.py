import json
import math
from pathlib import Path

import polars as pl
import pytest
from entities.newsdesk import link, rows
from typer.testing import CliRunner

from kbuilder import KnowledgeBase
from kbuilder.cli import app
from kbuilder.entities.places import geonames_id, places, points_of
from kbuilder.errors import NotFoundError
from kbuilder.store.schema import ENTITY, MENTIONS, OUTLET_PLACE

LOCAL_NEWS = Path(__file__).with_name("local-news.jsonl")  # model-written


def where(entity):
    return places().described(entity.same_as).get("description")


@pytest.mark.parametrize(
    ("text", "name", "description"),
    [
        ("It rained in Paris all day.", "Paris", "city in Île-de-France, France"),
        ("It rained in Paris, Texas, on Monday.", "Paris", "town in Texas, United States"),
        ("It rained in Paris, TX on Monday.", "Paris", "town in Texas, United States"),
        (
            "It rained in Cambridge, Mass., today.",
            "Cambridge",
            "city in Massachusetts, United States",
        ),
        ("It rained in Perth, Scotland, today.", "Perth", "town in Scotland, United Kingdom"),
        ("It rained in Madrid, Vermont, today.", "Madrid", None),
        ("Talks in Paris, Texas and Ohio failed.", "Texas", "state in United States"),
        ("In Baghdad, US troops shut a road.", "Baghdad", "city in Iraq"),
        ("ROME, Ga. (AP) - A mill in Rome shut.", "Rome", "town in Georgia, United States"),
        ("Troops from Russia entered Georgia and neared Tbilisi.", "Georgia", "country in Asia"),
        ("Voters in Georgia queued outside Atlanta.", "Georgia", "state in United States"),
        ("The Afghan province of Kandahar flooded.", "Kandahar", "province in Afghanistan"),
        ("Floods hit the city of Kandahar.", "Kandahar", "city in Afghanistan"),
        ("A fair was held in Cologne today.", "Cologne", "city in Nordrhein-Westfalen, Germany"),
        ("Talks opened in New York, and in Paris.", "New York", "city in New York, United States"),
        ("Floods hit Vermont and New York.", "New York", "state in United States"),
        ("A barn burned in Washington County.", "Washington County", None),
        ("In Ohio, the Dayton Police Department met.", "Dayton", "city in Ohio, United States"),
    ],
)
def test_a_place_is_told_from_its_namesakes_by_its_article(text, name, description):
    assert where(link(text)[0][name]) == description


def test_the_middle_east_is_no_part_of_baltimore():
    [found] = link("In Washington, the United States urged calm in the Middle East.")
    assert not found["Middle East"].same_as


@pytest.mark.parametrize(
    ("code", "latitude", "longitude"),  # Wikidata's
    [("CA-ON", 50, -85), ("US-AK", 64, -150), ("ID", -2, 118), ("IN", 22, 77)],
)
def test_a_large_area_is_near_its_customary_point(code, latitude, longitude):
    [customary] = points_of(pl.DataFrame({"latitude": [latitude], "longitude": [longitude]}))
    assert math.dist(places().points[places().by_code[code]], customary) < 161


def test_a_person_is_no_town():
    [found] = link("In Texas, Mr Tyler said that he had met Ann Austin. Austin denied it.")
    assert [name for name, entity in found.items() if entity.same_as] == ["Texas"]


def test_local_news_is_linked_rightly_or_not_at_all():
    articles = list(map(json.loads, LOCAL_NEWS.read_bytes().splitlines()))
    with KnowledgeBase("kb") as kb:
        kb.ingest([{**article, "places": ""} for article in articles])
        mentions = kb.store.read(MENTIONS).join(
            kb.store.read(ENTITY), left_on="entity", right_on="id"
        )
    linked = {
        (row["article"], name): geonames_id(iri)
        for row in mentions.to_dicts()
        for name in (row["name"], *row["variants"])
        for iri in row["same_as"]
    }
    truth = {
        (one["id"], name): number for one in articles for name, number in one["places"].items()
    }
    verdicts = [linked[phrase] == truth[phrase] for phrase in truth.keys() & linked.keys()]
    assert sum(verdicts) >= 0.95 * len(verdicts)
    assert sum(verdicts) >= 0.75 * len(truth)


@pytest.fixture
def paper(location):
    """A local newspaper, which has twice said where it is."""
    texts = [
        "A school opened in Pineville, La., near Alexandria, in Rapides Parish.",
        "A road from Alexandria, La., to Marksville was shut, police in Louisiana said.",
        "The mayors of Pineville and Alexandria met in Baton Rouge.",
        "Ships left Alexandria, Egypt, on Monday, said officials in Cairo.",
        "It rained on Monday.",
    ]
    with KnowledgeBase(location) as kb:
        kb.ingest(rows([("", text) for text in texts]))
        yield kb


def described(kb, article):
    ids = kb.store.read(MENTIONS, where={"article": [article]})["entity"].to_list()
    return set(kb.store.read(ENTITY, where={"id": ids})["description"])


def test_an_update_knows_its_outlets_region(paper):
    shop, zoo = rows([("", f"A {what} opened in Alexandria.") for what in ("shop", "zoo")], 6)
    paper.ingest([shop, zoo | {"source": "Y"}])
    assert described(paper, "a6") == {"town in Louisiana, United States"}
    assert described(paper, "a7") != {"town in Louisiana, United States"}


def test_a_retraction_takes_its_places_from_the_outlet(paper):
    cairo = geonames_id(paper.entity("Cairo")["same_as"][0])
    assert cairo in paper.store.read(OUTLET_PLACE)["place"]
    paper.retract("a4")
    assert cairo not in paper.store.read(OUTLET_PLACE)["place"]


def test_a_region_picks_among_namesakes(paper):
    found = paper.entity("alexandria, egypt")
    assert (found["country"], found["regions"][-2:]) == ("Egypt", ["Egypt", "Africa"])
    assert (round(found["latitude"]), round(found["longitude"])) == (31, 30)
    with pytest.raises(NotFoundError):
        paper.entity("Alexandria, Ohio")


def test_the_command_shows_where_a_place_is():
    with KnowledgeBase("kb") as kb:
        kb.ingest(rows([("", "A quake shook Sendai, Japanese officials said.")]))
        assert kb.entity("Japan")["variants"] == ["Japanese"]
    shown = CliRunner().invoke(app, ["entity", "Sendai", "--store", "kb"]).stdout
    assert "city in Miyagi, Japan" in shown
    assert "Miyagi, Japan, Asia" in shown
    assert "38.267, 140.867" in shown
