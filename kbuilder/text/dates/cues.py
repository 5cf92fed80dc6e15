"""The times that an article's opening names, weighed by how likely each is to date its news.

News puts the time of its event early and in the main clause. So a phrase starts with a weight that
falls with its sentence's position, and loses weight for each sign that it dates something else: a
statement ("police said Tuesday"), a side clause, or background. The weights of one day add up.

The encoding has a line for each time, heaviest first, with the tab-separated fields of `Cue`.
"""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from kbuilder.text.dates.grammar import find_phrases, resolve
from kbuilder.text.dates.roles import Context, announces_a_plan, is_stamp, looks_ahead
from kbuilder.text.lead import LONGEST_SENTENCE, opening_sentences, shortened

# From this weight up, a cue dates its article. Lighter ones only back up other reports.
CONVINCING = 0.3
# The weight of a month or a year: any day in the lead outweighs it.
VAGUE = 0.4
# The weight of a plan that is not the news.
ASIDE = 0.15
SENTENCES_READ = 8
SENTENCES_READ_ONCE_DATED = 3
CUES_KEPT = 4


class Cue(NamedTuple):
    first: date
    last: date
    precision: str  # day, month or year; empty for a plan that has no date yet
    planned: bool
    weight: float
    sentence: str


def read_dates(title: str, text: str, published: date) -> str:
    """Encode the times that may date an article's news.

    >>> read_dates("", "A quake hit Haiti on Tuesday.", date(2010, 1, 14)).split("\\t")
    ['2010-01-12', '2010-01-12', 'day', '0', '1.00', 'A quake hit Haiti on Tuesday.']
    """
    by_time: dict[tuple[date, str, bool], list[Cue]] = {}
    for cue in _cues(title, text, published):
        by_time.setdefault((cue.first, cue.precision, cue.planned), []).append(cue)
    merged = []
    for cues in by_time.values():
        best = max(cues, key=lambda cue: cue.weight)
        # Repeats count for less, so that a much-discussed background day cannot outweigh the lead.
        repeats = sum(cue.weight for cue in cues) - best.weight
        merged.append(best._replace(weight=best.weight + min(repeats, best.weight) / 2))
    merged.sort(key=lambda cue: -cue.weight)
    return "\n".join(
        f"{cue.first}\t{cue.last}\t{cue.precision}\t{cue.planned:d}\t{cue.weight:.2f}\t{cue.sentence}"
        for cue in merged[:CUES_KEPT]
    )


def decode_dates(encoded: str) -> list[Cue]:
    rows = (line.split("\t") for line in encoded.split("\n") if line)
    day = date.fromisoformat
    return [
        Cue(day(first), day(last), precision, planned == "1", float(weight), sentence)
        for first, last, precision, planned, weight, sentence in rows
    ]


def _cues(title: str, text: str, published: date) -> Iterator[Cue]:
    headline = shortened(" ".join(title.split()), LONGEST_SENTENCE)
    for cue in _sentence_cues(headline, published, is_lead=False):
        yield cue._replace(weight=cue.weight * 0.5)
    # Under a headline about something else, a plan in the lead only sets the scene.
    may_be_a_plan = not headline or looks_ahead(headline)
    position, is_dated = 0, False
    for sentence, is_prose in opening_sentences(text):
        if not is_prose and (len(sentence) < 45 or is_stamp(sentence)):
            continue
        prominence = (1 if is_prose else 0.5) / (1 + 0.3 * position)
        is_lead = is_prose and position == 0
        cues = list(_sentence_cues(sentence, published, is_lead))
        for cue in cues:
            weight = cue.weight if may_be_a_plan or not cue.planned else min(cue.weight, ASIDE)
            is_dated |= weight * prominence > 0.75
            yield cue._replace(weight=weight * prominence)
        if is_lead and may_be_a_plan and not cues and announces_a_plan(sentence):
            yield Cue(published, published, "", True, CONVINCING, sentence)
        position += is_prose
        if position >= (SENTENCES_READ_ONCE_DATED if is_dated else SENTENCES_READ):
            return


def _sentence_cues(sentence: str, published: date, is_lead: bool) -> Iterator[Cue]:
    for phrase in find_phrases(sentence):
        context = Context(sentence[: phrase.start()], sentence[phrase.end() :], is_lead)
        if context.dates_nothing(phrase[0]):
            continue
        future = context.is_future()
        period = resolve(phrase, published, future)
        if period is None:
            continue
        planned = period.first > published or (future and period.last >= published)
        age = (published - period.last).days
        if planned:
            weight = 1.0 if future and context.is_the_plan() else ASIDE
        elif period.precision == "day":
            weight = context.weight_of_day(age)
        else:
            weight = float(period.precision == "month" and context.is_the_month(age))
        if period.precision != "day":
            weight = VAGUE if weight == 1 else 0
        elif age == 6 and phrase["weekday"] and not phrase["which"]:
            weight *= 0.25  # as often tomorrow, in another time zone or in a later update
        if weight:
            yield Cue(*period, planned, weight, sentence)
