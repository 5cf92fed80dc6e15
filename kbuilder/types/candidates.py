"""The types that each article may report, with the features by which a fitted model judges them.

One model serves all types, so a rare type gains from what the common ones teach: how far to trust
a cue, and that the words around it ("plans to", "denies", "drill") can take it back.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from kbuilder.core.corpus import Integers, Matrix
from kbuilder.core.fitted import Features, Floats
from kbuilder.core.products import dense_product
from kbuilder.core.sparse import by_cell
from kbuilder.types.article_types import ArticleTypes
from kbuilder.types.categories import Category, broader_types, families
from kbuilder.types.phrase_search import SPACE, each_word
from kbuilder.types.terms import UNITS, TermTable
from kbuilder.types.wordnet import taxonomy

# So many of each table's best types are candidates, if their sums are not negligible.
_MOST = {"own": 6, "story": 3}
_NEGLIGIBLE = 0.02
_WORDS_BEFORE, _WORDS_AFTER = 4, 2
_BLOCK_ARTICLES = 2_000

Cells = tuple[Integers, Integers]  # articles and types


class Kinds:
    """The types that can be asserted, by number, and how they are related."""

    def __init__(self, categories: Sequence[Category]) -> None:
        self.ids = sorted({*(category.type for category in categories), *broader_types()})
        self.number = {id: number for number, id in enumerate(self.ids)}
        self.of_category = np.array([self.number[category.type] for category in categories])
        weights = {c.type: c.weight for c in categories if not c.examples}
        self.weights = np.array([weights.get(id, 1) for id in self.ids])
        self.has_category = np.isin(np.arange(len(self.ids)), self.of_category)
        # Types × types: 1 from a type to each broader one, and to the head of its family
        self.broader = self._links({id: taxonomy().above([id]) - {id} for id in self.ids})
        self.family = csr_array(self._links(families()).T)
        # 1 between types under the same broader one, of which neither is under the other
        lineage = (self.broader + self.broader.T).toarray() + np.eye(len(self.ids))
        shared = (self.broader @ self.broader.T).toarray()
        self.siblings = csr_array((shared > 0) & (lineage == 0), dtype=np.float32)

    def _links(self, lists: Mapping[str, list[str] | set[str]]) -> Matrix:
        number = self.number
        cells = [(number[a], number[b]) for a, own in lists.items() for b in own if b in number]
        ones = np.ones(len(cells), np.float32)
        return csr_array((ones, tuple(np.array(cells).T)), shape=(len(number), len(number)))

    def by_type(self, by_category: Matrix) -> Matrix:
        count = len(self.of_category)
        cells = np.ones(count, np.float32), (np.arange(count), self.of_category)
        return csr_array(by_category @ csr_array(cells, shape=(count, len(self.ids))))


@dataclass(frozen=True)
class Candidates:
    rows: pl.DataFrame  # article, type (a number)
    features: Features
    uses: pl.DataFrame  # as for `word_sums`


def find_candidates(
    found: ArticleTypes, vectors: Matrix, tables: Mapping[str, TermTable], kinds: Kinds
) -> Iterator[Candidates]:
    """For a block of articles at a time."""
    tables = {name: table.over(kinds.ids) for name, table in tables.items()}
    weights = csr_array(hstack([table.weights for table in tables.values()], format="csr"))
    phrases = found.phrases.with_columns(type=kinds.of_category[found.phrases["category"]])
    for start in range(0, vectors.shape[0], _BLOCK_ARTICLES):
        block = slice(start, start + _BLOCK_ARTICLES)
        said = phrases.with_columns(pl.col("row") - start)
        said = said.filter(pl.col("row").is_between(0, _BLOCK_ARTICLES, closed="left"))
        sums = np.hsplit(dense_product(vectors[block], weights), len(tables))
        signs = {name: own / np.float32(UNITS) for name, own in zip(tables, sums, strict=True)}
        signs["category"] = kinds.by_type(found.scores[block]).toarray()
        signs["mention"] = kinds.by_type(found.mentions[block]).sqrt().toarray()
        signs |= _phrase_signs(said, signs["own"].shape)
        articles, types = cells = _worth_judging(signs, kinds)
        features = _features(signs, cells, kinds) | {
            "type: labels": np.log1p(tables["own"].examples)[types],
            "type: weight": kinds.weights[types],
            "type: has a category": kinds.has_category[types],
        }
        rows = pl.DataFrame({"article": articles, "type": types})
        uses = _uses(rows, said, kinds)
        yield Candidates(rows.with_columns(pl.col("article") + start), features, uses)


def _phrase_signs(said: pl.DataFrame, shape: tuple[int, ...]) -> dict[str, Floats]:
    """A phrase counts for less, the more others come before it."""
    signs = {}
    for in_title, where in ((True, "title"), (False, "lead")):
        for is_cue, what in ((True, "cue"), (False, "hint")):
            own = said.filter(in_title=in_title, is_cue=is_cue)
            cells = own["row"].to_numpy(), own["type"].to_numpy()
            sign = signs[f"{what} in the {where}"] = np.zeros(shape, np.float32)
            np.maximum.at(sign, cells, 2 / (2 + own["place"].to_numpy()))
    return signs


def _worth_judging(signs: Mapping[str, Floats], kinds: Kinds) -> Cells:
    chosen = (signs["category"] > 0) | (signs["cue in the title"] > 0)
    for name, most in _MOST.items():
        least = np.partition(signs[name], -most, axis=1)[:, [-most]]
        chosen |= signs[name] >= np.maximum(least, _NEGLIGIBLE)
    articles, types = np.divmod(np.flatnonzero(chosen), len(kinds.ids))
    above = kinds.broader[types]
    chosen[by_cell(above, articles), above.indices] = True
    return np.divmod(np.flatnonzero(chosen), len(kinds.ids))


def _features(signs: Mapping[str, Floats], cells: Cells, kinds: Kinds) -> dict[str, Floats]:
    """Each sign of the type, of its relatives, and of its strongest rival."""
    articles, types = cells
    count, width = signs["own"].shape

    def relatives(links: Matrix) -> Matrix:
        """Candidates × the cells of a sign, row after row."""
        own = csr_array(links.T)[types]
        places = by_cell(own, articles * width) + own.indices
        return csr_array((own.data, places, own.indptr), shape=(len(types), count * width))

    near = {"narrower types": relatives(kinds.broader), "its siblings": relatives(kinds.siblings)}
    far = {
        "broader types": relatives(csr_array(kinds.broader.T)),
        "its family": relatives(kinds.family),
    }
    features = {}
    for name, sign in signs.items():
        own = features[f"{name}: of the type"] = sign[cells]
        best, second = (one[articles] for one in _two_highest(sign))
        features[f"{name}: of a rival"] = np.where(own == best, second, best)
        positive = (np.maximum(sign, 0) if name in _MOST else sign).ravel()
        features |= {f"{name}: of {whom}": links @ positive for whom, links in near.items()}
        if name in _MOST:
            features[f"{name}: root"] = np.sqrt(np.maximum(own, 0))
            features |= {f"{name}: of {whom}": links @ positive for whom, links in far.items()}
    return features


def _two_highest(sign: Floats) -> tuple[Floats, Floats]:
    """Of each row."""
    rows = np.arange(len(sign))
    cells = rows, sign.argmax(axis=1)
    best, sign[cells] = sign[cells], -np.inf
    second, sign[cells] = sign[rows, sign.argmax(axis=1)], best
    return best, second


def _uses(rows: pl.DataFrame, said: pl.DataFrame, kinds: Kinds) -> pl.DataFrame:
    """A candidate's words: its type, and what stands around each phrase of that type."""
    rows = rows.with_columns(
        row=pl.int_range(pl.len()), id=pl.Series(kinds.ids).gather(rows["type"])
    )
    said = said.rename({"row": "article"}).join(rows, on=["article", "type"])
    where = pl.when("in_title").then(pl.lit("title")).otherwise(pl.lit("lead"))
    cued = said.filter(pl.col("is_cue") | pl.col("in_title"))
    before, after = (
        pl.col(side).str.strip_chars(" ").str.split(SPACE) for side in ("before", "after")
    )
    around = {
        "just after": each_word(cued, before.list.tail(1)),
        "after": each_word(cued, before.list.tail(_WORDS_BEFORE)),
        "before": each_word(cued, after.list.head(_WORDS_AFTER)),
    }
    uses = [
        said.select("row", word=pl.format("{} {} {}", "id", where, "is_cue")),
        *(each.with_columns(word=f"{name} " + pl.col("word")) for name, each in around.items()),
    ]
    return pl.concat([rows.select("row", word="id"), pl.concat(uses).unique()])
