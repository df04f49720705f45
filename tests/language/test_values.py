from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.language.numbers import numbers_in
from apps.language.values import typed_value

AT = datetime(2023, 5, 24, tzinfo=UTC)
NUMBERS = {
    1_500_000: "1.5 million; $1.5m; 1,5 Mio. €; 1,5 млн; one million five hundred thousand; 150万",
    15_000: "15k; 15 000; 15'000; fifteen thousand; 15 mil; quince mil; 1万5千; 15 bin; 15.000 €",
    4200: "$4,200; 4200; viertausendzweihundert; quatre mille deux cents; 四千二百; ٤٢٠٠",
    1200.5: "1.200,50 €; 1,200.50; 1 200,5",
    45: "forty-five; forty five; fünfundvierzig; cuarenta y cinco; сорок пять; kırk beş; 四十五; "
    "ich bin 45; 45 years old; 45%; 마흔다섯; 45kg; 45歳",
    12: "a dozen; about 12 people; twelve of us; doce personas; dodici; 12 m; a team of 12",
    250_000: "two hundred and fifty thousand; 2,50,000; 2.5 lakh; 25만",
    30_000: "3万; 三万",
    500_000: "half a million",
    100: "a hundred; cien; 100 cent",
    2: "two; dos hijos; zwei; 两个; две",
    0: "0; zero",
    -3.5: "-3.5; minus 3,5",
    None: "10-15; ten or twelve; a few; 1:52; 1.200; 3.12.1; on; many; ; once in a while",
}


@pytest.mark.parametrize(("value", "texts"), NUMBERS.items())
def test_numbers(value, texts):
    found = {text: typed_value("number", text, AT) for text in texts.split("; ")}
    assert {text: it for text, it in found.items() if repr(it) != repr(value)} == {}


def test_every_number_of_a_text():
    assert numbers_in("I have two cats, 3 dogs and $1.5k to spend on them") == {2, 3, 1500}


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("3 March 1990", "1990-03-03"),
        ("June 5th", "2023-06-05"),
        ("Jan 9", "2024-01-09"),
        ("May 2", "2023-05-02"),
        ("next Friday", "2023-05-26"),
        ("14 de julio", "2023-07-14"),
        ("01/02/2024", None),
        ("next March", None),
        ("June 5 or June 6", None),
    ],
)
def test_dates(words, day):
    assert typed_value("date", words, AT) == day


def test_text_is_the_words():
    assert typed_value("text", "Brightside Dental", AT) == "Brightside Dental"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*"019.,-' k²٣万", "million", " and ", "half a "])).map("".join))
def test_any_words_give_a_number_or_none(words):
    assert isinstance(typed_value("number", words, AT), int | float | None)
