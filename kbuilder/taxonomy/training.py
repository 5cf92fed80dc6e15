"""Categories learned from labelled texts, as EVIN learns Wikipedia's from their pages."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from kbuilder.taxonomy.categories import Category, news_senses
from kbuilder.taxonomy.head_words import synset_of
from kbuilder.taxonomy.word_models import LEAD, TEXT, TITLE, count_stems
from kbuilder.taxonomy.wordnet import lemma_key, taxonomy

MOST_STEMS = 300  # of a text, and of a category
_PLAIN_WORDS = re.compile(r"[a-z]+(?: [a-z]+)*")


class Example(NamedTuple):
    title: str
    text: str
    labels: dict[str, str | None]  # each category's name, with its synset's id if the user gave it


@dataclass(frozen=True)
class Training:
    categories: list[Category]  # by name
    unmapped: list[str]  # names whose head word is no kind of event


def train(examples: Iterable[Example]) -> Training:
    """A synset that is given with a name once holds for all its examples."""
    spellings: dict[str, str] = {}
    types: dict[str, str] = {}
    sizes: Counter[str] = Counter()
    sums: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for example in examples:
        shares = _stem_shares(example)
        for key in dict.fromkeys(map(lemma_key, example.labels) if shares else ()):
            sizes[key] += 1
            for stem, share in shares.items():
                sums[key][stem] += share
        for name, type in example.labels.items():
            spellings.setdefault(lemma_key(name), name)
            if type:
                types[lemma_key(name)] = type
    categories, unmapped = [], []
    for key, size in sorted(sizes.items()):
        if type := types.get(key) or synset_of(key):
            commonest = sorted(sums[key].items(), key=lambda item: (-item[1], item[0]))[:MOST_STEMS]
            stems = {stem: total / size for stem, total in commonest}
            categories.append(trained_category(spellings[key], type, size, stems))
        else:
            unmapped.append(spellings[key])
    return Training(categories, unmapped)


def trained_category(name: str, type: str, examples: int, stems: dict[str, float]) -> Category:
    """A type that no built-in category has takes its phrases from WordNet."""
    if type in news_senses().values():
        return Category(name, type, examples=examples, stems=stems)
    synset = taxonomy().synsets[type]
    lemmas = zip(map(lemma_key, synset.lemmas), synset.ranks, strict=True)
    nouns = [lemma for lemma, rank in lemmas if rank == 1]
    verbs = map(lemma_key, synset.verbs)
    cues = tuple(filter(_PLAIN_WORDS.fullmatch, nouns))
    hints = tuple(f"{verb}*" for verb in verbs if verb.isalpha())
    return Category(name, type, cues, hints, examples=examples, stems=stems)


def _stem_shares(example: Example) -> dict[str, float]:
    """The example as a distribution, weighted as an article is."""
    shares: dict[str, float] = defaultdict(float)
    for text, weight in ((example.title, TITLE), (example.text, LEAD + TEXT)):
        counts = {stem: math.sqrt(n) for stem, n in count_stems(text).most_common(MOST_STEMS)}
        total = sum(counts.values())
        for stem, count in counts.items():
            shares[stem] += weight * count / total
    total = sum(shares.values())
    return {stem: share / total for stem, share in shares.items()}
