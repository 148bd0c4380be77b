import datetime as dt
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mempalace.errors import UsageError
from mempalace.language.dates import forms
from mempalace.language.dates.reading import find_dates, parse_day, parse_span
from mempalace.language.dates.spans import Calendar, day_span

day = dt.date.fromisoformat
WEDNESDAY = Calendar(day("2026-03-18"))

DAYS = {
    "2026-01-07": [
        *("2026-01-07", "2026/1/7", "2026.01.07", "20260107", "2026-01-07T09:30:00", "2026-Jan-07"),
        *("Jan 7", "jan. 7", "JANUARY 7TH", "January 7, 2026", "Jan 7 2026", "January the 7th"),
        *("7 January", "7th of January 2026", "the seventh of January", "January seventh", "7-Jan-26"),
        *("Wednesday, January 7", "Wed Jan 7", "January\xa07,\xa02026", "2026年1月7日", "1月7日"),
        *("the day after January 6", "two days before Jan 9", "the Wednesday after January 1"),
    ],
    "2026-01-25": ["1/25/2026", "25/1/2026", "25.01.2026", "01-25-26", "1/25", "January twenty-fifth"],
    "2026-03-18": ["today", "this morning", "Wednesday", "this Wednesday"],
    "2026-03-17": ["yesterday", "last night", "Tuesday", "last Tuesday", "a day ago", "the 17th"],
    "2026-03-16": ["the day before yesterday", "2 days ago", "two days ago"],
    "2026-03-11": ["last Wednesday"],
    "2026-03-20": ["the day after tomorrow", "next Friday"],
    "2025-12-24": ["December 24"],
    "2024-02-29": ["Feb 29"],
}
PERIODS = {
    "2026-03-09 to 2026-03-15": ["last week", "a week ago", "the week of March 11"],
    "2026-03-14 to 2026-03-15": ["last weekend"],
    "2026-03-11 to 2026-03-18": ["the past week", "the last 7 days"],
    "2026-02-01 to 2026-02-28": ["last month", "February", "Feb 2026", "2026-02", "2026年2月"],
    "2026-02-01 to 2026-02-09": ["early February"],
    "2026-02-10 to 2026-02-18": ["mid-February"],
    "2026-02-19 to 2026-02-28": ["the end of February"],
    "2026-02-01 to 2026-02-07": ["the first week of February"],
    "2026-02-22 to 2026-02-28": ["the last week of February"],
    "2026-01-08 to 2026-01-14": ["the week after January 7"],
    "2025-01-01 to 2025-12-31": ["last year", "2025"],
    "2025-10-01 to 2025-12-31": ["Q4 2025", "October to December 2025"],
    "2025-06-01 to 2025-08-31": ["last summer", "summer 2025"],
    "2026-01-05 to 2026-01-09": [
        *("Jan 5-9", "5–9 January", "January 5 through 9, 2026", "from Jan 5 to Jan 9"),
        *("between January 5 and January 9", "2026-01-05..2026-01-09", "2026-01-05 to 2026-01-09"),
    ],
    "2025-12-28 to 2026-01-03": ["December 28 to January 3, 2026", "Dec 28, 2025 to Jan 3"],
    "2026-03-04 to 2026-03-20": ["03/04/2026 to 03/20/2026"],
}
FORMS = [(phrase, meaning) for meaning, phrases in (DAYS | PERIODS).items() for phrase in phrases]


def read(text, calendar=WEDNESDAY):
    return [span.in_words for mention in find_dates(text, calendar) for span in mention.spans]


@pytest.mark.parametrize(("phrase", "meaning"), FORMS)
def test_each_form_is_read_as_an_argument_and_in_a_question(phrase, meaning):
    assert parse_span(phrase, WEDNESDAY).in_words == meaning
    assert read(f"What did Ana say on {phrase}?") == [meaning]


@pytest.mark.parametrize(
    "text",
    [
        *("We may go", "march on", "Ask April's brother", "this may help", "add 1/2 cup", "2048 tiles"),
        *("version 7.3.1", "rel-7.3.1-kestrel", "10.0.12.25", "$2026", "at 10:30", "February 30"),
        *("2026-13-01", "up 5% may be", "the second option", "on Friday evenings"),
    ],
)
def test_what_only_looks_like_a_date_is_none(text):
    assert read(text) == []


