import polars as pl
import pytest
from events.told import report, told

from kbuilder.events.dating import date_events
from kbuilder.events.naming.namer import name_events
from kbuilder.events.naming.titles import name_from_lead
from kbuilder.text.outlets import clean_headline, shared_endings

HEADLINE = "Ferry sinks off the coast"


def named(reports, wholes=None, kinds=None, first_type="event"):
    """Names by event. Every entity takes part in every event, in the order of `kinds`."""
    corpus, hierarchy, number = told(reports, wholes, kinds)
    entities = [corpus.entities["name"].index_of(name) for name in kinds or {}]
    rows = [(event, entity) for event in number.values() for entity in entities]
    participants = pl.DataFrame(rows, {"event": pl.Int64, "entity": pl.Int64}, orient="row")
    types = pl.DataFrame({"event": list(number.values()), "name": first_type})
    names = name_events(corpus, hierarchy, date_events(corpus, hierarchy), types, participants)
    return dict(zip(number, names, strict=True))


def story(*leads, year=2010, days_apart=1, first_type="event", **kinds):
    days = pl.date_range(pl.date(year, 1, 12), pl.date(year, 12, 31), f"{days_apart}d", eager=True)
    reports = [report(n, str(days[n]), lead) for n, lead in enumerate(leads)]
    kinds = {name.replace("_", " "): kind for name, kind in kinds.items()}
    return named(reports, {"story": range(len(leads))}, kinds, first_type)["story"]


@pytest.mark.parametrize(
    "title",
    [
        f"{HEADLINE} - Example Wire",
        f"{HEADLINE} - BBC News",
        f"{HEADLINE} | World news | The Example",
        f"World | {HEADLINE}",
        f"{HEADLINE} « CBS Chicago",
        f"{HEADLINE} - WXYZ.com, Detroit News, Weather, Sports",
        f"Example Wire: {HEADLINE}",
        f"Example Wire - {HEADLINE}",
        f"BREAKING: {HEADLINE} (VIDEO)",
        f"UPDATE 2-{HEADLINE}",
        f"Watch: {HEADLINE.lower()}",
    ],
)
def test_outlets_and_labels_are_removed(title):
    assert clean_headline(title, "www.examplewire.com") == HEADLINE


@pytest.mark.parametrize(
    "title",
    [
        "South Africa beat England 15 - 6 to win the final",
        "Plane crashes near Abuja - over 100 feared dead",
        "Report: Minister to resign",
        "Peace deal is close - Blair",
        "Haiti: Aid arrives",
        "iPhone sales fall",
        "Live-in carers win a pay rise",
    ],
)
def test_the_rest_of_a_headline_stays(title):
    assert clean_headline(title, "Example Wire") == title


def test_an_ending_that_headlines_share_is_an_outlet():
    titles = [f"{HEADLINE} - Mercurio", "Rain due - Mercurio", "Bank fails - Mercurio"]
    assert clean_headline(titles[0], "", shared_endings(titles)) == HEADLINE
    assert shared_endings([titles[0]] * 5) == set()


def test_a_long_lead_is_cut_after_a_clause():
    clause = "The parliament of the island passes a law that bans the import of wild animals"
    assert name_from_lead(f"{clause}, which {'goes on and ' * 12}on.") == clause
    assert name_from_lead("The envoy arrives in the U.S.") == "The envoy arrives in the U.S."


def test_an_event_takes_its_most_central_prompt_statement():
    reports = [
        report("a", "2010-01-12", "Text.", "Coast guard is on alert", centrality=0.5),
        report("a", "2010-01-12", "Text.", f"{HEADLINE} - BBC News", centrality=0.8),
        report("a", "2010-01-12", "Text.", "Why did the ferry sink?", centrality=0.9),
        report("a", "2011-01-12", "Text.", "Mourners recall the ferry", centrality=1.0),
    ]
    assert named(reports) == {"a": HEADLINE}


