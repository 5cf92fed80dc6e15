"""Finding the categories' phrases in headlines and opening sentences.

Stems are too blunt for this: `executive` and `execution` share one, and so do `fired` and `fire`.
A pattern is a sequence of words as they are written. Each also matches its plural, `word*` its
forms in -ed and -ing too, `word!` only itself, `one/other` either word, and `#` any number.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.core.corpus import Matrix
from kbuilder.text.folding import folded

# A sentence names its own event first, and the background later.
LATER_PHRASE = 0.95
WORDS_AFTER = 2


def spell_out(pattern: str) -> set[str]:
    """Every phrase that a pattern matches.

    >>> sorted(spell_out("rally* against") & {"rallies against", "rallied against", "rally for"})
    ['rallied against', 'rallies against']
    """
    slots = [
        {form for word in slot.split("/") for form in _forms(word)} for slot in pattern.split()
    ]
    return set(map(" ".join, product(*slots)))


def find_phrases(texts: pl.Series, phrases: Sequence[str]) -> pl.DataFrame:
    """Each phrase's first use in each text. Of two that overlap, the first or longer one wins.

    Frame[row, phrase (a number), place among the text's phrases, the words before, the words after]
    """
    columns = {_spaced(phrase): column for column, phrase in enumerate(phrases)}
    longest_first = sorted(columns, key=len, reverse=True)
    found = (
        texts.to_frame("text")
        .select(row=pl.int_range(pl.len()), text=plain_words(pl.col("text")))
        .with_columns(found=pl.col("text").str.extract_many(longest_first, leftmost=True))
        .filter(pl.col("found").list.len() > 0)
        .explode("found")
        .unique(["row", "found"], keep="first", maintain_order=True)
    )
    sides = pl.col("text").str.splitn(pl.col("found"), 2).struct
    return found.select(
        "row",
        phrase=pl.col("found").replace_strict(columns, return_dtype=pl.Int64),
        place=pl.int_range(pl.len()).over("row"),
        before=sides[0].str.extract_all(r"\S+"),
        after=sides[1].str.extract_all(r"\S+").list.head(WORDS_AFTER),
    )


def count_phrases(found: pl.DataFrame, shape: tuple[int, int]) -> Matrix:
    """Texts × phrases, from what `find_phrases` gives."""
    weights = (LATER_PHRASE ** found["place"].to_numpy()).astype(np.float32)
    return csr_array((weights, (found["row"].to_numpy(), found["phrase"].to_numpy())), shape=shape)


def _forms(word: str) -> set[str]:
    """Regular inflections. Those that English lacks, such as `baned`, never occur."""
    base = word.removesuffix("*")
    if word.endswith("!") or len(base) < 3:
        return {base.removesuffix("!")}
    has_y = base[-1] == "y" and base[-2] not in "aeiou"
    hisses = base.endswith(("s", "x", "z", "ch", "sh"))
    forms = {base, base[:-1] + "ies" if has_y else base + ("es" if hisses else "s")}
    if base != word:
        stems = {base.removesuffix("e")}
        if base[-1] not in "aeiouwy" and base[-2] in "aeiou" and base[-3] not in "aeiou":
            is_one_syllable = sum(letter in "aeiou" for letter in base) == 1
            stems = {base + base[-1]} if is_one_syllable else {base, base + base[-1]}
        forms |= {stem + ending for stem in stems for ending in ("ed", "ing")}
        if has_y:
            forms.add(base[:-1] + "ied")
    return forms


def _spaced(phrase: str) -> str:
    """Each word between spaces of its own, so that only whole words match."""
    return f" {phrase.replace(' ', '  ')} "


def plain_words(text: pl.Expr) -> pl.Expr:
    """Lower case, without accents, punctuation, articles and possessives, spaced as phrases are."""
    plain = (
        folded(text.fill_null(""))
        .str.replace_all(r"['’]s\b", "")
        .str.replace_all(r"\b(?:the|an?|its|his|her|their)\b", " ")
        .str.replace_all(r"#", " ")
        .str.replace_all(r"\b\d+(?:[.,]\d+)*\b", "#")
        .str.replace_all(r"[^\w#]+", "  ")
    )
    return " " + plain + " "
