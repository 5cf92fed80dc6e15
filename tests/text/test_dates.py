from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbuilder.text.dates.cues import CONVINCING, Cue, read_dates

THURSDAY = date(2015, 3, 12)


def decode_dates(encoded):
    cues = (Cue(*line.split("\t")) for line in encoded.split("\n") if line)
    return [
        cue._replace(
            first=date.fromisoformat(cue.first),
            last=date.fromisoformat(cue.last),
            planned=cue.planned == "1",
            weight=float(cue.weight),
        )
        for cue in cues
    ]


def main_cue(text, published=THURSDAY, title=""):
    cues = decode_dates(read_dates(title, text, published))
    return cues[0] if cues and cues[0].weight >= CONVINCING else None


@pytest.mark.parametrize(
    ("phrase", "day"),
    [
        ("on Tuesday", "2015-03-10"),
        ("late Wednesday night", "2015-03-11"),
        ("on Thursday", "2015-03-12"),
        ("last Thursday", "2015-03-05"),
        ("last night", "2015-03-11"),
        ("yesterday", "2015-03-11"),
        ("this morning", "2015-03-12"),
        ("two days ago", "2015-03-10"),
        ("twenty-one days ago", "2015-02-19"),
        ("12 days ago", "2015-02-28"),
        ("two days ago, on Tuesday", "2015-03-10"),
        ("the day before yesterday", "2015-03-10"),
        ("two days after Monday's storm", "2015-03-11"),
        ("a week ago today", "2015-03-05"),
        ("a week ago Monday", "2015-03-02"),
        ("on Tuesday of last week", "2015-03-03"),
        ("last week on Tuesday", "2015-03-03"),
        ("six months ago yesterday", "2014-09-11"),
        ("forty years ago today", "1975-03-12"),
        ("a hundred and ten years ago today", "1905-03-12"),
        ("a decade ago on Friday", "2005-03-13"),
        ("on this day in 1984", "1984-03-12"),
        ("on March 3 last year", "2014-03-03"),
        ("two years ago, on March 3", "2013-03-03"),
        ("on March 3", "2015-03-03"),
        ("on Mar. 3rd", "2015-03-03"),
        ("on 3 March", "2015-03-03"),
        ("on the 3rd of March", "2015-03-03"),
        ("on Tuesday, March 3", "2015-03-03"),
        ("on 2015-03-03", "2015-03-03"),
        ("on Dec. 30", "2014-12-30"),
        ("on New Year's Eve", "2014-12-31"),
        ("on January 12, 2010", "2010-01-12"),
    ],
)
def test_a_past_day_is_resolved_against_publication(phrase, day):
    sentence = f"A ferry sank near the port {phrase}."
    cue = main_cue(f"{sentence} Ten people were rescued.")
    assert (str(cue.first), cue.precision, cue.planned) == (day, "day", False)
    assert cue.sentence == sentence


@pytest.mark.parametrize(
    ("text", "day", "precision"),
    [
        ("Voters will go to the polls on Tuesday.", "2015-03-17", "day"),
        ("On Tuesday, voters will go to the polls.", "2015-03-17", "day"),
        ("The vote is due to take place tomorrow.", "2015-03-13", "day"),
        ("Voters will go to the polls a week from Tuesday.", "2015-03-24", "day"),
        ("Voters will go to the polls the day after tomorrow.", "2015-03-14", "day"),
        ("The probe is scheduled to launch on October 5.", "2015-10-05", "day"),
        ("The summit will be held in January.", "2016-01-01", "month"),
        ("The bridge will open next year.", "2016-01-01", "year"),
        ("The vote will be held on May 5, the minister said on Tuesday.", "2015-05-05", "day"),
    ],
)
def test_the_future_tense_makes_a_plan(text, day, precision):
    cue = main_cue(text)
    assert (str(cue.first), cue.precision, cue.planned) == (day, precision, True)


