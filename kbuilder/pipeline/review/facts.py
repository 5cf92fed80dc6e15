"""The facts of an event that a user can accept or reject, and which of them some words name."""

from collections.abc import Iterator
from typing import get_args

from kbuilder.edits import Fact
from kbuilder.errors import KBuilderError
from kbuilder.records import (
    CONFIDENT,
    About,
    Event,
    EventParticipant,
    EventSummary,
    EventType,
    OpenFact,
    Review,
)
from kbuilder.terms import start_of
from kbuilder.text.folding import fold

_ALSO = {
    "start": ("day",),
    "date": ("day",),
    "participant": ("actor", "subject"),
    "parent": ("story",),
}


def open_facts(event: Event, whole: EventSummary | None) -> Iterator[tuple[OpenFact, bool]]:
    """Each candidate, and whether it is asserted."""
    if event["date_asserted"] or event["date_review"] or not event["planned"]:
        day = start_of(event)
        yield (
            OpenFact(
                key=f"day:{day}",
                about="day",
                value=day,
                probability=event["date_probability"],
                article=event["date_article"],
                sentence=event["date_sentence"],
                review=event["date_review"],
            ),
            event["date_asserted"],
        )
    roles = sorted(event["participants"], key=lambda one: get_args(About).index(one["role"]))
    candidates: list[tuple[About, str, EventType | EventParticipant]] = [
        *(("type", kind["wordnet"], kind) for kind in event["types"]),
        *((one["role"], one["id"], one) for one in roles),
    ]
    for about, key, one in candidates:
        yield (
            OpenFact(
                key=f"{about}:{key}",
                about=about,
                value=one["name"],
                probability=one["probability"],
                article=one["article"],
                sentence=one["sentence"],
                review=one["review"],
            ),
            one["asserted"],
        )
    if whole:
        fact = _unsourced("story", whole["id"], whole["name"], event["parent_review"])
        fact["probability"] = whole["confidence"]
        yield fact, whole["confidence"] >= CONFIDENT
    for iri in event["same_as"]:
        yield _unsourced("link", iri, iri, None), True


def _unsourced(about: About, key: str, value: str, review: Review | None) -> OpenFact:
    return OpenFact(
        key=f"{about}:{key}",
        about=about,
        value=value,
        probability=None,
        article=None,
        sentence=None,
        review=review,
    )


def named_facts(event: Event, whole: EventSummary | None, words: str) -> list[OpenFact]:
    """`place` names the asserted places, and `place:Haiti` a candidate by its name or id."""
    about, _, value = (part.strip() for part in words.partition(":"))
    kinds = _ALSO.get(about := about.lower(), (about,))
    if not set(kinds) <= set(get_args(About)) - {"name", "part"}:
        raise KBuilderError(
            f"“{words}” names no fact. Give day, type, place, actor, story or link, "
            "alone or with a value, as in place:Haiti."
        )
    own = [(fact, is_said) for fact, is_said in open_facts(event, whole) if fact["about"] in kinds]
    if value:
        found = [one for one, _ in own if fold(value) in (fold(one["value"]), _id_in(one))]
    else:
        found = [one for one, is_said in own if is_said or one["about"] in ("day", "story")]
    if not found:
        wanted = f"{about} {value}" if value else f"asserted {about}"
        candidates = ", ".join(fact["value"] for fact, _ in own) or "none"
        raise KBuilderError(f"Event {event['id']} has no {wanted}. Its candidates: {candidates}.")
    return found


def as_logged(event: Event, fact: OpenFact, *, is_story: bool) -> Fact:
    about, value = fact["about"], _id_in(fact)
    period = (event["start"], None if is_story else event["end"]) if about == "day" else None
    label = fact["value"] if about in ("place", "actor", "subject") else ""
    return Fact(about=about, value=value, label=label, period=period)


def _id_in(fact: OpenFact) -> str:
    return fact["key"].partition(":")[2]
