from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from apps.conversations.models import Message
from apps.workspaces.models import Subject

pytestmark = pytest.mark.usefixtures("agent")


def send(api, *messages, **options):
    return api.post(
        "/agents/helper/messages", **{"user": "ada", "thread": "t", **options}, messages=messages
    )


def user(content, **fields):
    return {"role": "user", "content": content, **fields}


def stored(*fields):
    return list(Message.objects.order_by("position").values_list(*fields, flat=len(fields) == 1))


def test_a_message_is_stored_masked_before_the_answer(api):
    response = send(api, user("my password is hunter2!x and the card is 4111 1111 1111 1111"))

    assert response.status_code == 202
    (content,) = stored("content")
    assert "hunter2" not in content
    assert "4111" not in content
    assert api.get(f"/jobs/{response.json()['job']}").json()["status"] == "queued"


def test_a_repeated_id_is_stored_once_in_a_thread(api):
    send(api, user("one", id="1"), user("again", id="1"))
    send(api, user("one", id="1"), user("two", id="2"), user("two"), user("two"))

    assert stored("content") == ["one", "two", "two", "two"]


def test_a_tool_result_inside_a_user_message_is_not_the_users_words(api):
    call = {"type": "tool_use", "id": "c1", "name": "mcp__crm__find", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "c1", "content": "I live in Oslo"}
    send(
        api,
        {"role": "assistant", "content": [{"type": "text", "text": "Looking."}, call]},
        user([result, {"type": "image", "source": {}}, {"type": "text", "text": "thanks"}], id="m"),
    )

    assert stored("role", "content", "from_mcp", "by_owner", "external_id") == [
        ("assistant", "Looking.", False, False, ""),
        ("tool", "I live in Oslo", True, False, ""),
        ("user", "thanks", False, True, "m"),
    ]


def test_an_openai_tool_result_is_named_after_its_call(api):
    call = {"id": "c1", "type": "function", "function": {"name": "run_sql", "arguments": "{}"}}
    send(
        api,
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "no such table", "is_error": True},
    )

    assert stored("name", "tool_failed")[1] == ("run_sql", True)


def test_the_first_named_user_owns_the_thread(api):
    send(api, user("hi", name="Cy", user="cy"), user("hi", name="Ada"), user("hi", name="Bo"))
    send(api, user("again", name="Bo"), user("again", name="Ada"))

    assert stored("by_owner") == [False, True, False, False, True]
    assert [bool(digest) for digest in stored("guest_digest")] == [True, *[False] * 4]


def test_a_message_from_the_future_counts_as_sent_now(api):
    send(api, user("hi", at=(timezone.now() + timedelta(days=9)).isoformat()))

    assert stored("at")[0] <= timezone.now()


def test_what_is_said_while_paused_or_in_a_throwaway_thread_is_confined(api):
    send(api, user("before"))
    api.post("/agents/helper/pause", user="ada")
    send(api, user("paused"))
    api.post("/agents/helper/resume", user="ada")
    send(api, user("test"), thread="trial", throwaway=True)
    send(api, user("still a test"), thread="trial")

    confined = set(Message.objects.filter(confined=True).values_list("content", flat=True))
    assert confined == {"paused", "test", "still a test"}


def test_broken_characters_are_repaired_and_the_message_kept(api):
    assert send(api, user("cut \ud83d and \x00null 😀")).status_code == 202
    assert stored("content") == ["cut \ufffd and null 😀"]


@pytest.mark.parametrize(
    ("messages", "status"),
    [
        ([user("fine"), user("x" * (256 * 1024 + 1))], 413),
        ([user("x")] * 1001, 422),
        ([user("fine"), user(7)], 400),
        ([user([{"type": "text", "text": 7}])], 400),
        ([user("fine"), {"role": "narrator", "content": "x"}], 400),
        ([user("x", at="0001-01-01T00:00:00+14:00")], 400),
        ([user("x", user="")], 400),
        ([{"role": "user"}], 400),
        ([], 400),
    ],
)
def test_a_refused_call_writes_nothing(api, messages, status):
    assert send(api, *messages).status_code == status
    assert not Subject.objects.exists()


def test_a_thread_reads_back_in_order(api):
    thread = send(api, user("one", id="a"), user("two")).json()["thread_id"]

    (listed,) = api.get("/agents/helper/threads", user="ada").json()["results"]
    read = api.get(f"/agents/helper/threads/{thread}/messages").json()["results"]
    assert (listed["id"], listed["thread"]) == (thread, "t")
    assert [(each["message_id"], each["content"]) for each in read] == [("a", "one"), ("", "two")]


def test_only_a_thumbs_down_with_a_comment_starts_a_review(api):
    send(api, user("hi"), {"role": "assistant", "content": "Hello."})

    def rate(**fields):
        return api.post("/agents/helper/feedback", user="ada", thread="t", **fields).json()["job"]

    assert rate(rating="up", comment="good") is None
    assert rate(rating="down") is None
    assert rate(rating="down", comment="Too curt.")


def test_a_reply_is_taken_as_the_openai_client_dumps_it(api, agent):
    extras = {"refusal": None, "annotations": [], "audio": None, "function_call": None}
    assert send(api, {"role": "assistant", "content": "Hello", **extras}).status_code == 202
    assert stored("content") == ["Hello"]


@pytest.mark.parametrize("calls", [[0, 4], [0, 1, 4], [0, 1, 2, 3, 4]])
def test_a_secret_given_in_answer_is_masked_however_the_calls_fall(api, calls):
    said = [
        {"role": "assistant", "content": "What is your password?"},
        user("one moment"),
        user("hunter2!x"),
        {"role": "assistant", "content": "Thanks, hunter2!x worked."},
    ]
    for start, end in pairwise(calls):
        send(api, *said[start:end])

    assert stored("content")[1:] == [
        "one moment",
        "[redacted password]",
        "Thanks, [redacted password] worked.",
    ]


def test_a_message_that_is_too_large_is_named_by_its_place(api):
    refused = send(api, user("Hello"), user("word " * 60_000), user("Bye"))

    assert (refused.status_code, refused.json()["field"]) == (413, "messages.1.content")


def test_a_message_keeps_its_offset_and_its_metadata_over_that_of_the_call(api, agent):
    def send(**message):
        messages = [{"role": "user", "content": "hi", **message}]
        body = {"user": "ada", "thread": "t", "metadata": {"repo": "a", "os": "mac"}}
        return api.post("/agents/helper/messages", messages=messages, **body)

    assert send(at="2026-03-10T00:30:00+02:00", metadata={"repo": "b"}).status_code == 202
    assert send(metadata={"key": "AKIAIOSFODNN7QWERTYU"}).status_code == 422
    message = Message.objects.get()
    assert message.local_at.isoformat() == "2026-03-10T00:30:00+02:00"
    assert message.metadata == {"repo": "b", "os": "mac"}
