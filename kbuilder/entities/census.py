"""How each name is used across articles. Nothing here depends on the articles' order."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from zlib import crc32

from kbuilder.annotate.names.spotting import HEADLINE, LEADING, SURE, TITLED, Spot, decode_names
from kbuilder.annotate.names.words import NAME_SUFFIXES
from kbuilder.annotate.tagger.model import Context
from kbuilder.entities.entity import Entity
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names

CONTEXTS = 3
_LARGER_CORPORA = (250, 5_000)  # articles


@dataclass(slots=True)
class Usage:
    """Counts are of articles."""

    wanted: bool = False  # whatever its weight
    articles: int = 0
    sure: int = 0
    titled: int = 0
    in_region: int = 0  # a country or a state follows its comma
    shortened: int = 0  # a shorter form of it is used too
    surnamed: int = 0  # that shorter form is its last word
    weight: int = 0  # of its uses without a longer name; see `_weight`
    spellings: dict[str, int] = field(default_factory=dict)
    longer: dict[str, int] = field(default_factory=dict)
    places: dict[Entity, int] = field(default_factory=dict)  # those that its articles support
    samples: list[tuple[int, Context]] = field(default_factory=list)  # the best first

    @property
    def spelling(self) -> str:
        """The commonest, preferring mixed case to capitals and accents to none."""
        mixed = [name for name in self.spellings if not name.isupper()]
        shouted = mixed and (" " in mixed[0] or len(mixed[0]) > 6)
        names = mixed if shouted else self.spellings
        return max(names, key=lambda name: (self.spellings[name] * (3 - 2 * name.isascii()), name))


@dataclass(frozen=True)
class Census:
    usage: dict[str, Usage]  # of the names that matter, by key, sorted
    last_words: Counter[str]  # articles in which each word ends a longer name, however rare
    enough: int  # the weight from which a name is worth the tagger's time


def take_census(articles: Sequence[str], wanted: Collection[str], corpus_size: int) -> Census:
    """Count encoded names. The larger the corpus, the more weight one needs unless `wanted`."""
    enough = 1 + sum(corpus_size >= size for size in _LARGER_CORPORA)
    weights: dict[str, int] = defaultdict(int)
    last_words: Counter[str] = Counter()
    for spots in _named(articles):
        for spot in spots:
            weights[spot.key] += _weight(spot)
            if " " in spot.key:
                last_words[last_word(spot.key)] += 1
            elif spot.longer:
                weights[spot.longer] += 1
    places = gazetteer()
    usage = {
        key: Usage(key in wanted or places.is_famous(key))
        for key in sorted(weights)
        if weights[key] >= min(enough, 2)
        or key in wanted
        or places.is_famous(key)
        or key in places.regions
        or key in known_names()
    }
    for spots in _named(articles):
        regions = places.regions_named(spot.key for spot in spots)
        for spot in spots:
            if (use := usage.get(spot.key)) is None:
                continue
            _count(use, spot)
            if spot.longer in usage:
                usage[spot.longer].shortened += 1
                usage[spot.longer].weight += 1
                usage[spot.longer].surnamed += spot.longer.endswith(f" {spot.key}")
            use.in_region += spot.within in places.regions
            if places.is_city(spot.key) and (place := places.supported(spot.key, regions)):
                use.places[place] = use.places.get(place, 0) + 1
    return Census({key: use for key, use in usage.items() if use.articles}, last_words, enough)


def last_word(key: str) -> str:
    start, _, last = key.rpartition(" ")
    return start.rpartition(" ")[2] if start and last in NAME_SUFFIXES else last


def _named(articles: Sequence[str]) -> Iterator[list[Spot]]:
    return ([spot for spot in decode_names(encoded) if spot.key] for encoded in articles)


def _weight(spot: Spot) -> int:
    """From 1 for a passing mention to 3 for a name that the article is about."""
    return min(3, min(len(spot.positions), 2) + (HEADLINE in spot.flags) + (LEADING in spot.flags))


def _count(use: Usage, spot: Spot) -> None:
    sure = SURE in spot.flags
    use.articles += 1
    use.sure += sure
    use.titled += TITLED in spot.flags
    use.spellings[spot.name] = use.spellings.get(spot.name, 0) + 1
    if spot.longer:
        use.longer[spot.longer] = use.longer.get(spot.longer, 0) + 1
    else:
        use.weight += _weight(spot) if sure else 1
    # A checksum picks among equally good contexts: as good as chance, and the same every time.
    unclear = not spot.after or spot.after[0].isdigit() or spot.name.isupper()  # Boeing 747
    flaws = 4 * bool(spot.longer) + 2 * (not sure) + unclear
    rank = flaws << 32 | crc32(f"{spot.before} {spot.after}".encode())
    if len(use.samples) < CONTEXTS or rank <= use.samples[-1][0]:
        sample = (rank, Context(spot.before, spot.name, spot.after))
        if sample not in use.samples:
            insort(use.samples, sample)
            del use.samples[CONTEXTS:]
