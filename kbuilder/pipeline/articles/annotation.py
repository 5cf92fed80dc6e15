"""Annotating batches of articles, on every core when there are many."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain
from typing import Any, NamedTuple

from kbuilder.annotate import RULES
from kbuilder.annotate.dates.cues import read_dates
from kbuilder.annotate.lead import read_lead
from kbuilder.annotate.names.spotting import spot_names
from kbuilder.annotate.words import read_words
from kbuilder.sources.language import detect_language
from kbuilder.workers import distributed, in_processes, in_turn, pieces

_TASK_ARTICLES = 100


class Unread(NamedTuple):
    title: str
    text: str
    published: date
    source: str
    declared_language: str


def annotate(batch: Sequence[Unread]) -> list[dict[str, Any]]:
    """Each article's language and Annotation columns. It depends on nothing but its argument."""
    return [
        {
            "language": detect_language(title, text, declared),
            "lead": read_lead(text),
            "words": read_words(title, text),
            "names": spot_names(title, text, source),
            "dates": read_dates(title, text, published),
            "rules": RULES,
        }
        for title, text, published, source, declared in batch
    ]


def start_annotating(articles: Sequence[Unread], in_parallel: bool) -> Iterator[dict[str, Any]]:
    """Annotations in order. Workers begin at once."""
    local = in_processes if in_parallel else in_turn
    return chain.from_iterable(distributed(annotate, pieces(articles, _TASK_ARTICLES), local))
