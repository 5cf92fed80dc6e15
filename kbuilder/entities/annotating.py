"""All that is read from an article alone. Workers import this, so it imports little."""

from collections.abc import Sequence
from datetime import date
from itertools import tee
from typing import Any, NamedTuple

from kbuilder.entities.spotting import spot_names
from kbuilder.text import RULES
from kbuilder.text.dates.cues import read_dates
from kbuilder.text.language import detect_language
from kbuilder.text.lead import opening_sentences, read_lead
from kbuilder.text.words import read_words

Annotation = dict[str, Any]  # an article's language, and its columns in the Annotation table


class Unread(NamedTuple):
    title: str
    text: str
    published: date
    source: str
    declared_language: str


def annotate(batch: Sequence[Unread]) -> list[Annotation]:
    """It depends on nothing but its argument.

    Each reader takes the whole batch in turn, which keeps its tables in the processor's cache.
    """
    found: list[Annotation] = [
        {"language": detect_language(title, text, declared), "rules": RULES}
        for title, text, _, _, declared in batch
    ]
    pairs = list(zip(found, batch, strict=True))
    for annotation, (title, text, published, _, _) in pairs:
        for_lead, for_dates = tee(opening_sentences(text))
        annotation["lead"] = read_lead(text, for_lead)
        annotation["dates"] = read_dates(title, text, published, for_dates)
    for annotation, (title, text, *_) in pairs:
        annotation["words"] = read_words(title, text)
    for annotation, (title, text, _, source, _) in pairs:
        annotation["names"] = spot_names(title, text, source)
    return found
