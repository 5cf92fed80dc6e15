#!/usr/bin/env python3
"""Write kbuilder/data/dictionary.tsv from the files of WordNet 3.0.

    scripts/make-dictionary.py [FOLDER]

FOLDER holds data.noun, index.noun and the rest. The default is where Debian's wordnet-base puts
them. kbuilder/entities/dictionary.py says what the classes mean.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kbuilder.entities.dictionary import DICTIONARY
from kbuilder.text.folding import name_key

FOLDER = Path(sys.argv[1] if sys.argv[1:] else "/usr/share/wordnet")
# By the number of WordNet's lexicographer file
COMMON = {4: "event", 6: "thing", 10: "work", 11: "event", 14: "group", 15: "site", 17: "site"}
PROPER = {6: "Place", 14: "Group", 15: "Place", 17: "Place", 18: "Person"}
PEOPLE, LIVING = 18, (5, 20)
BUILT = {"04341686", "03315023", "04564698"}  # structure, facility, way
WORDS_A_LINE = 12


class Synset(NamedTuple):
    offset: str
    file: int
    words: list[str]
    parents: list[str]
    is_instance: bool


def lines(name: str) -> Iterator[list[str]]:
    for line in (FOLDER / name).read_text(encoding="utf-8").splitlines():
        if not line.startswith(" "):
            yield line.partition("|")[0].split()


@cache
def synsets(part: str) -> dict[str, Synset]:
    found = {}
    for offset, file, _, count, *rest in lines(f"data.{part}"):
        words = [word.partition("(")[0] for word in rest[: 2 * int(count, 16) : 2]]
        parents = [rest[at + 1] for at, sign in enumerate(rest) if sign in ("@", "@i")]
        found[offset] = Synset(offset, int(file), words, parents, "@i" in rest)
    return found


def is_built(noun: Synset) -> bool:
    return noun.offset in BUILT or any(is_built(synsets("noun")[one]) for one in noun.parents)


def common_class(noun: Synset) -> str:
    if noun.file == PEOPLE:
        return "role"
    return "building" if is_built(noun) else COMMON.get(noun.file, "noun")


def proper_class(noun: Synset) -> str:
    if noun.file == PEOPLE and not noun.is_instance:
        return "People"
    return "Thing" if noun.file == 6 and not is_built(noun) else PROPER.get(noun.file, "Thing")


def entries() -> Iterator[tuple[str, str]]:
    for lemma, _, count, *rest in lines("index.noun"):
        senses = (synsets("noun")[offset] for offset in rest[-int(count) :])
        first = next((noun for noun in senses if lemma in noun.words), None)
        if first and lemma.isalpha():
            yield common_class(first), lemma
    for part in ("verb", "adj", "adv"):
        for word in (word for one in synsets(part).values() for word in one.words):
            if word.isalpha():
                yield "People" if word[0].isupper() else part, word.lower()
    for part in ("noun", "verb", "adj"):
        yield from (("inflected", word) for word, *_ in lines(f"{part}.exc") if word.isalpha())
    for noun in synsets("noun").values():
        for word in noun.words:
            key = name_key(word.replace("_", " "))
            if word.islower() or noun.file in LIVING or len(key) < 2 or key.count(" ") > 2:
                continue
            yield (kind := proper_class(noun)), key
            first, _, last = key.partition(" ")
            if kind == "Person" and last and len(first) > 2:
                yield "Given", first


def main() -> None:
    by_class = defaultdict(set)
    for name, key in entries():
        by_class[name].add(key)
    with DICTIONARY.open("w", encoding="utf-8") as table:
        for name, keys in sorted(by_class.items()):
            ordered = sorted(keys)
            for start in range(0, len(ordered), WORDS_A_LINE):
                print(name, *ordered[start : start + WORDS_A_LINE], sep="\t", file=table)


if __name__ == "__main__":
    main()
