"""The peer: spaCy's small English NER, MiniLM embeddings and community detection.

It runs in an environment of its own, so it imports nothing of kbuilder. It has every fair
advantage: spaCy loads only its recogniser and runs on all cores, and nothing is stored.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

SIMILAR = 0.75  # cosine: the library's default


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Report a stage as `kbuilder` does."""
    began = time.perf_counter()
    yield
    print(f"{name}: {time.perf_counter() - began:.1f} s", file=sys.stderr, flush=True)


def main(path: str) -> None:
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        texts = [f"{row.get('title') or ''}\n{row['text']}" for row in map(json.loads, file)]
    with stage("Recognising names"):
        import spacy

        recogniser = spacy.load("en_core_web_sm", enable=["ner"])
        documents = recogniser.pipe(texts, n_process=os.cpu_count() or 1, batch_size=32)
        names = [[(name.text, name.label_) for name in one.ents] for one in documents]
    with stage("Embedding"):
        from sentence_transformers import SentenceTransformer, util

        model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
        vectors = model.encode(texts, convert_to_tensor=True)
    with stage("Detecting communities"):
        clusters = util.community_detection(vectors, threshold=SIMILAR, min_community_size=2)
    print(f"{sum(map(len, names)):,} names and {len(clusters):,} clusters")


if __name__ == "__main__":
    main(sys.argv[1])
