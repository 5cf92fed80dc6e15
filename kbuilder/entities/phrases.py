"""Finding the user's names in articles where spotting missed them, as it misses "cholera".

A stretch of words is compared with all names at once, by the sum of its words' hashes. Only the
few stretches that match, and that are no spots already, are then read one by one.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.spelling import is_lower
from kbuilder.entities.spot_tables import spot_table
from kbuilder.entities.spotting import (
    CAPITALS,
    HEADLINE,
    SURE,
    Spot,
    context_of,
    decode_names,
    encode_names,
    own_text,
)
from kbuilder.text.folding import fold, folded, folded_words, is_acronym, name_key
from kbuilder.text.outlets import is_own_outlet
from kbuilder.text.sentences import may_open_sentence

LOWER_CASE = "w"  # a flag of spots

# Lower case without accents, one character for one, so that offsets hold.
_FOLDED = {code: (fold(chr(code)) or chr(code))[0] for code in range(0x2000)} | str.maketrans(
    "’‘–-", "''  "
)
_HASHES = 1 << 40  # so that sums do not overflow
_NAMES_AT_ONCE, _ARTICLES_AT_ONCE = 50_000, 1_000


class PhraseFinder:
    def __init__(self, spellings: pl.Series) -> None:
        names = spellings.drop_nulls().unique().to_frame("name")
        self._names = pl.concat(map(_hashed, names.iter_slices(_NAMES_AT_ONCE)))
        self._heads = self._names.group_by("head", "length").agg(pl.col("is_lower").any())

    def find(self, articles: pl.DataFrame) -> pl.Series:
        """For a frame[names, title, text, source], each article's further spots, encoded."""
        return pl.concat(map(self._found, articles.iter_slices(_ARTICLES_AT_ONCE)))

    def _found(self, articles: pl.DataFrame) -> pl.Series:
        matches = _unspotted(self._matches(articles), articles["names"])
        matches = matches.sort("article", "start", -pl.col("size"), "name")
        by_article = matches.group_by("article", maintain_order=True).agg("start", "name")
        texts = articles["names", "title", "text", "source"][by_article["article"]]
        found = [
            encode_names(_spots(list(zip(starts, names, strict=True)), *article))
            for (_, starts, names), article in zip(by_article.rows(), texts.rows(), strict=True)
        ]
        nothing = pl.repeat("", articles.height, eager=True)
        return nothing.scatter(by_article["article"], found) if found else nothing

    def _matches(self, articles: pl.DataFrame) -> pl.DataFrame:
        """Frame[article, start, name, size]. Word order and punctuation are not yet checked."""
        words = _words(articles)
        hashes, capitals = (
            np.append(0, np.cumsum(words[column].to_numpy())) for column in ("head", "is_capital")
        )
        stretches = words.with_row_index("first").join(self._heads, on="head")
        first = stretches["first"].to_numpy()
        end = np.minimum(first + stretches["length"].to_numpy(), words.height)
        stretches = stretches.select(
            "article",
            "start",
            "is_lower",
            sum=hashes[end] - hashes[first],
            has_capital=capitals[end] > capitals[first],
        )
        may_fit = pl.col("has_capital") | pl.col("is_lower")
        matches = stretches.filter(may_fit).drop("is_lower").join(self._names, on="sum")
        size = pl.col("name").str.len_chars().cast(pl.Int64)
        start = pl.col("start") - pl.col("opening")
        return matches.filter(may_fit, start >= 0).select("article", start, "name", size=size)


def with_phrases(articles: pl.DataFrame) -> pl.Series:
    """For a frame[names, phrases], both in one encoding."""
    rows = (articles["phrases"] != "").arg_true()
    merged = [
        encode_names(_merged(decode_names(names), decode_names(phrases)))
        for names, phrases in articles["names", "phrases"][rows].rows()
    ]
    return articles["names"].clone().scatter(rows, merged) if merged else articles["names"]


