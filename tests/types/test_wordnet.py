from graphlib import TopologicalSorter

import polars as pl
import pytest

from kbuilder.types.categories import built_in_categories, idioms, news_senses, type_name
from kbuilder.types.head_words import synset_of
from kbuilder.types.phrase_search import count_phrases, find_phrases, plain_words, spell_out
from kbuilder.types.wordnet import ROOT, taxonomy


def names_above(id):
    return {taxonomy().synsets[broader].lemmas[0] for broader in taxonomy().above([id])}


def test_every_type_reaches_the_root_without_a_cycle():
    wordnet = taxonomy()
    TopologicalSorter({id: synset.parents for id, synset in wordnet.synsets.items()}).prepare()
    assert wordnet.below([ROOT]) == set(wordnet.synsets)
    assert wordnet.above([ROOT]) == {ROOT}


def test_the_papers_chains_and_the_added_branches():
    assert names_above("07466832-n") == {"final", "match", "contest", "social event", "event"}
    assert names_above("01170502-n") >= {"riot", "violence", "aggression", "action", "act"}
    assert names_above("07428954-n") >= {"earthquake", "natural phenomenon", "event"}
    assert names_above("08312359-n") == {"summit", "meeting", "event"}


def test_a_type_has_the_name_that_news_uses():
    assert type_name("00088725-n") == "arrest"
    assert taxonomy().synsets["00088725-n"].lemmas[0] == "apprehension"
    assert type_name(ROOT) == "event"


def test_built_in_categories_are_many_and_well_formed():
    categories = built_in_categories()
    assert len({category.type for category in categories}) >= 200
    assert len(news_senses()) == len(categories)
    for category in categories:
        assert category.type in taxonomy().synsets.keys() - {ROOT}, category.name
        assert category.about and (category.cues or category.hints), category.name


def test_every_phrase_can_be_found_and_no_idiom_is_a_cue():
    patterns = [p for category in built_in_categories() for p in category.cues + category.hints]
    phrases = sorted(set().union(*map(spell_out, patterns)))
    sought = pl.Series(phrases)
    plain = pl.select(plain_words(pl.lit(sought).str.replace_all("#", "12"))).to_series()
    found = count_phrases(find_phrases(plain, sought), (len(phrases), len(phrases)))
    assert [phrase for phrase, n in zip(phrases, found.diagonal(), strict=True) if not n] == []
    assert set().union(*map(spell_out, idioms())) & set(phrases) == set()


@pytest.mark.parametrize(
    ("name", "type"),
    [
        ("Elections in Italy", "00181781-n"),
        ("General elections in Italy", "00182435-n"),  # the lowest type, as EVIN 3.2 asks
        ("Protests against the Iraq War", "01177033-n"),
        ("Earthquakes caused by fracking", "07428954-n"),
        ("Aviation accidents and incidents", "07301336-n"),
        ("2010 FIFA World Cup", "07464568-n"),
        ("heat_wave", "11472612-n"),
        ("07428954-n", "07428954-n"),
        # WordNet's most frequent senses are a noise, a victory, a test and a walkout.
        ("Bus crashes (Peru)", "07301950-n"),
        ("Landslides of 2014", "07405411-n"),
        ("Trials", "01195867-n"),
        ("Air strikes", "00974111-n"),
        ("Bridges in Paris", None),
        ("Space stations", None),
        ("Living people", None),
        ("People executed by hanging", None),
        ("2010", None),
        ("", None),
    ],
)
def test_a_name_maps_by_its_head_word(name, type):
    assert synset_of(name) == type
