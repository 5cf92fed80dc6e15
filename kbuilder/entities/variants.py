"""Which names across a corpus are the same entity.

Each rule points a name at another. A short form (a surname, an acronym, a name without its middle
part) is joined to a long one only if that has four fifths of the evidence; else it is ambiguous.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from scipy.cluster.hierarchy import DisjointSet

from kbuilder.entities.census import Census, Usage, last_word
from kbuilder.entities.entity import ORGANISATION, PERSON, PLACE
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.kinds import NO_NAME
from kbuilder.entities.known_names import is_adjective, known_names
from kbuilder.text.english import NAME_SUFFIXES, PARTICLES, STOP_WORDS, word_map, word_set
from kbuilder.text.folding import is_acronym, without_company_suffix

_DOMINANT = 0.8
_STORMS = word_set("names", "storms")
_NICKNAMES = word_map("names", "nicknames")

_OPTIONAL_ENDING = re.compile(r"(?<=\w police) (?:department|service|force)$| (?:party|group)$")
_UNITED = re.compile(r"^united (states|nations|kingdom)(?= )")

Pairs = Iterator[tuple[str, str]]


def group_names(
    census: Census, kinds: Mapping[str, str], common: Collection[str]
) -> list[list[str]]:
    """The keys of each entity, its main name first. An ambiguous name is in no group."""
    usage = census.usage
    named = {key: kind for key, kind in sorted(kinds.items()) if kind}
    free = {key: kind for key, kind in named.items() if not _is_fixed(key)}
    people = [key for key, kind in free.items() if kind == PERSON and " " in key]
    groups = DisjointSet(named)
    strays = dict(_with_stray_words(usage, named, _given_names(people), common))
    for pair in (*strays.items(), *_with_middle_names(usage, people), *_reworded(usage, free)):
        groups.add(pair[0])
        groups.merge(*pair)
    abbreviations = list(_abbreviated(usage, kinds))
    short = dict(abbreviations)
    surnames, ambiguous = _surnames(census, kinds, people, groups, common)
    for word, key in (*abbreviations, *surnames.items()):
        groups.add(word)
        groups.merge(word, key)

    def prominence(key: str) -> tuple[bool, bool, float, str]:
        use = usage.get(key) or Usage()
        partial = key in surnames or key in strays or key not in named
        # United States Senate is the better name, however often it is written US Senate.
        initials = _UNITED.sub(lambda united: f"u{united[1][0]}", key)
        articles = use.articles + (
            usage[initials].articles if initials != key and initials in usage else 0
        )
        return _is_fixed(key), not partial, articles / (4 if key in short else 1), key

    return [
        sorted(keys, key=prominence, reverse=True)
        for keys in groups.subsets()
        if not keys - strays.keys() <= ambiguous
    ]


def _is_fixed(key: str) -> bool:
    return key in known_names() or key in gazetteer().regions


def _given_names(people: list[str]) -> set[str]:
    """The words that begin two or more of these people's names."""
    firsts = Counter(key.partition(" ")[0] for key in people)
    return {word for word, count in firsts.items() if count > 1}


def _with_stray_words(
    usage: Mapping[str, Usage], named: Mapping[str, str], firsts: set[str], common: Collection[str]
) -> Pairs:
    """Senior Republican John McCain is John McCain; a sentence's "Troubled Greece" is Greece."""
    for key, use in usage.items():
        words = key.split()
        for start in range(1, len(words)) if not _is_fixed(key) else ():
            rest = " ".join(words[start:])
            if rest not in named or usage[rest].articles < use.articles:
                continue
            no_first_name = words[0] not in firsts or (
                start > 1 and _is_fixed(" ".join(words[:start]))
            )
            is_junk = key not in named
            described = named[rest] == PERSON and " " in rest and (no_first_name or is_junk)
            opener = start == 1 and not use.sure and use.articles == 1 and words[0] in common
            opener = opener and (is_junk or words[0] not in firsts)
            # the American CIA, but not British Columbia
            national = is_adjective(" ".join(words[:start])) and is_acronym(usage[rest].spelling)
            if (described and words[start] not in PARTICLES) or opener or national:
                yield key, rest
                break


def _with_middle_names(usage: Mapping[str, Usage], people: list[str]) -> Pairs:
    namesakes: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key in people:
        first, *rest = key.split()
        end = -2 if rest[-1] in NAME_SUFFIXES else -1
        initials = "".join(word[0] for word in rest[:end])
        namesakes[_sound(_NICKNAMES.get(first, first)), *rest[end:]][initials].append(key)
    for by_initials in namesakes.values():
        plain = by_initials.pop("", [])
        uses = {i: sum(usage[key].articles for key in keys) for i, keys in by_initials.items()}
        if (usual := _dominant(uses)) is not None:
            plain += by_initials[usual]
        yield from ((key, plain[0]) for key in plain[1:])


