"""Names for events.

An event takes the headline of its most central report, as in EVIN (Kuzey et al., CIKM 2014). A
super-event is more than any one headline says, so it is named in `stories` or, failing
that, described by whom and what its reports are about.
"""

import re
from collections import Counter
from functools import cache

import numpy as np
import polars as pl
import Stemmer

from kbuilder.core.corpus import Corpus, Integers, Matrix
from kbuilder.core.hierarchy import NO_PARENT, Hierarchy
from kbuilder.core.sparse import column_counts
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.events.naming.phrases import find_mentions, find_subjects, spellings, tokenise
from kbuilder.events.naming.story_names import Anchor, Report, Story, name_edition, name_story
from kbuilder.events.naming.titles import fitness, name_from_lead
from kbuilder.text.english import STOP_WORDS
from kbuilder.text.outlets import clean_headline, shared_endings

# A story is named from at most this many reports, evenly spread.
REPORTS_READ = 200
TYPES_TRIED = 3
# Up to this many parts, one headline tells more of a story than a description would.
FEW_PARTS = 4
# A lead makes a worse name than a headline, and a late report a worse one than a prompt one.
LEAD_FITNESS = 0.3
HALF_AS_GOOD_DAYS = 7
# To describe a story, a name or a subject must open these shares of its reports.
NAME_SHARE = 0.34
SUBJECT_SHARE = 0.18
# A subject is this many times as common in its story as in all the news.
SUBJECT_LIFT = 5


def name_events(
    corpus: Corpus,
    hierarchy: Hierarchy,
    dates: pl.DataFrame,
    types: pl.DataFrame,
    participants: pl.DataFrame,
) -> list[str]:
    """A name for each event. None is empty."""
    namer = _Namer(corpus, hierarchy)
    type_names = dict(types.group_by("event").agg("name").rows())
    entities = dict(participants.group_by("event").agg("entity").rows())
    starts = dates["start_date"].to_list()
    wholes = set(hierarchy.parent.tolist()) - {NO_PARENT}
    names = []
    for event, start in enumerate(dates["start_date"].to_physical()):
        name = None
        if event in wholes:
            name = namer.story_name(event, type_names.get(event, []), entities.get(event, []))
        if name is None:
            name = namer.headline(event, start) or f"Event of {starts[event]}"
            name += ", and related events" * (event in wholes)
        names.append(name)

    uses = Counter(names[event] for event in wholes)
    return [
        f"{name} (from {starts[event]})" if event in wholes and uses[name] > 1 else name
        for event, name in enumerate(names)
    ]


