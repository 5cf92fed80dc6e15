"""Whether each name is a person, an organisation, a place, something else, or no name at all.

The tagger is by far the costliest step, so it sees only what the name's own words leave open:
once, and twice more if it was unsure or the name is a frequent single word.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from kbuilder.annotate.names_keys import is_acronym
from kbuilder.annotate.names_words import GENERIC, ORGANISATION_HEADS, OTHER_HEADS, PLACE_HEADS
from kbuilder.annotate.tagger import Context, Verdict
from kbuilder.entities.census import Usage
from kbuilder.entities.entity import KINDS, ORGANISATION, OTHER, PERSON, PLACE
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names

Tag = Callable[[Sequence[Context]], list[Verdict]]

NO_NAME = ""
STORMS = frozenset({"hurricane", "typhoon", "cyclone", "storm"})
_FREQUENT = 8  # articles
_CONFIDENT = 85  # percent
_ADJECTIVE = re.compile(r"\w+(?:ans?|ese|ish|ic|is?|ists?|ites?)")
_HEAD = re.compile(r"(\w+)(?: (?:of|for|on) |$)")


def find_kinds(
    usage: Mapping[str, Usage], given: Mapping[str, str], common: Collection[str], tag: Tag
) -> dict[str, str]:
    """The kind of each name that stands on its own somewhere. Those in `given` are not judged."""
    kinds = {key: given[key] for key in usage if key in given}
    first_names = given_names(key for key, use in usage.items() if use.titled)
    open_names = [key for key in usage if key not in kinds]
    for key in open_names:
        if (kind := _evident(key, usage[key], first_names, common)) is not None:
            kinds[key] = kind
    # Whole names go first: the surnames of those that are people then need no verdict.
    kinds |= _tagged([key for key in open_names if " " in key and key not in kinds], usage, tag)
    words = [key for key in open_names if key not in kinds and _stands_alone(usage[key], kinds)]
    return kinds | _tagged(words, usage, tag)


def given_names(people: Iterable[str]) -> set[str]:
    """The words that begin two or more of these people's names."""
    firsts = Counter(key.partition(" ")[0] for key in people if " " in key)
    return {word for word, count in firsts.items() if count > 1}


def _evident(key: str, use: Usage, first_names: set[str], common: Collection[str]) -> str | None:
    if key in gazetteer().regions:
        return PLACE
    if known := known_names().get(key):
        return known.kind
    words = key.split()
    if key in GENERIC or (not use.sure and words[0] in common and len(words) == 1):
        return NO_NAME
    if len(words) == 1:
        return None
    if use.titled * 3 > use.articles and not all(word in common for word in words):
        return PERSON
    if words[0] in STORMS or words[:2] == ["tropical", "storm"]:
        return OTHER
    if words[0] in first_names and words[0] not in common and len(words) == 2:
        return PERSON if use.articles < _FREQUENT and words[1] not in common else None
    head = match[1] if (match := _HEAD.search(key)) else ""
    if all(word in GENERIC for word in words) and not use.sure:
        return NO_NAME
    if head in ORGANISATION_HEADS:
        return ORGANISATION
    return PLACE if head in PLACE_HEADS else OTHER if head in OTHER_HEADS else None


def _stands_alone(use: Usage, kinds: Mapping[str, str]) -> bool:
    if not use.longer or is_acronym(use.spelling):
        return use.weight > 0 or not any(kinds.get(key) for key in use.longer)
    beside_others = sum(count for key, count in use.longer.items() if kinds.get(key) != PERSON)
    return use.weight + 2 * beside_others >= 2


def _tagged(keys: list[str], usage: Mapping[str, Usage], tag: Tag) -> dict[str, str]:
    first = tag([usage[key].samples[0][1] for key in keys])
    verdicts = {key: [verdict] for key, verdict in zip(keys, first, strict=True)}
    again = [
        (key, context)
        for key, [verdict] in verdicts.items()
        if max(verdict) < _CONFIDENT or (usage[key].articles >= _FREQUENT and " " not in key)
        for _, context in usage[key].samples[1:]
    ]
    for (key, _), verdict in zip(again, tag([context for _, context in again]), strict=True):
        verdicts[key].append(verdict)
    return {key: _decided(key, usage[key], votes) for key, votes in verdicts.items()}


def _decided(key: str, use: Usage, verdicts: list[Verdict]) -> str:
    shares = [sum(votes) / len(verdicts) for votes in zip(*verdicts, strict=True)]
    kind = KINDS[shares.index(max(shares))]
    place = shares[KINDS.index(PLACE)]
    if gazetteer().is_famous(key) and (kind != PERSON or place > 20):
        return PLACE  # even where it stands for a team
    if sum(shares) < 60:
        return NO_NAME
    if use.titled * 2 > use.articles and shares[KINDS.index(PERSON)] > 10:
        return PERSON
    if kind == OTHER and _ADJECTIVE.fullmatch(key) and not is_acronym(use.spelling):
        return NO_NAME
    return kind
