import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from kbuilder.text.folding import fold, folded
from kbuilder.text.words import read_words


def test_a_title_does_not_end_the_sentence():
    assert (
        read_words("", "Gov. Ann Orr met Sen. Bo Park. Both left.")
        == "\ngov Ann Orr met Sen Bo Park\nleft"
    )


@given(st.text(st.characters(max_codepoint=0x52F, categories=["L", "Mn", "Zs"])))
def test_text_and_columns_are_folded_alike(text):
    assert pl.select(folded(pl.lit(text))).item() == fold(text)
