"""Do ids keep their meaning? Builds a period one day at a time, and then in full.

Usage: python -m benchmarks.ids ARTICLES.jsonl[.xz] FIRST_DAY LAST_DAY [STORE]
"""

import json
import sys
import tempfile
from collections import Counter, defaultdict

from xopen import xopen

from kbuilder import KnowledgeBase
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.store.schema import REPORTS, SUB_EVENT_OF


def members(kb: KnowledgeBase) -> dict[str, set[str]]:
    rows = EventGraph.read(kb.store, tables=(REPORTS, SUB_EVENT_OF)).members
    return {event: set(own) for event, own in rows.group_by("event").agg("article").rows()}


def measure(kb: KnowledgeBase, path: str, first: str, last: str) -> None:
    days = defaultdict(list)
    with xopen(path, encoding="utf-8") as lines:
        for article in map(json.loads, lines):
            if first <= (day := article["published"][:10]) <= last:
                days[day].append(article)
    first_had: dict[str, set[str]] = {}
    for day in [*sorted(days), None]:
        kb.build(days[day]) if day else kb.build(full=True)
        now = members(kb)
        for event in kb.events():
            if event["reports"] > 1:
                first_had.setdefault(event["id"], now[event["id"]])
    fates: Counter[str] = Counter()
    for old, reports in first_had.items():
        current = kb.event(old)["id"]
        holds = 2 * len(now[current] & reports) >= len(reports)
        fates["kept" if holds and current == old else "led on" if holds else "lost"] += 1
    print(f"{sum(map(len, days.values())):,} articles, {len(first_had):,} ids: {dict(fates)}")
    print(f"{1 - fates['lost'] / len(first_had):.1%} lead to half of their first reports")


if __name__ == "__main__":
    path, first, last, *store = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch, KnowledgeBase(*store or [scratch]) as opened:
        measure(opened, path, first, last)