class _Namer:
    def __init__(self, corpus: Corpus, hierarchy: Hierarchy) -> None:
        self._corpus, self._hierarchy = corpus, hierarchy
        titles, sources, self._leads = (
            corpus.articles[column].fill_null("").to_list()
            for column in ("title", "source", "lead")
        )
        endings = shared_endings(titles)
        self._headlines = [
            clean_headline(title, source, endings)
            for title, source in zip(titles, sources, strict=True)
        ]
        self._published = corpus.articles["published"].to_list()
        self._vocabulary = _Vocabulary(corpus)
        self._countries = gazetteer().countries

    def headline(self, event: int, start: int) -> str:
        """The best headline or lead among an event's reports."""
        articles = self._hierarchy.articles_of(event)
        if len(articles) == 1:
            return self._label(articles[0])
        days = self._corpus.days[articles]
        delay = np.abs(days - max(start, days[0]))
        merit = (self._hierarchy.centrality[articles] + 0.01) / (1 + delay / HALF_AS_GOOD_DAYS)
        merit *= [self._fitness(article) for article in articles.tolist()]
        return self._label(articles[np.argmax(merit.round(6))])

    def story_name(self, event: int, types: list[str], entities: list[int]) -> str | None:
        articles = self._hierarchy.articles_of(event)
        is_original = self._hierarchy.original[articles] == articles
        articles = articles[is_original] if is_original.any() else articles
        articles = articles[:: -(-len(articles) // REPORTS_READ)]
        written = spellings(self._leads[article] for article in articles.tolist())

        def is_name(word: str) -> bool:
            surplus = written[word] - written[word.lower()]
            return surplus > 0 if surplus else self._vocabulary.is_name(word)

        reports = []
        subjects: Counter[str] = Counter()
        for article in articles.tolist():
            texts = (self._headlines[article], self._leads[article])
            tokens = [tokenise(text, is_name) for text in texts]
            mentions = [mention for own in tokens for mention in find_mentions(own)]
            reports.append(Report(self._published[article], " ".join(texts), mentions))
            subjects.update({subject for own in tokens for subject in find_subjects(own)})
        using = self._vocabulary.using(articles)
        story = Story(
            reports,
            [self._anchor(entity, reports) for entity in entities],
            types[:TYPES_TRIED],
            lambda word: using[self._vocabulary.column(word)] / len(articles),
        )
        name = name_story(story) or name_edition(story)
        is_small = len(np.unique(self._hierarchy.event_of[articles])) <= FEW_PARTS
        return name if name or is_small else self._description(story, subjects)

    def _description(self, story: Story, subjects: Counter[str]) -> str | None:
        """A name that claims no more than whom and what the reports are about."""
        names = " and ".join(map(self._with_article, _main_anchors(story)))
        merits = []
        for subject, count in subjects.items():
            words = subject.split()
            # One word says less, so it has to be both commoner here and rarer elsewhere.
            caution = 3 if len(words) == 1 else 1
            if count >= max(3, caution * SUBJECT_SHARE * len(story.reports)):
                lift = max(story.share_using(word) / self._vocabulary.share(word) for word in words)
                if lift >= caution * SUBJECT_LIFT:
                    merits.append((count * len(words) * np.log(lift), subject))
        if not merits and names and story.types and story.types[0] != "event":
            merits.append((0, story.types[0]))
        if not merits:
            return f"{story.years} events involving {names}" if names else None
        subject = max(merits)[1]
        name = f"{names.removeprefix('the ')}: {subject}" if names else subject.capitalize()
        return f"{name} ({story.years})"

    def _with_article(self, anchor: Anchor) -> str:
        words = anchor.name.split()
        is_common = len(words) > 1 and ("of" in words or not self._vocabulary.is_name(words[-1]))
        needs_one = words[0] == "United" or (anchor.kind == "organisation" and is_common)
        return f"the {anchor.name}" if needs_one and words[0] != "The" else anchor.name

    def _label(self, article: int) -> str:
        return self._headlines[article] or name_from_lead(self._leads[article])

    def _fitness(self, article: int) -> float:
        label = self._label(article)
        return fitness(label) * (1 if self._headlines[article] else LEAD_FITNESS) if label else 0

    def _anchor(self, entity: int, reports: list[Report]) -> Anchor:
        _, name, kind, variants = self._corpus.entities.row(entity)
        forms = [name, *(variants or [])]
        patterns = [rf"{re.escape(form)}(?!\w)" for form in forms]
        if kind == "place" and name.isalpha():
            patterns.append(name[: min(max(len(name) - 1, 4), 6)])  # Syrian, Afghan
        spoken = re.compile(rf"\b(?:{'|'.join(patterns)})")
        share = sum(spoken.search(report.opening) is not None for report in reports) / len(reports)
        is_country = kind == "place" and not self._countries.isdisjoint(forms)
        return Anchor(name, "country" if is_country else kind, share)


def _main_anchors(story: Story) -> list[Anchor]:
    """The best anchor, and a second if it is another actor and not the first one's setting."""
    anchors = [anchor for anchor in story.anchors if anchor.share >= NAME_SHARE]
    for other in anchors[1:]:
        first = anchors[0]
        is_actor = other.kind in ("person", "organisation") or other.kind == first.kind == "country"
        if is_actor and set(first.name.split()).isdisjoint(other.name.split()):
            return [first, other]
    return anchors[:1]


class _Vocabulary:
    """What the whole corpus says of a word."""

    def __init__(self, corpus: Corpus) -> None:
        words = corpus.words
        self._counts: Matrix = words.text + words.title
        columns = {stem: column for column, stem in enumerate(words.stems)}
        stemmer = Stemmer.Stemmer("english")
        # An unknown word has column -1.
        self.column = cache(
            lambda word: columns.get(stemmer.stemWord(word.lower().split("-")[0]), -1)
        )
        self._articles = np.append(column_counts(self._counts), 0)
        is_common = words.capitalised.sum(axis=0) * 2 < words.text.sum(axis=0)
        self._is_common = np.append(is_common, False)

    def is_name(self, word: str) -> bool:
        """Whether the word mostly has a capital in mid-sentence."""
        return word.lower() not in STOP_WORDS and not self._is_common[self.column(word)]

    def share(self, word: str) -> float:
        return float(max(self._articles[self.column(word)], 1) / self._counts.shape[0])

    def using(self, articles: Integers) -> Counter[int]:
        """How many of the articles have each column's stem."""
        columns, counts = np.unique(self._counts[articles].indices, return_counts=True)
        return Counter(dict(zip(columns.tolist(), counts.tolist(), strict=True)))
