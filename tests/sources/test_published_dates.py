import time
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sources.news import read

from kbuilder.errors import KBuilderError
from kbuilder.sources.dates import DateColumn


def days(*values, **options):
    column = DateColumn(**options)
    readings = [column.read(value) for value in values]
    return [str(both[column.decide("news.csv")].day) for both in readings]


@pytest.fixture(params=["Pacific/Kiritimati", "America/Los_Angeles"])
def machine_zone(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


def test_the_day_is_the_publishers_whatever_the_form_and_the_machine(machine_zone):
    forms = [
        "2010-01-12",
        "2010-01-12T23:30:00-05:00",
        "2010-01-12T00:30:00+09:00",
        "2010-01-12 23:59:59.5Z",
        "2010-01-12T23:30:00-05:00[America/New_York]",
        "2010/1/12",
        "Tue, 12 Jan 2010 23:30:00 -0800",
        "Tue, 12 Jan 10 23:30:00 PST",
        "Tue Jan 12 2010 00:30:00 GMT+0100 (Central European Time)",
        "January 12th, 2010",
        "Published: Jan. 12, 2010 at 9:05 p.m. ET",
        "12-Jan-10",
        "12. Januar 2010",
        "Ter, 12 Jan 2010 23:42:40 -0300",
        "2010年1月12日",
        "2010 年 1 月 12 日",
        "2010년 1월 12일",
        "January 12, 2010 Tuesday, Late Edition - Final",
        "January 12, 2010, Tuesday,, FINAL EDITION",
        "January 12, 2010 Tuesday 11:30 PM GMT Correction Appended January 14, 2010",
        "January 12, 2010 Tuesday Edition 1; 3 Star",
        "12. Januar 2010 Dienstag 9:50 PM GMT+1",
        "mardi 12 janvier 2010, Edition de Paris",
        "12 januari 2010 dinsdag",
        "12 de enero de 2010 martes",
        "2010-01-12 Tuesday, Late Edition",
        20100112,
        "20100112233000",
        "20100112T233000Z",
        40190,
        "40190.99",
        1263339000,
        1263339000.5,
        "1263254400000",
    ]
    assert dict(zip(forms, days(*forms), strict=True)) == dict.fromkeys(forms, "2010-01-12")


@pytest.mark.parametrize(
    "value",
    [None, "", "NaN", "today", "2 days ago", "12 January", "January 2010", "2010", "2010-01",
     "14:30", "Tuesday", "2010-02-30", "31/31/2010", "0001-01-01", 0, 17, "1.26E+09", "10-01-12",
     "9" * 19, "hace 2 días 2010", "1/2/3", "2010-13-01"],
)  # fmt: skip
def test_an_incomplete_date_is_never_completed(value):
    with pytest.raises(ValueError, match="date"):
        days(value)


def test_a_year_of_two_digits_is_not_in_the_future():
    found = days("22/11/63", "21-Jul-69", "May 8, 45", "13/01/10")
    assert found == ["1963-11-22", "1969-07-21", "1945-05-08", "2010-01-13"]


@pytest.mark.parametrize(
    ("reason", "values"),
    [
        ("range", ["March 3-5, 2021", "3–5 March 2021", "March 3 and 4, 2021", "Mar 3-5 21"]),
        ("range", ["Feb 27 - Mar 5, 2021", "March 3, 2021 - March 9, 2021", "3 to 5 May 2021"]),
        ("range", ["2021-03-03/2021-03-05", "13/03/2021 - 15/03/2021"]),
        ("placeholder", [0, "1970-01-01T00:00:00Z", "Wed, 31 Dec 1969 19:00:00 -0500"]),
        ("placeholder", ["1970-01-20T19:03:22Z", "30/12/1899", "0000-00-00 00:00:00"]),
        ("future", [date.today() + timedelta(400), "2150-01-01", 4_000_000_000]),
    ],
)
def test_a_value_that_is_no_day_of_publication_is_rejected_with_its_reason(reason, values):
    good = [date.today() + timedelta(40), "1970-01-20T05:00:00Z"]
    found = read([{"title": "Quake", "date": value} for value in [*values, *good]])
    assert [reason in said for _, said in found.rejected] == [True] * len(values)
    assert len(found.articles) == len(good)


def test_one_telling_value_decides_the_whole_column():
    assert days("01/02/2010", "13/02/2010") == ["2010-02-01", "2010-02-13"]
    assert days("1/2/10 9:00 PM", "2/13/10") == ["2010-01-02", "2010-02-13"]
    assert days("02.02.2010") == ["2010-02-02"]


@pytest.mark.parametrize("others", [[], ["2010-02-13"], ["13/02/2010", "02/13/2010"]])
def test_a_column_that_cannot_tell_is_refused_with_the_flag(others):
    with pytest.raises(KBuilderError, match=r"news\.csv.*01/02/2010.*--date-order day-first"):
        days("01/02/2010", *others)


def test_the_flag_settles_it_and_is_not_overruled():
    assert days("01/02/2010", "2010-03-04", order="day-first") == ["2010-02-01", "2010-03-04"]
    assert days("01/02/2010", order="month-first") == ["2010-01-02"]
    with pytest.raises(ValueError, match="month-first"):
        days("13/02/2010", order="month-first")


def test_a_named_zone_moves_only_times_in_utc():
    values = [1263346200, "2010-01-13T01:30:00Z", "2010-01-13T01:30:00+01:00", "2010-01-13"]
    assert days(*values, timezone="America/New_York") == ["2010-01-12"] * 2 + ["2010-01-13"] * 2


@given(
    st.dates(date(1970, 1, 1), date(2025, 1, 1)),
    st.sampled_from(["%d/%m/%Y", "%d.%m.%y %H:%M", "%B %d, %Y", "%d %b %Y", "%Y%m%d", "%Y.%m.%d"]),
)
def test_a_written_day_reads_back(day, form):
    assert days(day.strftime(form), order="day-first") == [str(day)]
