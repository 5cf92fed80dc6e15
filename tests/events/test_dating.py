from datetime import date

from events.told import report, told

from kbuilder.events.dating import article_days, date_events

# 2010-01-12 was a Tuesday.
QUAKE = report("quake", "2010-01-13", "An earthquake struck Haiti on Tuesday.")


def dated(reports, event, wholes=None):
    corpus, hierarchy, number = told(reports, wholes)
    row = date_events(corpus, hierarchy).row(number[event], named=True)
    return {key: str(value) if isinstance(value, date) else value for key, value in row.items()}


def span(reports, event, wholes=None):
    row = dated(reports, event, wholes)
    return row["start_date"], row["end_date"]


def test_an_event_carries_its_evidence_and_its_reports_days():
    row = dated([QUAKE, report("quake", "2010-01-15", "Haiti counts its dead.")], "quake")
    assert 0.8 < row.pop("date_probability") < 1
    assert row == {
        "start_date": "2010-01-12",
        "end_date": "2010-01-12",
        "date_basis": "text",
        "date_precision": "day",
        "date_sentence": QUAKE["text"],
        "planned": False,
        "date_article": 0,
        "date_asserted": True,
        "first_report": "2010-01-13",
        "last_report": "2010-01-15",
    }


def test_without_a_date_in_the_text_the_basis_is_publication():
    row = dated(
        [report("a", day, "Haiti counts its dead.") for day in ("2010-01-13", "2010-01-14")], "a"
    )
    assert (row["start_date"], row["end_date"]) == ("2010-01-13", "2010-01-13")
    assert (row["date_basis"], row["date_sentence"]) == ("publication", None)
    assert (row["date_asserted"], row["date_article"]) == (False, None)


def test_a_day_in_the_background_is_not_asserted():
    text = "The port has reopened. Prices are rising. It follows a strike that ended on Monday."
    row = dated([report("a", "2010-01-14", text, title="Port reopens")], "a")
    assert not (row["date_asserted"] and row["date_precision"] == "day")


def test_an_anniversary_is_not_the_day_of_what_it_recalls():
    reports = [
        report("a", "2020-06-09", "Thirty years ago today, a dam burst above Lorn."),
        report("a", "2020-06-09", "Tuesday marks the 30th anniversary of the flood in Lorn."),
    ]
    row = dated(reports, "a")
    assert row["start_date"] == "1990-06-09" or row["date_basis"] == "publication"


def test_a_story_starts_with_its_core_event_and_not_with_a_stray():
    stray = report("drill", "2010-01-03", "Haiti reviewed its plans for an earthquake on Sunday.")
    quake = [
        report("quake", "2010-01-13", f"An earthquake killed {n} people in Haiti on Tuesday.",
               title=f"Earthquake kills {n} in Haiti")
        for n in (200, 500, 900, 2000)
    ]  # fmt: skip
    later = [
        report(day, day, f"{news} after the earthquake that struck Haiti on January 12.",
               title=f"{news} after Haiti earthquake")
        for day, news in (("2010-01-16", "Aid arrives"), ("2010-01-19", "Schools close"),
                          ("2010-01-25", "Donors meet"))
    ]  # fmt: skip
    reports = [stray, *quake, *later]
    row = dated(reports, "story", {"story": list(dict.fromkeys(one["event"] for one in reports))})
    assert (row["start_date"], row["date_precision"]) == ("2010-01-12", "day")
    assert row["date_asserted"]
    assert reports[row["date_article"]]["event"] == "quake"


def test_a_story_met_in_its_middle_asserts_no_day():
    news = {
        "2010-03-09": "The trial of the ferry's captain continued on Monday, in its fifth month.",
        "2010-04-14": "A court on Tuesday heard more of the ferry that sank in 2007.",
    }
    reports = [report(day, day, text, title="Ferry trial continues") for day, text in news.items()]
    row = dated(reports, "story", {"story": list(news)})
    assert not (row["date_asserted"] and row["date_precision"] == "day")


def test_late_reports_neither_move_nor_stretch_an_event():
    late = [report("quake", "2011-01-13", f"{n} mourners met on Wednesday.") for n in range(20)]
    late.append(report("quake", "2010-01-14", "Aid arrived in Haiti on Thursday."))
    assert span([QUAKE, *late], "quake") == ("2010-01-12", "2010-01-12")


def test_a_later_report_can_supply_the_day():
    reports = [
        report("quake", "2010-01-13", "An earthquake has struck Haiti."),
        report("quake", "2010-01-14", "The earthquake struck on Tuesday."),
    ]
    assert span(reports, "quake") == ("2010-01-12", "2010-01-12")


