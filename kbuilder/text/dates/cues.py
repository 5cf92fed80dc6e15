"""The times that an article's opening names, each with the signs of what it dates.

News puts the time of its event early and in the main clause. So a phrase starts with a weight that
falls with its sentence's position, and loses weight for each sign that it dates something else: a
statement ("police said Tuesday"), a side clause, or background. The weights of one day add up.
Grouping goes by the weight alone. For the dates of events it is one feature beside the signs.

The encoding has a line for each time, heaviest first, with the tab-separated fields of `Cue`.
"""

import re
from collections.abc import Iterator
from datetime import date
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
from kbuilder.text.lead import LONGEST_SENTENCE, opening_sentences, shortened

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


class _Report(NamedTuple):
    published: date
    headline: frozenset[str]  # its stems
    opening: tuple[str, str]  # its headline and first words


def read_dates(title: str, text: str, published: date) -> str:
    """Encode the times that may date an article's news.

    >>> read_dates("", "A quake hit Haiti on Tuesday.", date(2010, 1, 14)).split("\\t")[:5]
    ['2010-01-12', '2010-01-12', 'day', '0', '1.00']
    """
    by_time: dict[tuple[date, str, bool], list[Cue]] = {}
    for cue in _cues(title, text, published):
        by_time.setdefault((cue.first, cue.precision, cue.planned), []).append(cue)
    merged = []
    for cues in by_time.values():
        best = max(cues, key=lambda cue: cue.weight)
        # Repeats count for less, so that a much-discussed background day cannot outweigh the lead.
        repeats = sum(cue.weight for cue in cues) - best.weight
        weight = best.weight + min(repeats, best.weight) / 2
        merged.append(best._replace(weight=weight, mentions=len(cues)))
    merged.sort(key=lambda cue: -cue.weight)
    return "\n".join(
        f"{cue.first}\t{cue.last}\t{cue.precision}\t{cue.planned:d}\t{cue.weight:.2f}"
        f"\t{cue.position}\t{cue.mentions}\t{cue.sentence_echo:.2f}\t{cue.clause_echo:.2f}"
        f"\t{cue.signs}\t{cue.clause}\t{cue.sentence}"
        for cue in merged[:CUES_KEPT]
    )


def _cues(title: str, text: str, published: date) -> Iterator[Cue]:
    headline = shortened(" ".join(title.split()), LONGEST_SENTENCE)
    report = _Report(published, _stems(headline), (headline, text[:200]))
    for cue in _sentence_cues(headline, HEADLINE, report, is_lead=False):
        yield cue._replace(weight=cue.weight * 0.5)
    # Under a headline about something else, a plan in the lead only sets the scene.
    may_be_a_plan = not headline or looks_ahead(headline)
    position, is_dated = 0, False
    for sentence, is_prose in opening_sentences(text):
        if not is_prose and (len(sentence) < 45 or is_stamp(sentence)):
            continue
        prominence = (1 if is_prose else 0.5) / (1 + 0.3 * position)
        is_lead = is_prose and position == 0
        cues = list(_sentence_cues(sentence, position, report, is_lead))
        for cue in cues:
            weight = cue.weight if may_be_a_plan or not cue.planned else min(cue.weight, ASIDE)
            is_dated |= weight * prominence > 0.75
            yield cue._replace(weight=weight * prominence)
        is_undated = not any(cue.weight for cue in cues)
        if is_lead and may_be_a_plan and is_undated and announces_a_plan(sentence):
            yield Cue(published, published, "", True, CONVINCING, 0, 1, 0, 0, "", "", sentence)
        position += is_prose
        if position >= (SENTENCES_READ_ONCE_DATED if is_dated else SENTENCES_READ):
            return


def _sentence_cues(sentence: str, position: int, report: _Report, is_lead: bool) -> Iterator[Cue]:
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
        if is_near and is_retrospective(*report.opening) and context.is_anniversary(phrase.form):
            continue
        planned = period.first > report.published or (future and age <= 0)
        signs = context.signs() if period.precision == "day" else []
        left, right = context.clause()
        if context.is_bound() or phrase.core[0].lower().startswith("since"):
            weight = 0.0
        elif planned:
            weight = 1.0 if future and context.is_the_plan() else ASIDE
            weight = weight if period.precision == "day" else VAGUE * (weight == 1)
        else:
            weight = _weight_of_past(phrase, period, context, signs, age)
        yield Cue(
            *period,
            planned,
            weight,
            position,
            1,
            _echo(report.headline, sentence),
            _echo(report.headline, f"{left} {right}"),
            " ".join([phrase.form, *signs]),
            " ".join([*left.split()[-8:], "_", *right.split()[:4]]),
            sentence,
        )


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


def _stems(text: str) -> frozenset[str]:
    return frozenset(_STEM.findall(text.lower()))


def _echo(headline: frozenset[str], text: str) -> float:
    lower = text.lower()
    return sum(stem in lower for stem in headline) / (len(headline) or 1)
