"""The two models that judge the kinds of names. It prints how well they do.

The wording model learns from the tagger, which is shown every name of the labelled articles in a
long context, and from labels/names.tsv. The networks learn from those labels alone.
"""

import json
import lzma
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from fitting.corpora import LABELS, REAL, Corpora
from kbuilder.core.fitted import Features, Network
from kbuilder.entities.census import CONTEXTS, Usage, take_census
from kbuilder.entities.kinds import (
    NETWORKS,
    OUTCOMES,
    Table,
    chances_by,
    evident_kind,
    name_features,
    verdict_features,
    wording_features,
)
from kbuilder.entities.linking import with_guesses
from kbuilder.entities.spotting import decode_names, spot_names
from kbuilder.entities.tagger.model import Context, Tagger, Verdict
from kbuilder.entities.wording import TERMS, term_matrix, terms_of
from kbuilder.evaluation.training import Examples, fit_network
from kbuilder.settings import Settings
from kbuilder.text.folding import name_key

HEADINGS = [outcome or "none" for outcome in OUTCOMES]
SIDE_TOKENS, SIDE_LENGTH = 9, 60
FEWEST_USES = 4  # of a term
LABEL_WEIGHT = 4  # beside 1 for the tagger's word
DECAY = 1.5
SMALLEST_WEIGHT = 0.15
FOLDS = 5


class Name(NamedTuple):
    key: str
    use: Usage
    features: dict[str, float]
    context: Context  # a long one


def names_in(path: Path, ids: set[str], tagger: Tagger) -> Iterator[Name]:
    with lzma.open(path) as lines:
        rows = [row for row in map(json.loads, lines) if row["id"] in ids]
    spotted = with_guesses(
        pl.Series([spot_names(r["title"], r["text"], r["source"]) for r in rows])
    )
    census = take_census(spotted, (), len(rows))
    names = {key: use for key, use in census.usage.items() if evident_kind(key, use) is None}
    contexts = {key: use.samples[0] for key, use in names.items()}
    for row, encoded in zip(rows, spotted, strict=True):
        whole = f"{row['title']}\n{row['text']}"
        for spot in decode_names(encoded):
            if contexts.get(spot.key) == (spot.before, spot.name, spot.after):
                at = next((at for at in spot.positions if at > len(row["title"])), None)
                if at and whole.startswith(spot.name, at):
                    before = whole[max(at - SIDE_LENGTH, 0) : at].rpartition("\n")[2]
                    after = whole[at + len(spot.name) :][:SIDE_LENGTH].partition("\n")[0]
                    contexts[spot.key] = Context(before, spot.name, after)
    features = pl.DataFrame(name_features(names, census, tagger.common_words))
    for (key, use), own in zip(names.items(), features.iter_rows(named=True), strict=True):
        if sum(use.longer.values()) < use.articles:
            yield Name(key, use, own, contexts[key])


def fit_wording(uses: csr_array, targets: Table, weights: Table) -> Table:
    """Multinomial logistic regression."""

    def loss(flat: Table) -> tuple[float, Table]:
        logs = log_softmax(uses @ flat.reshape(-1, len(OUTCOMES)), axis=1)
        gradient = uses.T @ (weights[:, None] * (np.exp(logs) - targets))
        entropy = -weights @ (targets * logs).sum(axis=1)
        return entropy + DECAY * flat @ flat / 2, gradient.ravel() + DECAY * flat

    start = np.zeros(uses.shape[1] * len(OUTCOMES))
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150})
    fitted = best.x.reshape(-1, len(OUTCOMES)).round(2)
    return np.asarray(fitted * (np.abs(fitted).max(axis=1, keepdims=True) >= SMALLEST_WEIGHT))


def fit_networks(views: list[Features], labels: Table, weights: Table) -> list[Network]:
    """A label of NaN is not learnt from."""
    return [
        fit_network(
            Examples.joined([Examples.of(view, one, weights) for view in views]), 2, 10, 2500, 150
        )
        for one in labels.T
    ]


