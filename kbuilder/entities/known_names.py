"""Names that need no tagger: countries with their adjectives, and bodies of worldwide note."""

from functools import cache
from typing import NamedTuple

from kbuilder.resources import DATA
from kbuilder.text.folding import name_key


class Known(NamedTuple):
    name: str
    kind: str  # empty for words like Muslim, which describe people and name no entity
    code: str  # ISO 3166: FR for a country, US-TX for a state; else empty
    adjective: bool  # French, not France


@cache
def known_names() -> dict[str, Known]:
    """The contents of known_names.txt, by name key."""
    known = {}
    kind = ""
    for line in (DATA / "known_names.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]").replace("none", "")
        elif line and not line.startswith("#"):
            code, _, rest = line.rpartition(": ")
            names, _, adjectives = (part.split("; ") for part in rest.partition(" / "))
            for word in filter(None, adjectives if kind else names):
                for form in (word, f"{word}s"):
                    known[name_key(form)] = Known(names[0], kind, code, True)
            for name in names if kind else ():
                known[name_key(name)] = Known(names[0], kind, code, False)
    return known


def is_adjective(key: str) -> bool:
    return (known := known_names().get(key)) is not None and known.adjective
