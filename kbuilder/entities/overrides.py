"""What users say about entities, in edits, laid over what the articles say."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from kbuilder.edits import (
    AliasEntity,
    BlockEntities,
    EntityAsItWas,
    EntityEdit,
    MergeEntities,
    SplitEntity,
)
from kbuilder.entities.entity import KINDS, PERSON, Entity, Meaning, Meanings, Reach, reading_key
from kbuilder.text.folding import name_key


class Overrides:
    """The edits, in the order in which they were made."""

    def __init__(self, edits: Iterable[EntityEdit] = ()) -> None:
        self._edits = list(edits)
        self._successors: dict[str, Entity | None] = {}
        self._pinned: dict[str, Entity | None] = {}
        self._splits: dict[str, list[tuple[Entity, Entity]]] = defaultdict(list)  # by article

    def __bool__(self) -> bool:
        return bool(self._edits)

    def phrases(self) -> set[str]:
        """The names to look for in the text."""
        return set().union(*(edit.names for edit in self._edits if isinstance(edit, AliasEntity)))

    def keys(self) -> set[str]:
        """The names that matter however rare they are. No other key's meaning is needed here."""
        keys = {name_key(name) for edit in self._edits for name in edit.names}
        readings = {reading_key(one, kind) for one in self._identities() for kind in KINDS}
        return keys | readings | self._identities() | set(map(_heir_key, self._identities()))

    def articles(self) -> list[str]:
        """Those that an edit treats unlike the others."""
        return list(self._splits)

    def pinned(self) -> list[str]:
        """The keys whose meaning the user has set."""
        return list(self._pinned)

    def replaced(self) -> list[str]:
        """The identities that are merged or blocked."""
        return list(self._successors)

    def identities_now(self, lexicon: Meanings) -> dict[str, str]:
        """What each identity in the edits has come to be, before the linker."""
        edited = (one for edit in self._edits for one in (*edit.entities, edit.to) if one)
        return {one.identity: _recalled(one, lexicon).identity for one in edited}

    def heirs_among(self, heirs: Mapping[str, Entity], lexicon: Meanings) -> Meanings:
        """Meanings by which edits follow an entity that has become a place or a listed one."""
        now = self.identities_now(lexicon)
        return {_heir_key(old): Meaning(heirs[new]) for old, new in now.items() if new in heirs}

    def prepare(self, lexicon: Meanings) -> Meanings:
        """The meanings of the user's names. Call this before `final`."""
        self._successors, self._pinned, self._splits = {}, {}, defaultdict(list)
        for edit in self._edits:
            for described in edit.entities:
                self._replay(edit, described, lexicon)
        return {key: Meaning(e, Reach.HEADLINES) for key, e in self._pinned.items()}

    def _identities(self) -> set[str]:
        return {one.identity for edit in self._edits for one in (*edit.entities, edit.to) if one}

    def final(self, article: str, key: str, entity: Entity | None) -> Entity | None:
        """What a name that an article has resolved to `entity` ends up as."""
        entity = self._current(self._pinned.get(key, entity))
        for whole, part in self._splits.get(article, ()):
            if entity and (now := self._current(whole)) and now.identity == entity.identity:
                entity = self._current(part)
        return entity

    def _replay(self, edit: EntityEdit, described: EntityAsItWas, lexicon: Meanings) -> None:
        entity = self._current(_recalled(described, lexicon))
        keys = [name_key(name) for name in edit.names]
        if entity is None:
            return
        if isinstance(edit, BlockEntities):
            identity = described.identity
            # Blocking a stray Smith must not block the John Smith that it later comes to mean.
            if entity.kind == PERSON and identity.isalpha() and identity != entity.identity:
                self._pinned[identity] = None
            else:
                self._successors[entity.identity] = None
        elif isinstance(edit, AliasEntity):
            self._pinned |= dict.fromkeys(keys, entity)
        elif isinstance(edit, MergeEntities) and edit.to:
            target = self._current(_recalled(edit.to, lexicon))
            if target and target.identity != entity.identity:
                self._successors[entity.identity] = target
        elif isinstance(edit, SplitEntity) and edit.to:
            part = _recalled(edit.to, {})
            self._pinned |= dict.fromkeys(keys, part)
            for article in edit.groups[0]:
                self._splits[article].append((entity, part))

    def _current(self, entity: Entity | None) -> Entity | None:
        while entity and entity.identity in self._successors:
            entity = self._successors[entity.identity]
        return entity


def _recalled(described: EntityAsItWas, lexicon: Meanings) -> Entity:
    """The entity that an edit described, or the one that its name has since come to mean."""
    now = lexicon.get(reading_key(described.identity, described.kind)) or lexicon.get(
        described.identity
    )
    entity = (now and now.entity) or Entity(**dict(described))
    return lexicon.get(_heir_key(described.identity), Meaning(None)).entity or entity


def _heir_key(identity: str) -> str:
    return f"heir:{identity}"
