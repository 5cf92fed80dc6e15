"""Neo4j's property values as JSON, and back, with their types."""

import base64
import json
from collections.abc import Mapping
from datetime import UTC
from typing import Any

import pytz
from neo4j.spatial import CartesianPoint, Point, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time

from kbuilder.errors import KBuilderError


def to_json(properties: Mapping[str, Any]) -> str:
    """Equal properties give equal texts."""
    encoded = {name: _encoded(name, value) for name, value in properties.items()}
    return json.dumps(encoded, sort_keys=True)


def comparable(properties: Mapping[str, Any]) -> str:
    """Like `to_json`, but what no copy can carry just equals nothing in a copy."""
    try:
        return to_json(properties)
    except KBuilderError:
        return ""


def from_json(text: str) -> dict[str, Any]:
    return {name: _decoded(value) for name, value in json.loads(text).items()}


def _encoded(name: str, value: Any) -> Any:
    """No property is a map, so an object can stand for each type that JSON lacks."""
    match value:
        case bool() | int() | float() | str():
            return value
        case list():
            return [_encoded(name, item) for item in value]
        case bytes() | bytearray():
            return {"bytes": base64.b64encode(value).decode()}
        case Date():
            return {"date": value.iso_format()}
        case Time():
            return {"time": value.iso_format()}
        case DateTime():
            return {"datetime": value.iso_format(), "zone": getattr(value.tzinfo, "zone", None)}
        case Duration():
            return {"duration": list(value)}
        case Point():
            return {"point": list(value), "geographic": isinstance(value, WGS84Point)}
    raise KBuilderError(
        f"A copy cannot carry your property {name!r}: it is a vector, or a time that Python lacks. "
        "Nothing was copied. Store it as a list or as text."
    )


def _decoded(value: Any) -> Any:
    match value:
        case list():
            return [_decoded(item) for item in value]
        case {"bytes": text}:
            return base64.b64decode(text)
        case {"date": text}:
            return Date.from_iso_format(text)
        case {"time": text}:
            return Time.from_iso_format(text)
        case {"datetime": text, "zone": zone}:
            moment = DateTime.from_iso_format(text)
            if zone == "UTC":  # the driver also gives this name to a bare offset of 0, as is usual
                return moment.replace(tzinfo=UTC)
            return moment.as_timezone(pytz.timezone(zone)) if zone else moment
        case {"duration": [months, days, seconds, nanoseconds]}:
            return Duration(months=months, days=days, seconds=seconds, nanoseconds=nanoseconds)
        case {"point": coordinates, "geographic": geographic}:
            return (WGS84Point if geographic else CartesianPoint)(coordinates)
    return value
