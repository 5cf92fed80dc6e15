import polars as pl
import pytest
from events.told import report, told

from kbuilder.events.naming.namer import name_events
from kbuilder.events.naming.reading import Reader
from kbuilder.events.naming.titles import name_from_lead
from kbuilder.events.openings import keep_openings
from kbuilder.text.outlets import clean_headline, shared_endings

HEADLINE = "Ferry sinks off the coast"
QUAKE = ("A deadly earthquake has hit Peru", "Aid reaches Peru after the quake")
PARTICIPANTS = {
    "event": pl.Int64,
    "entity": pl.Int64,
    "role": pl.String,
    "probability": pl.Float64,
    "asserted": pl.Boolean,
}


def named(reports, wholes=None, kinds=None, kind="event", doubtful=()):
    """Names by event. Every entity takes part in every event, in the order of `kinds`."""
    corpus, hierarchy, number = told(reports, wholes, kinds)
    rows = [
        {
            "event": event,
            "entity": corpus.entities["name"].index_of(name),
            "role": "place" if own == "place" else "actor",
            "probability": 0.3 if name in doubtful else 0.9,
            "asserted": name not in doubtful,
        }
        for event in number.values()
        for name, own in (kinds or {}).items()
    ]
    participants = pl.DataFrame(rows, PARTICIPANTS)
    types = pl.DataFrame(
        {"event": list(number.values()), "name": kind, "asserted": kind != "event"}
    )
    texts = [
        f"{reports[int(n)]['title']}\n{reports[int(n)]['text']}" for n in corpus.articles["id"]
    ]
    texts = pl.DataFrame({"article": range(len(texts)), "text": texts})
    starts = [
        corpus.articles["published"][int(hierarchy.articles_of(n)[0])] for n in number.values()
    ]
    dates = pl.DataFrame({"start_date": starts, "date_asserted": True})
    reader = Reader(corpus, hierarchy, keep_openings([texts]))
    names = name_events(corpus, hierarchy, dates, types, participants, reader)
    return dict(zip(number, names, strict=True))


def story(*leads, days_apart=1, kind="event", doubtful=(), **kinds):
    """The name of a story of 2010 with an event for each lead, which is its headline too."""
    days = pl.date_range(pl.date(2010, 1, 12), pl.date(2010, 12, 31), f"{days_apart}d", eager=True)
    reports = [report(n, str(days[n]), f"{lead}.", lead) for n, lead in enumerate(leads)]
    kinds = {name.replace("_", " "): own for name, own in kinds.items()}
    return named(reports, {"story": range(len(leads))}, kinds, kind, doubtful)["story"]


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
    assert story(*QUAKE, kind="earthquake", Peru="place") == "2010 Peru earthquake"


def test_a_place_that_is_not_asserted_is_not_in_a_made_name():
    name = story(*QUAKE, kind="earthquake", doubtful=["Peru"], Peru="place")
    assert name.removesuffix(" (January 2010)") in QUAKE


@pytest.mark.parametrize(
    ("phrase", "kind", "name"),
    [
        ("Hurricane Odile", "hurricane", "Hurricane Odile"),
        ("the Tour de France", "bicycle race", "2010 Tour de France"),
        ("the 2012 French election", "election", "2012 French election"),
        ("Andes Airways Flight 370", "plane crash", "Andes Airways Flight 370"),
        ("STS-140", "spaceflight", "STS-140"),
    ],
)
def test_a_story_takes_the_name_that_its_reports_use(phrase, kind, name):
    leads = (f"{start} {phrase}" for start in ("There is news of", "Many talk about", "More on"))
    assert story(*leads, kind=kind) == name


def test_repeated_incidents_take_a_plural():
    leads = [f"A bombing has killed {n} in Iraq" for n in range(4)]
    assert story(*leads, days_apart=20, kind="bombing", Iraq="place") == "2010 Iraq bombings"
    leads[1:] = [f"Police in Iraq hold {n} over the bombing" for n in range(3)]
    assert story(*leads, days_apart=3, kind="bombing", Iraq="place") == "2010 Iraq bombing"


@pytest.mark.parametrize("phrase", ["war crimes", "a bomb threat", "fears of a coup"])
def test_what_did_not_happen_names_nothing(phrase):
    leads = [f"Peru hears {n} times about {phrase}" for n in range(6)]
    assert story(*leads, Peru="place").startswith("Peru hears")


def test_a_fate_takes_whom_it_befell():
    leads = ("The poet Bo Park dies at 90", "Ann Lee mourns the death of Bo Park")
    assert story(*leads, kind="death", Bo_Park="person", Ann_Lee="person") == "Death of Bo Park"


def test_a_participant_that_is_not_asserted_is_not_in_a_made_name():
    leads = ("The poet Bo Park dies at 90", "Many mourn the death of Bo Park")
    name = story(*leads, kind="death", doubtful=["Bo Park"], Bo_Park="person")
    assert name.removesuffix(" (January 2010)") in leads


def test_a_name_may_say_what_the_headlines_share(monkeypatch):
    offered = []

    def recording(candidates, *_):
        offered.extend(one.name for one in candidates.items)
        return []

    monkeypatch.setattr("kbuilder.events.naming.namer._good_candidates", recording)
    leads = (
        "A dispute starts over a bonus at Norbank",
        "Norbank is firm on the bonus in a dispute",
        "Unions are in dispute with Norbank about its bonus",
    )
    story(*leads, kind="dispute", Norbank="organisation")
    assert any(name.endswith("Norbank bonus dispute") for name in offered)


def test_the_accused_is_not_taken_for_the_victim():
    leads = ("Bo Park is charged with murder", "Bo Park denies the murder of a neighbour")
    assert "Murder of" not in story(*leads, kind="murder", Bo_Park="person")


def test_a_story_without_a_noun_takes_its_most_typical_headline():
    leads = (
        "Harbour dredging starts",
        "Harbour dredging angers oyster farmers",
        "Oyster farmers despair",
    )
    assert story(*leads) == "Harbour dredging angers oyster farmers (January 2010)"


def test_no_story_shares_its_name():
    days = [f"2010-{month:02}-{day}" for month in (2, 9) for day in (26, 27)]
    reports = [report(n, day, f"{QUAKE[0]}.", QUAKE[0]) for n, day in enumerate(days)]
    wholes = {"a": [0, 1], "b": [2, 3], "both": ["a", "b"]}
    names = named(reports, wholes, {"Peru": "place"}, "earthquake")
    assert len({names[whole] for whole in wholes} | {names[0]}) == 4


def test_an_event_takes_a_proper_name_that_its_reports_share_unless_its_story_has_it():
    def told_of(event, day, title):
        return report(event, day, f"Winds from Hurricane Odile are felt. {title}.", title)

    reports = [told_of("a", "2010-09-01", f"Hurricane Odile {one}") for one in ("nears", "looms")]
    assert named(reports, kind="hurricane") == {"a": "Hurricane Odile"}
    reports.append(told_of("b", "2010-09-03", "Hurricane Odile fades"))
    names = named(reports, {"story": ["a", "b"]}, kind="hurricane")
    assert names["story"] == "Hurricane Odile"
    assert names["a"] in ("Hurricane Odile nears", "Hurricane Odile looms")