def test_without_a_headline_the_lead_or_the_date_names_an_event():
    reports = [
        report("a", "2010-01-12", "LIMA (AP) — A ferry sank off Peru. Ten died."),
        report("b", "2010-01-12", "A bank failed in Lima.", "Example Wire", "Example Wire"),
        report("c", "2010-01-12", ""),
    ]
    assert named(reports) == {
        "a": "A ferry sank off Peru",
        "b": "A bank failed in Lima",
        "c": "Event of 2010-01-12",
    }


def test_a_story_is_named_by_year_place_and_noun():
    leads = ("A deadly earthquake has hit Haiti.", "Aid reaches Haiti after the deadly quake.")
    assert story(*leads, Haiti="place") == "2010 Haiti earthquake"


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("Hurricane Katrina", "Hurricane Katrina"),
        ("the Tour de France", "2010 Tour de France"),
        ("the 2012 French presidential election", "2012 French presidential election"),
        ("a massive Gulf of Mexico oil spill", "2010 Gulf of Mexico oil spill"),
        ("Malaysia Airlines Flight 370", "Malaysia Airlines Flight 370"),
        ("the 2008 Mumbai attacks", "Aftermath of the 2008 Mumbai attacks (2010)"),
        ("the Lockerbie bombing", "Aftermath of the Lockerbie bombing (2010)"),
        ("next year's World Cup", "World Cup (reported 2010)"),
        ("the Cuban Missile Crisis", "Cuban Missile Crisis (reported 2010)"),
        ("Euro 2012", "Euro 2012"),
    ],
)
def test_a_story_is_named_by_a_phrase_of_its_reports(phrase, name):
    assert story(f"There is news of {phrase}.", f"Many spoke about {phrase} again.") == name


def test_repeated_incidents_take_a_plural():
    leads = [f"A bombing has killed {n} in Iraq." for n in range(4)]
    assert story(*leads, days_apart=20, Iraq="place") == "2010 Iraq bombings"
    leads[1:] = [f"Police in Iraq hold {n} over the bombing." for n in range(3)]
    assert story(*leads, days_apart=20, Iraq="place") == "2010 Iraq bombing"


def test_a_conflict_takes_both_countries():
    leads = ("A war between Peru and Chile began.", "Chile and Peru ended the war.") * 2
    assert story(*leads, Peru="place", Chile="place") == "2010 Chile–Peru war"


@pytest.mark.parametrize("phrase", ["war crimes", "a bomb hoax", "fears of a coup"])
def test_what_did_not_happen_names_nothing(phrase):
    leads = [f"Peru heard {n} reports about {phrase}." for n in range(6)]
    assert not story(*leads, Peru="place").startswith("2010 Peru")


def test_an_affair_takes_whom_it_concerns_and_no_bystander():
    leads = ("Ann Lee opened the trial of Bo Park.", "Ann Lee adjourned the trial of Bo Park.")
    assert story(*leads, Ann_Lee="person", Bo_Park="person") == "2010 trial of Bo Park"


def test_a_part_does_not_lend_its_name_to_the_whole():
    leads = [f"A hurricane hit Cuba: Hurricane {name}." for name in ("Dean", "Felix") * 3]
    assert story(*leads, Cuba="place") == "2010 Cuba hurricanes"


def test_a_story_without_a_noun_is_only_described():
    leads = [f"Ann Lee attacks Congress in speech number {n}." for n in range(6)]
    kinds = {"Ann_Lee": "person", "Congress": "organisation"}
    assert story(*leads, **kinds) == "2010 events involving Ann Lee and Congress"
    assert story(*leads, first_type="dispute", **kinds) == "Ann Lee and Congress: dispute (2010)"
    assert story(*leads[:2], **kinds).endswith(", and related events")


def test_stories_of_the_same_name_are_told_apart():
    days = ("2010-02-27", "2010-02-28", "2010-09-04", "2010-09-05")
    reports = [report(n, day, "An earthquake has hit Chile.") for n, day in enumerate(days)]
    names = named(reports, {"a": [0, 1], "b": [2, 3]}, {"Chile": "place"})
    assert names["a"] == "2010 Chile earthquake (from 2010-02-27)"
    assert names["b"] == "2010 Chile earthquake (from 2010-09-04)"
