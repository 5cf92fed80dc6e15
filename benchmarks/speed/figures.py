"""The table's rows that are more than one command: each gives a few words for its cell."""

import csv
import json
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from xopen import xopen

from benchmarks.speed.doors import Doors, path_of, timed_request
from benchmarks.speed.rows import SCENES
from benchmarks.speed.samples import QUERIES
from kbuilder import KnowledgeBase
from kbuilder.web.sparql_endpoint import EXAMPLES
from kbuilder.web.wording import link

_CLIENTS, _REQUESTS = 20, 100
_FIRST = 5
_SLICES = 12


def crowd(doors: Doors) -> str:
    pages = [row.web for row, *later in SCENES if row.web and not later]
    samples = (doors.sample(number // len(pages)) for number in range(_REQUESTS))
    paths = [path_of(pages[number % len(pages)], one) for number, one in enumerate(samples)]
    request, began = partial(timed_request, doors.explorer.client), time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as pool:
        seconds = list(pool.map(request, paths))
    rate = _REQUESTS / (time.perf_counter() - began)
    return f"{rate:.0f} requests a second; median {median(seconds):.1f} s, none failed"


def sparql_examples(doors: Doors) -> str:
    paths = (link("/sparql", query=query) for query in ("ASK {}", *EXAMPLES.values()))
    _, *seconds = (timed_request(doors.explorer.client, path) for path in paths)
    return f"the slowest {max(seconds):.2f} s"


def search_ranks(queries: Path, doors: Doors) -> str:
    """The queries are model-written, and for Wikinews.

    An event is the one meant if half of its reports were published in the query's period, under a
    headline that fits the query's pattern.
    """

    def is_meant(event_id: str, query: dict[str, str]) -> bool:
        reports = doors.kb.event(event_id)["articles"]
        fitting = sum(
            query["since"] <= str(report["published"]) <= query["until"]
            and bool(re.search(query["headlines"], report["title"], re.IGNORECASE))
            for report in reports
        )
        return 2 * fitting >= len(reports)

    lines, ranks = queries.read_text(encoding="utf-8").splitlines(), []
    for query in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        found = enumerate(doors.kb.events(query["query"], limit=_FIRST), 1)
        ranks.append(next((rank for rank, one in found if is_meant(one["id"], query)), None))
    among = len(ranks) - ranks.count(None)
    return f"of {len(ranks)}: {ranks.count(1)} first, {among} among the first {_FIRST}"


def steady_ids(doors: Doors) -> str:
    """It builds the articles again, in a folder of its own."""
    rows = _by_date(doors)
    cut = len(rows) - max(1, len(rows) // 100)
    with KnowledgeBase(doors.sample(0).output) as kb:
        began = time.perf_counter()
        kb.build(rows[:cut])
        full, before = time.perf_counter() - began, {one["id"] for one in kb.events(all=True)}
        began = time.perf_counter()
        kb.build(rows[cut:])
        share = (time.perf_counter() - began) / full
        ended = before - {event["id"] for event in kb.events(all=True)}
        lost = sum(map(kb.is_withdrawn, ended))
        for event in ended:
            kb.event(event)  # fails unless it leads on
    return f"{share:.1%} of the build; {1 - len(ended) / len(before):.2%} of ids stay, {lost} lost"


def sliced_build(labels: Path, doors: Doors) -> str:
    rows, scores = _by_date(doors), []
    size = -(-len(rows) // _SLICES)
    with KnowledgeBase(doors.sample(0).output) as kb:
        for start in range(0, len(rows), size):
            kb.build(rows[start : start + size])
        scores.append(kb.evaluate(labels).scores["story.bcubed.f1"])
        broken = len(kb.check())
        kb.build(full=True)
        scores.append(kb.evaluate(labels).scores["story.bcubed.f1"])
    return "F1 {:.3f} against {:.3f}; {} broken invariants".format(*scores, broken)


def _by_date(doors: Doors) -> list[dict[str, object]]:
    if not doors.articles:
        raise ChildProcessError("It needs the file of articles.")
    with xopen(doors.articles, encoding="utf-8") as file:
        return sorted(map(json.loads, file), key=lambda row: row["published"])


def figures(labels: Path | None) -> dict[str, Callable[[Doors], str]]:
    """Those of quality hold only for some corpora, and run only when they are asked for."""
    held_out = QUERIES.with_stem("search_queries_held_out")
    return {
        f"Explorer: {_CLIENTS} clients at once": crowd,
        "Explorer: the SPARQL examples": sparql_examples,
        "Quality: search": partial(search_ranks, QUERIES),
        "Quality: search, held out": partial(search_ranks, held_out),
        "Quality: an update by the last 1%": steady_ids,
    } | {
        f"Quality: stories built in {_SLICES} slices, against at once": partial(sliced_build, file)
        for file in [labels]
        if file
    }
