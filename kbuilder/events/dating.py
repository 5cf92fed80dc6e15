"""When events happened, as opposed to when they were reported.

Each independent report votes for the days that it names, with the weights of `annotate.dates.cues`.
An event cannot begin after it is first reported, previews aside, so only days up to then may win:
a late report can confirm the day but not move it. The event lasts longer only if the text gives a
range, or if several reports tell of fresh happenings on the days next to it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

from kbuilder.core.corpus import Corpus, Integers
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.text.dates.cues import CONVINCING, Cue, decode_dates

# What a report that names no day gives to its day of publication. Less than any convincing cue.
PUBLICATION_VOTE = 0.15
# A cue from this weight up tells of a happening, and not of a statement or a state.
FRESH = 0.7
# One report in this many may be a stray that predates its event, by up to so many days.
STRAYS = 10
STRAY_DAYS = 30
LONGEST_PAUSE_DAYS = 3
PROMPT_DAYS = 2
LONG_AGO_DAYS = 90
# Parts that a silence sets apart from their story date it only with this share of its reports.
LEAST_SHARE = 0.2
# A silence outlasts the middle half of the story's reports, within these bounds.
SILENT_DAYS = (21, 90)

_EPOCH = date(1970, 1, 1).toordinal()
_SCHEMA = {
    "start_date": pl.Date,
    "end_date": pl.Date,
    "date_basis": pl.String,
    "date_precision": pl.String,
    "date_sentence": pl.String,
    "planned": pl.Boolean,
}


class _Dated(NamedTuple):
    start: date
    end: date
    basis: str = "publication"
    precision: str = "day"
    sentence: str | None = None
    planned: bool = False


class _Part(NamedTuple):
    dated: _Dated
    reports: int


class _Report(NamedTuple):
    published: date
    cues: list[Cue]

    @property
    def main(self) -> Cue | None:
        return self.cues[0] if self.cues and self.cues[0].weight >= CONVINCING else None

    def names(self, day: date) -> bool:
        return any(cue.first == day and cue.precision == "day" for cue in self.cues)

    def without(self, day: date) -> "_Report":
        return self._replace(cues=[cue for cue in self.cues if cue.first != day])


def article_days(corpus: Corpus) -> Integers:
    """The day on which each article's news happened, counted as `Corpus.days` is."""
    days = corpus.days.copy()
    for row, encoded in enumerate(corpus.articles["dates"]):
        for cue in decode_dates((encoded or "").partition("\n")[0]):
            if cue.precision == "day" and not cue.planned and cue.weight >= CONVINCING:
                days[row] = cue.first.toordinal() - _EPOCH
    return days


def date_events(corpus: Corpus, hierarchy: Hierarchy) -> pl.DataFrame:
    """A row for each event, with the date columns of the Event table."""
    reports = _own_reports(corpus, hierarchy)
    own = {event: _date_reports(accounts) for event, accounts in reports.items()}
    delay = {event: (reports[event][0].published - own[event].start).days for event in own}
    parent = hierarchy.parent.tolist()
    covered = {(parent[event], own[event].start) for event in own if delay[event] <= PROMPT_DAYS}
    parts: list[list[_Part]] = [[] for _ in parent]
    for event, dated in own.items():
        # In a story, a late part that names a day which another part covers, or one long ago,
        # only recalls it.
        is_covered = delay[event] > PROMPT_DAYS and (parent[event], dated.start) in covered
        if parent[event] != NO_PARENT and (is_covered or delay[event] > LONG_AGO_DAYS):
            dated = _date_reports([report.without(dated.start) for report in reports[event]])
        whole = event
        while whole != NO_PARENT:
            parts[whole].append(_Part(dated, len(reports[event])))
            whole = parent[whole]

    members = hierarchy.members
    return pl.DataFrame(list(map(_span, parts)), schema=_SCHEMA, orient="row").with_columns(
        date_article=pl.lit(None, pl.Int64),
        date_probability=pl.lit(None, pl.Float64),
        date_asserted=(pl.col("date_basis") == "text") & ~pl.col("planned"),
        first_report=corpus.articles["published"].gather(members.indices[members.indptr[:-1]]),
        last_report=corpus.articles["published"].gather(members.indices[members.indptr[1:] - 1]),
    )


def _own_reports(corpus: Corpus, hierarchy: Hierarchy) -> dict[int, list[_Report]]:
    # A copy that appears a week later still says "on Tuesday", and means its original's Tuesday.
    is_copy = hierarchy.original != np.arange(len(corpus))
    is_copy &= hierarchy.event_of[hierarchy.original] == hierarchy.event_of
    articles = corpus.articles.select("published", "dates", event=pl.Series(hierarchy.event_of))
    reports = defaultdict(list)
    for published, encoded, event in articles.filter(pl.Series(~is_copy)).iter_rows():
        reports[event].append(_Report(published, decode_dates(encoded or "")))
    return reports


