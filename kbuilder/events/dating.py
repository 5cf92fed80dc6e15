"""When events happened."""

from datetime import date

from kbuilder.annotate.dates import CONVINCING, decode_dates
from kbuilder.corpus import Corpus, Integers

_EPOCH = date(1970, 1, 1).toordinal()


def article_days(corpus: Corpus) -> Integers:
    """The day on which each article's news happened, counted as `Corpus.days` is."""
    days = corpus.days.copy()
    for row, encoded in enumerate(corpus.articles["dates"]):
        for cue in decode_dates((encoded or "").partition("\n")[0]):
            if cue.precision == "day" and not cue.planned and cue.weight >= CONVINCING:
                days[row] = cue.first.toordinal() - _EPOCH
    return days
