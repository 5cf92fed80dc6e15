"""The two models that judge the kinds of names. It prints how well they do.

The wording model learns from the tagger, which is shown every name of the labelled articles in a
long context, and from labels/names.tsv. Words that the tagger embeds alike get like weights, so it
also has one for a word that no name showed. The networks learn from those labels alone.
"""

import json
import lzma
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
import onnx
import polars as pl
from scipy.optimize import minimize
from scipy.sparse import csr_array, diags_array
from scipy.special import log_softmax

from fitting.corpora import LABELS, REAL, Corpora
from kbuilder.core.corpus import Flags
from kbuilder.core.fitted import Features, Network
from kbuilder.core.frames import among, beside
from kbuilder.entities.census import CONTEXTS, Uses, uses_in
from kbuilder.entities.kind_features import (
    OUTCOMES,
    Table,
    among_other_names,
    name_features,
    verdict_features,
    wording_features,
)
from kbuilder.entities.kinds import NETWORKS, chances_by, evident_kinds, verdicts_on, with_samples
from kbuilder.entities.spot_tables import spot_table, with_guesses
from kbuilder.entities.spotting import spot_names
from kbuilder.entities.tagger.model import Context, Tagger
from kbuilder.entities.tagger.preparing import GRAPH, VOCABULARY, prepared_folder
from kbuilder.entities.wording import TERMS, terms_of
from kbuilder.evaluation.training import Examples, fit_network
from kbuilder.settings import Settings
from kbuilder.text.folding import name_key

HEADINGS = [outcome or "none" for outcome in OUTCOMES]
SIDE_TOKENS, SIDE_LENGTH = 9, 60
FEWEST_USES = 4  # of a term
LABEL_WEIGHT = 4  # beside 1 for the tagger's word
DECAY, STEPS = 1.5, 50
SMALLEST_WEIGHT = 0.15
FOLDS = 5
RECURRING = 3  # articles, from which a labelled name is a term by itself
EMBEDDED_SLOTS, DIMENSIONS = ("only", "first", "last"), 96


class Names(NamedTuple):
    rows: pl.DataFrame  # as `name_features` takes them
    samples: pl.DataFrame  # with the `row` of their name
    taught: Table  # what the tagger says in a long context


def names_in(path: Path, ids: set[str], tagger: Tagger) -> Names:
    with lzma.open(path) as lines:
        rows = [row for row in map(json.loads, lines) if row["id"] in ids]
    encoded = pl.Series([spot_names(row["title"], row["text"], row["source"]) for row in rows])
    spots, uses = with_guesses(spot_table(encoded)), Uses(0)
    uses.add(uses_in(spots))
    census = uses.census(spots["key"].clear(), len(rows))
    names = census.names.hstack(among_other_names(census))
    short = beside(names["key"], census.longer.group_by("key").agg(pl.sum("uses")))["uses"]
    names = names.filter(evident_kinds(names).is_null(), pl.col("articles") > short.fill_null(0))
    names, samples = with_samples(names, census.samples[0])
    best = samples.filter(rank=0).join(spots, ["key", "before", "spelling", "after"])
    best = best.sort("row", "article").filter(pl.col("row").is_first_distinct())
    contexts = []
    for article, positions, before, name, after in best[
        "article", "positions", "before", "spelling", "after"
    ].rows():
        title, whole = rows[article]["title"], "{title}\n{text}".format_map(rows[article])
        at = next((at for at in positions if at > len(title)), None)
        if at and whole.startswith(name, at):
            before = whole[max(at - SIDE_LENGTH, 0) : at].rpartition("\n")[2]
            after = whole[at + len(name) :][:SIDE_LENGTH].partition("\n")[0]
        contexts.append(Context(before, name, after))
    shares = np.array(list(tagger.tag(contexts))) / 100
    return Names(names, samples, np.column_stack([shares, 1 - shares.sum(axis=1)]))


def joined(parts: list[Names]) -> Names:
    starts = np.cumsum([0, *(part.rows.height for part in parts)]).tolist()
    samples = (
        one.samples.with_columns(pl.col("row") + at) for one, at in zip(parts, starts, strict=False)
    )
    rows, taught = pl.concat(one.rows for one in parts), np.vstack([one.taught for one in parts])
    return Names(rows, pl.concat(samples), taught)


def embedded_words() -> tuple[list[str], Table]:
    """The keys of the tagger's whole words, with the main axes of their embeddings."""
    folder = prepared_folder(Settings().tagger)
    tokens = (folder / VOCABULARY).read_text(encoding="utf-8").split("\n")
    constants = onnx.load(folder / GRAPH).graph.initializer
    [table] = (one for one in constants if one.data_type == onnx.TensorProto.FLOAT16)
    whole = (one for one in enumerate(tokens) if one[1].isalpha() and len(one[1]) > 2)
    # Apple stands for its key before apple does.
    rows = {name_key(token): row for row, token in sorted(whole, key=lambda one: one[1].istitle())}
    vectors = onnx.numpy_helper.to_array(table)[list(rows.values())].astype(np.float64)
    vectors -= vectors.mean(axis=0)
    axes = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
    return list(rows), axes / np.linalg.norm(axes, axis=1).mean()


