"""What users say about entities, in lists and edits, laid over what the articles say."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from kbuilder.annotate.names import Spot
from kbuilder.annotate.names_keys import name_key
from kbuilder.entities.entity import OTHER, PERSON, Entity, Lexicon, Meaning, Reach
from kbuilder.entities.lexicon import fixed_meaning

MERGE, SPLIT, ALIAS, BLOCK = ACTIONS = (
    "merge-entities",
    "split-entity",
    "alias-entity",
    "block-entity",
)
Edit = tuple[str, dict[str, Any]]


class Entry(NamedTuple):
    """An entity in a user's list. Its kind may be empty."""

    entity: Entity
    names: tuple[str, ...]


class Overrides:
    """Lists come first, then the edits in the order in which they were made."""

    def __init__(self, entries: Sequence[Entry], edits: Iterable[Edit]) -> None:
        self._edits = [edit for edit in edits if edit[0] in ACTIONS]
        self._claims: dict[str, set[Entity]] = defaultdict(set)
        for entity, names in entries:
            for name in names:
                self._claims[name_key(name)].add(entity)
        self._listed_names = {name for _, names in entries for name in names}
        self._edited_names = {name for _, edit in self._edits for name in edit.get("names", ())}
        self._successors: dict[str, Entity | None] = {}
        self._pinned: dict[str, Entity] = {}
        self._in_article: dict[tuple[str, str], Entity] = {}

    @property
    def phrases(self) -> set[str]:
        """The names to look for in the text."""
        aliases = {
            name for action, edit in self._edits if action == ALIAS for name in edit["names"]
        }
        return self._listed_names | aliases

    @property
    def keys(self) -> set[str]:
        """The names that matter however rare they are."""
        return self._claims.keys() | self.edited_keys

    @property
    def edited_keys(self) -> set[str]:
        entities = [
            edit[role] for _, edit in self._edits for role in ("entity", "to") if role in edit
        ]
        return {entity["identity"] for entity in entities} | set(map(name_key, self._edited_names))

    def prepare(self, lexicon: Lexicon) -> Lexicon:
        """The lexicon with the listed names in it. Call this before `final`."""
        lexicon = self._with_lists(lexicon)
        for action, edit in self._edits:
            self._replay(action, edit, lexicon)
        return lexicon | {key: Meaning(e, Reach.HEADLINES) for key, e in self._pinned.items()}

    def final(self, article: str, spot: Spot, entity: Entity | None) -> Entity | None:
        """The entity that a resolved name ends up as."""
        entity = self._pinned.get(spot.key, entity)
        if entity is None:
            return None
        entity = self._current(entity)
        while entity and (part := self._in_article.get((article, entity.identity))):
            if (part := self._current(part)) == entity:  # merged back since
                break
            entity = part
        return entity

    def _with_lists(self, lexicon: Lexicon) -> Lexicon:
        changed: Lexicon = {}
        claimants: dict[str, set[Entity]] = defaultdict(set)
        found: dict[Entity, list[Entity]] = defaultdict(list)
        for key, claims in sorted(self._claims.items()):
            own, _ = lexicon.get(key) or fixed_meaning(key) or Meaning(None)
            # A bare surname says too little to hand over everyone who is known by it.
            if own and (" " in key or own.kind != PERSON or own.identity == key):
                claimants[own.identity] |= claims
                if len(claims) == 1:
                    found[min(claims)].append(own)
            elif own and len(claims) > 1:
                changed[key] = Meaning(None)
        for key, claims in self._claims.items():
            if len(claims) == 1:
                [listed] = claims
                same = [own for own in found[listed] if claimants[own.identity] == claims]
                entity = listed._replace(
                    kind=listed.kind or next((own.kind for own in found[listed]), OTHER),
                    same_as=tuple(
                        dict.fromkeys(listed.same_as + (same[0].same_as if same else ()))
                    ),
                )
                self._successors |= {own.identity: entity for own in same}
                changed[key] = Meaning(entity, _listed_reach(key, lexicon))
        return lexicon | changed

    def _replay(self, action: str, edit: Mapping[str, Any], lexicon: Lexicon) -> None:
        entity = self._current(_recalled(edit["entity"], lexicon))
        if entity is None:
            return
        if action == BLOCK:
            self._successors[entity.identity] = None
        elif action == ALIAS:
            self._pinned |= dict.fromkeys(map(name_key, edit["names"]), entity)
        elif action == MERGE:
            target = self._current(_recalled(edit["to"], lexicon))
            if target and target.identity != entity.identity:
                self._successors[entity.identity] = target
        else:
            part = _recalled(edit["to"], {})
            self._successors.pop(part.identity, None)
            self._pinned |= dict.fromkeys(map(name_key, edit["names"]), part)
            self._in_article |= {(article, entity.identity): part for article in edit["articles"]}

    def _current(self, entity: Entity) -> Entity | None:
        while entity.identity in self._successors:
            if (successor := self._successors[entity.identity]) is None:
                return None
            entity = successor
        return entity


def _listed_reach(key: str, lexicon: Lexicon) -> int:
    meaning = lexicon.get(key) or fixed_meaning(key)
    if meaning and meaning.entity:
        return meaning.reach
    return Reach.HEADLINES if " " in key else Reach.MID_SENTENCE


def _recalled(described: Mapping[str, Any], lexicon: Lexicon) -> Entity:
    """The entity that an edit described, or the one that its name has come to mean."""
    now = lexicon.get(described["identity"])
    if now and now.entity and not now.entity.same_as:
        return now.entity
    return Entity(**{**described, "same_as": tuple(described["same_as"])})
