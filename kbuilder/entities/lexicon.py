"""What each name means in a corpus, wherever an article does not say otherwise."""

from collections.abc import Collection, Mapping

from kbuilder.entities.census import Census, Usage
from kbuilder.entities.entity import PLACE, Entity, Lexicon, Meaning, Reach, reading_key
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.kinds import NO_NAME, Tag, find_kinds, second_kinds
from kbuilder.entities.known_names import known_names
from kbuilder.entities.variants import group_names
from kbuilder.text.folding import name_key


def make_lexicon(
    census: Census, settled: Mapping[str, Meaning], common: Collection[str], tag: Tag
) -> Lexicon:
    """The meanings of the census's names. Those in `settled` stay, and new names may join them."""
    given = {key: entity.kind if entity else NO_NAME for key, (entity, _) in settled.items()}
    kinds = find_kinds(census, given, common, tag)
    # An ordinary word that only ever opened sentences may yet turn up as a name.
    lexicon = {key: Meaning(None) for key in kinds if census.usage[key].sure}
    for group in group_names(census, kinds, common):
        keys = [key for key in group if not _is_spoken_for(key, group, settled)]
        if all(key in settled for key in keys) or not kinds.get(keys[0]):
            continue
        earlier = (settled[key].entity for key in keys if key in settled)
        main = keys[0]
        entity = next(filter(None, earlier), None) or _entity(main, census.usage[main], kinds[main])
        for key in keys:
            lexicon[key] = Meaning(entity, _reach(key, census.usage.get(key) or Usage(), common))
    fresh = {key: kind for key, kind in kinds.items() if key not in settled}
    renamed: dict[Entity | None, Entity] = {}
    for key, kind in second_kinds(census, fresh, tag).items():
        if first := lexicon.get(key, Meaning(None)).entity:
            second = _second_entity(key, census.usage[key], kind, lexicon)
            lexicon[reading_key(key, kind)] = Meaning(second, Reach.HEADLINES)
            # Neither keeps the plain identity, so its id goes to the one with most of its mentions.
            if first.identity == key and not fixed_meaning(key):
                renamed[first] = first._replace(identity=reading_key(key, first.kind))
    for key, (found, reach) in lexicon.items():
        if found in renamed:
            lexicon[key] = Meaning(renamed[found], reach)
    return lexicon | dict(settled)


def _second_entity(key: str, use: Usage, kind: str, lexicon: Lexicon) -> Entity:
    """What a name means as its second kind: Chelsea the club, beside the district."""
    club = lexicon.get(f"{key} fc") if kind != PLACE else None
    return (club and club.entity) or Entity(reading_key(key, kind), use.spelling, kind)


def fixed_meaning(key: str) -> Meaning | None:
    """The meaning of a name that is the same in every corpus."""
    if region := gazetteer().regions.get(key):
        return Meaning(Entity(name_key(region.name), region.name, PLACE), Reach.HEADLINES)
    known = known_names().get(key)
    if known and known.kind:
        return Meaning(Entity(name_key(known.name), known.name, known.kind), Reach.HEADLINES)
    return None


def _is_spoken_for(key: str, group: list[str], settled: Mapping[str, Meaning]) -> bool:
    """Bush, settled as short for George Bush, must not make a new Jeb Bush the same man."""
    entity = settled[key].entity if key in settled and " " not in key else None
    if not entity or entity.identity == key or entity.kind == PLACE or fixed_meaning(key):
        return False
    return entity.identity not in group


def _entity(key: str, use: Usage, kind: str) -> Entity:
    if (fixed := fixed_meaning(key)) and fixed.entity:
        return fixed.entity
    return Entity(key, use.spelling, kind)


def _reach(key: str, use: Usage, common: Collection[str]) -> Reach:
    if fixed_meaning(key) or not all(word in common for word in key.split()):
        return Reach.HEADLINES
    if use.sure * 2 < use.articles:
        return Reach.MID_SENTENCE
    return Reach.HEADLINES if " " in key and use.sure > 2 else Reach.SENTENCE_START
