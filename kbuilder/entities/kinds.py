"""Whether each name is a person, an organisation, a place, something else, or no name at all.

The tagger is by far the costliest step, so it sees only what a name's own words leave open. Names
go in waves, the most frequent first, and each wave learns from those before it: once a few
Johns were all people, a rare John Something is one too.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from kbuilder.entities.census import Census, Usage, last_word
from kbuilder.entities.entity import KINDS, ORGANISATION, OTHER, PERSON, PLACE
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.headlines import is_ordinary
from kbuilder.entities.known_names import is_adjective, known_names
from kbuilder.entities.tagger.model import Context, Verdict
from kbuilder.text.english import GENERIC, ORGANISATION_HEADS, OTHER_HEADS, PLACE_HEADS, word_set
from kbuilder.text.folding import is_acronym

Tag = Callable[[Sequence[Context]], Iterable[Verdict]]

NO_NAME = ""
STORMS = word_set("names", "storms")
_LANDFORMS = word_set("names", "landforms")
_WAVES = (8, 3, 2, 1)  # the fewest articles of a name in each; the first wave is not guessed at
_FREQUENT = 30  # articles, from which a single word is always tagged in every sampled context
_CONFIDENT = 70  # percent
_PURE = 0.9
_ADJECTIVE = re.compile(r"\w+(?:ans?|ese|ish|ic|is?|ists?|ites?)")
_PLACE_CUE = re.compile(r"\b(?:in|near|(?:city|town|village|province|state|island) of)$")
_THING_CUE = re.compile(r"(?:\b(?:the|an?|in|at|near|its|new)|['’]s|[\"“])$")
_HEAD = re.compile(r"(\w+)(?: (?:of|for|on) |$)")


def find_kinds(
    census: Census, given: Mapping[str, str], common: Collection[str], tag: Tag
) -> dict[str, str]:
    """The kind of each name that is worth judging. Those in `given` are not judged again."""
    usage = census.usage
    kinds = {key: given[key] for key in usage if key in given}
    for key, use in usage.items():
        if key not in kinds and (kind := _evident(key, use, common)) is not None:
            kinds[key] = kind
        elif key not in kinds and (_is_a_pair(key, usage) or _is_derived(key, usage)):
            kinds[key] = NO_NAME
    # Whole names go first: their surnames and acronyms then need no verdict.
    waiting = [key for key in usage if " " in key and key not in kinds]
    for fewest in _WAVES:
        wave = [key for key in waiting if usage[key].articles >= fewest]
        waiting = [key for key in waiting if usage[key].articles < fewest]
        if fewest != _WAVES[0]:
            kinds |= _by_analogy(wave, kinds, common)
        unknown = [
            key
            for key in wave
            if key not in kinds and (usage[key].wanted or usage[key].weight >= census.enough)
        ]
        kinds |= _tagged(unknown, usage, common, tag)
    words = [
        key
        for key, use in usage.items()
        if " " not in key
        and key not in kinds
        and _is_worth_tagging(key, use, kinds, census, common)
    ]
    return kinds | _tagged(words, usage, common, tag)


def given_names(people: Iterable[str]) -> set[str]:
    """The words that begin two or more of these people's names."""
    firsts = Counter(key.partition(" ")[0] for key in people if " " in key)
    return {word for word, count in firsts.items() if count > 1}


def _evident(key: str, use: Usage, common: Collection[str]) -> str | None:
    if key in gazetteer().regions:
        return PLACE
    if known := known_names().get(key):
        return known.kind
    words = key.split()
    ordinary = all(is_ordinary(word, common) for word in words)
    is_label = words[0] in GENERIC and len(key) == len(words[0]) + 2  # Group H
    if key in GENERIC or is_label or (ordinary and not use.sure):
        return NO_NAME
    if is_adjective(words[-1]) and (key.endswith("s") or _is_well_known(words[0]) or not use.sure):
        return ORGANISATION if words[-1] == "democrats" else NO_NAME  # British Muslims
    if use.in_region * 2 > use.articles and len(words) == 1 and not is_acronym(use.spelling):
        return PLACE
    if not ordinary and use.articles < _WAVES[0] and (kind := _cued(words, use, common)):
        return kind
    if len(words) == 1:
        return None
    if use.titled * 3 > use.articles and not ordinary:
        return PERSON
    if words[0] in STORMS or (words[0] == "tropical" and words[1] in GENERIC):
        return NO_NAME if words[-1] in GENERIC else OTHER
    if words[0] in _LANDFORMS and len(words) == 2:
        return PLACE
    head = _head(key)
    if head in ORGANISATION_HEADS:
        return ORGANISATION
    return PLACE if head in PLACE_HEADS else OTHER if head in OTHER_HEADS else None


def _cued(words: list[str], use: Usage, common: Collection[str]) -> str | None:
    """A rare word after "near" is a place; a name that is then cut to its last word, a person."""
    before = [context.before.lower() for context in use.samples]
    if len(words) == 1 and not use.longer and not is_acronym(use.spelling):
        return PLACE if all(map(_PLACE_CUE.search, before)) else None
    if len(words) > 3 or not use.surnamed or not use.spelling.istitle():
        return None
    telling = (is_ordinary(word, common) or _is_well_known(word) for word in words)
    return None if any(telling) or any(map(_THING_CUE.search, before)) else PERSON


def _is_well_known(word: str) -> bool:
    return word in known_names() or gazetteer().is_anchor(word)


def _is_a_pair(key: str, usage: Mapping[str, Usage]) -> bool:
    """Obama-Romney is two surnames, each far better known than the pair."""
    use, parts = usage[key], [usage.get(word) for word in key.split()]
    if len(parts) != 2 or use.longer or use.wanted or " " in use.spelling:
        return False
    return all(part and sum(part.longer.values()) > 2 * use.articles for part in parts)


