"""The times that an article's opening names, weighed by how likely each is to date its news.

News puts the time of its event early and in the main clause. So a phrase starts with a weight that
falls with its sentence's position, and loses weight for each sign that it dates something else: a
statement ("police said Tuesday"), a side clause, or background. The weights of one day add up.

The encoding has a line for each time, heaviest first, with the tab-separated fields of `Cue`.
"""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from kbuilder.annotate.dates_phrases import Period, find_phrases, resolve
from kbuilder.annotate.lead import LONGEST_SENTENCE, opening_sentences, shortened

# From this weight up, a cue dates its article. Lighter ones only back up other reports.
CONVINCING = 0.3
SENTENCES_READ = 8
SENTENCES_READ_ONCE_DATED = 3
CUES_KEPT = 4

_SPEECH = (
    r"(?:said|says?|told \w+(?: \w+)?|announce[ds]|confirm(?:ed|s)?|report(?:ed|s)|reveal(?:ed|s)"
    r"|identified|released|stated?|according to [^,]*|statement|release|conference)"
)
_SAID_BEFORE = re.compile(rf"\b{_SPEECH},?(?: (?:on|late|early|earlier))* $")
_SAID_AFTER = re.compile(rf"(?: \w+)?,? {_SPEECH}\b")
_SAID = re.compile(r"\b(?:said|says?|announce[ds]|confirm(?:ed|s)|warn(?:ed|s)|agree[ds]|that)\b")
# The phrase bounds a state, compares, or names something: "since Monday", "Black Friday".
_NO_DATE_BEFORE = re.compile(
    r"\b(?:[Ss]ince|[Uu]ntil|till|[Bb]y|[Bb]efore|[Aa]s of|through|than|[Ee]very|[Ee]ach|born"
    r"|ahead of|compared (?:to|with)|(?:up|down) from|dated|deadline(?: of)?|ending|anniversary of)"
    r"(?: (?:on|in|the|late|early|last|at least))*"
    r" $|\b(?:Black|Super|Good|Bloody|Cyber|Ash|Palm|News|USA) $"
)
_NO_DATE_AFTER = re.compile(
    r" (?:Times|Telegraph|Mirror|Herald|Mail|Express|Night [A-Z]|[Ss]chool|[Ss]how|deadline)"
)
_STAMP = re.compile(
    r"(?i:posted|updated?|published|modified|copyright)\b|\d:\d\d ?(?:[AP]M|[ECMP][SD]?T)"
)
_FUTURE = re.compile(
    r"\b(?:will|won['’]t|shall|would|upcoming|plans? to|planning to|(?:is|are) to"
    r"|(?:scheduled|slated|expected|set|due|planned|poised|going|preparing) (?:to|for)"
    r"|(?:postponed|delayed|moved|adjourned|rescheduled) (?:to|for))\b"
)
_ARRANGED = re.compile(
    r"\b(?:will (?:be held|take place)|(?:is|are) (?:scheduled|slated|set|due) to)\b"
)
_PAST = re.compile(r"\b(?:was|were|had|said|died|(?<!be )(?<!been )(?:happened|occurred|killed))\b")
_SIDE_CLAUSE = re.compile(
    r"\b(?:[Aa]fter|[Ff]ollowing|who|whose|which|that|when|where|because|over|about|for|of"
    r"|in connection|[Dd]espite)\b"
)
_BACKGROUND = re.compile(
    r"\b(?:previous(?:ly)?|another|similar|separate|unrelated|follows|followed|also|had"
    r"|(?:comes?|came) (?:\w+ ){0,4}after|[Mm]eanwhile|last time|anniversary)\b"
)
_OCCURRED = re.compile(r"\b(?:happened|occurred|took place|broke out)\b|\d ?[ap]\.?m\b")
# "remains in hospital Friday" says how things stand, and not when they came about.
_STATE = re.compile(
    r"\b(?:is|are|remain(?:s|ed)?|was (?:still|listed)) "
    r"(?:(?!after|from|who|that|in an? )\w+(?<!ed) ){1,6}$"
)
_OPENS = re.compile(r"(?:On |Early |Late )?(?:the )?")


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
    position, is_dated = 0, False
    for sentence, is_prose in opening_sentences(text):
        if not is_prose and (len(sentence) < 45 or _STAMP.search(sentence)):
            continue
        prominence = (1 if is_prose else 0.5) / (1 + 0.3 * position)
        is_lead = is_prose and position == 0
        cues = list(_sentence_cues(sentence, published, is_lead))
        for cue in cues:
            is_dated |= cue.weight * prominence > 0.75
            yield cue._replace(weight=cue.weight * prominence)
        plan = _ARRANGED.search(sentence) if is_lead and not cues else None
        if plan and _is_main_clause(sentence[: plan.start()]):
            yield Cue(published, published, "", True, CONVINCING, sentence)
        position += is_prose
        if position >= (SENTENCES_READ_ONCE_DATED if is_dated else SENTENCES_READ):
            return


