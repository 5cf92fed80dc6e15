"""Finding the categories' phrases in headlines and opening sentences.

Stems are too blunt for this: `executive` and `execution` share one, and so do `fired` and `fire`.
A pattern is a sequence of words as they are written. Each also matches its plural, `word*` its
forms in -ed and -ing too, `word!` only itself, `one/other` either word, and `#` any number.
"""

from functools import cache
from itertools import product

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kbuilder.core.corpus import Matrix
from kbuilder.text.folding import folded

# A sentence names its own event first, and the background later.
LATER_PHRASE = 0.95
SPACE = "  "  # between plain words, so that each has a space of its own on either side


def spell_out(pattern: str) -> set[str]:
    """Every phrase that a pattern matches.

    >>> sorted(spell_out("rally* against") & {"rallies against", "rallied against", "rally for"})
    ['rallied against', 'rallies against']
    """
    return set(map(" ".join, product(*map(_choices, pattern.split()))))


def find_phrases(texts: pl.Series, phrases: pl.Series) -> pl.DataFrame:
    """Each phrase's first use in each text. Of two that overlap, the first or longer one wins.

    `texts` are `plain_words`. The result is a
    frame[row, phrase (a number), place among the text's phrases, the text before, the text after].
    """
    spaced = " " + phrases.str.replace_all(" ", SPACE) + " "
    sought = pl.DataFrame({"found": spaced, "phrase": np.arange(len(phrases))})
    longest_first = spaced.gather(spaced.str.len_bytes().arg_sort(descending=True)).implode()
    found = (
        texts.to_frame("text")
        .select(row=pl.int_range(pl.len()), text=" " + pl.col("text") + " ")
        .with_columns(found=pl.col("text").str.extract_many(longest_first, leftmost=True))
        .explode("found")
        .join(sought, on="found", maintain_order="left")
        .unique(["row", "phrase"], keep="first", maintain_order=True)
    )
    sides = pl.col("text").str.splitn(pl.col("found"), 2).struct.rename_fields(["before", "after"])
    place = pl.int_range(pl.len()).over("row")
    return found.select("row", "phrase", place=place, sides=sides).unnest("sides")


def count_phrases(found: pl.DataFrame, shape: tuple[int, int]) -> Matrix:
    """Texts × phrases, from what `find_phrases` gives."""
    weights = (LATER_PHRASE ** found["place"].to_numpy()).astype(np.float32)
    return csr_array((weights, (found["row"].to_numpy(), found["phrase"].to_numpy())), shape=shape)


@cache
def _choices(slot: str) -> frozenset[str]:
    return frozenset(form for word in slot.split("/") for form in _forms(word))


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


def plain_words(text: pl.Expr) -> pl.Expr:
    """Lower case, without accents, punctuation, articles and possessives, with SPACE between."""
    return (
        folded(text.fill_null(""))
        .str.replace_all(r"['’]s\b", "")
        .str.replace_all(r"\b(?:the|an?|its|his|her|their)\b", " ")
        .str.replace_all(r"#", " ")
        .str.replace_all(r"\b\d+(?:[.,]\d+)*\b", "#")
        .str.replace_all(r"[^\w#]+", SPACE)
        .str.strip_chars(" ")
    )


def each_word(texts: pl.DataFrame, words: pl.Expr) -> pl.DataFrame:
    """Frame[row, word], from an expression that splits each `row`'s plain words into a list."""
    return texts.select("row", word=words).explode("word").filter(pl.col("word") != "")
