"""The entities of a user's lists, and which of the entities found in the articles they are."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kbuilder.annotate.names.keys import name_key, without_company_suffix
from kbuilder.entities.entity import OTHER, PERSON, Entity, Lexicon, Meaning, Reach
from kbuilder.entities.known_names import is_adjective
from kbuilder.entities.lexicon import fixed_meaning


class Entry(NamedTuple):
    entity: Entity  # its kind may be empty
    names: tuple[str, ...]

    def name_keys(self) -> set[str]:
        keys = set(map(name_key, self.names))
        return keys | set(map(without_company_suffix, keys))


def with_listed(lexicon: Lexicon, entries: Sequence[Entry]) -> tuple[Lexicon, dict[str, Entity]]:
    """The lexicon with the listed names in it, and the entry that takes over each found entity.

    A name that several entries have means none of them.
    """
    claims = _claims(entries)
    changed: Lexicon = {}
    claimants: dict[Entity, set[Entity]] = defaultdict(set)
    kinds: dict[Entity, str] = {}
    for key, claiming in sorted(claims.items()):
        found = _meaning(key, lexicon).entity
        if found is None or is_adjective(key):
            continue
        # A bare surname says too little to hand over the person who is best known by it.
        is_surname = found.kind == PERSON and " " not in key and found.identity != key
        if len(claiming) > 1 and (is_surname or found.same_as):
            changed[key] = Meaning(None if is_surname else Entity(key, found.name, found.kind))
        if len(claiming) == 1:
            kinds.setdefault(min(claiming), found.kind)
        if not is_surname:
            claimants[found] |= claiming

    heirs = {}
    links: dict[Entity, tuple[str, ...]] = {}
    for found, claiming in claimants.items():
        heir, *rivals = claims.get(name_key(found.name)) or claiming
        if not rivals and not (found.same_as and heir.kind not in ("", found.kind)):
            heirs[found.identity] = heir
            links[heir] = links.get(heir) or found.same_as

    def completed(entity: Entity) -> Entity:
        same_as = tuple(dict.fromkeys(entity.same_as + links.get(entity, ())))
        return entity._replace(kind=entity.kind or kinds.get(entity, OTHER), same_as=same_as)

    ordinary = {name_key(name) for entry in entries for name in entry.names if name.islower()}
    for key, (entity, *rivals) in claims.items():
        if not rivals:
            found, reach = _meaning(key, lexicon)
            anywhere = key in ordinary or (" " in key and not found)
            changed[key] = Meaning(completed(entity), Reach.HEADLINES if anywhere else reach)
    return lexicon | changed, {identity: completed(heir) for identity, heir in heirs.items()}


def _claims(entries: Sequence[Entry]) -> dict[str, set[Entity]]:
    """The entries that have each name. Acme Inc. also answers to Acme, unless that is listed."""
    written: dict[str, set[Entity]] = defaultdict(set)
    shortened: dict[str, set[Entity]] = defaultdict(set)
    for entity, names in entries:
        for key in map(name_key, names):
            written[key].add(entity)
            if (short := without_company_suffix(key)) != key:
                shortened[short].add(entity)
    return {**shortened, **written}


def _meaning(key: str, lexicon: Lexicon) -> Meaning:
    return lexicon.get(key) or fixed_meaning(key) or Meaning(None)
