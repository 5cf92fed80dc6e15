"""What the table's rows are run on, chosen from the store.

Readers get the most popular events and the most mentioned entities, which cost most. Edits get a
story and two entities of middling size.
"""

import json
import shutil
import uuid
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from kbuilder import ArticleFilter, KnowledgeBase
from kbuilder.store.schema import ARTICLE, BUILD

QUERIES = Path(__file__).with_name("search_queries.tsv")
_NEWS = 100
_MIDDLING = 200  # the rank of such an event or entity


@cache
def _top(kb: KnowledgeBase, listing: str) -> Any:
    return kb.places() if listing == "places" else getattr(kb, listing)(limit=_MIDDLING)


class Sample:
    def __init__(self, kb: KnowledgeBase, scratch: Path, rank: int, articles: Path | None) -> None:
        self._kb, self._scratch, self._rank = kb, scratch, rank
        self.articles = str(articles)

    def __getitem__(self, name: str) -> Any:
        return _VALUES[name](self) if name in _VALUES else getattr(self, name)

    def ranked(self, listing: str) -> Any:
        records = _top(self._kb, listing)
        return records[self._rank % len(records)]

    def middling(self, listing: str) -> Any:
        return _top(self._kb, listing)[::-1]

    @property
    def query(self) -> str:
        return QUERIES.read_text("utf-8").splitlines()[1 + self._rank].split("\t")[0]

    @property
    def article(self) -> str:
        reports = self._kb.event(self["event"])["articles"]
        return reports[len(reports) // 2]["id"]

    @property
    def parts(self) -> list[Any]:
        """Two of a story that can spare one."""
        stories = (self._kb.story(event["id"], 2) for event in self.middling("events"))
        return next(story["parts"] for story in stories if story["more_parts"])

    @property
    def mention(self) -> str:
        return self._kb.articles(ArticleFilter([self["minor"]]), 1)[0]["id"]

    @property
    def latest(self) -> str:
        last = self._kb.status()["last_published"]
        return self._kb.articles(ArticleFilter(since=last), 1)[0]["id"]

    @property
    def edit(self) -> int:
        return max(edit["number"] for edit in self._kb.edits())

    @property
    def build(self) -> int:
        """The one before the last."""
        return self._kb.store.count(BUILD) - 1

    @property
    def output(self) -> str:
        """A path where nothing is. The one before is deleted, as it may be large."""
        shutil.rmtree(folder := self._scratch / "output", ignore_errors=True)
        folder.mkdir()
        return str(folder / "written")

    @property
    def news(self) -> str:
        """Stored articles that follow one another, as new ones of the weeks after the last."""
        days = self._days()
        start = (len(days) // 2 + _NEWS * self.build) % max(len(days) - _NEWS, 1)
        chosen = days.slice(start, _NEWS)
        gap = days["published"][-1] - chosen["published"][0]
        return self._written_again(chosen, timedelta(weeks=gap.days // 7 + 1))

    @property
    def scattered(self) -> str:
        """Stored articles from all times, as new ones of half a year later."""
        days = self._days()
        step = max(len(days) // _NEWS, 1)
        chosen = days.gather_every(step, self.build % step).head(_NEWS)
        return self._written_again(chosen, timedelta(weeks=26))

    def _days(self) -> pl.DataFrame:
        return self._kb.store.read(ARTICLE, ("id", "published")).sort("published", "id")

    def _written_again(self, chosen: pl.DataFrame, later: timedelta) -> str:
        """Each ends in a word of its own, so that it is taken for no stored one."""
        columns = ("title", "text", "published", "source")
        with (path := self._scratch / "news.jsonl").open("w", encoding="utf-8") as file:
            for row in self._kb.store.read(ARTICLE, columns, {"id": set(chosen["id"])}).to_dicts():
                # Updates of a sparse corpus soon reach the future, which ingest refuses.
                day = min(row["published"] + later, date.today())
                row |= {"id": (own := uuid.uuid4().hex), "published": str(day)}
                print(json.dumps(row | {"text": f"{row['text']} {own}"}), file=file)
        return str(path)


_VALUES = {
    "event": lambda sample: sample.ranked("events")["id"],
    "year": lambda sample: f"{sample.ranked('events')['start'].year:04}",
    "type": lambda sample: sample.ranked("events")["types"][0]["wordnet"],
    "entity": lambda sample: sample.ranked("entities")["id"],
    "name": lambda sample: sample.ranked("entities")["name"],
    "place": lambda sample: sample.ranked("places")["name"],
    "first": lambda sample: sample.ranked("relations")["first"]["id"],
    "second": lambda sample: sample.ranked("relations")["second"]["id"],
    "story": lambda sample: sample.parts[0]["parent"],
    "part": lambda sample: sample.parts[0]["id"],
    "sibling": lambda sample: sample.parts[1]["id"],
    "minor": lambda sample: sample.middling("entities")[0]["id"],
    "other": lambda sample: sample.middling("entities")[1]["id"],
}
