"""The named-entity tagger, asked about one name at a time in a few words of context."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import tee
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbuilder.core.workers import distributed, in_threads, pieces
from kbuilder.entities.entity import KINDS
from kbuilder.entities.tagger.preparing import DESCRIPTION, GRAPH, VOCABULARY, prepared_folder
from kbuilder.errors import KBuilderError

# Percentages for each of KINDS; what is missing from 100 is the chance that it is no name.
Verdict = Sequence[int]

_KIND_OF_LABEL = {"PER": 0, "PERSON": 0, "ORG": 1, "LOC": 2, "GPE": 2, "FAC": 2}
_BATCH_TOKENS = 384
_SORTED_TOGETHER = 1_000  # contexts
_SIDE_TOKENS = 2
_NAME_TOKENS = 24
_LOADING = Lock()


class Context(NamedTuple):
    before: str
    name: str
    after: str


class Tagger:
    """A model from the Hugging Face hub or from a folder."""

    def __init__(self, model: str, side_tokens: int = _SIDE_TOKENS) -> None:
        self._side = side_tokens
        self._model, self._folder = model, prepared_folder(model)
        description = json.loads((self._folder / DESCRIPTION).read_bytes())
        self.digest: str = description["digest"]
        self._kinds = np.zeros((len(description["labels"]), len(KINDS)), np.int64)
        for number, label in enumerate(description["labels"]):
            if label != "O":
                self._kinds[number, _KIND_OF_LABEL.get(label.rpartition("-")[2], 3)] = 1
        tokens = (self._folder / VOCABULARY).read_text(encoding="utf-8").split("\n")
        self._vocabulary = {token: number for number, token in enumerate(tokens)}
        # A cased vocabulary doubles as a list of the language's ordinary words.
        self.common_words = frozenset(t for t in tokens if t.isalpha() and t.islower())

    def tag(self, contexts: Sequence[Context]) -> Iterator[Verdict]:
        """The verdict on each name, in order. It never depends on the other contexts."""
        batches, sent = tee(self._batches(contexts))
        tasks = ((self._model, self.digest, tokens, asked) for _, tokens, asked in sent)
        ready: dict[int, Verdict] = {}
        due = 0
        for labels in distributed(_labels, tasks, in_threads):
            numbers, _, _ = next(batches)
            ready.update(zip(numbers.tolist(), self._percentages(labels).tolist(), strict=True))
            while due in ready:
                yield ready.pop(due)
                due += 1

    def _batches(self, contexts: Sequence[Context]) -> Iterator[list[NDArray[np.int64]]]:
        """Numbers, tokens and asked positions of contexts of one length, which need no padding."""
        for (numbers,) in pieces(range(len(contexts)), _SORTED_TOGETHER):
            by_length = defaultdict(list)
            for number in numbers:
                tokens, asked = self._encoded(contexts[number])
                by_length[len(tokens)].append((number, tokens, asked))
            for length, texts in by_length.items():
                for (batch,) in pieces(texts, _BATCH_TOKENS // length):
                    yield [np.array(part, np.int64) for part in zip(*batch, strict=True)]

    def _percentages(self, labels: NDArray[np.float32]) -> NDArray[np.int64]:
        thousandths = np.rint(labels * 1000).astype(np.int64)
        return np.asarray(thousandths.sum(axis=1) @ self._kinds // (10 * labels.shape[1]))

    def _encoded(self, context: Context) -> tuple[list[int], list[int]]:
        """Token ids, and the positions at which the name's first and last words begin."""
        start, _, last_word = context.name.rpartition(" ")
        before, first, last, after = (
            self._tokenizer.encode(text, add_special_tokens=False).ids
            for text in (context.before, start, last_word, context.after)
        )
        left = [self._vocabulary["[CLS]"], *before[-self._side :]]
        first, last = first[:_NAME_TOKENS], last[:_NAME_TOKENS]
        tokens = [*left, *first, *last, *after[: self._side], self._vocabulary["[SEP]"]]
        return tokens, [len(left), len(left) + len(first)]

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

        tokenizer = Tokenizer(models.WordPiece(self._vocabulary, unk_token="[UNK]"))
        tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False, strip_accents=True)
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        return tokenizer.compile()


def unload() -> None:
    """Free the model's memory, until the next verdict is needed."""
    _session.cache_clear()


def _labels(
    model: str, digest: str, tokens: NDArray[np.int64], asked: NDArray[np.int64]
) -> NDArray[np.float32]:
    """The probabilities of the labels at the asked positions of texts that have one length."""
    with _LOADING:
        session = _session(model, digest)
    return np.asarray(session.run(None, {"tokens": tokens, "asked": asked[:, :, None]})[0])


@lru_cache(maxsize=1)
def _session(model: str, digest: str) -> Any:
    """Loaded once in each process, and by name, since that may be on another machine."""
    import onnxruntime

    folder = prepared_folder(model)
    if json.loads((folder / DESCRIPTION).read_bytes())["digest"] != digest:
        raise KBuilderError(f"A worker has other files for the tagger {model}. Give all the same.")
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # batches run side by side instead, with no waiting
    path = folder / GRAPH
    # It encodes a path as UTF-8 whatever the locale, and then may not find it.
    graph = str(path) if str(path).isascii() else path.read_bytes()
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