def term_uses(names: Names, is_remembered: Flags, words: list[str]) -> tuple[pl.Series, csr_array]:
    """The terms that get a weight, first those of the embedded words, and names × terms."""
    cues, terms, contexts = terms_of(names.rows, names.samples)
    distinct = terms.select(pl.col("term").unique().sort()).with_columns(
        column=pl.int_range(pl.len())
    )
    cells = terms["cue"].to_numpy(), beside(terms["term"], distinct)["column"].to_numpy()
    of_cues = csr_array((np.ones(terms.height), cells), shape=(cues.shape[1], distinct.height))
    uses = csr_array(diags_array(1 / contexts) @ (cues @ of_cues))
    is_frequent = np.bincount(uses.indices, minlength=distinct.height) >= FEWEST_USES
    own = names.rows.filter(is_remembered)["key"]
    remembered = distinct.filter(among(pl.col("term"), pl.concat(["only:" + own, "whole:" + own])))
    embedded = pl.Series(
        [f"{slot}:{word}" for slot in EMBEDDED_SLOTS for word in words], dtype=pl.String
    )
    kept = pl.concat([embedded, distinct["term"].filter(is_frequent), remembered["term"]])
    kept = kept.unique(maintain_order=True)
    columns = beside(kept, distinct)["column"].fill_null(distinct.height)
    uses.resize((uses.shape[0], distinct.height + 1))  # for those that no name has
    return kept, uses[:, columns.to_numpy()].sorted_indices()


def fit_wording(uses: csr_array, vectors: Table, targets: Table, weights: Table) -> Table:
    """Multinomial logistic regression. An embedded word's weights are also linear in its vector."""
    slots, count = len(EMBEDDED_SLOTS), len(OUTCOMES)
    # Frequent terms move in smaller steps, so that few steps are enough.
    of_words = (uses.power(2).T @ weights)[: slots * len(vectors)].reshape(slots, -1)
    curvature = np.append(uses.power(2).T @ weights, of_words @ vectors**2)
    scales = np.repeat((DECAY + curvature / 10) ** -0.5, count)

    def of_terms(flat: Table) -> Table:
        rows = flat.reshape(-1, count)
        own, maps = rows[: uses.shape[1]].copy(), rows[uses.shape[1] :].reshape(slots, -1, count)
        own[: slots * len(vectors)] += (vectors @ maps).reshape(-1, count)
        return own

    def loss(scaled: Table) -> tuple[float, Table]:
        flat = scaled * scales
        logs = log_softmax(uses @ of_terms(flat), axis=1)
        own = uses.T @ (weights[:, None] * (np.exp(logs) - targets))
        maps = vectors.T @ own[: slots * len(vectors)].reshape(slots, -1, count)
        entropy = -weights @ (targets * logs).sum(axis=1)
        return entropy + DECAY * flat @ flat / 2, (np.append(own, maps) + DECAY * flat) * scales

    options = {"maxiter": STEPS, "maxcor": 5}
    best = minimize(loss, np.zeros_like(scales), jac=True, method="L-BFGS-B", options=options)
    fitted = of_terms(best.x * scales).round(2)
    return np.asarray(fitted * (np.abs(fitted).max(axis=1, keepdims=True) >= SMALLEST_WEIGHT))


def fit_networks(views: list[Features], labels: Table, weights: Table) -> list[Network]:
    """A label of NaN is not learnt from."""
    return [
        fit_network(
            Examples.joined([Examples.of(view, one, weights) for view in views]), 2, 10, 2500, 150
        )
        for one in labels.T
    ]


def fit_models(names: Names, short: Tagger) -> dict[str, str]:
    table = pl.read_csv(LABELS / "names.tsv", separator="\t", quote_char=None)
    kinds = {name_key(name): HEADINGS.index(kind) for name, kind in table.iter_rows()}
    keys = names.rows["key"].to_list()
    is_labelled = np.array([key in kinds for key in keys])
    rows = np.flatnonzero(is_labelled)
    labels = np.eye(len(OUTCOMES))[[kinds[keys[row]] for row in rows]]
    targets, weights = names.taught.copy(), np.ones(len(keys))
    targets[rows], weights[rows] = labels, LABEL_WEIGHT

    words, vectors = embedded_words()
    is_recurring = names.rows["articles"].to_numpy() >= RECURRING
    kept, uses = term_uses(names, is_labelled & is_recurring, words)
    # The networks must see what the wording says of names that it has not learnt.
    folds = np.array([crc32(key.encode()) % FOLDS for key in keys])
    unseen = np.zeros_like(targets)
    for fold in range(FOLDS):
        is_seen = folds != fold
        fitted = fit_wording(uses[is_seen], vectors, targets[is_seen], weights[is_seen])
        unseen[~is_seen] = log_softmax(uses[~is_seen] @ fitted, axis=1)
    fitted = fit_wording(uses, vectors, targets, weights)
    lines = sorted(
        [term, *(f"{weight + 0:g}" for weight in row)]
        for term, row in zip(kept, fitted, strict=True)
        if row.any()
    )

    samples = names.samples.filter(is_labelled[names.samples["row"]])
    owners, verdicts = np.searchsorted(rows, samples["row"]), verdicts_on(samples, short.tag)
    own = name_features(names.rows[rows], short.common_words) | wording_features(unseen[rows])
    views: list[Features] = []
    for seen in (0, 1, CONTEXTS):
        is_seen, sums = samples["rank"].to_numpy() < seen, np.zeros_like(verdicts[: len(rows)])
        np.add.at(sums, owners[is_seen], verdicts[is_seen])
        views.append(
            own | verdict_features(sums, np.bincount(owners[is_seen], minlength=len(rows)))
        )
    stakes = 1 + own["use: articles"]
    networks = fit_networks(views, labels, stakes)
    report(views, labels, stakes, folds[rows])
    return {
        TERMS.name: "".join("\t".join(line) + "\n" for line in [["term", *HEADINGS], *lines]),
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
    parts = [
        names_in(corpora.folder / name / "articles.jsonl.xz", set(corpora.ours(name)["id"]), long)
        for name in REAL
    ]
    return fit_models(joined(parts), short)
