"""What a column of names or of keys shows by itself."""

import polars as pl

from kbuilder.core.frames import among
from kbuilder.text.english import NAME_SUFFIXES


def is_phrase(key: pl.Expr) -> pl.Expr:
    return key.str.contains(" ", literal=True)


def first_word(key: pl.Expr) -> pl.Expr:
    return key.str.splitn(" ", 2).struct[0]


def last_word(key: pl.Expr) -> pl.Expr:
    return key.str.split(" ").list.last()


def surname(key: pl.Expr) -> pl.Expr:
    """The last word, or the one before Jr."""
    words = key.str.split(" ")
    has_suffix = is_phrase(key) & among(words.list.last(), NAME_SUFFIXES)
    return words.list.get(pl.when(has_suffix).then(-2).otherwise(-1))


def has_word(key: pl.Expr, word: pl.Expr) -> pl.Expr:
    return (" " + key + " ").str.contains(" " + word + " ", literal=True)


def is_upper(text: pl.Expr) -> pl.Expr:
    return ~text.str.contains(r"\p{Lowercase}") & text.str.contains(r"\p{Uppercase}")


def is_lower(text: pl.Expr) -> pl.Expr:
    return text.str.contains(r"^\P{Lu}*\p{Ll}\P{Lu}*$")


def is_initials(name: pl.Expr) -> pl.Expr:
    """`is_acronym`, for a column."""
    return is_upper(name) & name.str.contains(r"^\.*(?:[^. ]\.*){2,7}$")