@pytest.mark.parametrize(
    "text",
    [
        "Police said Wednesday that a ferry sank on Monday.",
        "A sailor is in hospital Wednesday after a ferry sank on Monday.",
        "A ferry sank on Monday. It follows another sinking on Sunday.",
        "Updated: Wednesday, March 11, 2015 10:04 AM EST\nA ferry sank on Monday.",
        "The minister said Monday that the port will close on Friday.",
        "A court on Monday jailed the captain of a ferry that sank on January 5, 2012.",
        "The firm will pay no dividend, after agreeing on Monday to a fine.",
        "Leeds beat Sheffield Wednesday 2-0 on Monday.",
        "Mourners gathered on Monday to mark the tenth anniversary of the coup.",
        "The port closed on Monday due to a storm.",
    ],
)
def test_the_day_of_the_news_beats_other_days(text):
    cue = main_cue(text)
    assert (cue.first, cue.planned) == (date(2015, 3, 9), False)


@pytest.mark.parametrize(
    "text",
    [
        "The port has been closed since Monday.",
        "Shops cut their prices for Black Friday.",
        "The minister told the Sunday Times about the plan.",
        "A court jails the captain over the January 5 sinking.",
        "Mourners mark five years since the earthquake of January 12, 2010.",
        "In 2009, the paper ran dozens of stories on it.",
        "The state reports 900 cases, surpassing the record set in January.",
        "The organisers cancel the race scheduled for September 25.",
        "The mayor speaks at a rally in Detroit, March 2, 2015.",
        "A ferry sank on February 30.",
        "A ferry sank a few days ago.",
        "A ferry sank 1.5 days ago.",
        "A ferry sank nearly ten years ago today.",
        "Today marks the tenth anniversary of the coup.",
        "It is ten years today since the ferry sank.",
        "Rebels of the March 11 Movement seized a town.",
        "Ministers of the March 11 coalition resigned.",
        "Police closed 10 March Street after a fire.",
        "Sheffield Wednesday sacked their manager.",
        "The minister spoke to Russia Today about the plan.",
        "A memorial to the March 11 attacks was unveiled.",
        "Prices rose in May 20% faster, and 3 Marchers were held.",
    ],
)
def test_background_dates_nothing(text):
    assert main_cue(text) is None


def test_a_day_without_a_year_in_a_retrospective_is_not_of_this_year():
    text = "The mill burned down on March 12, killing forty."
    assert main_cue(text, title="Thirty years on from the mill fire") is None
    assert main_cue(text, title="Forty die in mill fire").first == THURSDAY


def test_a_plan_under_a_headline_about_something_else_only_sets_the_scene():
    text = "On May 5, voters will go to the polls."
    assert main_cue(text, title="An interview with the Green candidate") is None
    assert main_cue(text, title="Country to vote in May").planned


@pytest.mark.parametrize(
    ("phrase", "first", "last", "precision"),
    [
        ("from March 3 to 5", "2015-03-03", "2015-03-05", "day"),
        ("on 3-5 March", "2015-03-03", "2015-03-05", "day"),
        ("from December 30 to January 2", "2014-12-30", "2015-01-02", "day"),
        ("last month", "2015-02-01", "2015-02-28", "month"),
        ("in March last year", "2014-03-01", "2014-03-31", "month"),
        ("in December", "2014-12-01", "2014-12-31", "month"),
    ],
)
def test_a_period_keeps_both_ends(phrase, first, last, precision):
    cue = main_cue(f"Dockers went on strike {phrase}.")
    assert (str(cue.first), str(cue.last), cue.precision) == (first, last, precision)


WORDS = (
    "on will was last next in Monday May Feb. 29 0 31 2016 - to , . \t \n tomorrow year ago"
    " week from today the day before since hundred"
)


@given(st.lists(st.sampled_from(WORDS.split(" "))).map(" ".join) | st.text(), st.dates())
def test_any_text_on_any_day_can_be_decoded(text, published):
    for cue in decode_dates(read_dates(text, f"The ferry sank {text}", published)):
        assert cue.first <= cue.last
        assert cue.planned or cue.first <= published
