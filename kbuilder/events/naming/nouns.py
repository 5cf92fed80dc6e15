"""The English nouns that end an event's name, by what tells one such event from another."""

from kbuilder.text.english import word_map, word_set

INCIDENTS = word_set("events", "incidents")
FIXTURES = word_set("events", "fixtures")
EPISODES = word_set("events", "episodes")
AFFAIRS = word_set("events", "affairs")
POLICIES = word_set("events", "policies")
LASTING = word_set("events", "lasting")
NEED_A_MODIFIER = word_set("events", "need_a_modifier")
BETWEEN_COUNTRIES = word_set("events", "between_countries")
GRAVE = word_set("events", "grave")
NEVER_SEVERAL = word_set("events", "never_several")
ALWAYS_SEVERAL = word_set("events", "always_several")
TAKE_OF = word_set("events", "take_of")
NAME_FOLLOWS = word_set("events", "name_follows")
ALSO_VERBS = word_set("events", "also_verbs")
SYNONYMS = word_map("events", "synonyms")
SIGNS = word_map("events", "signs")


def plural(noun: str) -> str:
    """
    >>> plural("crash"), plural("primary"), plural("crisis"), plural("talks")
    ('crashes', 'primaries', 'crises', 'talks')
    """
    if noun.endswith(("sh", "us", "ch", "do")):
        return noun + "es"
    if noun.endswith("is"):
        return noun[:-2] + "es"
    if noun.endswith("y"):
        return noun[:-1] + "ies"
    return noun if noun.endswith("s") else noun + "s"


NOUN_OF = SYNONYMS | {
    form: noun
    for noun in sorted(INCIDENTS | FIXTURES | EPISODES | AFFAIRS)
    for form in (noun, plural(noun))
}
