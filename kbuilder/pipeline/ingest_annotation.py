"""Annotating batches of articles, on every core when there are many."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain
from typing import NamedTuple

from joblib import Parallel, delayed

from kbuilder.annotate.dates import read_dates
from kbuilder.annotate.lead import read_lead
from kbuilder.annotate.names import spot_names
from kbuilder.annotate.words import read_words
from kbuilder.sources.language import detect_language

_TASK_ARTICLES = 125


class Unread(NamedTuple):
    title: str
    text: str
    published: date
    source: str
    declared_language: str


def annotate(batch: Sequence[Unread]) -> list[dict[str, str]]:
    """Each article's language and Annotation columns. It depends on nothing but its argument."""
    return [
        {
            "language": detect_language(title, text, declared),
            "lead": read_lead(text),
            "words": read_words(title, text),
            "names": spot_names(title, text, source),
            "dates": read_dates(title, text, published),
        }
        for title, text, published, source, declared in batch
    ]


def start_annotating(articles: Sequence[Unread], in_parallel: bool) -> Iterator[dict[str, str]]:
    """Annotations in order. Workers begin at once, on whichever back end joblib is set to."""
    if not in_parallel or not articles:
        return iter(annotate(articles))
    parallel = Parallel(
        n_jobs=-1,
        return_as="generator",
        pre_dispatch="all",
        initializer=_end_with_parent,
        initargs=(os.getpid(),),
    )
    starts = range(0, len(articles), _TASK_ARTICLES)
    return chain.from_iterable(
        parallel(delayed(annotate)(articles[start : start + _TASK_ARTICLES]) for start in starts)
    )


def _end_with_parent(parent: int) -> None:
    """joblib's workers would outlive a parent that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
