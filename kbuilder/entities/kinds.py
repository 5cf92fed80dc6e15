"""Whether each name is a person, an organisation, a place, something else, or no name at all.

A fitted network judges each name by its wording and its use. The tagger is by far the costliest
step, so it sees only the names that matter and that the network doubts; the network then judges
those again, with the tagger's verdicts. fitting/name_kinds.py fits it.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kbuilder.core.fitted import Features, Network
from kbuilder.core.workers import pieces
from kbuilder.entities.census import Census, Usage
from kbuilder.entities.dictionary import classes_of, is_ordinary
from kbuilder.entities.entity import KINDS, ORGANISATION, PERSON, PLACE
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import is_adjective, known_names
from kbuilder.entities.tagger.model import Context, Verdict
from kbuilder.entities.wording import fitted_wording
from kbuilder.resources import WEIGHTS
from kbuilder.text.english import GENERIC, HEADS, PARTICLES, PLACE_HEADS
from kbuilder.text.folding import is_acronym

Tag = Callable[[Sequence[Context]], Iterable[Verdict]]
Table = NDArray[np.float64]  # names × outcomes

NO_NAME = ""
OUTCOMES = (*KINDS, NO_NAME)
NETWORKS = WEIGHTS / "name_kinds.json"

_NAMES_AT_ONCE = 50_000
# The samples that the tagger sees in each round, if a name's articles times the chance of a
# mistake are above the limit.
_ROUNDS = ((slice(1), 0.55), (slice(1, 3), 2.5), (slice(3, None), 6.0))
_CARE = {1: 40, 2: 2}  # by `Census.enough`: a small store leaves time for smaller doubts
_BELIEVED = 0.6  # the probability that a kind needs if the tagger has not seen the name
_SECOND_KIND = 65  # percent
_CLASSES = ("People", "Group", "Place", "Thing")
_DESCRIBING = {"adj", "adv", "inflected"}
_RUN_TOGETHER = re.compile("[a-z]{3}[A-Z][a-z]")


def find_kinds(
    census: Census, given: Mapping[str, str], common: Collection[str], tag: Tag
) -> dict[str, str]:
    """The kind of each name that could be judged. Those in `given` are not judged again."""
    usage = census.usage
    kinds = {key: given[key] for key in usage if key in given}
    for key, use in usage.items():
        if key not in kinds and (kind := evident_kind(key, use)) is not None:
            kinds[key] = kind
    # Whole names go first: their surnames and acronyms then need no verdict.
    phrases = [key for key in usage if " " in key and key not in kinds]
    kinds |= _judged(phrases, census, common, tag)
    words = [
        key
        for key, use in usage.items()
        if " " not in key and key not in kinds and stands_alone(key, use, kinds)
    ]
    return kinds | _judged(words, census, common, tag)


def second_kinds(census: Census, kinds: Mapping[str, str], tag: Tag) -> dict[str, str]:
    """The places that in reports of sport are teams, and the bodies that after "in" are places."""
    asked = {}
    for key, kind in kinds.items():
        use = census.usage[key]
        is_fixed = (known := known_names().get(key)) and known.kind == PLACE
        if use.weight < census.enough or is_fixed or key in gazetteer().regions:
            continue
        is_bare = key.count(" ") < 2 and key.rpartition(" ")[2] not in HEADS
        may_be_a_place = use.as_place and ("Place" in classes_of(key) or (is_bare and use.sporting))
        if kind == PLACE and is_bare and len(use.in_sport) >= min(census.enough, 2):
            asked[key] = ORGANISATION, use.in_sport
        elif kind == ORGANISATION and may_be_a_place and not is_acronym(use.spelling):
            asked[key] = PLACE, use.as_place
    found = {}
    verdicts = iter(tag([context for _, contexts in asked.values() for context in contexts]))
    for key, (kind, contexts) in asked.items():
        if np.mean([next(verdicts)[KINDS.index(kind)] for _ in contexts]) >= _SECOND_KIND:
            found[key] = kind
    return found


def evident_kind(key: str, use: Usage) -> str | None:
    if key in gazetteer().regions:
        return PLACE
    if known := known_names().get(key):
        return known.kind
    first = key.partition(" ")[0]
    if key in GENERIC or (first in GENERIC and len(key) == len(first) + 2):  # Group H
        return NO_NAME
    if gazetteer().is_famous(key) and use.titled * 4 < use.articles:
        return PLACE
    last = key.rpartition(" ")[2]
    if key.count(" ") == 1 and last in PLACE_HEADS and use.sure > 2 * (use.sporting + use.titled):
        return PLACE  # Essex County, even where it hires and sues
    return None


def stands_alone(word: str, use: Usage, kinds: Mapping[str, str]) -> bool:
    """Whether a word has uses that no longer name in the same article accounts for."""

    def accounts(longer: str) -> bool:
        kind = kinds.get(longer)
        return kind == PERSON or bool(kind and word not in longer.split())

    return use.wanted or use.articles > sum(n for key, n in use.longer.items() if accounts(key))


def _judged(keys: list[str], census: Census, common: Collection[str], tag: Tag) -> dict[str, str]:
    kinds = {}
    for (batch,) in pieces(keys, _NAMES_AT_ONCE):
        names = {key: census.usage[key] for key in batch}
        uses = list(names.values())
        own = name_features(names, census, common) | wording_features(fitted_wording()(names))
        verdicts: list[list[Verdict]] = [[] for _ in uses]
        chances = _chances(own | verdict_features(verdicts))
        matters = np.array([use.wanted or use.weight >= census.enough for use in uses])
        stakes = matters * np.array([use.articles for use in uses]) * _CARE.get(census.enough, 1)
        for samples, doubt in _ROUNDS:
            rows = np.flatnonzero(stakes * (1 - chances.max(axis=1)) > doubt)
            asked = [(row, context) for row in rows for context in uses[row].samples[samples]]
            for (row, _), verdict in zip(asked, tag([one for _, one in asked]), strict=True):
                verdicts[row].append(verdict)
            tagged = verdict_features([verdicts[row] for row in rows])
            chances[rows] = _chances({name: one[rows] for name, one in own.items()} | tagged)
        for key, best, chance, seen, is_weighty in zip(
            batch, chances.argmax(axis=1), chances.max(axis=1), verdicts, matters, strict=True
        ):
            # A rare name that is refused stays open, for an ingest that shows more of it.
            if is_weighty or (OUTCOMES[best] and (seen or chance >= _BELIEVED)):
                kinds[key] = OUTCOMES[best]
    return kinds


def _chances(features: Features) -> Table:
    return chances_by(_networks(), features)


def chances_by(networks: Sequence[Network], features: Features) -> Table:
    """There is one network for each of OUTCOMES."""
    each = expit(np.column_stack([network(features) for network in networks]))
    return np.asarray(each / each.sum(axis=1, keepdims=True))


@cache
def _networks() -> list[Network]:
    return list(map(Network.from_json, json.loads(NETWORKS.read_bytes())))


def wording_features(log_chances: Table) -> dict[str, Table]:
    return _by_outcome("wording", np.exp(log_chances)) | _by_outcome(
        "log wording", np.maximum(log_chances, -7)
    )


def verdict_features(verdicts: Sequence[Sequence[Verdict]]) -> dict[str, Table]:
    shares = np.zeros((len(verdicts), len(OUTCOMES)))
    counts = np.array(list(map(len, verdicts)), np.int64)
    every = np.array([verdict for own in verdicts for verdict in own]).reshape(-1, len(KINDS)) / 100
    rows = np.repeat(np.arange(len(verdicts)), counts)
    np.add.at(shares, rows, np.column_stack([every, 1 - every.sum(axis=1)]))
    shares /= np.maximum(counts, 1)[:, None]
    seen: dict[str, Table] = {
        "tagger: asked": np.sign(counts) * 1.0,
        "tagger: asked again": (counts > 1).astype(np.float64),
    }
    weighed = shares * np.log(np.maximum(counts, 1))[:, None]
    return seen | _by_outcome("tagger", shares) | _by_outcome("tagger again", weighed)


def _by_outcome(kind: str, table: Table) -> dict[str, Table]:
    return {f"{kind}: {name or 'none'}": table[:, at] for at, name in enumerate(OUTCOMES)}


def name_features(
    names: Mapping[str, Usage], census: Census, common: Collection[str]
) -> dict[str, Table]:
    """What the corpus and the lists say of each name."""
    counts = np.array([_counts(*name) for name in names.items()], np.float64)
    articles = counts[:, 0]
    shares = dict(zip(_SHARES, (counts[:, 1:] / articles[:, None]).T, strict=True))
    traits = np.array([_traits(*name, census.usage, common) for name in names.items()], np.float64)
    return {
        "use: articles": np.log(np.minimum(articles, 50)),
        **shares,
        **dict(zip(_TRAITS, traits.T, strict=True)),
    }


_SHARES = tuple(
    f"use: {name}"
    for name in (
        "in mid-sentence",
        "after a title",
        "before a region",
        "as a place",
        "in sport",
        "after the",
        "shortened",
        "by surname",
        "beside its country",
        "ending a longer name",
        "beginning a personal name",
        "beginning another name",
        "as initials",
    )
)


def _counts(key: str, use: Usage) -> tuple[int, ...]:
    roles = [0, 0, 0, 0]
    for longer, articles in use.longer.items():
        last = longer.rpartition(" ")[2]
        begins = 1 + (is_ordinary(last) and "Person" not in classes_of(last))
        roles[begins if longer.startswith(f"{key} ") else 0 if f" {key}" in longer else 3] += (
            articles
        )
    return (
        use.articles,
        use.sure,
        use.titled,
        use.in_region,
        use.placed,
        use.sporting,
        use.definite,
        min(use.shortened, use.articles),
        min(use.surnamed, use.articles),
        use.beside_country,
        *roles,
    )


_TRAITS = (
    *(f"dictionary: {name}" for name in _CLASSES),
    "dictionary: a person and no place",
    "dictionary: a first name and no place",
    "dictionary: begins with a description",
    "dictionary: ordinary words",
    "dictionary: common words",
    "lists: city",
    "lists: begins with an adjective",
    "lists: ends in an adjective",
    "form: one word",
    "form: words",
    "form: capitals",
    "form: ordinary, in capitals",
    "form: digits",
    "form: words run together",
    "parts: the end is better known",
    "parts: the start is better known",
    "parts: hyphenated surnames",
    "parts: derived",
)


def _traits(
    key: str, use: Usage, usage: Mapping[str, Usage], common: Collection[str]
) -> tuple[float, ...]:
    words, classes, spelling = key.split(), classes_of(key), use.samples[0].name
    ordinary, is_upper = (
        sum(map(is_ordinary, words)) / len(words),
        all(map(str.isupper, use.spellings)),
    )
    end, start = usage.get(key.partition(" ")[2]), usage.get(key.rpartition(" ")[0])
    if words[0] in PARTICLES:  # al-Shabaab is not made of two names
        end = start = None
    is_a_pair = " " not in spelling
    return (
        *map(classes.__contains__, _CLASSES),
        "Person" in classes and "Place" not in classes,
        "Given" in classes and "Place" not in classes,
        len(words) > 1 and not _DESCRIBING.isdisjoint(classes_of(words[0])),
        ordinary,
        sum(map(common.__contains__, words)) / len(words),
        gazetteer().is_city(key),
        is_adjective(words[0]),
        is_adjective(words[-1]),
        len(words) == 1,
        min(len(words), 6),
        is_upper,
        is_upper * ordinary * min(len(key), 8),
        any(map(str.isdigit, key)),
        len(set(words)) < len(words) or (len(words) > 1 and bool(_RUN_TOGETHER.search(spelling))),
        bool(end and end.articles > 3 * use.articles),
        bool(start and start.articles > 3 * use.articles),
        bool(is_a_pair and end and start and end.longer and start.longer),  # Obama-Romney
        key.endswith(("an", "s")) and key[:-1] in usage,  # Tasmanian
    )
