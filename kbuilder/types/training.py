"""Categories learned from labelled texts, as EVIN learns Wikipedia's from their pages."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from kbuilder.types.categories import Category, news_senses
from kbuilder.types.head_words import synset_of
from kbuilder.types.language_models import LEAD, TEXT, TITLE, count_stems
from kbuilder.types.wordnet import lemma_key, taxonomy

MOST_STEMS = 300  # of a text, and of a category
TRAINED_WEIGHT = 1.75  # above every built-in category's, which have their phrases to help them
_PLAIN_WORDS = re.compile(r"[a-z]+(?: [a-z]+)*")


class Example(NamedTuple):
    title: str
    text: str
    labels: list[str]  # names of categories


@dataclass(frozen=True)
class Training:
    categories: list[Category]  # by name
    unmapped: list[str]  # names whose head word is no kind of event, most used first
    skipped: int  # examples without a label or without words


def train(examples: Iterable[Example], chosen: Mapping[str, str]) -> Training:
    """`chosen` gives the synsets of some names, by `lemma_key`. Head words give the others."""
    spellings: dict[str, str] = {}
    types: dict[str, str | None] = {}
    sizes: Counter[str] = Counter()
    sums: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    skipped = 0
    for example in examples:
        names = {lemma_key(name): name for name in example.labels}
        shares = _stem_shares(example) if names else {}
        if not shares:
            skipped += 1
            continue
        for key, name in names.items():
            if key not in types:
                types[key] = chosen.get(key) or synset_of(name)
            spellings[key] = min(name, spellings.get(key, name))
            sizes[key] += 1
            if types[key]:
                for stem, share in shares.items():
                    sums[key][stem] += share
    categories = []
    for key, type in sorted(types.items()):
        if type:
            ranked = sorted(sums[key].items(), key=lambda item: (-round(item[1], 9), item[0]))
            stems = {stem: total / sizes[key] for stem, total in ranked[:MOST_STEMS]}
            categories.append(trained_category(spellings[key], type, sizes[key], stems))
    unmapped = [spellings[key] for key, _ in sizes.most_common() if not types[key]]
    return Training(categories, unmapped, skipped)


def trained_category(name: str, type: str, examples: int, stems: dict[str, float]) -> Category:
    """A type that no built-in category has takes its phrases from WordNet."""
    if type in news_senses().values():
        return Category(name, type, weight=TRAINED_WEIGHT, examples=examples, stems=stems)
    synset = taxonomy().synsets[type]
    lemmas = zip(map(lemma_key, synset.lemmas), synset.ranks, strict=True)
    nouns = [lemma for lemma, rank in lemmas if rank == 1]
    verbs = map(lemma_key, synset.verbs)
    cues = tuple(filter(_PLAIN_WORDS.fullmatch, nouns))
    hints = tuple(f"{verb}*" for verb in verbs if verb.isalpha())
    return Category(name, type, cues, hints, weight=TRAINED_WEIGHT, examples=examples, stems=stems)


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
