"""The reports here are model-written."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from events.told import report, told

from kbuilder.types import article_types, language_models
from kbuilder.types.article_types import classify
from kbuilder.types.categories import built_in_categories
from kbuilder.types.event_types import type_events
from kbuilder.types.training import Example, train

HEADLINES = {
    "Magnitude 6.1 quake shakes the capital": "earthquake",
    "Finance minister steps down": "resignation",
    "Mayor wins by a landslide as voters go to the polls": "election",
    "Landslide buries mountain village": "landslide",
    "Gunman opens fire at a market": "shooting",
    "Fire at a warehouse injures three": "fire",
    "Coach fired after a poor run": "dismissal",
    "Bank fires employee over memo": "dismissal",
    "Killer executed by lethal injection": "execution",
    "Jets carry out air strikes on rebel camp": "air attack",
    "Bus drivers go on strike over pay": "strike",
    "Former tennis star dies at 88": "death",
    "Airline files for bankruptcy": "bankruptcy",
    "Chipmaker to cut 900 jobs": "layoff",
    "Novelist awarded Nobel Prize": "presentation",
    "Cholera outbreak spreads": "outbreak",
    "Ferry capsizes in rough seas": "capsizing",
    "Senator accuses rival of lying": "accusation",
    "Governor denies rumours": "denial",
    "Minister draws fire over remarks": "criticism",
    "Navy chief fires secretary": "dismissal",
    "Nations give up cluster bombs": "disarmament",
    "Executive gets a flood of letters": "event",
    "Ten things to do with lemons": "event",
}


def typed(reports, wholes=None, categories=(), language="en"):
    """Each event's type names, best first."""
    corpus, hierarchy, number = told(reports, wholes)
    corpus = replace(corpus, articles=corpus.articles.with_columns(language=pl.lit(language)))
    scores = classify(corpus, [*built_in_categories(), *categories])
    rows = type_events(scores, corpus, hierarchy)
    assert rows["score"].is_between(0, 1, closed="right").all()
    return {event: rows.filter(event=n)["name"].to_list() for event, n in number.items()}


def headline(event, title, text="", **more):
    return report(event, "2020-01-01", text, title, **more)


def test_headlines_get_their_types_and_no_guess():
    found = typed([headline(title, title) for title in HEADLINES])
    assert {title: types[0] for title, types in found.items()} == HEADLINES


def test_one_untitled_sentence_is_enough():
    assert typed([headline("a", "", "A tornado destroys homes in two towns.")]) == {
        "a": ["tornado"]
    }


def test_a_corpus_without_words_has_the_root():
    assert typed([headline("a", "!", "")]) == {"a": ["event"]}


def test_english_cues_do_not_fire_in_other_languages():
    assert typed([headline("a", "Dies war die Wahl")], language="de") == {"a": ["event"]}


def test_a_corpus_of_one_kind_keeps_that_kind():
    text = "A man was shot on street {0}. Police are investigating. Witness {0} heard gunfire."
    reports = [headline(n, f"Man shot in district {n}", text.format(n)) for n in range(200)]
    assert {types[0] for types in typed(reports).values()} == {"shooting"}


def test_types_come_from_all_reports_and_parts():
    reports = [
        headline("blast", "Explosion and fire wreck chemical plant"),
        headline("blast", "Plant explosion injures nine"),
        headline("blast", "Town counts the cost"),
        headline("court", "Families sue plant's owner"),
        headline("court", "Lawsuit filed in county"),
    ]
    found = typed(reports, {"story": ["blast", "court"]})
    assert found["blast"] == ["explosion", "fire"]
    assert found["court"] == ["lawsuit"]
    assert sorted(found["story"]) == ["explosion", "lawsuit"]  # only one report has the fire


def test_one_stray_report_does_not_type_a_large_event():
    reports = [headline("a", f"Thoughts on lemons, part {n}") for n in range(9)]
    assert typed([*reports, headline("a", "Lemon grower arrested")]) == {"a": ["event"]}


def test_a_story_of_unlike_parts_gets_no_guess():
    titles = ["Minister resigns", "Ferry capsizes", "Novelist awarded prize"]
    assert typed([headline(t, t) for t in titles], {"story": titles})["story"] == ["event"]


def test_reports_spread_over_a_family_get_its_type():
    titles = ["Army invades province", "Artillery pounds port", "Truce agreed", "Town besieged"]
    found = typed([headline(t, t) for t in titles], {"story": titles})
    assert found["story"] == ["conflict"]
    assert found["Truce agreed"][0] == "cease-fire"


def test_a_family_does_not_hide_the_member_that_reports_agree_on():
    titles = ["Truce agreed", "Truce holds", "Ceasefire enters second day", "Town besieged"]
    assert typed([headline("a", t) for t in titles])["a"] == ["cease-fire", "siege"]


