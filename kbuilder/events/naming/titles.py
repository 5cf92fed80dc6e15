"""Headlines, or lead sentences, as the names of events."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from datetime import date
from functools import cache, partial
from itertools import chain, count

import numpy as np
import polars as pl

from kbuilder.core.corpus import Corpus, Reals
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.events.naming.reading import Reader
from kbuilder.text.dates.grammar import MONTHS
from kbuilder.text.english import STOP_WORDS
from kbuilder.text.lead import shortened
from kbuilder.text.outlets import LONGEST_NAME

LONG_NAME = 160
# A lead makes a worse name than a headline, and a late report a worse one than a prompt one.
LEAD_FITNESS = 0.3
HALF_AS_GOOD_DAYS = 7
# A story would rather have a headline of its own than one that also names a part.
TAKEN_FITNESS = 0.7
# From this many reports up, a name that a larger story has, with a period, beats any headline.
LONG_STORY = 15

_NOT_A_STATEMENT = re.compile(
    r"(?i)\?|^[\"“]|^(?:how|why|what|who|when|where|here|this|these)\b"
    r"|^\d+ (?:things|takeaways|ways)"
    r"|\b(?:you|your|we|my|opinion|editorial|live updates|what to know|as it happened)\b"
)
_CLAUSE_END = re.compile(
    r"; |, (?=(?:which|while|with|after|as|but|thereby|the most|\w+ing) )"
    r"| (?=(?:after|amid|following|due to|in response to|in order to) )"
)


def largest_first(hierarchy: Hierarchy) -> list[int]:
    """The events, in an order that depends on their reports alone."""
    members = hierarchy.members
    firsts, sizes = members.indices[members.indptr[:-1]], np.diff(members.indptr)
    return list(np.lexsort((firsts, -sizes)).tolist())


def name_the_rest(
    given: Mapping[int, str],
    refused: Mapping[int, str],
    corpus: Corpus,
    hierarchy: Hierarchy,
    dates: pl.DataFrame,
    reader: Reader,
) -> list[str]:
    """The `given` names, and headlines for all other events. No story shares its name."""
    labels = [
        h or name_from_lead(lead) for h, lead in zip(reader.headlines, reader.leads, strict=True)
    ]
    starts, start_days = dates["start_date"].to_list(), dates["start_date"].to_physical().to_list()
    names, taken = dict(given), set(given.values())
    members, bounds = hierarchy.members.indices, hierarchy.members.indptr.tolist()
    is_whole, fitness = hierarchy.is_whole.tolist(), cache(_fitness)
    words = cache(partial(_weighted_stems, reader))

    def best(event: int, avoided: Container[str]) -> str:
        articles = members[bounds[event] : bounds[event + 1]]
        if len(articles) == 1:
            return labels[int(articles[0])]
        if is_whole[event]:
            merit = _typicality([words(labels[article]) for article in articles.tolist()])
        else:
            days = corpus.days[articles]
            delay = np.abs(days - max(start_days[event], days[0]))
            merit = (hierarchy.centrality[articles] + 0.01) / (1 + delay / HALF_AS_GOOD_DAYS)
        merit *= [
            fitness(labels[article])
            * (1 if reader.headlines[article] else LEAD_FITNESS)
            * (TAKEN_FITNESS if labels[article] in avoided else 1)
            for article in articles.tolist()
        ]
        return labels[int(articles[np.argmax(merit.round(6))])]

    for event in sorted(largest_first(hierarchy), key=is_whole.__getitem__):
        if event not in names:
            is_story = is_whole[event]
            name = best(event, taken if is_story else ()) or f"Event of {starts[event]}"
            is_long = event in refused and len(hierarchy.articles_of(event)) >= LONG_STORY
            if is_story and (is_long or name in taken):
                name = refused[event] if is_long else name
                own, days = hierarchy.articles_of(event).tolist(), corpus.articles["published"]
                period = days[own[len(own) // 10]], days[own[-1 - len(own) // 10]]
                name = next(one for one in _dated(name, *period) if one not in taken)
            names[event] = name
            taken.add(name)
    return [names[event] for event in range(len(hierarchy))]


def _weighted_stems(reader: Reader, headline: str) -> dict[str, float]:
    words = re.findall(r"\w+", headline.lower())
    return {reader.stem(word): reader.rarity(word) for word in words if word not in STOP_WORDS}


def _typicality(words: list[dict[str, float]]) -> Reals:
    """How much of each headline the others repeat, with rare words counting most."""
    counts = Counter(chain.from_iterable(words))
    shared = [sum([(counts[stem] - 1) * rarity for stem, rarity in own.items()]) for own in words]
    return np.array([(one + 1) / (len(own) + 3) for one, own in zip(shared, words, strict=True)])


def _dated(name: str, first: date, last: date) -> Iterator[str]:
    """A name with the period of most of its reports, and then numbered as well."""
    start, end = (f"{MONTHS[day.month - 1]} {day.year}" for day in (first, last))
    period = f"{start.split()[0]}–{end}" if first.year == last.year else f"{start} – {end}"
    period = end if start == end else period
    yield f"{name} ({period})"
    yield from (f"{name} ({period}, {number})" for number in count(2))


def name_from_lead(lead: str) -> str:
    """A lead sentence, cut after a whole clause if it is long."""
    if len(lead) > LONG_NAME:
        ends = [end.start() for end in _CLAUSE_END.finditer(lead, 50, LONGEST_NAME)]
        if ends:
            lead = lead[: max((end for end in ends if end <= LONG_NAME), default=ends[0])]
    return re.sub(r"(?<!\.\w)(?<!\.)[.,]$", "", shortened(lead, LONGEST_NAME))


def _fitness(headline: str) -> float:
    """From 0 to 1: how well a headline's form suits a name, which states what happened."""
    if not headline:
        return 0
    is_cut = "..." in headline or "…" in headline
    is_vague = len(headline.split()) < 4 or _NOT_A_STATEMENT.search(headline) is not None
    return (0.5 if is_cut else 1) * (0.6 if is_vague or len(headline) > LONG_NAME else 1)