def _sentence_cues(sentence: str, published: date, is_lead: bool) -> Iterator[Cue]:
    for phrase in find_phrases(sentence):
        before, after = sentence[: phrase.start()], sentence[phrase.end() :]
        if _NO_DATE_BEFORE.search(before[-30:]) or _NO_DATE_AFTER.match(after):
            continue
        if phrase[0] == "Today" and before[-2:-1].isalnum():
            continue
        future = _is_future(before, after)
        period = resolve(phrase, published, future)
        if period is None:
            continue
        planned = period.first > published or (future and period.last >= published)
        if planned:
            weight = _plan_weight(before, is_lead, future)
        else:
            weight = _past_weight(period, published, before, after, is_lead)
        if phrase["weekday"] and not phrase["which"] and (published - period.first).days == 6:
            weight *= 0.25  # as often tomorrow, in another time zone or in a later update
        if period.precision != "day":
            is_recent = period.precision == "month" and (published - period.last).days < 365
            is_news = is_lead and _is_main_clause(before) and not after.startswith(("'", "’"))
            weight = 0.4 * is_news * (weight >= CONVINCING if planned else is_recent)
        if weight:
            yield Cue(*period, planned, weight, sentence)


def _is_future(before: str, after: str) -> bool:
    """Whether the verb nearest to the phrase looks ahead."""
    if markers := list(_FUTURE.finditer(before)):
        return _PAST.search(before, markers[-1].end()) is None
    marker = _FUTURE.search(after)
    if marker is None or not (_OPENS.fullmatch(before) or after.startswith(("'s", "’s"))):
        return False
    between = after[: marker.start()]
    return not (_PAST.search(before + between) or _SAID.search(between) or "ed " in between)


def _is_main_clause(before: str) -> bool:
    return not (_SIDE_CLAUSE.search(before.replace(" of ", " ")) or _SAID.search(before))


def _plan_weight(before: str, is_lead: bool, future: bool) -> float:
    """A plan is the news only if the lead is about it, and not about its announcement."""
    marker = _FUTURE.search(before)
    subject = before[: marker.start()] if marker else before
    is_news = is_lead and future and _is_main_clause(subject) and not _PAST.search(subject)
    return 1.0 if is_news else 0.15


def _past_weight(period: Period, published: date, before: str, after: str, is_lead: bool) -> float:
    weight = 1.0
    is_speech = _SAID_BEFORE.search(before[-60:]) or _SAID_AFTER.match(after)
    if is_speech or _STATE.search(before[-70:]):
        weight *= 0.45
    elif _OCCURRED.search(before[-60:] + " " + after[:30]):
        weight *= 1.6
    if _BACKGROUND.search(before):
        weight *= 0.4
    age = (published - period.last).days
    # A lead that opens with an old date tells of that day; elsewhere an old date is background.
    if age > 7 and not (is_lead and _OPENS.fullmatch(before)):
        weight *= 0.6 if age <= 31 else 0.35 if is_lead else 0.2
        if not _is_main_clause(before):
            weight *= 0.6
    return weight
