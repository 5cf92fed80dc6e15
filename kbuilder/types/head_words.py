"""EVIN's second step: from a category's name to a synset, by its head word.

The head is the last word of the first noun group: `elections` in `General elections in Italy`.
The longest compound ending in it that names an event wins. Of a word's senses, the one that a
built-in category has is taken first, since WordNet's most frequent `crash` is a noise.

EVIN, section 3.2: Kuzey, Vreeken and Weikum, CIKM 2014.
"""

import re
from functools import cache

from kbuilder.types.categories import built_in_categories, news_senses
from kbuilder.types.phrase_search import spell_out
from kbuilder.types.wordnet import lemma_key, singulars, synset_id, taxonomy

LONGEST_COMPOUND = 4

_AFTER_THE_GROUP = re.compile(
    r" (?:(?:\w+ed )?(?:in|of|at|by|from|on|for|during|against|with|to|between|over|under|after)"
    r"|about|involving|featuring|concerning|regarding|that|which|who)\b| ?\("
)
_CONJUNCTION = re.compile(r" (?:and|or) |[,&/:;]")
_NUMBER = re.compile(r"\d\w*|[ivx]+")


def synset_of(name: str) -> str | None:
    """The id of a name's synset, or None if its head is no kind of event.

    >>> synset_of("General elections in Italy")
    '00182435-n'
    """
    if id := synset_id(name):
        return id
    key = lemma_key(name)
    for phrase in singulars(key):  # a lemma may hold a preposition: `act of God`
        if type := _sense(phrase):
            return type
    for group in _CONJUNCTION.split(_AFTER_THE_GROUP.split(key)[0]):
        words = [word for word in re.findall(r"\w+", group) if not _NUMBER.fullmatch(word)]
        if found := _longest_compound(words[-LONGEST_COMPOUND:]):
            return found
    return None


def _longest_compound(words: list[str]) -> str | None:
    if not words:
        return None
    # Cues know that an air strike is no walkout, but also hold `space station`.
    head_is_event = any(map(_sense, singulars(words[-1])))
    for start in range(len(words)):
        is_compound = start < len(words) - 1
        for phrase in singulars(" ".join(words[start:])):
            if type := _sense(phrase) or (head_is_event and is_compound and _cues().get(phrase)):
                return type
    return None


def _sense(phrase: str) -> str | None:
    """Only a first sense counts: `Bridges in Paris` are no card games, though one bridge is."""
    wordnet = taxonomy()
    first = (id for rank, id in wordnet.senses(phrase) if rank == 1)
    # Nor does a proper name of one word: `Stations` are those of the Cross.
    common = (id for id in first if " " in phrase or phrase in wordnet.synsets[id].lemmas)
    return news_senses().get(phrase) or next(common, None)


@cache
def _cues() -> dict[str, str]:
    return {
        phrase: category.type
        for category in built_in_categories()
        for pattern in category.cues
        for phrase in spell_out(pattern)
    }
