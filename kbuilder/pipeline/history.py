"""The record of builds, and whether the next one has to redo everything, or had better."""

import json
from importlib.metadata import version

from kbuilder.entities.tagger.preparing import digest_of
from kbuilder.pipeline.edit_log import now
from kbuilder.records import Build, Listing
from kbuilder.resources import weights_digest
from kbuilder.settings import Settings, load_settings
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.protocol import Where
from kbuilder.store.schema import BUILD, NOTE
from kbuilder.text import RULES

_FULL_BUILD = "full build required"
_RULES = f"annotation rules {RULES}"
# Word rates, names and types drift as articles arrive.
_DRIFT_SHARE = 0.25


def require_full_build(changes: Changes, reason: str) -> None:
    """Make the next build a full one, for a reason such as "an entity list was loaded"."""
    changes.put(NOTE, NOTE.frame([{"id": _FULL_BUILD, "value": reason}]))


def full_build_reason(store: Store) -> str | None:
    if noted := store.read(NOTE, where={"id": [_FULL_BUILD]})["value"].to_list():
        return str(noted[0])
    last = next((build for build in past_builds(store) if build["full"]), None)
    if last and (last["version"] != version("kbuilder") or _RULES not in last["models"]):
        return "the last one was made by another version of kbuilder"
    return None


def full_build_done(changes: Changes) -> None:
    changes.delete(NOTE, NOTE.frame([{"id": _FULL_BUILD}]))


def models_of(settings: Settings) -> list[str]:
    tagger = f"{settings.tagger}@{digest_of(settings.tagger)}"
    return [tagger, "WordNet 3.0", _RULES, f"weights@{weights_digest(settings.weights)}"]


def record_build(
    store: Store, changes: Changes, settings: Settings, articles: int, *, is_full: bool
) -> str:
    """Stage a build's own node, and return its id. An update rests on the last build's models."""
    number, last = store.count(BUILD) + 1, last_build(store)
    row = {
        "id": str(number),
        "number": number,
        "finished_at": now(),
        "full": is_full,
        "articles": articles,
        "version": version("kbuilder"),
        "settings": json.dumps(settings.of_build(), sort_keys=True),
        "models": last["models"] if last and not is_full else models_of(settings),
    }
    changes.put(BUILD, BUILD.frame([row]))
    return str(number)


def past_builds(store: Store, where: Where | None = None) -> list[Build]:
    """Rows of BUILD, latest first, with their settings decoded."""
    rows = store.read(BUILD, where=where).sort("number", descending=True)
    builds = Listing.of(Build, rows)
    for build, settings in zip(builds, rows["settings"], strict=True):
        build["settings"] = json.loads(settings)
    return builds


def drift(builds: list[Build]) -> str | None:
    """Why a full build is advisable after these builds, if it is."""
    updated = 0
    for build in builds:
        if build["full"]:
            is_due = updated > _DRIFT_SHARE * build["articles"]
            return f"{updated:,} articles have changed since the last one" if is_due else None
        updated += build["articles"]
    return None


def last_build(store: Store) -> Build | None:
    return next(iter(past_builds(store, {"id": [str(store.count(BUILD))]})), None)


def last_settings(store: Store) -> Settings:
    """The settings of the last build, or the current ones if there was none."""
    last = last_build(store)
    return load_settings(**last["settings"] if last else {})
