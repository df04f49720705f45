from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.language import dates

WEDNESDAY = datetime(2023, 5, 24, 15, tzinfo=UTC)
RELATIVE = {
    "2023-05-23": "Started yesterday; Vegan since last Tuesday; Missed yesterday's call; "
    "Ich bin gestern umgezogen; Ayer me mudé; 我昨天搬家了; 昨日引っ越しました; 어제 이사했어요; "
    "J'ai déménagé hier; Ontem mudei; Ieri ho traslocato; Вчера переехал; Dün taşındım; "
    "wczoraj; gisteren verhuisd; flyttade igår; وصلت أمس; הגעתי אתמול; ย้ายบ้านเมื่อวาน; hôm qua",
    "2023-05-21": "ran the Leeds half in 1:52 on Sunday; On Sunday I flew home; el domingo pasado; "
    "Ich bin am Sonntag gelaufen; dimanche dernier; domenica scorsa; в воскресенье я бежал; "
    "corrí el domingo; 上周日; 先週の日曜日; geçen pazar; three days ago; 三天前; 3일 전에",
    "2023-05-26": "Flies the day after tomorrow; I am moving on Friday; pasado mañana; "
    "übermorgen; got hired, starting Friday; nächsten Freitag; in two days; 后天; "
    "two days from today",
    "2023-05-03": "3 weeks ago; vor drei Wochen; hace tres semanas; il y a trois semaines; "
    "три недели назад; trzy tygodnie temu; üç hafta önce; 3週間前; há 3 semanas",
    "2023-06-14": "Lease ends in three weeks; dans 3 semaines; через три недели",
    "2023-06-02": "next week on Friday; 下周五",
    "March 2023": "moved last March; letzten März; two months ago; en marzo pasado",
    "March 2024": "Marries next March",
    "May 2022": "Graduated last May",
    "2021": "Moved two years ago; vor zwei Jahren; 5 - 3 = 2 years ago",
    "2022": "last year; l'année dernière; 去年; в прошлом году; el ano pasado",
    "the week of 2023-05-15": "Moved last week.; letzte Woche; la semana pasada; 지난주에",
    "the weekend of 2023-05-20": "last weekend; we hiked this weekend; letztes Wochenende",
}


@pytest.mark.parametrize(("meant", "texts"), RELATIVE.items())
def test_a_relative_date_counts_from_when_it_was_said(meant, texts):
    found = {text: dates.relative_dates(text, WEDNESDAY) for text in texts.split("; ")}
    assert {text: days for text, days in found.items() if days != [meant]} == {}


def test_yesterday_is_the_senders():
    said_at = datetime.fromisoformat("2026-03-10T00:30:00+02:00")
    assert dates.relative_dates("I flew home yesterday", said_at) == ["2026-03-09"]


@pytest.mark.parametrize(
    "text",
    [
        "I built it in three weeks, and I can read a book in two days",
        "I swim on Mondays and I always rest on Sunday",
        "the last week of the course",
        "This may help, but the top 3 may differ",
        "I sat in the sun for a second, then we march 5 miles",
        "ran it in 1:52 with Python 3.12 and version 1.2.3",
        "has lived there for two years, 3 out of 5 times",
        "see example.com/today, 999 decades ago",
        "April may come on 2023-02-31",
        "explain it in 2000 words",
        "I live in Maine and got a letter from Jan",
        "Guten Morgen, ich wohne hier",
        "corro por la mañana",
        "我以前天天跑步",
        "due 01/02/2024",
        "we fly a week from tomorrow",
        "on leave for two weeks from now",
    ],
)
def test_ordinary_words_are_no_date(text):
    assert dates.first_date(text, WEDNESDAY) is None


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("moved yesterday, lease from 2020-01-05", "2023-05-23"),
        ("born 3rd of March 1990", "1990-03-03"),
        ("I moved in November", "2022-11-01"),
        ("the wedding is on February 3", "2024-02-03"),
        ("it was on Friday, 12 May", "2023-05-12"),
        ("I'm really excited about the launch on October 15", "2023-10-15"),
        ("I've got an exam on October 15", "2023-10-15"),
        ("I booked the ferry for October 15", "2023-10-15"),
        ("I have a call scheduled on October 15", "2023-10-15"),
        ("they said the results come on June 15", "2023-06-15"),
        ("my deadline is May 20", "2023-05-20"),
        ("I broke my arm on October 15", "2022-10-15"),
        ("here since 2019", "2019-01-01"),
        ("geboren am 3. März 1990", "1990-03-03"),
        ("nací el 3 de marzo de 1990", "1990-03-03"),
        ("le 1er août 2021", "2021-08-01"),
        ("родился 3 марта 1990 года", "1990-03-03"),
        ("переехал в марте", "2023-03-01"),
        ("我是1990年3月3日出生的", "1990-03-03"),
        ("1990년 3월 3일에", "1990-03-03"),
        ("am 24.12.2021", "2021-12-24"),
    ],
)
def test_first_date(text, day):
    assert dates.first_date(text, WEDNESDAY) == date.fromisoformat(day)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("on 3 march, 2023", "2023-03-03", "2023-03-03"),
        ("march 3rd", "2023-03-03", "2023-03-03"),
        ("in december", "2022-12-01", "2022-12-31"),
        ("i will fly on october 15", "2023-10-15", "2023-10-15"),
        ("where did i fly on october 15", "2022-10-15", "2022-10-15"),
        ("12/25/2022", "2022-12-25", "2022-12-25"),
        ("summer 2022", "2022-06-01", "2022-08-31"),
        ("in the past week", "2023-05-15", "2023-05-21"),
        ("a few weeks ago", "2023-04-30", "2023-05-06"),
        ("next month", "2023-06-01", "2023-06-30"),
        ("was habe ich im märz gemacht?", "2023-03-01", "2023-03-31"),
    ],
)
def test_periods(text, first, last):
    expected = tuple(date.fromisoformat(day).toordinal() for day in (first, last))
    assert dates.period_in(text, WEDNESDAY.date())[0] == expected


PIECES = "29 |feb |0 |999 |years ago |next |week |in |on |sunday |昨天|年|13月|İ|²|٣|2020|-|."


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split("|"))).map("".join), st.datetimes())
def test_any_text_at_any_time_gives_a_period_in_order_or_none(text, at):
    dates.stated_day(text, at)
    period, _ = dates.period_in(text, at.date())
    assert period is None or 0 < period.first <= period.last <= date.max.toordinal()
