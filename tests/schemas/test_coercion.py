import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.core.errors import Invalid
from apps.schemas.coercion import coerce
from apps.schemas.fields import Field

TEXT, NUMBER, BOOLEAN, DATE, LIST = (
    Field("f", kind) for kind in ("text", "number", "boolean", "date", "list")
)
CHOICE = Field("f", "choice", choices=["Free", "Pro"])
ORDER = Field("f", "text", pattern=r"^A-\d+$", max_length=6)
SEATS = Field("f", "number", minimum=0, maximum=10, integer=True)


@pytest.mark.parametrize(
    ("field", "value", "stored"),
    [
        (BOOLEAN, " Yes", True),
        (BOOLEAN, "no", False),
        (BOOLEAN, 0, False),
        (NUMBER, "12", 12),
        (NUMBER, "-1,200.50", -1200.5),
        (NUMBER, 3.0, 3),
        (SEATS, "0", 0),
        (DATE, "3 March 2027", "2027-03-03"),
        (DATE, "Sept 4th, 2027", "2027-09-04"),
        (DATE, "Friday, the 5th of March 2027", "2027-03-05"),
        (DATE, "2027/3/9", "2027-03-09"),
        (DATE, "2027-03-09T23:00:00-08:00", "2027-03-09"),
        (DATE, "13/02/2024", "2024-02-13"),
        (DATE, "02/13/2024", "2024-02-13"),
        (DATE, "02.02.2024", "2024-02-02"),
        (CHOICE, "pro ", "Pro"),
        (LIST, "Rex", ["Rex"]),
        (LIST, ["Rex", " rex", "Tom"], ["Rex", "Tom"]),
        (TEXT, 90210, "90210"),
        (ORDER, "A-12", "A-12"),
    ],
)
def test_plain_meanings_are_accepted(field, value, stored):
    result = coerce(field, value)
    assert (result, type(result)) == (stored, type(stored))


@pytest.mark.parametrize(
    ("field", "value", "told"),
    [
        (BOOLEAN, "maybe", "true or false"),
        (BOOLEAN, 2, "true or false"),
        *((NUMBER, v, "a number") for v in ("a dozen", "1,5", "0,500", "nan", True, 10**400, [1])),
        *((SEATS, v, "a whole number from 0 to 10") for v in (-1, 11, 1.5)),
        (DATE, "01/02/2024", "either way round"),
        *((DATE, v, "a date") for v in ("30 February 2027", "March 2027", "3 March", "soon", 2027)),
        (Field("f", "date", minimum="2020-01-01"), "2019-12-31", "2020-01-01"),
        (CHOICE, "Gold", "one of 'Free', 'Pro'"),
        (LIST, [["nested"]], "a list"),
        (Field("f", "list", max_items=1), ["a", "b"], "up to 1"),
        (Field("f", "list", choices=["a"]), ["b"], "each one of 'a'"),
        (TEXT, {"a": 1}, "text"),
        (TEXT, True, "text"),
        (ORDER, "B-1", "matching"),
        (ORDER, "A-123456", "at most 6"),
        (Field("f", "text", pattern="^(a+)+$"), "a" * 9000 + "b", "matching"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_the_field_and_what_it_takes(field, value, told):
    with pytest.raises(Invalid) as refusal:
        coerce(field, value)
    assert refusal.value.detail.startswith("'f' takes ")
    assert told in refusal.value.detail


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from([TEXT, NUMBER, BOOLEAN, DATE, LIST, CHOICE, ORDER]),
    st.recursive(
        st.booleans() | st.integers() | st.floats() | st.text() | st.text("0123456789-/., "),
        st.lists,
        max_leaves=3,
    ),
)
def test_any_value_is_refused_or_stored_in_a_form_that_is_accepted_again(field, value):
    try:
        stored = coerce(field, value)
    except Invalid:
        return
    assert coerce(field, stored) == stored
