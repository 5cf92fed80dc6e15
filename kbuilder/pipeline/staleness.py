"""Whether the next build has to redo everything."""

from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.history import NOTE

_FULL_BUILD = "full build required"


def require_full_build(changes: Changes, reason: str) -> None:
    """Make the next build a full one, for a reason such as "an entity list was loaded"."""
    changes.put(NOTE, NOTE.frame([{"id": _FULL_BUILD, "value": reason}]))


def full_build_reason(store: Store) -> str | None:
    return next(iter(store.read(NOTE, where={"id": [_FULL_BUILD]})["value"]), None)


def full_build_done(changes: Changes) -> None:
    changes.delete(NOTE, NOTE.frame([{"id": _FULL_BUILD}]))
