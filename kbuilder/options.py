"""What a user can choose: how sources are read, and the papers' methods."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

DateOrder = Literal["day-first", "month-first"]
Format = Literal[
    "csv", "jsonl", "json", "xlsx", "parquet", "feed", "html", "warc", "mediawiki",
    "wordpress", "nexis", "factiva",
]  # fmt: skip

Coarsening = Literal["default", "greedy", "randomized"]
PeakFinder = Literal["rapid-rising", "rise-and-fall"]
Strength = Literal["normalised", "paper"]
Periods = Literal["lasting", "peak"]
Clustering = Literal["gtc", "ltc", "trj"]


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the `kbuilder ingest` flag of that name."""

    columns: Mapping[str, str] = field(default_factory=dict)  # {"title": "Schlagzeile"}
    date_order: DateOrder | None = None
    timezone: str | None = None  # where times given in UTC were published
    encoding: str | None = None
    format: Format | None = None
    sheet: str | None = None
    cypher: str | None = None  # the query for sources that are Neo4j URIs
    follow_links: bool = False
    timeout: float = 20.0  # seconds for each download
    rejected: str | Path | None = None
    restore: bool = False
    attention: str | Path | None = None
