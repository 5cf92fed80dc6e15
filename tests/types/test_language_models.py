import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from scipy.stats import entropy

from kbuilder.types.language_models import distributions, smoothed
from kbuilder.types.phrase_search import count_phrases, find_phrases, plain_words, spell_out


@pytest.mark.parametrize("seed", range(5))
def test_closeness_is_the_difference_of_two_kl_divergences(seed):
    random = np.random.default_rng(seed)

    def sparse_distributions(rows):
        return distributions(csr_array(random.poisson(0.6, (rows, 30)).astype(np.float32)))

    articles, estimates = sparse_distributions(6), sparse_distributions(4)
    background, trust = random.dirichlet(np.ones(30)), random.uniform(0.1, 0.9, 4)
    models = trust[:, None] * estimates.toarray() + (1 - trust[:, None]) * background
    expected = [
        [entropy(article, background) - entropy(article, model) for model in models]
        for article in articles.toarray()
    ]
    found = smoothed(estimates, background, trust).closeness(articles)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_patterns_inflect_and_alternate():
    assert spell_out("ban*") == {"ban", "bans", "banned", "banning"}
    assert spell_out("crash") == {"crash", "crashes"}
    assert spell_out("fire!") == {"fire"}
    assert {"opened fire", "opening fire"} <= spell_out("open* fire")
    assert {"testified", "testifies"} <= spell_out("testify*")
    assert {"won seats", "winning majority"} <= spell_out("win*/won seat/majority")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Gunman OPENS FIRE; fire follows", {"opens fire", "fire"}),
        ("Gunman opens fire", {"opens fire"}),
        ("Ceasefire and firearms", set()),
        ("Peru’s coup d'état", {"peru coup", "etat"}),
        ("Signs the bill, 2,400.5 pages long", {"signs bill", "# pages"}),
        ("", set()),
        (None, set()),
    ],
)
def test_whole_phrases_are_found_and_hide_their_parts(text, expected):
    phrases = ["# pages", "etat", "fire", "opens", "opens fire", "peru coup", "signs bill"]
    plain = pl.select(plain_words(pl.lit(text, pl.String))).to_series()
    counts = count_phrases(find_phrases(plain, pl.Series(phrases)), (1, len(phrases)))
    assert {phrases[column] for column in counts.indices} == expected
