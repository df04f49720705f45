import pytest

from apps.conversations.models import Message
from apps.core.models import IdempotencyRecord
from apps.memories.models import Note

TURN = {"user": "ada", "thread": "t", "messages": [{"role": "user", "content": "hello"}]}
NOTE = {"user": "ada", "text": "Has a Pixel 8."}

pytestmark = pytest.mark.usefixtures("agent")


def post(api, path, body, key="k1"):
    return api.send("POST", f"/agents/helper/{path}", body, {"Idempotency-Key": key})


def test_a_retry_gets_the_same_answer_and_writes_once(api):
    first, again = post(api, "messages", TURN), post(api, "messages", TURN)

    assert (again.status_code, again.json()) == (202, first.json())
    assert Message.objects.count() == 1


def test_a_key_is_for_one_request_of_one_caller(api, key_api):
    post(api, "messages", TURN)

    assert post(api, "messages", {**TURN, "user": "bo"}).json()["code"] == "idempotency_key_reused"
    assert post(key_api(), "messages", {**TURN, "user": "bo"}).status_code == 202


def test_a_refusal_does_not_use_the_key_up(api):
    api.post("/agents/helper/pause", user="ada")
    assert post(api, "notes", NOTE).status_code == 409

    api.post("/agents/helper/resume", user="ada")
    assert post(api, "notes", NOTE).status_code == 201


def test_a_new_keys_secret_is_not_kept(api):
    assert post(api, "keys", {"name": "k"}).status_code == 201

    assert IdempotencyRecord.objects.get().answer is None
    assert post(api, "keys", {"name": "k"}).status_code == 410


def test_a_retry_cannot_bring_back_what_was_forgotten(api):
    post(api, "notes", NOTE)
    api.post("/agents/helper/forget", user="ada")

    assert post(api, "notes", NOTE).status_code == 410
    assert not Note.objects.exists()