def test_a_story_has_the_type_that_its_parts_share():
    lead = "It was a day of the Winter Olympics."
    reports = [
        headline("opening", "Winter Olympics begin"),
        headline("slalom", "Slalom gold for Austria", lead),
        headline("final", "Canada takes ice hockey gold", f"The NHL stars won. {lead}"),
        headline("final", "Ice hockey final goes to overtime", f"The goaltender fell. {lead}"),
    ]
    found = typed(reports, {"story": ["opening", "slalom", "final"]})
    assert (found["story"][0], found["final"][0]) == ("Winter Olympics", "ice hockey")


def test_what_happened_comes_before_the_field_of_policy():
    titles = ["Abortion foes cheer", "Abortion clinics wait", "Abortion fight goes on"]
    reports = [headline("a", title, "The abortion debate is old.") for title in titles]
    reports += [headline("a", "Court rules on abortion"), headline("a", "Judge blocks order")]
    assert typed(reports)["a"][:2] == ["judgment", "abortion"]


def test_syndicated_copies_do_not_outvote_independent_reports():
    copies = [headline("a", "Organiser arrested", f"Wire {n}", copy_of=0) for n in range(4)]
    own = [headline("a", "Festival begins", f"Own {n}") for n in range(3)]
    assert typed(copies + own)["a"] == ["festival", "arrest"]


def club_news():
    play = "Rovers and Wanderers met at Elm Park, where Okafor and Lindqvist starred."
    cued = [headline(n, f"Soccer: round {n} of the Premier League", play) for n in range(30)]
    others = [headline(f"o{n}", f"Recipe {n}", f"Stir sauce{n} into dish{n}.") for n in range(900)]
    return [*cued, *others, headline("bare", "Okafor shines for Rovers", play)]


def test_models_are_estimated_again_from_the_corpus():
    reports = club_news()
    assert typed(reports[-1:])["bare"] == ["event"]
    assert typed(reports)["bare"] == ["soccer"]


def test_a_part_takes_a_type_from_its_story_only_if_it_leans_that_way():
    reports = [headline(n, "Earthquake shakes the coast") for n in range(4)]
    text = "Homes lie near the epicenter, and buildings were damaged."
    reports += [headline("near", "Mayor resigns", text), headline("far", "Coach resigns")]
    corpus, hierarchy, number = told(reports, {"story": [*range(4), "near", "far"]})
    corpus = replace(corpus, articles=corpus.articles.with_columns(language=pl.lit("en")))
    found = classify(corpus, built_in_categories())
    quake = [category.name for category in found.categories].index("earthquake")
    scores, leanings = found.scores.tolil(), found.leanings.tolil()
    [near] = hierarchy.articles_of(number["near"])
    scores[near, quake], leanings[near, quake] = 0, 1
    found = replace(found, scores=scores.tocsr(), leanings=leanings.tocsr())
    rows = type_events(found, corpus, hierarchy)
    assert rows.filter(event=number["near"])["name"].to_list() == ["resignation", "earthquake"]
    assert rows.filter(event=number["far"])["name"].to_list() == ["resignation"]


def test_a_subject_that_an_incident_learned_does_not_make_an_incident():
    place = "Villagers of Kesra and Tolo live below Mount Ardan."
    reports = [headline(n, f"Earthquake number {n} hits Kesra", place) for n in range(30)]
    reports += [*club_news(), headline("school", "Kesra villagers paint their school", place)]
    assert typed(reports)["school"] == ["event"]


def test_batches_do_not_change_the_scores(monkeypatch):
    corpus, *_ = told(club_news() + [headline(title, title) for title in HEADLINES])
    corpus = replace(corpus, articles=corpus.articles.with_columns(language=pl.lit("en")))
    whole = classify(corpus, built_in_categories()).scores.toarray()
    monkeypatch.setattr(language_models, "BLOCK_ARTICLES", 400)
    monkeypatch.setattr(article_types, "BATCH_CELLS", 150 * len(built_in_categories()))
    batched = classify(corpus, built_in_categories()).scores.toarray()
    assert whole.any()
    np.testing.assert_allclose(batched, whole, atol=1e-5)


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_trained_category_types_by_its_examples_words(language):
    texts = ["Nuns elect an abbess in the convent", "The convent's nuns gather with their abbess"]
    training = train([Example("", text, ["Conclaves"]) for text in texts], {})
    reports = [headline("new", "Abbess calls nuns to the convent"), headline("other", "Lemons")]
    assert typed(reports, language=language)["new"] == ["event"]
    found = typed(reports, categories=training.categories, language=language)
    assert found == {"new": ["conclave"], "other": ["event"]}
