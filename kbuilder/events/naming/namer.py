"""Names for events.

One fitted scorer judges each candidate name. An event with no good one takes the headline of its
most central report, as in EVIN (Kuzey et al., CIKM 2014). Larger events choose first, and no story
shares its name.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

import numpy as np
import polars as pl
from scipy.special import expit

from kbuilder.core.corpus import Corpus, Reals
from kbuilder.core.fitted import shipped
from kbuilder.core.hierarchy import Hierarchy
from kbuilder.entities.known_names import known_names
from kbuilder.events.naming.anchors import Participant, find_anchors
from kbuilder.events.naming.candidates import Candidate, Candidates, Subject
from kbuilder.events.naming.heads import Head, Kind, find_heads
from kbuilder.events.naming.reading import Reader
from kbuilder.events.naming.titles import LONG_STORY, largest_first, name_the_rest
from kbuilder.text.folding import name_key

# The least score of a name. It is lower for a long story, of which a headline says little.
GOOD, GOOD_FOR_A_LONG_STORY = 0.25, 0.15
# If its best name is taken, an event takes another with this share of its score.
NEARLY_AS_GOOD = 0.85
# An event is named from at most this many reports, evenly spread.
REPORTS_READ = 60
# Candidates are scored for so many events at a time, which bounds their memory.
_BATCH = 500


def name_events(
    corpus: Corpus,
    hierarchy: Hierarchy,
    dates: pl.DataFrame,
    types: pl.DataFrame,
    participants: pl.DataFrame,
    reader: Reader,
) -> list[str]:
    """A name for each event. None is empty."""
    subjects = find_subjects(corpus, hierarchy, dates, types, participants, reader)
    names, refused = _share_out(_scored(subjects, hierarchy))
    return name_the_rest(names, refused, corpus, hierarchy, dates, reader)


def find_subjects(
    corpus: Corpus,
    hierarchy: Hierarchy,
    dates: pl.DataFrame,
    types: pl.DataFrame,
    participants: pl.DataFrame,
    reader: Reader,
) -> Iterator[Subject]:
    """The stories, and the other events whose reports share a proper name, the largest first."""
    kinds, involved = defaultdict(list), defaultdict(list)
    sizes = pl.Series(np.diff(hierarchy.members.indptr))
    types = types.filter(sizes.gather(types["event"]) > 1)
    for event, *row in types["event", "name", "asserted"].iter_rows():
        kinds[event].append(Kind(*row))
    participants = participants.filter(pl.lit(hierarchy.is_whole).gather("event"), "asserted")
    entities = corpus.entities["name", "kind", "variants"][participants["entity"]]
    for event, *row in participants.with_columns(entities)["event", *Participant._fields].rows():
        involved[event].append(Participant(*row))
    starts, is_dated = dates["start_date"].to_list(), dates["date_asserted"].to_list()
    for event in largest_first(hierarchy):
        has_parts, articles = bool(hierarchy.is_whole[event]), hierarchy.articles_of(event)
        if len(articles) == 1:
            return
        is_original = hierarchy.original[articles] == articles
        articles = articles[is_original] if is_original.any() else articles
        read = articles[:: -(-len(articles) // REPORTS_READ)].tolist()
        shared = set() if has_parts else _shared_names(read, reader)
        if has_parts or shared:
            reports = list(map(reader.report, read))
            found = find_heads(reports, kinds[event], reader)
            heads = [h for h in found if has_parts or (h.key in shared and _is_headlined(h))]
            anchors = find_anchors(involved[event], reports, reader) if has_parts else {}
            yield Subject(event, has_parts, starts[event], is_dated[event], reports, heads, anchors)


def _is_headlined(head: Head) -> bool:
    return head.is_proper and head.features["phrase: headlines"] > 0


def _shared_names(articles: list[int], reader: Reader) -> set[str]:
    counts = Counter(
        key
        for article in articles
        for key in {p.key for use in reader.proper_names.get(article, ()) for p in use.phrases}
    )
    return {key for key, count in counts.items() if count > max(1, len(articles) / 2)}


def _good_candidates(
    candidates: Candidates, scores: Reals, hierarchy: Hierarchy
) -> Iterator[list[Candidate]]:
    """For each event that has some, the best first."""
    scored = zip(candidates.items, scores.tolist(), strict=True)
    for event, own in groupby(scored, lambda one: one[0].event):
        ranked = sorted(own, key=lambda one: -one[1])
        is_long = len(hierarchy.articles_of(event)) >= LONG_STORY
        least = GOOD_FOR_A_LONG_STORY if is_long and hierarchy.is_whole[event] else GOOD
        least = max(least, NEARLY_AS_GOOD * ranked[0][1])
        if good := [one for one, score in ranked if score >= least]:
            yield good


def _scored(subjects: Iterator[Subject], hierarchy: Hierarchy) -> Iterator[list[Candidate]]:
    while batch := list(islice(subjects, _BATCH)):
        candidates = Candidates(batch)
        if candidates.items:
            log_odds = shipped("names")["name"](candidates.features(), candidates.uses())
            yield from _good_candidates(candidates, expit(log_odds), hierarchy)


def _share_out(choices: Iterable[list[Candidate]]) -> tuple[dict[int, str], dict[int, str]]:
    """Each event's first name that says more than every name before it, and the names refused."""
    names, refused, taken = {}, {}, set()
    having: dict[str, list[set[str]]] = defaultdict(list)  # by word: the names that have it
    for own in choices:
        for one in own:
            parts = [*one.head.key.split(), *(anchor.name for anchor in one.anchors)]
            words = {one.year, *(word for part in parts for word in _meaning(part))}
            similar = min((having[word] for word in words), key=len)
            if one.name not in taken and not any(words <= other for other in similar):
                names[one.event] = one.name
                taken.add(one.name)
                for word in words:
                    having[word].append(words)
                break
        else:
            refused[own[0].event] = own[0].name
    return names, refused


def _meaning(name: str) -> list[str]:
    """The same words for "US", "American" and "United States"."""
    known = known_names().get(name_key(name))
    return name_key(known.name if known else name).split()
