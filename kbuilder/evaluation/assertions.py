"""The share of the asserted events, stories and chains that are true, and of true ones asserted.

Labels have to be complete: an article in no story is taken to belong to none. One that reports no
happening may be put anywhere. docs/evaluation.md defines the measures.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

import polars as pl

from kbuilder.core.corpus import Reals
from kbuilder.core.graphs import reconnect
from kbuilder.core.hierarchy import NO_PARENT
from kbuilder.evaluation.measures import CLOSE_DAYS, PURE, Found, Scores, share
from kbuilder.records import CONFIDENT

SURE = 0.9

Label = tuple[str, str, str]  # level, batch and name
Verdicts = Iterator[tuple[str, bool]]


def score_assertions(found: Found, confidence: Reals, labels: pl.DataFrame) -> Scores:
    """`labels` has a row for each article of `found`, as `read_labels` gives it, and its day."""
    audit, verdicts = _Audit(found, confidence, labels), defaultdict(list)
    for measure, is_right in (*audit.groups(), *audit.parts(), *audit.links(), *audit.missed()):
        verdicts[f"asserted.{measure}"].append(is_right)
    return {measure: share(sum(own), len(own)) for measure, own in sorted(verdicts.items())}


class _Audit:
    def __init__(self, found: Found, confidence: Reals, labels: pl.DataFrame) -> None:
        self._found, self._confidence = found, confidence
        self._days: list[int] = labels["published"].to_physical().to_list()
        self._wholes = set(found.parent.tolist()) - {NO_PARENT}
        self._labels: dict[int, set[Label]] = {}  # by article that is news
        self._reports: dict[int, list[int]] = {}  # by event: those articles, its parts' included
        for article, row in enumerate(labels.iter_rows(named=True)):
            is_news = row["happening"] is not False
            for event in found.lineages[found.event_of[article]]:
                self._reports.setdefault(event, []).extend([article] * is_news)
            if is_news:
                row["event"] = row["event"] or f"article {row['id']}"
                levels = (one for one in ("event", "narrowest", "story", "wider") if row[one])
                self._labels[article] = {(one, row["batch"], row[one]) for one in levels}
        self._asserted = {event for event in self._reports if confidence[event] >= CONFIDENT}

    def groups(self) -> Verdicts:
        for event, reports in self._reports.items():
            is_whole, is_asserted = event in self._wholes, event in self._asserted
            if is_asserted and not is_whole:
                yield "real.precision", bool(reports)
            if len(reports) > 1:
                is_one = any(is_whole or one[0] != "wider" for one in self._shared(reports, PURE))
                if is_asserted:
                    yield "story.precision" if is_whole else "event.precision", is_one
                if self._confidence[event] >= SURE:
                    yield "sure.precision", is_one

    def parts(self) -> Verdicts:
        inside = defaultdict(list)
        for event in self._about.keys() - self._wholes:
            for whole in self._asserted.intersection(self._found.lineages[event][1:]):
                inside[whole].append(self._about[event])
        for parts in inside.values():
            kinds = Counter(parts)
            for part in parts if parts[1:] else ():
                alike = sum(count for other, count in kinds.items() if part & other) - bool(part)
                yield "part.precision", 2 * alike >= len(parts) - 1

    def links(self) -> Verdicts:
        chain = pl.DataFrame(self._found.links, ["earlier", "later"], orient="row").cast(pl.String)
        shown = {str(event) for event, one in enumerate(self._confidence) if one >= CONFIDENT}
        for link in reconnect(chain, shown).cast(pl.Int64).rows():
            if all(event in self._about for event in link):
                earlier, later = (min(self._days[n] for n in self._reports[e]) for e in link)
                is_related = bool(self._about[link[0]] & self._about[link[1]])
                yield "follows.precision", is_related and earlier <= later + CLOSE_DAYS

    def missed(self) -> Verdicts:
        members = defaultdict(list)
        for article, labels in self._labels.items():
            for label in labels:
                members[label].append(article)
        for (level, *_), own in members.items():
            leaves = self._found.event_of[own].tolist()
            shared = Counter(event for leaf in leaves for event in self._found.lineages[leaf])
            # For each asserted event: the reports in both, and its own
            overlaps = [
                (n, len(self._reports[e]), e) for e, n in shared.items() if e in self._asserted
            ]
            if level == "event":
                held = [n for n, size, e in overlaps if e not in self._wholes and 2 * n > size]
                yield "real.recall", 2 * max(held, default=0) >= len(own)
                if len(own) > 1:
                    yield "event.recall", 2 * max(held, default=0) > len(own)
            elif level != "wider" and not any(one[0] == "event" for one in self._shared(own, 1)):
                yield "story.recall", any(2 * n > len(own) + size - n for n, size, _ in overlaps)

    @cached_property
    def _about(self) -> dict[int, frozenset[Label]]:
        return {event: self._shared(own, 0.5) for event, own in self._reports.items() if own}

    def _shared(self, articles: Collection[int], least: float) -> frozenset[Label]:
        counts = Counter(label for article in articles for label in self._labels[article])
        return frozenset(label for label, count in counts.items() if count >= least * len(articles))
