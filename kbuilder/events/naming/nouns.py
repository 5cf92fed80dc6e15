"""The English nouns that end an event's name, by what tells one such event from another."""

from kbuilder.text.english import word_map, word_set

CLASSES = {
    name: word_set("events", name)
    for name in ("incidents", "fixtures", "episodes", "affairs", "fates", "measures")
}
CLASS_OF = {noun: name for name, nouns in CLASSES.items() for noun in nouns}
EDITION = "festival"  # stands in for the noun of a name such as "Euro 2008"
SYNONYMS = word_map("events", "synonyms")
SIGNS = {
    sign: noun for noun, signs in word_map("events", "signs").items() for sign in signs.split()
}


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


NOUN_OF = SYNONYMS | {form: noun for noun in sorted(CLASS_OF) for form in (noun, plural(noun))}
