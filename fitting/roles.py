"""An event's places and actors, from the fact sheets."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from fitting.corpora import Batch, Corpora
from kbuilder.core.corpus import Reals
from kbuilder.core.fitted import Scorer, as_file
from kbuilder.evaluation.training import fit_scorer, joined
from kbuilder.events.mention_features import MentionReader, Mentions
from kbuilder.events.openings import keep_openings
from kbuilder.events.roles import ROLES, event_features, score_mentions
from kbuilder.pipeline.annotations import read_texts
from kbuilder.text.folding import name_key

_FOLDS = 3
_OPTIONAL = {
    "the",
    "of",
    "city",
    "county",
    "district",
    "province",
    "region",
    "state",
    "party",
    "inc",
}


def fit(corpora: Corpora) -> str:
    batches = [batch for batch in corpora.batches() if any("actors" in one for one in batch.labels)]
    mentions = []
    for batch in batches:
        reader = MentionReader(batch.corpus, keep_openings(read_texts(batch.store, batch.corpus)))
        mentions.append(reader.read(range(len(batch.corpus))))
    scorers = _of_articles(batches, mentions)
    # The models of events have to see scores of articles that the first models were not fitted on.
    features, targets = [], []
    for part in range(_FOLDS):
        others = [n for n in range(len(batches)) if n % _FOLDS != part]
        unseen = _of_articles([batches[n] for n in others], [mentions[n] for n in others])
        for batch, own in zip(batches[part::_FOLDS], mentions[part::_FOLDS], strict=True):
            rows, found = event_features(batch.corpus, batch.hierarchy, score_mentions(own, unseen))
            features.append(found)
            targets.append(_targets(batch, map(batch.sheets().get, rows["event"]), rows["entity"]))
    for role, own_targets in zip(ROLES, np.hstack(targets), strict=True):
        scorers[f"{role} of an event"] = fit_scorer(
            joined(features), own_targets, size=(3, 6, 2_000, 20)
        )
    return as_file(scorers)


def _of_articles(batches: Sequence[Batch], mentions: Sequence[Mentions]) -> dict[str, Scorer]:
    targets, uses, offset = [], [], 0
    for batch, own in zip(batches, mentions, strict=True):
        sheets = (batch.labels[article] for article in own.rows["article"])
        targets.append(_targets(batch, sheets, own.rows["entity"]))
        uses.append(own.uses.with_columns(pl.col("row") + offset))
        offset += own.rows.height
    features = joined([own.features for own in mentions])
    articles = np.concatenate([own.rows["article"] for own in mentions])
    return {
        role: fit_scorer(features, own, pl.concat(uses), articles, (4, 16, 5_000, 20))
        for role, own in zip(ROLES, np.hstack(targets), strict=True)
    }


def _targets(
    batch: Batch, sheets: Iterable[Mapping[str, Any] | None], entities: pl.Series
) -> Reals:
    """Roles × rows. NaN where there is no sheet, or an editor might decide either way."""
    names = batch.corpus.entities["name"].gather(entities)
    targets = np.full((len(ROLES), len(names)), np.nan)
    for row, (sheet, name) in enumerate(zip(sheets, names, strict=True)):
        if sheet and "actors" in sheet:
            otherwise = np.nan if _is_among(name, sheet["neutral"]) else 0
            targets[:, row] = [_is_among(name, sheet[f"{role}s"]) or otherwise for role in ROLES]
    return targets


def _is_among(name: str, labelled: Iterable[str]) -> bool:
    return any(_ends(name) == _ends(form) for forms in labelled for form in forms.split("|"))


def _ends(name: str) -> list[str]:
    words = [word for word in name_key(re.split("[,(]", name)[0]).split() if word not in _OPTIONAL]
    return words[:1] + words[-1:] or [name]
