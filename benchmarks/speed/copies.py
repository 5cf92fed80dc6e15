"""A large corpus from small ones: real articles, and copies shifted in time with names changed.

    python -m benchmarks.speed.copies OUTPUT.jsonl COUNT ARTICLES.jsonl.xz...

Each copy ends where the one before begins, and adds its own ending to the last word of each name:
Barack Obama becomes Barack Obamaru. Countries, states and recurring names that end in an ordinary
word, such as Supreme Court, stay. So distinct names grow in step with the articles, which is faster
than in real news. A last, partial copy is taken evenly, so any COUNT has the same mix.
"""

import json
import re
from collections import Counter
from datetime import date, timedelta
from functools import cache
from itertools import product
from pathlib import Path

import typer
from xopen import xopen

from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.known_names import known_names
from kbuilder.sources.dates import PLACEHOLDER_DAYS
from kbuilder.text.english import GENERIC
from kbuilder.text.folding import name_key

_RUN = re.compile(r"[A-Z](?<!\w.)[a-z]+(?: [A-Z][a-z]+)*\b")
_LOWER_WORD = re.compile(r"\b[a-z]+\b")
_ENDINGS = ["", *map("".join, product("rlnmstkdv", "uoia"))]
_MARK = "\ue000"  # where the ending goes
_RECURRING = 3  # uses
_ORDINARY = 0.2  # uses in lower case for each one with a capital


def main(output: Path, total: int, articles: list[Path]) -> None:
    rows = []
    for path in articles:
        with xopen(path, encoding="utf-8") as file:
            rows += map(json.loads, file)
    rows.sort(key=lambda row: row["published"])
    _mark_names(rows)
    days = [date.fromisoformat(row["published"][:10]) for row in rows]
    # Whole weeks, so that "on Tuesday" keeps its distance. Stray dates do not count.
    shift = timedelta(weeks=(days[-1 - len(days) // 100] - days[len(days) // 100]).days // 7 + 1)
    whole, rest = divmod(total, len(rows))
    places = [*range(len(rows))] * whole + [n * len(rows) // rest for n in range(rest)]
    with output.open("w", encoding="utf-8") as file:
        for number, place in enumerate(places):
            copy = number // len(rows)
            row, published = rows[place], days[place] - copy * shift
            published += timedelta(weeks=published in PLACEHOLDER_DAYS)
            texts = {part: row[part].replace(_MARK, _ENDINGS[copy]) for part in ("title", "text")}
            article = {"id": number, "published": str(published), "source": row["source"]}
            file.write(json.dumps(article | texts, ensure_ascii=False) + "\n")


def _mark_names(rows: list[dict[str, str]]) -> None:
    sample = [row["text"] for row in rows[::5]]
    lower = Counter(word for text in sample for word in _LOWER_WORD.findall(text))
    runs = Counter(run for row in rows for run in _RUN.findall(row["text"]))
    ending: Counter[str] = Counter()
    leading: Counter[str] = Counter()
    for run, uses in runs.items():
        *firsts, last = run.lower().split()
        ending[last] += uses
        leading.update(dict.fromkeys(firsts, uses))
    fixed = {*known_names(), *gazetteer().regions, *GENERIC}

    @cache
    def marked(run: str) -> str:
        last = run.rpartition(" ")[2].lower()
        if last in fixed or name_key(run) in fixed:
            return run
        is_name = 5 * lower[last] < _ORDINARY * ending[last] and ending[last] >= leading[last]
        return run + _MARK * (is_name or (" " in run and runs[run] < _RECURRING))

    for row in rows:
        row["text"] = _RUN.sub(lambda run: marked(run[0]), row["text"])
        # A headline in Title Case is one long run, so its words are judged one by one.
        row["title"] = re.sub(r"\b[A-Z][a-z]+\b", lambda word: marked(word[0]), row["title"])


if __name__ == "__main__":
    typer.run(main)
