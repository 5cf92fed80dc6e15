"""The reports here are model-written."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from events.told import report, told

from kbuilder.types import article_types, candidates, language_models
from kbuilder.types.article_types import classify
from kbuilder.types.categories import built_in_categories, type_name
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
    "Ten things to do with lemons": "event",
}


def english(reports, wholes=None, language="en"):
    corpus, hierarchy, number = told(reports, wholes)
    corpus = replace(corpus, articles=corpus.articles.with_columns(language=pl.lit(language)))
    return corpus, hierarchy, number


def typed(reports, wholes=None, categories=(), language="en"):
    """Each event's rows, best first, with the `title` of the article that is cited."""
    corpus, hierarchy, number = english(reports, wholes, language)
    rows = type_events(classify(corpus, [*built_in_categories(), *categories]), corpus, hierarchy)
    rows = rows.with_columns(title=corpus.articles["title"].gather(rows["article"]))
    found = {event: rows.filter(event=n).drop("event", "article") for event, n in number.items()}
    for own in found.values():
        assert 1 <= own.height <= 3 and own["asserted"].sum() <= 1
        assert own["score"].is_between(0, 1, closed="right").all()
        assert own["score"].is_sorted(descending=True)
        assert own["sentence"].is_not_null().equals(own["asserted"])
    return found


def asserted(*arguments, **more):
    """Each event's asserted type, or None."""
    found = typed(*arguments, **more)
    return {event: rows.filter("asserted")["name"].first() for event, rows in found.items()}


def closest(reports):
    """The category that EVIN's models find for each event's first report, or "event"."""
    corpus, hierarchy, number = english(reports)
    categories = built_in_categories()
    scores = classify(corpus, categories).scores.toarray()
    rows = {event: scores[hierarchy.articles_of(n)[0]] for event, n in number.items()}
    return {
        event: type_name(categories[row.argmax()].type) if row.any() else "event"
        for event, row in rows.items()
    }


def headline(event, title, text="", **more):
    return report(event, "2020-01-01", text, title, **more)


def test_headlines_find_their_categories_and_no_guess():
    assert closest([headline(title, title) for title in HEADLINES]) == HEADLINES


def test_what_plainly_happened_is_asserted():
    news = {
        "earthquake": ("Quake shakes the capital", "A strong earthquake struck on Monday."),
        "resignation": ("Finance minister steps down", "The minister resigned on Monday."),
        "match": ("Rovers beat United 2-1", "Rovers won Saturday's match with a late goal."),
        "death": ("Former tennis star dies at 88", "She died at home on Sunday, aged 88."),
    }
    assert asserted([headline(type, *own) for type, own in news.items()]) == {t: t for t in news}


def test_a_plan_a_threat_a_denial_or_a_drill_is_not_the_thing_itself():
    news = {
        "protest": ("Students plan protest against fees", "A protest is planned for next week."),
        "strike": ("Rail union threatens strike", "The union threatened to strike next month."),
        "coup": ("Army denies coup attempt", "The army denied that a coup had taken place."),
        "earthquake": ("City holds earthquake drill", "Thousands took part in the drill."),
    }
    found = asserted([headline(type, *own) for type, own in news.items()])
    assert not set(found.values()) & set(news)
    assert (found["strike"], found["coup"]) == ("threat", "denial")


def test_an_idiom_asserts_nothing():
    assert asserted([headline("a", "Executive gets a flood of letters")]) == {"a": None}


def test_the_broader_type_is_asserted_when_the_narrow_ones_are_in_doubt():
    titles = ["Train derails", "Ferry capsizes", "Lorries collide", "Helicopter crashes"]
    reports = [headline("a", title, "Nine people were hurt in the accident.") for title in titles]
    assert asserted(reports) == {"a": "accident"}


def test_an_asserted_type_cites_the_report_and_sentence_that_show_it():
    lead = "A strong earthquake of magnitude 7.1 struck the coast on Monday."
    reports = [headline("a", "Night of fear", lead), headline("b", "Minister resigns")]
    reports += [headline("b", "Cabinet loses a member", "He quit and stepped down on Monday.")]
    found = {event: rows.filter("asserted") for event, rows in typed(reports).items()}
    assert found["a"]["name", "sentence"].row(0) == ("earthquake", lead)
    assert found["b"]["title", "sentence"].row(0) == ("Minister resigns", "Minister resigns")
    assert 0.5 < found["a"]["probability"].item() <= 1


