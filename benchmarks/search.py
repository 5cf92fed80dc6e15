"""How many queries for well-known events find theirs among the first five.

    python benchmarks/search.py STORE [QUERIES]

STORE is the build of Wikinews. The queries are model-written. An event is the one meant if half of
its reports were published in the query's period, under a headline that fits the query's pattern.
"""

import csv
import re
import sys
from pathlib import Path

from kbuilder import KnowledgeBase

FIRST = 5
QUERIES = Path(__file__).with_name("search_queries.tsv")


def is_meant(kb: KnowledgeBase, event_id: str, query: dict[str, str]) -> bool:
    reports = kb.event(event_id)["articles"]
    fitting = sum(
        query["since"] <= str(report["published"]) <= query["until"]
        and bool(re.search(query["headlines"], report["title"], re.IGNORECASE))
        for report in reports
    )
    return 2 * fitting >= len(reports)


def main(store: str, queries: str | Path = QUERIES) -> None:
    lines = Path(queries).read_text(encoding="utf-8").splitlines()
    ranks = []
    with KnowledgeBase(store) as kb:
        for query in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            found = enumerate(kb.events(query["query"], limit=FIRST), 1)
            rank, name = next(
                ((rank, one["name"]) for rank, one in found if is_meant(kb, one["id"], query)),
                (None, ""),
            )
            ranks.append(rank)
            print(f"{rank or '-'}  {query['query']:45} {name}")
    among = len(ranks) - ranks.count(None)
    print(f"Of {len(ranks)}: {ranks.count(1)} first, {among} among the first {FIRST}")


if __name__ == "__main__":
    main(*sys.argv[1:])
