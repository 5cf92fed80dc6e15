"""The types of articles, events and stories, from their labels.

Each model is fitted on what the one before it says of batches that it has not seen.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from fitting.corpora import LABELS, Batch, Corpora
from fitting.term_tables import Ridge, fit_vocabulary
from kbuilder.core.corpus import Matrix, Reals
from kbuilder.core.fitted import Floats, Scorer
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.evaluation.training import fit_scorer, joined
from kbuilder.pipeline.annotations import load_corpus
from kbuilder.types.candidates import Candidates, Kinds, find_candidates
from kbuilder.types.categories import built_in_categories, news_senses
from kbuilder.types.event_features import event_features
from kbuilder.types.event_types import LEVELS, judge_articles, type_uses
from kbuilder.types.models import TypeModels
from kbuilder.types.terms import TermTable, read_views
from kbuilder.types.wordnet import lemma_key

Labels = Mapping[int, Sequence[str]]  # by article or event: names of categories, best first

_FOLDS = 6
_CELLS = {"own": 230_000, "story": 90_000}  # which keeps the file under 3 MB
_REPORTS_OF_A_STORY = 6
_FURTHER_LABEL = 0.6  # how well a label other than the first names an event


def fit(corpora: Corpora) -> str:
    batches = [*corpora.batches(), *_typed_stories(corpora)]
    kinds = Kinds(built_in_categories())
    labels = {"own": list(map(_own_labels, batches)), "story": list(map(_story_labels, batches))}
    views = [read_views(batch.corpus, batch.types) for batch in batches]
    labelled = [
        np.isin(np.arange(len(batch.corpus)), [*own, *story])
        for batch, own, story in zip(batches, *labels.values(), strict=True)
    ]
    vocabulary = fit_vocabulary(views, labelled)
    vectors = list(map(vocabulary.vectors, views))
    tables = {name: _tables(vectors, own, kinds, _CELLS[name]) for name, own in labels.items()}
    candidates = [
        list(find_candidates(b.types, own, {k: t[n % _FOLDS] for k, t in tables.items()}, kinds))
        for n, (b, own) in enumerate(zip(batches, vectors, strict=True))
    ]
    scorers = {"article": _of_articles(candidates, labels["own"], kinds)}
    judged = [judge_articles(own, scorers["article"]) for own in candidates]
    scorers |= _of_events(batches, judged, kinds)
    return TypeModels(vocabulary, {k: t[_FOLDS] for k, t in tables.items()}, scorers).as_file()


def _typed_stories(corpora: Corpora) -> Iterator[Batch]:
    """Further stories, of which only the types and some reports are labelled."""
    every = pl.read_ndjson(LABELS / "typed-stories.jsonl").with_row_index("number")
    every = every.with_columns(story=pl.col("number").cast(pl.String))
    for (name,), own in every.group_by("corpus", maintain_order=True):
        if (batch := f"{name}-typed") not in corpora.left_out:
            story_of = dict(own["articles", "story"].explode("articles").iter_rows())
            store = corpora.store(name)
            corpus = load_corpus(store, list(story_of))
            labels = [{"story": story_of[id]} for id in corpus.articles["id"]]
            stories = {story["story"]: story for story in own.iter_rows(named=True)}
            yield Batch(batch, store, corpus, labels, stories)


def _own_labels(batch: Batch) -> Labels:
    return {n: label["types"] for n, label in enumerate(batch.labels) if label.get("types")}


def _story_labels(batch: Batch) -> Labels:
    """A few reports of each story, spread over its days, so that no story outweighs the others."""
    return {
        reports[place]: batch.stories[name]["types"]
        for name, reports in _reports_of_stories(batch).items()
        for place in np.linspace(0, len(reports) - 1, _REPORTS_OF_A_STORY).astype(int)
    }


def _reports_of_stories(batch: Batch) -> dict[str, list[int]]:
    reports = defaultdict(list)
    for article, label in enumerate(batch.labels):
        name = label.get("story", label.get("wider"))
        if batch.stories.get(name, {}).get("types"):
            reports[name].append(article)
    return reports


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
        for hierarchy, labels in _labelled_hierarchies(batch):
            rows, found = event_features(own, batch.corpus, hierarchy, kinds)
            true, grade = _targets(rows["event"], rows["type"], labels, kinds)
            known = ~np.isnan(true)
            frames.append(rows.with_columns(true=true, grade=grade, batch=number).filter(known))
            parts.append({name: one[known] for name, one in found.items()})
    every, features = pl.concat(frames), joined(parts)
    scorers = {}
    for level, has_parts in LEVELS.items():
        is_own = (every["has_parts"] == has_parts).to_numpy()
        rows, inputs = every.filter(is_own), {name: one[is_own] for name, one in features.items()}
        # A story is there twice, as labelled and as found, and must not be its own witness.
        groups = rows["batch" if has_parts else "event"].to_numpy()
        for ask, column in (("is", "true"), ("is called", "grade")):
            scorers[f"{level} {ask}"] = fit_scorer(
                inputs, rows[column].to_numpy(), type_uses(rows, kinds), groups, (3, 8, 2_500, 20)
            )
    return scorers


def _labelled_hierarchies(batch: Batch) -> Iterator[tuple[Hierarchy, Labels]]:
    """Events as the grouping finds them, and stories both as it finds them and as labelled."""
    count, stories = len(batch.corpus), _reports_of_stories(batch)
    parent = np.full(count + len(stories), NO_PARENT)
    labels = {}
    for number, (name, reports) in enumerate(stories.items(), count):
        parent[reports] = number
        if len(reports) > 1:
            labels[number] = batch.stories[name]["types"]
    if not stories:  # articles that were drawn at random are events of their own
        labels = dict(_own_labels(batch))
    first: dict[object, int] = {}
    event_of = [first.setdefault(label.get("event", n), n) for n, label in enumerate(batch.labels)]
    used, numbers = np.unique([*event_of, *range(count, len(parent))], return_inverse=True)
    new = dict(zip(used.tolist(), range(len(used)), strict=True))
    parents = np.array([new.get(above, NO_PARENT) for above in parent[used]])
    ones = np.ones(len(used))
    true = Hierarchy(numbers[:count], np.arange(count), np.ones(count), parents, ones, ones)
    yield true, {new[event]: names for event, names in labels.items()}
    if stories and first.keys() - range(count):
        found = batch.hierarchy
        labels = {
            event: sheet["types"] for event, sheet in batch.sheets().items() if sheet["types"]
        }
        for whole in np.flatnonzero(found.is_whole).tolist():
            ours = set(found.articles_of(whole).tolist())
            for name, reports in stories.items():
                if 2 * len(ours.intersection(reports)) > len(ours.union(reports)):
                    labels[whole] = batch.stories[name]["types"]
        yield found, labels
