"""What users say about entities, in lists and edits, laid over what the articles say."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from kbuilder.edits import (
    AliasEntity,
    BlockEntities,
    EntityAsItWas,
    EntityEdit,
    MergeEntities,
    SplitEntity,
)
from kbuilder.entities.entity import PERSON, Entity, Lexicon, Meaning, Reach, reading_key
from kbuilder.entities.listed import Entry, with_listed
from kbuilder.text.folding import name_key


class Overrides:
    """Lists come first, then the edits in the order in which they were made."""

    def __init__(self, entries: Sequence[Entry] = (), edits: Iterable[EntityEdit] = ()) -> None:
        self._entries = entries
        self._edits = list(edits)
        self._successors: dict[str, Entity | None] = {}
        self._pinned: dict[str, Entity | None] = {}
        self._splits: dict[str, list[tuple[Entity, Entity]]] = defaultdict(list)  # by article

    def phrases(self) -> set[str]:
        """The names to look for in the text."""
        aliases = (edit.names for edit in self._edits if isinstance(edit, AliasEntity))
        return set().union(*aliases, *(entry.names for entry in self._entries))

    def keys(self) -> set[str]:
        """The names that matter however rare they are."""
        keys = {key for entry in self._entries for key in entry.name_keys()}
        for edit in self._edits:
            keys.update(map(name_key, edit.names))
            keys.update(e.identity for e in (*edit.entities, edit.to) if e)
        return keys

    def prepare(self, lexicon: Lexicon) -> Lexicon:
        """The lexicon with the user's names in it. Call this once, before `final`."""
        lexicon, taken_over = with_listed(lexicon, self._entries)
        self._successors |= taken_over
        for edit in self._edits:
            for described in edit.entities:
                self._replay(edit, described, lexicon)
        return lexicon | {key: Meaning(e, Reach.HEADLINES) for key, e in self._pinned.items()}

    def final(self, article: str, key: str, entity: Entity | None) -> Entity | None:
        """What a name that an article has resolved to `entity` ends up as."""
        if not (self._edits or self._successors):
            return entity
        entity = self._current(self._pinned.get(key, entity))
        for whole, part in self._splits.get(article, ()):
            if entity and (now := self._current(whole)) and now.identity == entity.identity:
                entity = self._current(part)
        return entity

    def _replay(self, edit: EntityEdit, described: EntityAsItWas, lexicon: Lexicon) -> None:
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


def _recalled(described: EntityAsItWas, lexicon: Lexicon) -> Entity:
    """The entity that an edit described, or the one that its name has since come to mean."""
    now = lexicon.get(reading_key(described.identity, described.kind)) or lexicon.get(
        described.identity
    )
    if now and now.entity:
        return now.entity
    return Entity(**dict(described))