def _sound(first_name: str) -> str:
    """Muammar and Moammar, or Mohamed and Muhammad; but not Mario and Maria."""
    if len(first_name) < 7:
        return first_name
    middle = re.sub(r"(.)\1", r"\1", re.sub("[aeiou]+", "*", first_name[1:-1]))
    return first_name[0] + middle + first_name[-1]


def _reworded(usage: Mapping[str, Usage], free: Mapping[str, str]) -> Pairs:
    """US Department of State and United States State Department; Chelsea and Chelsea FC."""
    first_with: dict[tuple[str, ...], str] = {}
    for key in (key for key, kind in free.items() if kind == ORGANISATION):
        short = without_company_suffix(key)
        words = (_OPTIONAL_ENDING.sub("", short) if usage[key].articles > 2 else short).split()
        if _is_fixed(" ".join(words)):  # Australia Inc, Republican Group
            continue
        for length in (3, 2, 1):
            known = known_names().get(" ".join(words[:length]))
            if known and known.kind and len(words) > length:
                words[:length] = [known.name]
                break
        if len(words) in (3, 4) and words[-3] in ("department", "ministry") and words[-2] == "of":
            words[-3:] = [words[-1], words[-3]]
        yield key, first_with.setdefault(tuple(words), key)


def _abbreviated(usage: Mapping[str, Usage], kinds: Mapping[str, str]) -> Pairs:
    """Acronyms, and last words like Yankees and Katrina, that articles spell out in one way."""
    for key, use in usage.items():
        if not use.longer or _is_fixed(key) or kinds.get(key) == NO_NAME:
            continue
        is_short = is_acronym(use.spelling)
        readings: dict[str, list[str]] = defaultdict(list)
        for longer in sorted(use.longer):
            if not longer.startswith(f"{key} "):
                readings[_spelt_by(key, longer) if is_short else longer].append(longer)
        evidence = {text: sum(use.longer[k] for k in keys) for text, keys in readings.items()}
        if (reading := _dominant(evidence)) is None:
            continue
        for longer in readings[reading]:
            kind, words = kinds.get(longer, NO_NAME), longer.split()
            if is_short and _is_rare_namesake(key, longer, use.longer[longer] / evidence[reading]):
                continue
            if kind in (NO_NAME, PERSON) or (kinds.get(key) == PLACE and kind != PLACE):
                continue
            if key not in words:  # two letters stand for too many things
                if is_short and evidence[reading] * (40 if len(key) > 2 else 3) >= use.articles:
                    yield key, longer
            elif (
                evidence[reading] * 2 >= use.articles
                and kind != PLACE
                and (kinds.get(key) == kind or words[-2] in _STORMS)
            ):
                yield key, longer


def _is_rare_namesake(acronym: str, key: str, share: float) -> bool:
    """The Chinese CDC is not the CDC that most articles mean."""
    return share < 0.15 and _spelt_by(acronym, key)[:4] != key[:4]


def _spelt_by(acronym: str, key: str) -> str:
    """The part of a name that its acronym spells, so that a leading US makes no other reading."""
    words = [word.removesuffix("s") for word in key.split() if word not in STOP_WORDS]
    start = "".join(word[:1] or "s" for word in words).find(acronym)
    return " ".join(words[start : start + len(acronym)]) if start >= 0 and len(acronym) > 2 else key


def _surnames(
    census: Census,
    kinds: Mapping[str, str],
    people: list[str],
    groups: DisjointSet,
    common: Collection[str],
) -> tuple[dict[str, str], set[str]]:
    """The person that each bare surname means, and the bare names that could mean several."""
    bearers: dict[str, Counter[str]] = defaultdict(Counter)
    unjudged = census.last_words.copy()
    for key, use in census.usage.items():
        if " " in key and key in kinds:
            unjudged[last_word(key)] -= use.articles
    for key in people:
        use = census.usage[key]
        unjudged[key.partition(" ")[0]] += use.articles // 4  # a bare Bernie may be a first name
        if key.rpartition(" ")[2] not in NAME_SUFFIXES:
            # Being called by surname alone is the better evidence of who a bare surname is.
            bearers[last_word(key)][min(groups.subset(key))] += use.articles + 3 * use.shortened
    meant = {}
    for word, evidence in bearers.items():
        unclaimed = word not in common and not _is_fixed(word) and not gazetteer().is_city(word)
        if kinds.get(word, PERSON if unclaimed else "") == PERSON and (
            person := _dominant({**evidence, "": unjudged[word]})
        ):
            meant[word] = person
    firsts = {key.partition(" ")[0] for key in people}
    bare = {key for key, kind in kinds.items() if kind == PERSON and " " not in key}
    return meant, {key for key in bare - meant.keys() if key in bearers or key in firsts}


def _dominant(evidence: Mapping[str, int]) -> str | None:
    needed = _DOMINANT * sum(evidence.values())
    return next((key for key, count in evidence.items() if count and count >= needed), None)