def test_one_untitled_sentence_is_enough():
    text = "A magnitude 6.8 earthquake destroys homes in two towns."
    assert typed([headline("a", "", text)])["a"]["name", "sentence"].row(0) == ("earthquake", text)


@pytest.mark.parametrize(("title", "language"), [("!", "en"), ("Dies war die Wahl", "de")])
def test_without_english_words_an_event_has_the_root_and_no_assertion(title, language):
    rows = typed([headline("a", title)], language=language)["a"]
    assert rows["name", "asserted"].rows() == [("event", False)]


def test_a_corpus_of_one_kind_keeps_that_kind():
    text = "A man was shot on street {0}. Police are investigating. Witness {0} heard gunfire."
    reports = [headline(n, f"Man shot in district {n}", text.format(n)) for n in range(200)]
    assert set(asserted(reports).values()) == {"shooting"}


def test_a_story_and_its_parts_have_their_own_types():
    quake = "A strong earthquake struck the coast on Monday."
    reports = [headline("quake", f"Earthquake kills {n}", quake) for n in (5, 40, 90)]
    reports += [headline("mayor", "Mayor resigns", "The mayor resigned over slow relief.")]
    found = asserted(reports, {"story": ["quake", "mayor"]})
    assert found == {"quake": "earthquake", "mayor": "resignation", "story": "earthquake"}


def test_one_stray_report_does_not_type_a_large_event():
    reports = [headline("a", f"Thoughts on lemons, part {n}") for n in range(9)]
    assert asserted([*reports, headline("a", "Lemon grower arrested")]) == {"a": None}


def test_a_story_of_unlike_parts_gets_no_assertion():
    titles = ["Minister resigns", "Ferry capsizes", "Novelist awarded prize", "Bank opens branch"]
    assert asserted([headline(t, t) for t in titles], {"story": titles})["story"] is None


def test_syndicated_copies_count_for_less_than_independent_reports():
    def arrest(copy_of):
        wire = [headline("a", "Organiser arrested", f"Wire {n}", copy_of=copy_of) for n in range(4)]
        own = [headline("a", "Festival begins", f"Own {n}") for n in range(3)]
        return typed(wire + own)["a"].filter(name="arrest")["probability"].sum()

    assert arrest(copy_of=0) < arrest(copy_of=None)


def test_blocks_of_articles_do_not_change_the_types(monkeypatch):
    reports = [headline(title, title) for title in HEADLINES]
    whole = typed(reports)
    monkeypatch.setattr(candidates, "_BLOCK_ARTICLES", 5)
    assert all(rows.equals(whole[event]) for event, rows in typed(reports).items())


def club_news():
    play = "Rovers and Wanderers met at Elm Park, where Okafor and Lindqvist starred."
    cued = [headline(n, f"Soccer: round {n} of the Premier League", play) for n in range(30)]
    others = [headline(f"o{n}", f"Recipe {n}", f"Stir sauce{n} into dish{n}.") for n in range(900)]
    return [*cued, *others, headline("bare", "Okafor shines for Rovers", play)]


def test_models_are_estimated_again_from_the_corpus():
    reports = club_news()
    assert closest(reports[-1:])["bare"] == "event"
    assert closest(reports)["bare"] == "soccer"


def test_a_subject_that_an_incident_learned_does_not_make_an_incident():
    place = "Villagers of Kesra and Tolo live below Mount Ardan."
    reports = [headline(n, f"Earthquake number {n} hits Kesra", place) for n in range(30)]
    reports += [*club_news(), headline("school", "Kesra villagers paint their school", place)]
    assert closest(reports)["school"] == "event"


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
    assert asserted(reports, language=language)["new"] is None
    found = typed(reports, categories=training.categories, language=language)
    assert found["new"]["name", "asserted"].row(0) == ("conclave", True)
    assert "conclave" not in found["other"]["name"]


def test_a_trained_category_wins_over_a_probable_built_in_one():
    texts = ["Bishop resigns and cardinals gather", "Cardinals gather as the bishop resigns"]
    training = train([Example("", text, ["Conclaves"]) for text in texts * 5], {})
    reports = [headline("a", "Bishop resigns, cardinals gather", "The bishop resigned.")]
    assert asserted(reports) == {"a": "resignation"}
    assert asserted(reports, categories=training.categories) == {"a": "conclave"}
