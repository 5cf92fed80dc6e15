"""The fitted models of types, and their file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from kbuilder.core.fitted import Network, Scorer, as_lines
from kbuilder.resources import WEIGHTS
from kbuilder.types.terms import TermTable, Vocabulary

# What an article's terms are asked: the type of what it reports, and of the story that it is in
TABLES = ("own", "story")


@dataclass(frozen=True)
class TypeModels:
    vocabulary: Vocabulary
    tables: Mapping[str, TermTable]
    scorers: Mapping[str, Scorer]

    def as_file(self) -> str:
        return as_lines(
            {"vocabulary": vars(self.vocabulary)}
            | {f"{name} terms": table.to_json() for name, table in self.tables.items()}
            | {k: one.network.to_json() | {"words": one.words} for k, one in self.scorers.items()}
        )


@cache
def shipped_models() -> TypeModels:
    stored = json.loads((WEIGHTS / "types.json").read_bytes())
    vocabulary = Vocabulary(**stored.pop("vocabulary"))
    terms = sum(map(len, vocabulary.counts.values()))
    tables = {name: TermTable.from_json(stored.pop(f"{name} terms"), terms) for name in TABLES}
    scorers = {name: Scorer(one["words"], Network.from_json(one)) for name, one in stored.items()}
    return TypeModels(vocabulary, tables, scorers)
