"""The event types of WordNet 3.0, read from the table that scripts/make-wordnet-table.py writes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from kbuilder.core.graphs import reachable
from kbuilder.resources import ONTOLOGY

ROOT = "00029378-n"
_PLURALS = (("ies", "y"), ("s", ""), ("es", ""), ("es", "is"))


class Synset(NamedTuple):
    id: str
    lemmas: list[str]  # with spaces
    ranks: list[int]  # for each lemma: 1 if this is its most frequent sense as a noun, and so on
    parents: list[str]
    verbs: list[str]  # derived from the lemmas, or they from them


class _Synsets(Mapping[str, Synset]):
    """A line is taken apart when it is asked for, since a build needs few."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = {line.partition("\t")[0]: line for line in lines}

    def __getitem__(self, id: str) -> Synset:
        cells = self._lines[id].split("\t")[1:]
        lemmas, ranks, parents, verbs = [cell.split("|") if cell else [] for cell in cells]
        return Synset(id, lemmas, list(map(int, ranks)), parents, verbs)

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines)

    def __len__(self) -> int:
        return len(self._lines)


class Taxonomy:
    """A graph without cycles in which every synset reaches ROOT."""

    def __init__(self, synsets: Mapping[str, Synset]) -> None:
        self.synsets = synsets

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {id: [] for id in self.synsets}
        for synset in self.synsets.values():
            for parent in synset.parents:
                children[parent].append(synset.id)
        return children

    @cached_property
    def _senses(self) -> dict[str, list[tuple[int, str]]]:
        senses = defaultdict(list)
        for synset in self.synsets.values():
            for lemma, rank in zip(synset.lemmas, synset.ranks, strict=True):
                senses[lemma_key(lemma)].append((rank, synset.id))
        return senses

    def senses(self, word: str) -> list[tuple[int, str]]:
        """The rank and id of each sense of a noun that is an event, most frequent first."""
        return sorted(self._senses.get(lemma_key(word), []))

    def above(self, ids: Iterable[str]) -> set[str]:
        """These types and all that are broader."""
        return reachable(ids, lambda ids: (up for id in ids for up in self.synsets[id].parents))

    def below(self, ids: Iterable[str]) -> set[str]:
        """These types and all that are narrower."""
        return reachable(ids, lambda ids: (down for id in ids for down in self.children[id]))


def lemma_key(name: str) -> str:
    """One spelling for `Cease-fire`, `cease_fire` and `cease fire`."""
    return " ".join(name.lower().replace("_", " ").replace("-", " ").split())


def synset_id(text: str) -> str | None:
    """The event type that `07428954-n`, `n07428954` or `07428954` stands for, if there is one."""
    found = re.fullmatch(r"n?([0-9]{8})(?:-n)?", text.strip().lower())
    id = f"{found[1]}-n" if found else None
    return id if id in taxonomy().synsets else None


@cache
def taxonomy() -> Taxonomy:
    _, *lines = (ONTOLOGY / "wordnet.tsv").read_text(encoding="utf-8").splitlines()
    return Taxonomy(_Synsets(lines))


def singulars(phrase: str) -> list[str]:
    """What the phrase would be if it is a plural, and last the phrase itself."""
    endings = ((plural, singular) for plural, singular in _PLURALS if phrase.endswith(plural))
    return [phrase.removesuffix(plural) + singular for plural, singular in endings] + [phrase]
