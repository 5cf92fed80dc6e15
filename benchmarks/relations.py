"""DROP's clusters against a list of true events, and the cost of a cluster's confidence.

    python benchmarks/relations.py quality FOLDER [--store STORE]
    python benchmarks/relations.py confidence

FOLDER holds articles.jsonl.xz, entities.csv and portal-events.jsonl. A store that already has
articles is used as it is.
"""

import argparse
import tempfile
import time
from collections.abc import Iterable
from itertools import combinations
from math import sqrt
from pathlib import Path

import numpy as np
import polars as pl

from kbuilder.core.corpus import Corpus
from kbuilder.evaluation.drop_measures import score_entities
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.pipeline.annotations import load_corpus
from kbuilder.pipeline.build.relation_rows import Beyond, find_relations
from kbuilder.pipeline.build.windows import next_windows
from kbuilder.pipeline.evaluation import linked_truth
from kbuilder.relations.confidence import (
    EXACT_NODES,
    SAMPLES,
    Edge,
    connectedness,
    exact_connectedness,
    sampled_connectedness,
)
from kbuilder.relations.drop import Relations
from kbuilder.store.schema import ARTICLE

METHODS: dict[str, dict[str, object]] = {
    "GTC (default)": {},
    "LTC": {"clusters": "ltc"},
    "TRJ": {"clusters": "trj"},
    "GTC, Rise and Fall": {"peaks": "rise-and-fall"},
    "GTC, the paper's strength": {"strength": "paper"},
    "GTC, weekly": {"window_days": 7},
}
MEASURES = {
    "count": ",.0f",
    "mean_size": ".2f",
    "largest": ",.0f",
    "matched": ".3f",
    "precision": ".3f",
    "recall": ".3f",
}
LARGE_CLUSTER = 200
TRIALS = 200


def quality(folder: Path, store: str) -> None:
    listed = folder / "portal-events.jsonl"
    with KnowledgeBase(store) as kb:
        if not kb.store.count(ARTICLE):
            kb.load_entities(folder / "entities.csv")
            kb.ingest(folder / "articles.jsonl.xz")
        kb.build()
        corpus, truth = load_corpus(kb.store), linked_truth(kb.store, listed)
        print_row(["Method", *MEASURES, "largest, of all entities", "CPU seconds"])
        print_row(["---"] * (len(MEASURES) + 3))
        for method, settings in METHODS.items():
            began = time.process_time()
            chosen = kb.settings.model_copy(update=settings)
            beyond = Beyond(next_windows(kb.store, chosen))
            relations = find_relations(kb.store, corpus, chosen, beyond)
            seconds = time.process_time() - began
            found = cluster_members(corpus, relations)
            scores = score_entities(truth, found)
            largest = max(found["group"].unique_counts(), default=0)
            figures = [format(scores[name], form) for name, form in MEASURES.items()]
            print_row([method, *figures, f"{largest:,}", f"{seconds:.1f}"])
        scores = kb.evaluate(true_events=listed).scores
        figures = [format(scores[f"events.{name}"], form) for name, form in MEASURES.items()]
        print_row(["kbuilder's confident events", *figures, "", ""])
        print(f"\nPeaks: precision {scores['peaks.precision']:.3f}", end=", ")
        print(f"recall {scores['peaks.recall']:.3f}")


def cluster_members(corpus: Corpus, relations: Relations) -> pl.DataFrame:
    members = relations.clusters.members
    return relations.clusters.table[members["cluster"]].select(
        group=members["cluster"],
        entity=corpus.entities["id"].gather(members["entity"]),
        start_date=relations.windows.start(pl.col("first_window")),
        end_date=relations.windows.end(pl.col("last_window")),
    )


def confidence() -> None:
    random = np.random.default_rng(0)

    def graph(nodes: int, density: float, weakest: float) -> list[Edge]:
        """A ring, which makes it one block, and this share of the other pairs."""
        return [
            (a, b, random.uniform(weakest, 1))
            for a, b in combinations(range(nodes), 2)
            if b - a in (1, nodes - 1) or random.random() < density
        ]

    errors = []
    for seed in range(TRIALS):
        edges = graph(EXACT_NODES, 0.15, 0.25)
        exact = exact_connectedness(edges)
        error = sampled_connectedness(edges, seed) - exact
        errors.append((abs(error), error / sqrt(exact * (1 - exact) / SAMPLES)))
    absolute, standard = np.array(errors).T
    print(
        f"Sampled against exact on {TRIALS} graphs: largest difference {absolute.max():.3f}; "
        f"{np.mean(np.abs(standard) < 2):.0%} within two standard errors.\n"
    )
    print_row(["Entities", "Edges", "Confidence", "CPU seconds"])
    print_row(["---"] * 4)
    for density, weakest in ((0, 0.99), (0.03, 0.25), (1, 0.25)):
        edges = graph(LARGE_CLUSTER, density, weakest)
        began = time.process_time()
        value = connectedness(edges)
        seconds = time.process_time() - began
        print_row([str(LARGE_CLUSTER), f"{len(edges):,}", f"{value:.3f}", f"{seconds:.3f}"])


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("confidence")
    scoring = commands.add_parser("quality")
    scoring.add_argument("folder", type=Path)
    scoring.add_argument("--store")
    arguments = parser.parse_args()
    if arguments.command == "confidence":
        confidence()
    else:
        with tempfile.TemporaryDirectory() as scratch:
            quality(arguments.folder, arguments.store or scratch)


if __name__ == "__main__":
    main()