def fit_models(names: list[Name], taught: Table, short: Tagger) -> dict[str, str]:
    table = pl.read_csv(LABELS / "names.tsv", separator="\t", quote_char=None)
    kinds = {name_key(name): HEADINGS.index(kind) for name, kind in table.iter_rows()}
    rows = np.array([row for row, name in enumerate(names) if name.key in kinds])
    labels = np.eye(len(OUTCOMES))[[kinds[names[row].key] for row in rows]]
    targets, weights = taught.copy(), np.ones(len(names))
    targets[rows], weights[rows] = labels, LABEL_WEIGHT

    terms = [terms_of(name.key, name.use) for name in names]
    counts = Counter(term for own, around, _ in terms for term in {*own, *around})
    kept = sorted(term for term, count in counts.items() if count >= FEWEST_USES)
    uses = term_matrix(terms, {term: number for number, term in enumerate(kept)})
    # The networks must see what the wording says of names that it has not learnt.
    folds = np.array([crc32(name.key.encode()) % FOLDS for name in names])
    unseen = np.zeros_like(targets)
    for fold in range(FOLDS):
        fitted = fit_wording(uses, targets, weights * (folds != fold))
        unseen[folds == fold] = log_softmax(uses @ fitted, axis=1)[folds == fold]
    lines = [["term", *HEADINGS]]
    for term, row in zip(kept, fit_wording(uses, targets, weights), strict=True):
        if row.any():
            lines.append([term, *(f"{weight + 0:g}" for weight in row)])

    samples = [names[row].use.samples for row in rows]
    tagged = short.tag([context for contexts in samples for context in contexts])
    verdicts: list[list[Verdict]] = [[next(tagged) for _ in contexts] for contexts in samples]
    listed = pl.DataFrame([names[row].features for row in rows])
    own = {one.name: one.to_numpy() for one in listed} | wording_features(unseen[rows])
    views: list[Features] = [
        own | verdict_features([v[:n] for v in verdicts]) for n in (0, 1, CONTEXTS)
    ]
    stakes = 1 + own["use: articles"]
    networks = fit_networks(views, labels, stakes)
    report(views, labels, stakes, folds[rows])
    return {
        TERMS.name: "".join("\t".join(line) + "\n" for line in lines),
        NETWORKS.name: json.dumps([one.to_json() for one in networks]) + "\n",
    }


def report(views: list[Features], labels: Table, weights: Table, folds: Table) -> None:
    """The share of right kinds, by cross-validation."""
    right = np.zeros((len(views), len(labels)))
    for fold in range(FOLDS):
        networks = fit_networks(views, np.where((folds == fold)[:, None], np.nan, labels), weights)
        for view, own in zip(views, right, strict=True):
            is_right = chances_by(networks, view).argmax(axis=1) == labels.argmax(axis=1)
            own[folds == fold] = is_right[folds == fold]
    alone = np.argmax([views[-1][f"tagger: {kind}"] for kind in HEADINGS], axis=0)
    print(f"{len(labels)} names; the tagger alone: {np.mean(alone == labels.argmax(axis=1)):.3f}")
    for contexts, own in zip(("no", "one", "all"), right, strict=True):
        print(f"The networks, with {contexts} verdicts: {own.mean():.3f}")


def fit(corpora: Corpora) -> dict[str, str]:
    short, long = Tagger(Settings().tagger), Tagger(Settings().tagger, SIDE_TOKENS)
    names = [
        name
        for corpus in REAL
        for name in names_in(
            corpora.folder / corpus / "articles.jsonl.xz", set(corpora.ours(corpus)["id"]), short
        )
    ]
    shares = np.array(list(long.tag([name.context for name in names]))) / 100
    return fit_models(names, np.column_stack([shares, 1 - shares.sum(axis=1)]), short)
