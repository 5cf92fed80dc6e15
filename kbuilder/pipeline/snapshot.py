"""What tells one state of a knowledge base from another."""

from hashlib import sha256

from kbuilder.records import Version
from kbuilder.store import Store
from kbuilder.store.schema import (
    ARTICLE,
    BUILD,
    EDIT,
    RETRACTED,
)


def version_of(store: Store) -> Version:
    first_build = store.read(BUILD, ["finished_at"], {"id": ["1"]})  # tells of a reset
    marks = (store.read(EDIT), store.read(RETRACTED, ["id"]), first_build)
    text = "".join(rows.write_ndjson() for rows in marks) + str(store.count(ARTICLE) > 0)
    return Version(store.revision(), sha256(text.encode()).hexdigest())
