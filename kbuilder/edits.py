"""Users' edits as they are logged and replayed.

Ids can end, so an edit names an event by its articles and an entity by its identity.
"""

from datetime import date
from typing import ClassVar

from pydantic import BaseModel, ConfigDict, Field

from kbuilder.records import About, Review

# The columns of a type that a user gave
BY_USER = {"score": 1.0, "asserted": True, "probability": 1.0, "review": "given"}


class _Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)  # most commands read no edit


class Edit(_Stored):
    action: ClassVar[str]
    number: int = Field(default=0, exclude=True)
    note: str | None = Field(default=None, exclude=True)

    def article_lists(self) -> list[list[str]]:
        """The edit's own lists, so that changing them changes it."""
        return []

    def articles(self) -> set[str]:
        return {article for listed in self.article_lists() for article in listed}


class EventAsItWas(_Stored):
    id: str | None = None
    articles: list[str]  # those of its parts too
    whole: bool
    as_of: date  # the day of its last report


class EventEdit(Edit):
    def described(self) -> list[EventAsItWas]:
        raise NotImplementedError

    def article_lists(self) -> list[list[str]]:
        return [event.articles for event in self.described()]


class MergeEvents(EventEdit):
    action = "merge-events"
    events: list[EventAsItWas]

    def described(self) -> list[EventAsItWas]:
        return self.events


class SplitEvent(EventEdit):
    action = "split-event"
    groups: list[list[str]]  # the first stays
    event: EventAsItWas | None = None

    def described(self) -> list[EventAsItWas]:
        return [self.event] if self.event else []

    def article_lists(self) -> list[list[str]]:
        return [*super().article_lists(), *self.groups]


class OneEventEdit(EventEdit):
    event: EventAsItWas

    def described(self) -> list[EventAsItWas]:
        return [self.event]


class RenameEvent(OneEventEdit):
    action = "rename-event"
    name: str


class RetypeEvent(OneEventEdit):
    action = "retype-event"
    type: str


class LinkEvent(OneEventEdit):
    action = "link-event"
    iri: str
    taken_from: list[str] = []  # the reports of the event that had the link, and may get it back

    def article_lists(self) -> list[list[str]]:
        return [self.event.articles, self.taken_from]


class UnlinkEvent(OneEventEdit):
    action = "unlink-event"
    iris: list[str]


class Fact(_Stored):
    about: About
    value: str  # a name, a day, a month or a year, the id of a type or an entity, or an IRI
    label: str = ""  # an entity's name
    period: tuple[date, date | None] | None = None  # of a day. A story's end stays open

    @property
    def key(self) -> str:
        return f"{self.about}:{self.value}"


class Verdict(OneEventEdit):
    """What a user says of an event's facts, and perhaps of the event `itself`."""

    review: ClassVar[Review]
    itself: bool = False
    facts: list[Fact] = []
    story: EventAsItWas | None = None  # the one that it is accepted as a part of
    has_lost_reports: bool = False  # to a retraction

    def article_lists(self) -> list[list[str]]:
        return [one.articles for one in (self.event, self.story) if one]


class Accept(Verdict):
    action, review = "accept", "accepted"


class Reject(Verdict):
    action, review = "reject", "rejected"


class SetFacts(Verdict):
    action, review = "set-facts", "given"


class HideEvent(OneEventEdit):
    action = "hide-event"
    reports: list[str] = []  # its own, and those that have joined it since

    def article_lists(self) -> list[list[str]]:
        return [self.event.articles, self.reports]


class EntityAsItWas(_Stored):
    identity: str
    name: str
    kind: str
    same_as: tuple[str, ...] = ()
    listed: bool = False


class EntityEdit(Edit):
    entities: list[EntityAsItWas]
    to: EntityAsItWas | None = None  # the survivor of a merge, or the new entity of a split
    names: list[str] = []  # aliases, or the variants that are split off


class MergeEntities(EntityEdit):
    action = "merge-entities"


class SplitEntity(EntityEdit):
    action = "split-entity"
    groups: list[list[str]]  # one: the articles whose mentions are split off

    def article_lists(self) -> list[list[str]]:
        return self.groups


class AliasEntity(EntityEdit):
    action = "alias-entity"


class BlockEntities(EntityEdit):
    action = "block-entity"


_BY_ACTION: dict[str, type[Edit]] = {
    kind.action: kind
    for kind in (
        *(MergeEvents, SplitEvent, RenameEvent, RetypeEvent, HideEvent),
        *(LinkEvent, UnlinkEvent),
        *(Accept, Reject, SetFacts),
        *(MergeEntities, SplitEntity, AliasEntity, BlockEntities),
    )
}


def linked_by(edit: Edit) -> list[str]:
    """The IRIs of the known events that it makes its event the same as."""
    if isinstance(edit, Accept):
        return [fact.value for fact in edit.facts if fact.about == "link"]
    return [edit.iri] if isinstance(edit, LinkEvent) else []


def read_edit(number: int, action: str, arguments: str) -> Edit:
    """From the JSON that `model_dump_json` makes."""
    edit = _BY_ACTION[action].model_validate_json(arguments)
    edit.number = number
    return edit