def test_a_copy_does_not_vote():
    copies = [report("quake", "2010-01-20", QUAKE["text"], copy_of=0)] * 30
    row = dated([QUAKE, *copies], "quake")
    assert (row["start_date"], row["last_report"]) == ("2010-01-12", "2010-01-20")


def test_an_event_lasts_while_fresh_things_happen():
    days = {"11": "Monday", "12": "Tuesday", "13": "Wednesday"}
    reports = [report("a", f"2010-01-{n}", f"Crowds marched on {day}.") for n, day in days.items()]
    assert span(reports, "a") == ("2010-01-11", "2010-01-13")


def test_a_month_is_not_passed_off_as_a_day():
    row = dated([report("a", "2010-03-05", "The bank closed its branches in January.")], "a")
    assert (row["start_date"], row["end_date"]) == ("2010-01-01", "2010-01-31")
    assert row["date_precision"] == "month"


def test_a_plan_is_planned_until_a_report_tells_of_it():
    preview = report("vote", "2010-01-05", "Chile will vote on January 17.")
    row = dated([preview], "vote")
    assert (row["start_date"], row["planned"]) == ("2010-01-17", True)
    row = dated([preview, report("vote", "2010-01-18", "Chile voted on Sunday.")], "vote")
    assert (row["start_date"], row["planned"]) == ("2010-01-17", False)


def test_a_postponed_plan_takes_its_latest_date():
    reports = [
        report("vote", "2010-01-05", "Chile will vote on January 17."),
        report("vote", "2010-01-10", "Chile will now vote on February 7."),
    ]
    assert span(reports, "vote") == ("2010-02-07", "2010-02-07")


def test_a_super_event_spans_the_parts_that_happened():
    reports = [
        QUAKE,
        report("shock", "2010-01-21", "An aftershock hit Haiti on Wednesday."),
        report("donors", "2010-01-25", "Donors will meet on March 31."),
    ]
    wholes = {"inner": ["quake", "shock"], "story": ["inner", "donors"]}
    row = dated(reports, "story", wholes)
    assert (row["start_date"], row["end_date"]) == ("2010-01-12", "2010-01-20")
    assert (row["date_sentence"], row["planned"]) == (QUAKE["text"], False)
    assert row["last_report"] == "2010-01-25"


def test_a_far_preview_or_a_late_echo_does_not_stretch_its_story():
    days = ["2009-06-01", "2010-01-13", "2010-01-20", "2010-03-01", "2010-05-01", "2013-05-12"]
    reports = [report(day, day, "Haiti counts its dead.") for day in days]
    row = dated(reports, "story", {"story": days})
    assert (row["start_date"], row["end_date"]) == ("2010-01-13", "2010-05-01")
    assert (row["first_report"], row["last_report"]) == ("2009-06-01", "2013-05-12")
    # Of two parts, neither is a mere echo.
    assert span(reports[-2:], "story", {"story": days[-2:]}) == tuple(days[-2:])


def test_a_fast_story_falls_silent_sooner_than_a_slow_one():
    def start(*days):
        reports = [report(day, day, "The coast counts its dead.") for day in ("2005-06-28", *days)]
        return span(reports, "story", {"story": ["2005-06-28", *days]})[0]

    assert start(*(f"2005-08-{day}" for day in range(26, 32))) == "2005-08-26"
    assert start("2005-08-26", *(f"2006-0{month}-01" for month in "12345"), "2005-11-01") == (
        "2005-06-28"
    )


def test_one_part_with_many_reports_is_no_stray():
    crash = [report("crash", "2010-01-12", f"A ferry sank today, says {n}.") for n in range(6)]
    days = [f"2010-09-0{day}" for day in range(1, 8)]
    trial = [report(day, day, "The captain is on trial.") for day in days]
    assert span(crash + trial, "story", {"story": ["crash", *days]}) == ("2010-01-12", days[-1])


def test_a_part_that_recalls_an_old_day_does_not_take_it():
    reports = [
        QUAKE,
        report("toll", "2010-02-10", "The earthquake killed thousands on January 12."),
        report("history", "2010-01-20", "An earthquake levelled the north on May 7, 1842."),
    ]
    wholes = {"story": ["quake", "toll", "history"]}
    assert span(reports, "toll", wholes) == ("2010-02-10", "2010-02-10")
    assert span(reports, "story", wholes) == ("2010-01-12", "2010-02-10")


def test_article_days_fall_back_to_publication():
    others = ["Haiti counts its dead.", "Donors will meet on March 31."]
    corpus, _, _ = told([QUAKE, *(report("a", "2010-01-14", text) for text in others)])
    assert (corpus.days - article_days(corpus)).tolist() == [1, 0, 0]