def _merged(spots: list[Spot], phrases: list[Spot]) -> list[Spot]:
    """A phrase replaces the spots inside it, and yields to a longer one: listing Paris does not
    break up Paris Hilton. A well-known place stays, as in President of France."""
    spans = [(at, at + len(spot.name), spot) for spot in spots if spot.key for at in spot.positions]
    added, replaced = [], set()
    for phrase in phrases:
        size, kept = len(phrase.name), []
        for start in phrase.positions:
            touched = [span for span in spans if span[0] < start + size and span[1] > start]
            if all(end - at < size for at, end, _ in touched):
                kept.append(start)
                replaced |= {at for at, _, spot in touched if not gazetteer().is_anchor(spot.key)}
        flags = phrase.flags + LOWER_CASE * phrase.name.islower()
        added += [replace(phrase, positions=kept, flags=flags)] * bool(kept)
    for spot in spots if replaced else ():
        spot.positions = [at for at in spot.positions if at not in replaced or not spot.key]
    return [spot for spot in spots if spot.positions] + added


def _hash(word: pl.Expr) -> pl.Expr:
    return (word.hash() % _HASHES).cast(pl.Int64)


def _hashed(names: pl.DataFrame) -> pl.DataFrame:
    name = pl.col("name")
    words = names.select(folded_words(name).str.split(" ")).to_series()
    lengths = words.list.len().to_numpy().astype(np.int64)
    hashes = pl.select(_hash(pl.lit(words.explode()))).to_series().to_numpy()
    firsts = np.cumsum(lengths) - lengths
    return names.with_columns(
        head=hashes[firsts],
        sum=np.add.reduceat(hashes, firsts),
        length=lengths,
        is_lower=is_lower(name),
        opening=name.str.extract(r"^[\W_]*", 0).str.len_chars(),
    )


def _words(articles: pl.DataFrame) -> pl.DataFrame:
    """Frame[article, start, head, is_capital], where `head` is a word's hash."""
    piece, opening = pl.col("piece"), "x "
    pieces = pl.format(opening + "{}\n{}", "title", "text").str.extract_all(r"[^\W_]+[\W_]*")
    words = articles.select(article=pl.int_range(pl.len()), piece=pieces).explode("piece")
    distinct = words.select(piece.unique()).with_columns(
        head=_hash(folded(piece.str.extract(r"^[^\W_]+", 0))),
        is_capital=piece.str.contains(r"\p{Lu}") | ~piece.str.contains(r"\p{Ll}"),
    )
    size = piece.str.len_chars().cast(pl.Int64)
    start = (size.cum_sum() - size).over("article") - len(opening)
    return (
        words.with_columns(start=start).join(distinct, "piece", maintain_order="left").drop("piece")
    )


def _unspotted(matches: pl.DataFrame, articles: pl.Series) -> pl.DataFrame:
    """Without the matches that begin in a spot of at least their length."""
    spots = spot_table(articles).filter(pl.col("key") != "")
    spans = spots.select(
        "article", at="positions", spotted=pl.col("spelling").str.len_chars().cast(pl.Int64)
    )
    near = matches.sort("start").join_asof(
        spans.explode("at").sort("at", "spotted"),
        left_on="start",
        right_on="at",
        by="article",
        check_sortedness=False,
    )
    spotted = pl.col("spotted")
    is_covered = (pl.col("start") < pl.col("at") + spotted) & (spotted >= pl.col("size"))
    return near.filter(~is_covered.fill_null(False))


def _spots(
    matches: list[tuple[int, str]], encoded: str, title: str, text: str, source: str
) -> Iterator[Spot]:
    """Leftmost and longest. Linking searches a capitalised headline by itself."""
    whole, spots = own_text(title, text, source), dict[str, Spot]()
    reached = len(title) * (f"\t0\t{CAPITALS}\t" in encoded)
    for start, name in matches:
        if start < reached or not _is_at(name, whole, start):
            continue
        reached = start + len(name)
        if name in spots:
            spots[name].positions.append(start)
        elif not is_own_outlet(key := name_key(name), source):
            flags = SURE + HEADLINE * (start < len(title))
            spots[name] = Spot(
                name, key, [start], flags, "", "", *context_of(whole, start, reached)
            )
    return iter(spots.values())


def _is_at(name: str, whole: str, start: int) -> bool:
    """Whether the name is there, with a capital wherever it has one."""
    written = whole[start : start + len(name)]
    if written != name and written.translate(_FOLDED) != name.translate(_FOLDED):
        return False
    if is_acronym(name):
        return written.isupper()
    if name.islower():
        return True
    is_only_opening = written[1:] == written[1:].lower() and may_open_sentence(whole, start)
    return not written.islower() and not (is_only_opening and (" " not in name or written != name))
