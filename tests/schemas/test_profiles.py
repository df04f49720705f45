from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from apps.audit.models import Entry
from apps.core.errors import Forbidden, NotFound
from apps.schemas import selectors, services
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject
from tests.support.scan import tables_holding

PROFILE = "/agents/helper/profile"
EMPTY = {"values": {}, "stage": None, "goals": {}}


def test_values_are_typed_and_belong_to_one_user(write, read):
    answer = write(seats="12", renewal="3 March 2027", at_risk="no", plan="pro", pets="Rex").json()
    values = {
        "seats": 12,
        "renewal": "2027-03-03",
        "plan": "Pro",
        "pets": ["Rex"],
        "at_risk": False,
    }
    assert answer == read() == EMPTY | {"values": values}
    assert read("bob") == EMPTY
    assert Subject.objects.count() == 1


@pytest.mark.parametrize(
    ("bad", "status", "told"),
    [
        ({"seats": "many"}, 400, "'seats' takes a number"),
        ({"renewal": "01/02/2024"}, 400, "either way round"),
        ({"nmae": "x"}, 400, "Its fields: name, seats"),
        ({"pets": ["my password is hunter2!x"]}, 422, "secret"),
        ({"seats": 4111111111111111}, 422, "card number"),
        ({"pets": ["x" * 17000]}, 413, "16 KiB"),
        ({"pets": ["a\x00"]}, 400, "null character"),
    ],
)
def test_one_bad_value_refuses_the_whole_update(write, read, bad, status, told):
    response = write(name="Ada", **bad)
    assert response.status_code == status
    assert told in response.json()["detail"]
    assert read() == EMPTY
    assert not Subject.objects.exists()


def test_a_value_that_is_a_secret_by_its_field_name_is_refused(api, agent):
    api.put("/agents/helper/schema", fields=[{"name": "wifi_password", "type": "text"}])
    response = api.patch(PROFILE, user="ada", values={"wifi_password": "Tr0ub4dor"})
    assert response.json()["code"] == "secret"


def test_history_and_adaptations_tell_old_new_who_why_and_when(api, write, read, history):
    write(plan="Free")
    write(plan="Free")
    api.patch(PROFILE, user="ada", values={"plan": "Pro"}, reason="Upgraded")
    write(plan=None)
    steps = history(field="plan")
    assert [(step["old"], step["new"]) for step in steps] == [
        (None, "Free"),
        ("Free", "Pro"),
        ("Pro", None),
    ]
    assert (steps[1]["source"], steps[1]["reason"]) == ("key", "Upgraded")
    assert steps[1]["actor_id"]
    assert read() == EMPTY
    lines = api.get(f"{PROFILE}/adaptations", user="ada").json()["text"].splitlines()
    assert lines[1] == (
        f"{timezone.now():%Y-%m-%d}: plan changed from “Free” to “Pro”; "
        "written through the API: “Upgraded”."
    )
    assert len(lines) == 3


def test_stage_and_goals(api, schema, read):
    api.patch(PROFILE, user="ada", stage="new", goals={"sign": "in_progress"})
    api.patch(PROFILE, user="ada", stage="Trial", goals={"Book a demo": True})
    goals = {"Book a demo": "done", "Sign": "in_progress"}
    assert read() == {"values": {}, "stage": "trial", "goals": goals}
    refused = api.patch(PROFILE, user="ada", values={"name": "Ada"}, stage="won")
    assert "one of 'new', 'trial'" in refused.json()["detail"]
    api.patch(PROFILE, user="ada", stage=None, goals={"Sign": None})
    assert read() == EMPTY | {"goals": {"Book a demo": "done"}}


def test_an_end_user_edits_public_fields_and_sees_private_ones_on_asking(write, ada, system, agent):
    write(name="Ada", at_risk=True)
    herself = Caller.for_person(ada)
    edited = services.update_profile(herself, ada, values={"name": "Ada L."})
    assert edited.as_dict()["values"] == {"name": "Ada L."}
    assert {change.value.name for change in selectors.history_of(herself, ada)} == {"name"}
    assert selectors.profile_of(herself, ada, show_private=True).as_dict()["values"]["at_risk"]
    assert selectors.values(herself).get(name="name").set_by_user
    for change in ({"values": {"at_risk": False}}, {"values": {"at_risk": None}}, {"stage": "new"}):
        with pytest.raises(Forbidden):
            services.update_profile(herself, ada, **change)
    with pytest.raises(NotFound):
        selectors.profile_of(herself, access.identify(system, agent, "bob"))


def test_who_reaches_a_profile(write, key_api, outsider, member, ada):
    write(name="Ada")
    assert outsider.get(PROFILE, user="ada").json() == EMPTY
    assert key_api(read_only=True).patch(PROFILE, user="ada", values={}).status_code == 403
    assert key_api().patch(PROFILE, user="ada", values={"at_risk": True}).status_code == 200
    assert key_api().put("/agents/helper/schema", fields=[]).status_code == 403
    by_hand = key_api().patch(PROFILE, user="ada", values={"at_risk": False}, by_user=True)
    assert by_hand.status_code == 403
    with pytest.raises(NotFound):
        selectors.profile_of(Caller.for_member(member("viewer")), ada)


def test_paused_memory_is_served_and_can_be_cleared_but_not_added_to(api, write, system, ada):
    write(name="Ada", seats=3)
    api.post("/agents/helper/pause", user="ada")
    assert write(plan="Pro").json()["code"] == "paused"
    assert api.patch(PROFILE, user="ada", stage="new").json()["code"] == "paused"
    assert write(seats=None).status_code == 200
    served = selectors.servable_profile(access.find_subject(system, ada))
    assert served.as_dict()["values"] == {"name": "Ada"}


def test_with_memory_off_a_profile_is_readable_but_not_served(api, write, read):
    write(name="Ada")
    api.patch("/agents/helper", memory_enabled=False)
    assert write(plan="Pro").json()["code"] == "memory_off"
    assert selectors.servable_profile(Subject.objects.get()) is None
    assert read()["values"] == {"name": "Ada"}


def test_retention_counts_from_the_last_confirmation(api, write, read):
    api.patch(PROFILE, user="ada", values={"name": "Ada", "seats": 3}, stage="new")
    with time_machine.travel(timezone.now() + timedelta(days=60)):
        write(name="Ada")
    with time_machine.travel(timezone.now() + timedelta(days=100)):
        served = selectors.servable_profile(Subject.objects.get())
        assert read() == served.as_dict() == EMPTY | {"values": {"name": "Ada"}}
        assert read(expired="true")["values"]["seats"] == 3
        write(seats=4)
        assert "“3”" not in api.get(f"{PROFILE}/adaptations", user="ada").json()["text"]


def test_serving_a_profile_is_one_query(write, system, ada, django_assert_num_queries):
    write(name="Ada")
    subject = access.find_subject(system, ada)
    with django_assert_num_queries(1):
        assert selectors.servable_profile(subject).values[0].value == "Ada"


def test_erasing_a_field_leaves_no_copy_and_is_audited(api, write, read, system):
    body = {"user": "ada", "values": {"name": "Zebulon", "seats": 3}}
    api.send("PATCH", PROFILE, body, {"Idempotency-Key": "k"})
    write(name="Zebulon II")
    counts = services.erase_field(system, Subject.objects.get(), "name")
    assert counts == {"profile": 1, "profile_history": 2}
    assert not tables_holding("Zebulon")
    assert read()["values"] == {"seats": 3}
    assert Entry.objects.get(event="profile.forget").counts == counts
