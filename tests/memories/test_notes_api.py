from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from apps.memories.models import Note

NOTES = "/agents/helper/notes"

pytestmark = pytest.mark.usefixtures("agent")


def write(api, text="Has a Pixel 8.", **fields):
    return api.post(NOTES, **{"user": "ada", "text": text, **fields})


def texts(api, **query):
    return [note["text"] for note in api.get(NOTES, **{"user": "ada", **query}).json()["results"]]


def test_the_same_text_confirms_and_adds_no_row(api):
    first, again = write(api), write(api, "has a  pixel 8")

    assert (first.status_code, again.status_code) == (201, 200)
    assert again.json()["id"] == first.json()["id"]
    assert again.json()["confirmations"] == 1
    assert texts(api) == ["Has a Pixel 8."]


def test_the_same_key_updates_and_keeps_the_earlier_wording(api):
    write(api, key="phone")
    note = write(api, "Has a Fairphone 5.", key="phone").json()

    assert [step["text"] for step in note["history"]] == ["Has a Pixel 8.", "Has a Fairphone 5."]
    assert texts(api) == ["Has a Fairphone 5."]


def test_two_keys_may_hold_the_same_text(api):
    write(api, "yes", key="newsletter")
    write(api, "yes", key="surveys")

    assert texts(api) == ["yes", "yes"]


def test_retiring_can_be_undone(api):
    path = f"{NOTES}/{write(api).json()['id']}"

    assert api.post(f"{path}/retire").json()["status"] == "retired"
    assert (texts(api), texts(api, status="retired")) == ([], ["Has a Pixel 8."])
    assert api.post(f"{path}/reactivate").json()["status"] == "active"


def test_an_edit_may_not_duplicate_another_note(api):
    write(api)
    other = write(api, "Lives in Oslo.").json()["id"]

    assert api.patch(f"{NOTES}/{other}", text="Has a Pixel 8.").status_code == 409


@pytest.mark.parametrize("name", ["user", "user_id", "subject_id"])
def test_metadata_cannot_change_whose_note_it_is(api, name):
    note = write(api).json()["id"]

    assert api.patch(f"{NOTES}/{note}", metadata={name: "bo"}).json()["metadata"] == {name: "bo"}
    assert (texts(api), texts(api, user="bo")) == (["Has a Pixel 8."], [])


def test_naming_another_user_does_not_move_a_note(api):
    note = write(api).json()["id"]

    assert api.patch(f"{NOTES}/{note}", user="bo", text="Moved.").status_code == 404


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "My card is 4111 1111 1111 1111"},
        {"metadata": {"card": "4111 1111 1111 1111"}},
    ],
)
def test_a_secret_is_refused_with_the_reason(api, fields):
    response = write(api, **fields)

    assert (response.status_code, response.json()["code"]) == (422, "secret")
    assert not Note.objects.exists()


def test_a_note_over_the_limit_is_refused(api):
    response = write(api, "é" * 8193)

    assert response.status_code == 413
    assert "16 KiB" in response.json()["detail"]


def test_nothing_is_added_while_paused_or_off(api):
    api.post("/agents/helper/pause", user="ada")
    assert write(api).json()["code"] == "paused"

    api.post("/agents/helper/resume", user="ada")
    api.patch("/workspace", memory_enabled=False)
    assert write(api).json()["code"] == "memory_off"

    api.patch("/workspace", memory_enabled=True)
    assert write(api).status_code == 201


def test_the_refusal_names_the_switch_that_is_off(api):
    api.patch("/agents/helper", memory_enabled=False)
    assert "this agent" in write(api).json()["detail"]

    api.patch("/agents/helper", memory_enabled=True)
    api.patch("/workspace", memory_enabled=False)
    assert "workspace" in write(api).json()["detail"]


def test_an_expired_note_is_listed_only_when_asked_for(api):
    write(api)

    with time_machine.travel(timezone.now() + timedelta(days=91)):
        assert (texts(api), texts(api, expired="true")) == ([], ["Has a Pixel 8."])


def test_paging_reaches_every_note_once(api):
    for number in range(5):
        write(api, f"Note {number}")

    seen, cursor = [], {}
    while cursor is not None:
        page = api.get(NOTES, user="ada", limit=2, **cursor).json()
        seen += [note["text"] for note in page["results"]]
        cursor = page["next_cursor"] and {"cursor": page["next_cursor"]}

    assert seen == [f"Note {number}" for number in (4, 3, 2, 1, 0)]


def test_only_an_admin_promotes_a_note_and_every_agent_key_reads_it(api, key_api):
    path = f"{NOTES}/{write(api, 'ARR means annual recurring revenue.').json()['id']}/promote"

    assert key_api().post(path).status_code == 403
    assert api.post(path).status_code == 201
    statements = key_api(read_only=True).get("/project-context").json()["results"]
    assert [each["text"] for each in statements] == ["ARR means annual recurring revenue."]