def _is_derived(key: str, usage: Mapping[str, Usage]) -> bool:
    """Tasmanian, where there is a Tasmania; but Adrian and Julian are surnames and given names."""
    use = usage[key]
    is_personal = use.titled or sum(use.longer.values()) * 2 > use.articles
    return key.endswith("ian") and key[:-1] in usage and " " not in key and not is_personal


def _head(key: str) -> str:
    return match[1] if (match := _HEAD.search(key)) else ""


def _by_analogy(
    keys: list[str], kinds: Mapping[str, str], common: Collection[str]
) -> dict[str, str]:
    """The kinds that a first name, or an ordinary last word such as Hospital, all but settles."""
    by_first: dict[str, Counter[str]] = defaultdict(Counter)
    by_head: dict[str, Counter[str]] = defaultdict(Counter)
    for key, kind in kinds.items():
        if " " in key:
            by_first[key.partition(" ")[0]][kind] += 1
            by_head[_head(key)][kind] += 1
    found = {}
    for key in keys:
        first, *rest = key.split()
        head = _head(key)
        is_given_name = _usual(by_first[first], 2) == PERSON
        if head not in common or _usual(by_head[head], 2) == PERSON:
            has_a_noun = any(len(word) > 2 and word in common for word in rest[:-1])
            if is_given_name and len(rest) <= 2 and not (has_a_noun or gazetteer().is_city(key)):
                found[key] = PERSON
        elif not is_given_name and (usual := _usual(by_head[head], 4)):
            found[key] = usual
    return found


def _usual(kinds: Counter[str], fewest: int) -> str | None:
    needed = max(fewest, _PURE * kinds.total())
    return next((kind for kind, count in kinds.items() if count >= needed), None)


def _is_worth_tagging(
    word: str, use: Usage, kinds: Mapping[str, str], census: Census, common: Collection[str]
) -> bool:
    """Whether a word has enough uses that no longer name in the same article accounts for."""

    def accounts(longer: str) -> bool:
        kind = kinds.get(longer)
        return kind == PERSON or bool(kind and word not in longer.split())

    weight = use.weight + sum(2 * n for longer, n in use.longer.items() if not accounts(longer))
    if is_ordinary(word, common) and not is_acronym(use.spelling) and not use.wanted:
        # Most such words open sentences, or are scraps of titles and captions.
        return use.sure >= max(census.enough, use.articles / 3) and weight >= census.enough
    return use.wanted or weight >= census.enough


def _tagged(
    keys: list[str], usage: Mapping[str, Usage], common: Collection[str], tag: Tag
) -> dict[str, str]:
    first = tag([usage[key].samples[0] for key in keys])
    verdicts = {key: [verdict] for key, verdict in zip(keys, first, strict=True)}
    again = [
        (key, context)
        for key, [verdict] in verdicts.items()
        if _needs_second_opinion(key, usage[key], verdict)
        for context in usage[key].samples[1:]
    ]
    for (key, _), verdict in zip(again, tag([context for _, context in again]), strict=True):
        verdicts[key].append(verdict)
    return {key: _decided(key, usage[key], votes, common) for key, votes in verdicts.items()}


def _needs_second_opinion(key: str, use: Usage, verdict: Verdict) -> bool:
    if " " not in key and use.articles >= _FREQUENT:
        return True
    return use.articles > 2 and sum(verdict) > 100 - _CONFIDENT and max(verdict) < _CONFIDENT


def _decided(key: str, use: Usage, verdicts: list[Verdict], common: Collection[str]) -> str:
    shares = [sum(votes) / len(verdicts) for votes in zip(*verdicts, strict=True)]
    kind = KINDS[shares.index(max(shares))]
    if kind == PERSON and any(map(str.isdigit, key)):
        kind = OTHER
    place = shares[KINDS.index(PLACE)]
    if gazetteer().is_famous(key) and (kind != PERSON or place > 20):
        return PLACE  # even where it stands for a team
    # A city's name, usually beside its country's, and seldom anyone's surname.
    supported = sum(use.places.values()) - use.titled - sum(use.longer.values())
    if kind == PERSON and use.articles > 2 and supported * 2 > use.articles:
        return PLACE
    is_a_word = key in common and not is_acronym(use.spelling)
    if sum(shares) < 60 and _is_always_capitalised(key, use, common):
        kind = kind if max(shares) > 25 else OTHER  # newer than the tagger: iPhone, H1N1
    elif sum(shares) < 60 or (is_a_word and max(shares) < _CONFIDENT):
        return NO_NAME
    if use.titled * 2 > use.articles and shares[KINDS.index(PERSON)] > 10:
        return PERSON
    words = key.split()
    if kind == OTHER and use.articles < 3 and is_adjective(words[0]):  # Brazilian Reals
        return NO_NAME
    if kind == PERSON and len(words) > 2 and all(len(w) > 2 and w in common for w in words[-2:]):
        return OTHER
    described = _ADJECTIVE.fullmatch(key) and not is_acronym(use.spelling)
    if kind == OTHER and (described or is_adjective(last_word(key))):
        return NO_NAME
    return kind


def _is_always_capitalised(key: str, use: Usage, common: Collection[str]) -> bool:
    name = use.spelling
    is_jargon = is_acronym(name.removesuffix("s")) and name.isalpha()  # DVD, NGOs
    is_one_word = " " not in key and not is_ordinary(key, common)
    return is_one_word and not is_jargon and use.sure >= max(_WAVES[0], 0.8 * use.articles)
