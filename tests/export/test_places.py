import json

import pytest
from export.sample import BUILDS, article, event, rows, write

from kbuilder import EventFilter, ExportOptions, KnowledgeBase
from kbuilder.errors import NotFoundError
from kbuilder.store.schema import (
    ARTICLE,
    BUILD,
    EDIT,
    ENTITY,
    EVENT,
    MENTIONS,
    PARTICIPATED_IN,
    REPORTS,
)

NUMBERS = {"Sendai": 1, "Miyagi": 2, "Japan": 3, "Asia": 4, "Texas": 5, "France": 6, "Chad": 7}
EVENTS = ("quake", "rodeo", "strike", "visit", "secret")


def place(id, name, number, *regions):
    def iri(number):
        return f"https://sws.geonames.org/{number}/"

    return {
        "id": id,
        "name": name,
        "kind": "place",
        "variants": [],
        "same_as": [iri(number)],
        "latitude": float(number),
        "longitude": 100.0,
        "regions": list(regions),
        "region_iris": [iri(NUMBERS[region]) for region in regions],
    }


@pytest.fixture
def kb(location):
    tables = {
        BUILD: BUILDS,
        EDIT: [{"id": "1", "number": 1}],
        EVENT: [event(id, id, "2011-03-11", hidden=id == "secret") for id in EVENTS],
        ARTICLE: [article(id, "2011-03-11") for id in EVENTS],
        REPORTS: rows(REPORTS, *((id, id, 1.0) for id in EVENTS)),
        MENTIONS: rows(MENTIONS, ("secret", "camp", 1, [0])),
        ENTITY: [
            place("japan", "Japan", 3, "Asia"),
            place("sendai", "Sendai", 1, "Miyagi", "Japan", "Asia"),
            place("texan", "Paris", 10, "Texas"),
            place("french", "Paris", 11, "France"),
            place("camp", "Camp", 12, "Chad"),
        ],
        PARTICIPATED_IN: rows(
            PARTICIPATED_IN,
            *(("japan", "quake", 1.0, "place", True), ("sendai", "quake", 0.5, "place", True)),
            *(("texan", "rodeo", 1.0, "place", True), ("french", "strike", 1.0, "place", True)),
            *(("japan", "visit", 1.0, "actor", True), ("sendai", "visit", 1.0, "place", False)),
            ("camp", "secret", 1.0, "place", True),
        ),
    }
    with KnowledgeBase(location) as opened:
        write(opened.store, tables)
        yield opened


def test_a_place_stands_for_all_inside_it(kb):
    for typed in ("sendai", "Miyagi", "Japan", "ASIA", "https://sws.geonames.org/2/"):
        assert [one["id"] for one in kb.events(place=typed)] == ["quake"]
    assert [one["id"] for one in kb.events(place="Paris, Texas")] == ["rodeo"]


@pytest.mark.parametrize(
    ("typed", "message"), [("Paris", "may mean"), ("Atlantis", "No place"), ("Chad", "No place")]
)
def test_a_shared_unknown_or_hidden_place_is_refused(kb, typed, message):
    with pytest.raises(NotFoundError, match=message):
        kb.events(place=typed)


def test_geojson_has_each_event_at_its_most_exact_place(kb, tmp_path):
    def geometries(options=None):
        kb.export("events.geojson", options=options)
        features = json.loads((tmp_path / "events.geojson").read_bytes())["features"]
        return {one["id"]: one["geometry"] for one in features}

    found = geometries()
    assert set(found) == set(EVENTS) - {"secret"}
    assert (found["quake"], found["visit"]) == ({"type": "Point", "coordinates": [100, 1]}, None)
    assert list(geometries(ExportOptions(EventFilter(place="Asia")))) == ["quake"]
    assert geometries(ExportOptions(EventFilter(since="2012"))) == {}
