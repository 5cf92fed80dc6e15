"""The times that an article's opening names, each with the signs of what it dates.

News puts the time of its event early and in the main clause. So a phrase starts with a weight that
falls with its sentence's position, and loses weight for each sign that it dates something else: a
statement ("police said Tuesday"), a side clause, or background. The weights of one day add up.
Grouping goes by the weight alone. For the dates of events it is one feature beside the signs.

The encoding has a line for each time, heaviest first, with the tab-separated fields of `Cue`.
"""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from kbuilder.text.dates.grammar import Period, Phrase, find_phrases, resolve
from kbuilder.text.dates.roles import (
    RECENT_DAYS,
    Context,
    announces_a_plan,
    is_in_a_name,
    is_retrospective,
    is_stamp,
    looks_ahead,
)
from kbuilder.text.lead import LONGEST_SENTENCE, Opening, opening_sentences, shortened

# From this weight up, a cue dates its article. One of weight 0 may still tell when a story began.
CONVINCING = 0.3
# The weight of a month or a year: any day in the lead outweighs it.
VAGUE = 0.4
# The weight of a plan that is not the news.
ASIDE = 0.15
SENTENCES_READ = 8
SENTENCES_READ_ONCE_DATED = 3
CUES_KEPT = 6
HEADLINE = -1

_STEM = re.compile(r"\b\w{4}")


class Cue(NamedTuple):
    first: date
    last: date
    precision: str  # day, month or year; empty for a plan that has no date yet
    planned: bool
    weight: float
    position: int  # of its sentence, or HEADLINE
    mentions: int
    sentence_echo: float  # the share of the headline's words that its sentence has
    clause_echo: float
    signs: str  # its form and its roles.SIGNS, with spaces between
    clause: str  # the nearest words, with _ in the place of the phrase
    sentence: str


@dataclass
class _Report:
    published: date
    headline: str
    first_words: str

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(_STEM.findall(self.headline.lower()))

    @cached_property
    def is_retrospective(self) -> bool:
        return is_retrospective(self.headline, self.first_words)

    @cached_property
    def may_be_a_plan(self) -> bool:
        """Under a headline about something else, a plan in the lead only sets the scene."""
        return not self.headline or looks_ahead(self.headline)

    def echo(self, text: str) -> float:
        return sum(map(text.lower().__contains__, self.stems)) / (len(self.stems) or 1)


@dataclass(slots=True)
class _Mention:
    """One naming of a time. The heaviest of each time becomes its cue."""

    period: Period
    planned: bool
    weight: float
    position: int
    sentence: str
    context: Context | None = None
    signs: str = ""


_weight = attrgetter("weight")


def read_dates(title: str, text: str, published: date, opening: Opening | None = None) -> str:
    """Encode the times that may date an article's news. `opening` spares finding it again.

    >>> read_dates("", "A quake hit Haiti on Tuesday.", date(2010, 1, 14)).split("\\t")[:5]
    ['2010-01-12', '2010-01-12', 'day', '0', '1.00']
    """
    report = _Report(published, shortened(" ".join(title.split()), LONGEST_SENTENCE), text[:200])
    by_time: dict[tuple[date, str, bool], list[_Mention]] = {}
    for one in _mentions(report, opening or opening_sentences(text)):
        by_time.setdefault((one.period.first, one.period.precision, one.planned), []).append(one)
    merged = []
    for mentions in by_time.values():
        best = max(mentions, key=_weight)
        # Repeats count for less, so that a much-discussed background day cannot outweigh the lead.
        repeats = sum(map(_weight, mentions)) - best.weight
        best.weight += min(repeats, best.weight) / 2
        merged.append((best, len(mentions)))
    merged.sort(key=lambda cue: -cue[0].weight)
    return "\n".join([_encoded(*cue, report) for cue in merged[:CUES_KEPT]])


def _encoded(best: _Mention, mentions: int, report: _Report) -> str:
    echoes, clause = "0.00\t0.00", ""
    if best.context:
        left, right = best.context.clause
        echoes = f"{report.echo(best.sentence):.2f}\t{report.echo(f'{left} {right}'):.2f}"
        clause = " ".join([*left.rsplit(None, 8)[-8:], "_", *right.split(None, 4)[:4]])
    first, last, precision = best.period
    return (
        f"{first.isoformat()}\t{last.isoformat()}\t{precision}\t{best.planned:d}\t{best.weight:.2f}"
        f"\t{best.position}\t{mentions}\t{echoes}\t{best.signs}\t{clause}\t{best.sentence}"
    )


def _mentions(report: _Report, opening: Opening) -> list[_Mention]:
    found = _sentence_mentions(report.headline, HEADLINE, report, is_lead=False)
    for mention in found:
        mention.weight *= 0.5
    position, is_dated = 0, False
    for sentence, is_prose in opening:
        if not is_prose and (len(sentence) < 45 or is_stamp(sentence)):
            continue
        is_lead, is_undated = is_prose and position == 0, True
        for mention in _sentence_mentions(sentence, position, report, is_lead):
            if mention.planned and not report.may_be_a_plan:
                mention.weight = min(mention.weight, ASIDE)
            mention.weight *= (1 if is_prose else 0.5) / (1 + 0.3 * position)
            is_dated |= mention.weight > 0.75
            is_undated &= not mention.weight
            found.append(mention)
        if is_lead and is_undated and announces_a_plan(sentence) and report.may_be_a_plan:
            no_date = Period(report.published, report.published, "")
            found.append(_Mention(no_date, True, CONVINCING, 0, sentence))
        position += is_prose
        if position >= (SENTENCES_READ_ONCE_DATED if is_dated else SENTENCES_READ):
            break
    return found


def _sentence_mentions(
    sentence: str, position: int, report: _Report, is_lead: bool
) -> list[_Mention]:
    found = []
    for phrase in find_phrases(sentence):
        if is_in_a_name(phrase):
            continue
        context = Context(phrase.before, phrase.after, is_lead)
        future = context.is_future()
        period = resolve(phrase, report.published, future)
        if period is None:
            continue
        age = (report.published - period.last).days
        is_near = abs(age) <= RECENT_DAYS and period.precision == "day"
        if is_near and report.is_retrospective and context.is_anniversary(phrase.form):
            continue
        planned = period.first > report.published or (future and age <= 0)
        signs = context.signs() if period.precision == "day" else []
        if context.is_bound or phrase.core[0].lower().startswith("since"):
            weight = 0.0
        elif planned:
            weight = 1.0 if future and context.is_the_plan() else ASIDE
            weight = weight if period.precision == "day" else VAGUE * (weight == 1)
        else:
            weight = _weight_of_past(phrase, period, context, signs, age)
        written = " ".join([phrase.form, *signs])
        found.append(_Mention(period, planned, weight, position, sentence, context, written))
    return found


def _weight_of_past(
    phrase: Phrase, period: Period, context: Context, signs: list[str], age: int
) -> float:
    if period.precision != "day":
        return VAGUE * (period.precision == "month" and context.is_the_month(age))
    if phrase.form == "calendar" and "attribute" in signs:
        return 0  # "the May 5 riots" may be those of any year
    is_plain_weekday = phrase.form == "weekday" and not (phrase.core["which"] or phrase.offset)
    # Six days back is as often tomorrow, in another time zone or in a later update.
    return context.weight_of_day(age, signs) * (0.25 if age == 6 and is_plain_weekday else 1)
