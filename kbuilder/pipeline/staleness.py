"""Whether the next build has to redo everything, or had better."""

import json
from typing import Any

from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.history import BUILD, NOTE

_FULL_BUILD = "full build required"
# Word rates, names and types drift as articles arrive.
_DRIFT_SHARE = 0.25


def require_full_build(changes: Changes, reason: str) -> None:
    """Make the next build a full one, for a reason such as "an entity list was loaded"."""
    changes.put(NOTE, NOTE.frame([{"id": _FULL_BUILD, "value": reason}]))


def full_build_reason(store: Store) -> str | None:
    return next(iter(store.read(NOTE, where={"id": [_FULL_BUILD]})["value"]), None)


def full_build_done(changes: Changes) -> None:
    changes.delete(NOTE, NOTE.frame([{"id": _FULL_BUILD}]))


def past_builds(store: Store) -> list[dict[str, Any]]:
    """Rows of BUILD, latest first, with their settings decoded."""
    builds = store.read(BUILD).sort("number", descending=True).to_dicts()
    return [build | {"settings": json.loads(build["settings"])} for build in builds]


def drift(builds: list[dict[str, Any]]) -> str | None:
    """Why a full build is advisable after these builds, if it is."""
    updated = 0
    for build in builds:
        if build["full"]:
            is_due = updated > _DRIFT_SHARE * build["articles"]
            return f"{updated:,} articles have changed since the last one" if is_due else None
        updated += build["articles"]
    return None
