from datetime import timedelta

import pytest
from django.utils import timezone

from apps.core.errors import Problem
from apps.schemas.services import Origin, learn_value
from apps.workspaces.services import ensure_subject


@pytest.fixture
def learn(system, ada, schema):
    def apply(name, value, days_ago=0):
        said_at = timezone.now() - timedelta(days=days_ago)
        origin = Origin(said_at=said_at, quote=f"it is {value} ({days_ago})")
        return learn_value(system, ensure_subject(system, ada), name, value, origin).outcome

    return apply


def test_what_was_said_later_wins_and_a_second_run_adds_nothing(learn, read, history):
    for _ in range(2):
        learn("seats", 6, days_ago=1)
        assert learn("seats", 1, days_ago=30) == "outdated"
    assert read()["values"] == {"seats": 6}
    assert [step["event"] for step in history()] == ["set", "outdated"]
    assert learn("seats", "7") == "set"
    assert history()[-1]["quote"] == "it is 7 (0)"


def test_a_repeat_confirms_and_counts_as_said_then(learn, read):
    learn("name", "Ada", days_ago=30)
    assert learn("name", "ada", days_ago=1) == "confirmed"
    assert learn("name", "Augusta", days_ago=10) == "outdated"
    assert read()["values"] == {"name": "Ada"}


def test_a_value_set_by_hand_is_not_overwritten(api, learn, write, read):
    api.patch("/agents/helper/profile", user="ada", values={"plan": "Pro"}, by_user=True)
    write(plan="Pro")
    assert learn("plan", "pro") == "confirmed"
    assert learn("plan", "Free") == "contradicted"
    assert read()["values"] == {"plan": "Pro"}


def test_older_words_do_not_refill_a_cleared_field(learn, write, read):
    write(name="Ada")
    write(name=None)
    assert learn("name", "Ada", days_ago=1) == "outdated"
    assert read()["values"] == {}
    assert learn("name", "Ada") == "set"


def test_a_list_gains_items_in_whatever_order_they_arrive(learn, read):
    learn("pets", ["Rex"])
    learn("pets", ["Tom", "rex"], days_ago=5)
    assert read()["values"] == {"pets": ["Rex", "Tom"]}


@pytest.mark.parametrize("value", ["", " ", None, [], "my password is hunter2!x"])
def test_learning_neither_clears_a_field_nor_stores_a_secret(learn, read, value):
    learn("pets", ["Rex"], days_ago=1)
    with pytest.raises(Problem):
        learn("pets", value)
    assert read()["values"] == {"pets": ["Rex"]}
