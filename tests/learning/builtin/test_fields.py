import pytest

from apps.learning.proposals import FieldSpec, Forget, SetField
from tests.learning.builtin.threads import proposed

FIELDS = (
    FieldSpec("first_name", "text"),
    FieldSpec("city", "text", "Where the user lives"),
    FieldSpec("company", "text"),
    FieldSpec("plan", "choice", choices=("Free", "Pro", "Enterprise")),
    FieldSpec("team_size", "number"),
    FieldSpec("vegetarian", "boolean"),
    FieldSpec("birthday", "date"),
    FieldSpec("allergies", "list", current=["kiwi"]),
)


def values(*turns):
    return {it.name: it.value for it in proposed(*turns, fields=FIELDS) if isinstance(it, SetField)}


@pytest.mark.parametrize(
    ("message", "filled"),
    [
        ("my name is Ada Okoye", {"first_name": "Ada"}),
        ("I work at Voltlab and live in Graz", {"company": "Voltlab", "city": "Graz"}),
        ("we're on the pro plan", {"plan": "Pro"}),
        ("our team size is 12", {"team_size": 12}),
        ("I'm vegetarian", {"vegetarian": True}),
        ("I'm not vegetarian", {"vegetarian": False}),
        ("my birthday is 4 March 1990", {"birthday": "1990-03-04"}),
        ("im allergic to nuts and sesame", {"allergies": ["kiwi", "nuts", "sesame"]}),
        ("my sister is vegetarian", {}),
        ("my brother lives in Graz", {}),
        ("is the pro plan worth it?", {}),
        ("I prefer free range eggs", {}),
        ("I like vegetarian food", {}),
    ],
)
def test_a_field_is_filled_only_by_a_fact_about_the_user(message, filled):
    assert values(message) == filled


def test_a_short_answer_fills_the_field_that_was_asked_about():
    assert values("hello", "What is your team size?", "about 30") == {"team_size": 30}


def test_forgetting_names_the_field():
    (erasure,) = proposed(
        "forget where I live", fields=(FieldSpec("city", "text", current="Graz"),)
    )
    assert isinstance(erasure, Forget)
    assert erasure.field_names == ("city",)
