from datetime import UTC, date, datetime

import pytest

from apps.language.dates import first_date, resolve_relative_dates

WEDNESDAY = datetime(2023, 5, 24, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("Started yesterday", "Started on 2023-05-23"),
        ("Yesterday I moved", "On 2023-05-23 I moved"),
        ("Vegan since last Tuesday", "Vegan since 2023-05-23"),
        ("Moved last Wednesday", "Moved on 2023-05-17"),
        ("Flies the day after tomorrow", "Flies on 2023-05-26"),
        ("Lease ends in three weeks", "Lease ends on 2023-06-14"),
        ("Marries next March", "Marries in March 2024"),
        ("Graduated last May", "Graduated in May 2022"),
        ("Moved two years ago", "Moved in 2021"),
        ("Moved about 6 months ago", "Moved around November 2022"),
        ("Moved last week.", "Moved in the week of 2023-05-15."),
        ("Missed yesterday's call", "Missed the 2023-05-23 call"),
        ("I started on Monday", "I started on 2023-05-22"),
        ("I am moving on Friday", "I am moving on 2023-05-26"),
    ],
)
def test_a_relative_date_counts_from_when_it_was_said(text, resolved):
    assert resolve_relative_dates(text, WEDNESDAY) == resolved


@pytest.mark.parametrize(
    "text",
    [
        "I built it in three weeks",
        "I can read a book in two days",
        "I swim on Mondays",
        "the last week of the course",
        "This may help",
        "has lived there for two years",
        "see example.com/today",
        "999 decades ago",
    ],
)
def test_what_is_no_date_stays(text):
    assert resolve_relative_dates(text, WEDNESDAY) == text


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("moved yesterday, lease from 2020-01-05", date(2023, 5, 23)),
        ("born 3rd of March 1990", date(1990, 3, 3)),
        ("I moved in November", date(2022, 11, 1)),
        ("the wedding is on February 3", date(2024, 2, 3)),
        ("here since 2019", date(2019, 1, 1)),
        ("April may come on 2023-02-31", None),
    ],
)
def test_first_date(text, day):
    assert first_date(text, WEDNESDAY) == day
