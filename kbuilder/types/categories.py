"""Categories: the kinds of news that articles are compared with, each mapped to a synset."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from kbuilder.resources import ONTOLOGY
from kbuilder.types.wordnet import lemma_key, taxonomy


@dataclass(frozen=True)
class Category:
    name: str
    type: str  # a synset's id
    # Patterns in the notation of taxonomy.phrases
    cues: tuple[str, ...] = ()  # in a headline, each nearly always reports such an event
    hints: tuple[str, ...] = ()  # each often does
    about: str = ""
    weight: float = 1.0  # of its evidence: what happened outranks the subject that it touches on
    # For a category that the user trained: its number of texts, and their mean share of each stem
    examples: int = 0
    stems: Mapping[str, float] = field(default_factory=dict)


@cache
def built_in_categories() -> tuple[Category, ...]:
    def patterns(text: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, text.split(","))))

    return tuple(
        Category(
            name,
            entry["wordnet"],
            patterns(entry.get("cues", "")),
            patterns(entry.get("hints", "")),
            entry["about"],
            entry.get("weight", 1.0),
        )
        for path in sorted((ONTOLOGY / "categories").glob("*.toml"))
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
    )


@cache
def idioms() -> tuple[str, ...]:
    """Patterns that hide the cues inside them: a `flood of` complaints is no flood."""
    lines = (ONTOLOGY / "categories-idioms.txt").read_text(encoding="utf-8").splitlines()
    return tuple(line for line in lines if not line.startswith("#"))


@cache
def news_senses() -> dict[str, str]:
    """The synset that each built-in category's name has in news, by `lemma_key`."""
    return {lemma_key(category.name): category.type for category in built_in_categories()}


@cache
def everyday_groups() -> dict[str, list[str]]:
    """More types that a word covers: to WordNet, murder is no crime and a flood no disaster."""
    return _lists("categories-groups")


@cache
def families() -> dict[str, list[str]]:
    """For a broad type, those of its episodes: a conflict has battles, sieges and cease-fires."""
    return {news_senses()[word]: types for word, types in _lists("categories-families").items()}


@cache
def broader_types() -> list[str]:
    """Those of no category that may be asserted when the narrower ones are in doubt."""
    return list(tomllib.loads((ONTOLOGY / "categories-broader.toml").read_text("utf-8")).values())


def _lists(file: str) -> dict[str, list[str]]:
    """A file's lists of categories, as types."""
    lists = tomllib.loads((ONTOLOGY / f"{file}.toml").read_text(encoding="utf-8"))
    return {key: [news_senses()[lemma_key(name)] for name in names] for key, names in lists.items()}


def type_name(id: str) -> str:
    """The lemma that news uses for a synset (arrest), or else its first (apprehension)."""
    lemmas = taxonomy().synsets[id].lemmas
    return next((lemma for lemma in lemmas if news_senses().get(lemma_key(lemma)) == id), lemmas[0])