def _span(parts: list[_Part]) -> _Dated:
    """A whole lasts as long as its parts, but for plans, early previews and late echoes."""
    if len(parts) == 1:
        return parts[0].dated
    spells = _spells([part for part in parts if not part.dated.planned] or parts)
    sizes = [sum(part.reports for part in spell) for spell in spells]
    enough = min(LEAST_SHARE * sum(sizes), max(sizes))
    main = compress(spells, (size >= enough for size in sizes))
    kept = [part.dated for spell in main for part in spell]
    first = min(kept, key=lambda part: (part.start, part.sentence is None, part.sentence))
    return first._replace(end=max(part.end for part in kept))


def _spells(parts: list[_Part]) -> list[list[_Part]]:
    """The parts in runs with no silence inside. A story that moves fast falls silent sooner."""
    parts = sorted(parts, key=lambda part: part.dated.start)
    days = [part.dated.start for part in parts for _ in range(part.reports)]
    quarter, (shortest, longest) = len(days) // 4, SILENT_DAYS
    silence = min(max((days[-1 - quarter] - days[quarter]).days, shortest), longest)
    spells: list[list[_Part]] = []
    reached = date.min
    for part in parts:
        if not spells or (part.dated.start - reached).days > silence:
            spells.append([])
        spells[-1].append(part)
        reached = max(reached, part.dated.end)
    return spells


def _date_reports(reports: list[_Report]) -> _Dated:
    """Date an event from its own reports, which come earliest first."""
    if plan := _plan(reports):
        return plan
    accounts = _without_previews(reports)
    onset = accounts[len(accounts) // STRAYS].published
    if (onset - accounts[0].published).days > STRAY_DAYS:
        onset = accounts[0].published
    votes: dict[tuple[date, str], float] = defaultdict(float)
    evidence: dict[tuple[date, str], Cue] = {}
    for report in reports:
        if report.main is None and report.published >= accounts[0].published:
            votes[report.published, "day"] += PUBLICATION_VOTE
        for cue in report.cues:
            time = (cue.first, cue.precision)
            votes[time] += cue.weight
            strongest = evidence[time].weight if time in evidence else 0
            if cue.precision and cue.weight >= CONVINCING and cue.weight > strongest:
                evidence[time] = cue

    candidates = {time for time in evidence if time[0] <= onset}
    candidates |= {(report.published, "day") for report in accounts if report.published <= onset}
    best = max(sorted(candidates), key=lambda time: votes[time])
    if best[1] != "day":
        last = evidence[best].last
        within = [time for time in evidence if time[1] == "day" and best[0] <= time[0] <= last]
        best = max(sorted(set(within) & candidates), key=lambda time: votes[time], default=best)

    start, precision = best
    end = min(evidence[best].last, reports[-1].published) if best in evidence else start
    if precision == "day":
        start, last = _run(accounts, start, by_text=best in evidence)
        end = max(end, last)
    if (start, precision) in evidence:
        return _Dated(start, end, "text", precision, evidence[start, precision].sentence)
    return _Dated(start, end)


def _plan(reports: list[_Report]) -> _Dated | None:
    """The event as a plan, if half of its reports announce it and none has seen it happen."""
    plans = [cue for report in reports if (cue := report.main) and cue.planned]
    if len(plans) * 2 < len(reports):
        return None
    dated = [cue for cue in plans if cue.precision]
    if not dated:
        is_pending = (latest := reports[-1].main) is not None and latest.planned
        day = reports[0].published
        return _Dated(day, day, planned=True) if is_pending else None
    plan = dated[-1]  # plans get postponed
    for report in reports:
        if report.published >= plan.first and not (report.main and report.main.planned):
            return None
    return _Dated(plan.first, plan.last, "text", plan.precision, plan.sentence, planned=True)


def _without_previews(reports: list[_Report]) -> list[_Report]:
    """Leave out reports that look ahead to a day on which the others say that it happened."""
    told = Counter(cue.first for report in reports if (cue := report.main) and not cue.planned)
    usual = max(told, key=told.__getitem__, default=None)

    def is_preview(report: _Report) -> bool:
        if report.main and report.main.planned:
            return True
        return usual is not None and report.published < usual and report.names(usual)

    return [report for report in reports if not is_preview(report)] or reports


def _run(reports: list[_Report], anchor: date, by_text: bool) -> tuple[date, date]:
    """The first and last of the days around `anchor` on which the event went on."""
    fresh: Counter[date] = Counter()
    for report in reports:
        cue = report.main
        if report.names(anchor):
            fresh[anchor] += 1
        elif cue and cue.precision == "day" and cue.weight >= FRESH and not cue.planned:
            fresh[cue.first] += 1
        elif cue is None and not by_text:
            fresh[report.published] += 1
    busy = sorted(day for day, count in fresh.items() if count * 3 >= fresh[anchor])

    def reach(days: Sequence[date]) -> date:
        run = [anchor]
        for day in days:
            if abs((day - run[-1]).days) > LONGEST_PAUSE_DAYS:
                break
            run.append(day)
        # Undated reports of the next day or two are most often just late.
        evidence = sum(fresh[day] for day in run[1:]) if by_text else len(run) - 2
        return run[-1] if evidence >= 2 else anchor

    before = [day for day in reversed(busy) if day < anchor]
    return reach(before), reach([day for day in busy if day > anchor])
