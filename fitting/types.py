"""The types of articles, events and stories, from their labels.

Each model is fitted on what the one before it says of batches that it has not seen.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from fitting.corpora import TYPED_HEADLINES, Batch, Corpora
from fitting.term_tables import Ridge, fit_vocabulary
from fitting.type_labels import (
    Labels,
    labelled_hierarchies,
    own_labels,
    story_labels,
    typed_stories,
)
from kbuilder.core.corpus import Matrix, Reals
from kbuilder.core.fitted import Floats, Scorer
from kbuilder.evaluation.training import fit_scorer, joined
from kbuilder.types.candidates import Candidates, Kinds, find_candidates
from kbuilder.types.categories import built_in_categories, news_senses
from kbuilder.types.event_features import event_features
from kbuilder.types.event_types import LEVELS, QUESTIONS, judge_articles, type_uses
from kbuilder.types.models import TypeModels
from kbuilder.types.terms import TermTable, read_views
from kbuilder.types.wordnet import lemma_key

_FOLDS = 6
_CELLS = {"own": 230_000, "story": 90_000}  # which keeps the file under 3 MB
_FURTHER_LABEL = 0.6  # how well a label other than the first names an event


def fit(corpora: Corpora) -> str:
    batches = [*corpora.batches(), *corpora.batches([TYPED_HEADLINES]), *typed_stories(corpora)]
    kinds = Kinds(built_in_categories())
    labels = {"own": list(map(own_labels, batches)), "story": list(map(story_labels, batches))}
    views = [read_views(batch.corpus, batch.types) for batch in batches]
    labelled = [
        np.isin(np.arange(len(batch.corpus)), [*own, *story])
        for batch, own, story in zip(batches, *labels.values(), strict=True)
    ]
    vocabulary = fit_vocabulary(views, labelled)
    vectors = list(map(vocabulary.vectors, views))
    tables = {name: _tables(vectors, own, kinds, _CELLS[name]) for name, own in labels.items()}
    folds = [number % _FOLDS for number in range(len(batches))]
    # Some feeds give nothing but headlines, and the probabilities have to hold for them too.
    for batch, fold in list(zip(batches, folds, strict=True)):
        if not batch.stories and batch.name != TYPED_HEADLINES:
            batches.append(short := _headlines_alone(batch))
            vectors.append(vocabulary.vectors(read_views(short.corpus, short.types)))
            folds.append(fold)
    candidates = [
        list(find_candidates(batch.types, own, {k: t[fold] for k, t in tables.items()}, kinds))
        for batch, own, fold in zip(batches, vectors, folds, strict=True)
    ]
    scorers = {"article": _of_articles(candidates, list(map(own_labels, batches)), kinds)}
    judged = [judge_articles(own, scorers["article"]) for own in candidates]
    scorers |= _of_events(batches, judged, kinds)
    return TypeModels(vocabulary, {k: t[_FOLDS] for k, t in tables.items()}, scorers).as_file()


def _headlines_alone(batch: Batch) -> Batch:
    corpus = batch.corpus
    none = csr_array(corpus.words.text.shape, dtype=np.float32)
    short = replace(
        corpus,
        articles=corpus.articles.with_columns(lead=pl.lit("")),
        words=replace(corpus.words, lead=none, text=none, capitalised=none),
        mentions=corpus.mentions.clear(),
    )
    return replace(batch, corpus=short)


def _tables(
    vectors: Sequence[Matrix], labels: Sequence[Labels], kinds: Kinds, cells: int
) -> list[TermTable]:
    """One without each fold of batches, and lastly one of them all."""
    rows = csr_array(vstack([v[list(own)] for v, own in zip(vectors, labels, strict=True)]))
    targets = _grades([names for own in labels for names in own.values()], kinds) > 0
    folds = np.repeat(np.arange(len(labels)) % _FOLDS, list(map(len, labels)))
    ridge = Ridge(rows, targets.astype(np.float32), kinds.ids, cells)
    return [ridge.table(np.flatnonzero(folds == fold)) for fold in range(_FOLDS + 1)]


def _grades(labels: Sequence[Sequence[str]], kinds: Kinds) -> Floats:
    """Items × types: how well each type names each item."""
    grades = np.zeros((len(labels), len(kinds.ids)), np.float32)
    for row, names in enumerate(labels):
        types = [kinds.number[news_senses()[lemma_key(name)]] for name in names]
        grades[row, types] = _FURTHER_LABEL
        grades[row, types[:1]] = 1
    return grades


def _targets(items: pl.Series, types: pl.Series, labels: Labels, kinds: Kinds) -> Reals:
    """Two rows: whether each type is true of its item, and its grade. NaN without a label."""
    grades = _grades([*labels.values(), []], kinds)
    both = np.stack([grades + grades @ kinds.broader > 0, grades]).astype(np.float64)
    both[:, -1] = np.nan
    rows = items.replace_strict(list(labels), range(len(labels)), default=-1).to_numpy()
    return both[:, rows, types.to_numpy()]


def _of_articles(
    candidates: Sequence[Sequence[Candidates]], labels: Sequence[Labels], kinds: Kinds
) -> Scorer:
    features, targets, uses, articles, offset = [], [], [], [], 0
    for blocks, own in zip(candidates, labels, strict=True):
        for block in blocks:
            features.append(block.features)
            targets.append(_targets(block.rows["article"], block.rows["type"], own, kinds)[0])
            uses.append(block.uses.with_columns(pl.col("row") + offset))
            articles.append(block.rows["article"])
            offset += block.rows.height
    groups = np.concatenate(articles)
    size = (4, 16, 5_000, 20.0)
    return fit_scorer(joined(features), np.concatenate(targets), pl.concat(uses), groups, size)


def _of_events(
    batches: Sequence[Batch], judged: Sequence[pl.DataFrame], kinds: Kinds
) -> dict[str, Scorer]:
    frames, parts = [], []
    for number, (batch, own) in enumerate(zip(batches, judged, strict=True)):
        for hierarchy, labels, topics in labelled_hierarchies(batch):
            rows, found = event_features(own, batch.corpus, hierarchy, kinds)
            true, grade = _targets(rows["event"], rows["type"], labels, kinds)
            _, topic = _targets(rows["event"], rows["type"], topics, kinds)
            answers = dict(zip(QUESTIONS, (true, grade, np.sign(topic)), strict=True))
            frames.append(rows.with_columns(**answers, batch=number))
            parts.append(found)
    every, features = pl.concat(frames), joined(parts)
    scorers = {}
    for (level, has_parts), question in product(LEVELS.items(), QUESTIONS):
        is_own = ((every["has_parts"] == has_parts) & every[question].is_not_nan()).to_numpy()
        rows, inputs = every.filter(is_own), {name: one[is_own] for name, one in features.items()}
        # A batch shares a fold, since its stories are there twice: as labelled and as found.
        targets, groups = rows[question].to_numpy(), rows["batch"].to_numpy()
        scorers[f"{level} {question}"] = fit_scorer(
            inputs, targets, type_uses(rows, kinds), groups, (3, 8, 2_500, 20)
        )
    return scorers
