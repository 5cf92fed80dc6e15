"""EVIN's first step: from each article to the categories whose language models are closest.

An article is seen in two ways. Its headline and first sentence, which say what happened, are a
bag of phrases; all of it is a distribution over words and entities. A category has a model of
each. The phrase models are fixed. The word models start from a description or the user's examples,
and are estimated again from the articles that this first pass is sure of. The two divergences,
each weighted by the evidence behind it, add up to the log odds of a category against none.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import Stemmer
from scipy.sparse import csr_array, hstack, vstack

from kbuilder.annotate.words import read_words
from kbuilder.corpus import Corpus, Matrix
from kbuilder.taxonomy.categories import Category, idioms
from kbuilder.taxonomy.language_models import CategoryModels, distributions, scaled, smoothed
from kbuilder.taxonomy.phrases import count_phrases, spell_out

CUE_ODDS = 60.0
HINT_ODDS = 3.0
LEAD_PHRASE = 0.6
TITLE, LEAD, TEXT, ENTITIES = 0.25, 0.25, 0.4, 0.1
WORD_EVIDENCE = 8.0
DESCRIPTION_ARTICLES = 3.0
PRIOR = 10.0
TRUST = 0.5
NONE = 4.0
SURE = 0.5
LEAST_ARTICLES = 3
ROUNDS = 1
TEMP = 1.0
LEAST_SCORE = 0.02
BATCH_CELLS = 4_000_000


@dataclass(frozen=True)
class ArticleTypes:
    categories: Sequence[Category]
    scores: Matrix  # articles × categories; what a row lacks to 1 is the chance that none fits


def classify(corpus: Corpus, categories: Sequence[Category]) -> ArticleTypes:
    phrases, phrase_models = _phrase_models(categories)
    titles = count_phrases(corpus.articles["title"], phrases)
    leads = count_phrases(corpus.articles["lead"], phrases)
    untitled = (corpus.articles["title"].fill_null("") == "").to_numpy()
    said = csr_array(titles + scaled(leads, LEAD_PHRASE + untitled * 0.7))
    words = corpus.words
    text = words.text.copy()
    text.data = np.sqrt(text.data)
    terms = distributions(
        csr_array(
            hstack(
                [
                    TITLE * distributions(words.title)
                    + LEAD * distributions(words.lead)
                    + TEXT * distributions(text),
                    ENTITIES * distributions(corpus.mention_counts),
                ],
                format="csr",
            )
        )
    )
    seeds = _seeds(categories, words.stems, terms.shape[1])
    background = (terms.sum(axis=0, dtype=np.float64) + 100 / 20000) / (len(corpus) + 100)
    scores = csr_array((len(corpus), len(categories)), dtype=np.float32)
    present = terms.sign()
    for _ in range(ROUNDS + 1):
        members = csr_array((scores > SURE).T.astype(np.float32))
        counts = (members @ terms).multiply((members @ present) >= LEAST_ARTICLES)
        n = members.sum(axis=1, dtype=np.float64) + DESCRIPTION_ARTICLES
        estimates = scaled(counts + DESCRIPTION_ARTICLES * seeds, 1 / n)
        mass = estimates.sum(axis=1, dtype=np.float64)
        models = smoothed(distributions(estimates), background, TRUST * n / (n + PRIOR) * mass)
        scores = csr_array(vstack(list(_scores(said, phrase_models, terms, models)), format="csr"))
    return ArticleTypes(categories, scores)


def _scores(
    said: Matrix, phrase_models: CategoryModels, terms: Matrix, models: CategoryModels
) -> Iterator[Matrix]:
    step = max(BATCH_CELLS // len(models.unseen), 1)
    for start in range(0, said.shape[0], step):
        rows = slice(start, start + step)
        a = phrase_models.closeness(said[rows])
        odds = a + WORD_EVIDENCE * models.closeness(terms[rows]) - NONE - GATE * (a <= 0)
        odds /= TEMP
        top = np.maximum(odds.max(axis=1, keepdims=True), 0)
        chances = np.exp(odds - top)
        chances /= chances.sum(axis=1, keepdims=True) + np.exp(-top)
        chances[chances < LEAST_SCORE] = 0
        yield csr_array(chances)


GATE = 3.0


def _phrase_models(categories: Sequence[Category]) -> tuple[list[str], CategoryModels]:
    odds: dict[str, dict[int, float]] = defaultdict(dict)
    for number, category in enumerate(categories):
        for patterns, weight in ((category.hints, HINT_ODDS), (category.cues, CUE_ODDS)):
            for pattern in patterns:
                for phrase in spell_out(pattern):
                    odds[phrase][number] = weight
    phrases = sorted(set(odds).union(*map(spell_out, idioms())))
    cells = [(c, p, w) for p, phrase in enumerate(phrases) for c, w in odds[phrase].items()]
    c, p, w = zip(*cells, strict=True)
    terms = csr_array(
        (np.log1p(w).astype(np.float32), (p, c)), shape=(len(phrases), len(categories))
    )
    return phrases, CategoryModels(terms, np.zeros(len(categories), np.float32))


def _seeds(categories: Sequence[Category], stems: Sequence[str], width: int) -> Matrix:
    stemmer = Stemmer.Stemmer("english", 0)
    columns = {stem: column for column, stem in enumerate(stems)}
    cells = []
    for number, category in enumerate(categories):
        own = Counter(stemmer.stemWords(read_words(category.name, category.about).lower().split()))
        cells += [
            (number, columns[s], n / max(own.total(), 12)) for s, n in own.items() if s in columns
        ]
    r, c, w = zip(*cells, strict=True)
    return csr_array((np.array(w, np.float32), (r, c)), shape=(len(categories), width))
