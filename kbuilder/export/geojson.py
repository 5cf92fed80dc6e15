"""GeoJSON (RFC 7946): a feature for each event, at its most exact asserted place."""

from collections.abc import Mapping, Sequence
from typing import IO

from kbuilder.export.content import Content, ExportedEvent, Row
from kbuilder.export.jsonl import as_json

_FIELDS = (
    "id",
    "name",
    "start",
    "end",
    "date_certain",
    "confidence",
    "reports",
    "parent",
    "same_as",
)


def write_geojson(content: Content, file: IO[bytes]) -> None:
    fields = (*_FIELDS, "date_sentence") if content.evidence else _FIELDS
    located = {one["id"]: one for one in content.entities() if one["latitude"] is not None}
    file.write(b'{"type": "FeatureCollection", "features": [')
    for number, event in enumerate(content.events()):
        file.write(b",\n" if number else b"\n")
        file.write(as_json(_feature(event, fields, located)))
    file.write(b"\n]}\n")


def _feature(event: ExportedEvent, fields: Sequence[str], located: Mapping[str, Row]) -> Row:
    """An event with no located place has no geometry."""
    places = [one for one in event["participants"] if one["asserted"] and one["role"] == "place"]
    known = [located[one["id"]] for one in places if one["id"] in located]
    around = {iri for one in known for iri in one["region_iris"] or ()}
    place = next((one for one in known if around.isdisjoint(one["same_as"])), None)
    values: Mapping[str, object] = event
    return {
        "type": "Feature",
        "id": event["id"],
        "geometry": place
        and {"type": "Point", "coordinates": [place["longitude"], place["latitude"]]},
        "properties": {name: values[name] for name in fields}
        | {
            "type": next((one["name"] for one in event["types"] if one["asserted"]), None),
            "place": place and place["name"],
            "country": place and place["country"],
            "places": [one["name"] for one in places],
        },
    }