@pytest.mark.parametrize(
    ("word", "relation"),
    [("on", "on"), ("before", "before"), ("after", "after"), ("since", "since"), ("as of", "until")],
)
def test_the_word_before_a_date_gives_its_relation(word, relation):
    text = f"İstanbul rent {word} March 2"
    [mention] = find_dates(text, WEDNESDAY)
    assert (mention.relation, text[mention.start + mention.lead : mention.end]) == (relation, "March 2")


@pytest.mark.parametrize(
    ("phrase", "month_first", "day_first"),
    [
        ("03/04/2026", "2026-03-04", "2026-04-03"),
        ("04.03.2026", "2026-04-03", "2026-03-04"),
        ("03/04/2026 to 06/05/2026", "2026-03-04 to 2026-06-05", "2026-04-03 to 2026-05-06"),
    ],
)
def test_an_ambiguous_date_is_refused_unless_the_order_is_set(phrase, month_first, day_first):
    with pytest.raises(UsageError, match=f"could be {month_first} or {day_first}"):
        parse_span(phrase, WEDNESDAY)
    assert parse_span(phrase, Calendar(order="month-first")).in_words == month_first
    assert parse_span(phrase, Calendar(order="day-first")).in_words == day_first


def test_a_missing_year_comes_from_the_palace():
    filled = [day("2023-01-07"), day("2024-01-20"), day("2024-06-01")]
    calendar = Calendar(WEDNESDAY.today, filled=filled)
    assert read("on Jan 7", calendar) == ["2023-01-07"]
    assert read("on June 3", calendar) == ["2024-06-03"]
    assert read("in January", calendar) == ["2024-01-01 to 2024-01-31"]


def test_a_question_looks_back_and_a_note_ahead():
    assert read("on April 2") == ["2025-04-02"]
    assert read("on April 2", Calendar(WEDNESDAY.today, looks_ahead=True)) == ["2026-04-02"]


@pytest.mark.parametrize("text", ["soon", "2026-02-30", "March 2 or March 3", "since March 2", "last week"])
def test_what_is_not_one_day_is_refused(text):
    with pytest.raises(UsageError):
        parse_day(text)


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be changed")
@pytest.mark.parametrize(
    ("zone", "local"), [("UTC0", "2026-03-14"), ("EAST-13", "2026-03-15"), ("WEST12", "2026-03-13")]
)
def test_an_instant_falls_on_the_local_day(zone, local):
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            assert parse_day("2026-03-14T11:30:00Z") == parse_day("2026-03-14T13:30+02:00") == day(local)
            assert parse_day("2026-03-14 23:59") == parse_day("2026-03-14") == day("2026-03-14")
    finally:
        time.tzset()


@given(
    st.dates(day("1900-01-01"), day("2099-12-31")),
    st.sampled_from(["%Y-%m-%d", "%B %d, %Y", "%d %b %Y", "%A, %d %B %Y", "%Y/%m/%d", "%d/%m/%Y"]),
)
def test_any_day_is_read_back_as_written(date, style):
    assert parse_span(date.strftime(style), Calendar(order="day-first")) == day_span(date)


WORDS = [*sorted(forms.FIRST_WORDS), "0", "31", "999", "2026", "0001-01-01", "9999-12-30", "03/04", "٣"]
WORDS += ["the", "day", "of", "to", "before", "after", "between", "and", "on", "-", "mid", "İ", ":"] * 4
WORDS += [phrase for phrase, _ in FORMS]


@settings(max_examples=200)
@given(st.text() | st.lists(st.sampled_from(WORDS)).map(" ".join), st.dates(), st.booleans())
def test_no_text_makes_the_reader_fail(text, today, is_filled):
    calendar = Calendar(today, filled=[today] * is_filled)
    mentions = find_dates(text, calendar)
    assert [one.end for one in mentions] == sorted({one.end for one in mentions})
    for mention in mentions:
        assert 0 <= mention.start < mention.end <= len(text)
        assert mention.spans and all(span.days > 0 for span in mention.spans)
    try:
        assert parse_span(text, calendar).days > 0
    except UsageError as error:
        assert error.hint
