"""Whatever is sent, the answer is a problem that names the cause, never a 500."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

NOTES = "/agents/helper/notes"

pytestmark = pytest.mark.usefixtures("agent")


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"user": "ada", "text": ', 400, "not valid JSON"),
        (b'{"user": "\xff\xfe"}', 400, "UTF-8"),
        (b"[]", 400, "dictionary"),
        (b"null", 400, "No data"),
        (b"", 400, "text"),
        (b'{"user": "ada", "text": "x", "metadata": {"n": NaN}}', 400, "out of range"),
        (b'{"user": "ada", "text": "x", "metadata": {"n": 1e999}}', 400, "out of range"),
        (b'{"usr": "ada", "text": "x"}', 400, "usr"),
        (b'{"\\ud800": "ada"}', 400, "Unknown field"),
        (b'{"text": "x"}', 400, "'user' is required"),
        (b'{"user": " ", "text": "x"}', 400, "blank"),
        (b'{"user": null, "text": "x"}', 400, "null"),
        (b'{"user": 7, "text": "x"}', 400, "a string"),
        (b'{"user": "a\\u0007", "text": "x"}', 400, "control character"),
        (b'{"user": "ada", "text": "a\\u0000"}', 400, "Null"),
        (b'{"user": "ada", "text": "\\ud800"}', 400, "Surrogate"),
        (b'{"user": "ada", "text": "x", "entities": [1]}', 400, "a string"),
        (b'{"user": "ada", "text": "x", "metadata": {"a\\u0000": 1}}', 400, "null character"),
        (b'{"user": "' + b"x" * 256 + b'", "text": "x"}', 422, "255"),
        (b'{"metadata": ' + b"[" * 32 + b"]" * 32 + b"}", 422, "32 levels"),
        (b"[" * 100_000, 422, "32 levels"),
        (b" " * (8 * 1024 * 1024 + 1), 413, "8 MiB"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_body(api, body, status, cause):
    response = api.send("POST", NOTES, body)

    assert response.status_code == status
    assert response["Content-Type"] == "application/problem+json"
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    "query",
    [
        "usr=ada",
        "user=",
        "user=ada&user=bo",
        "user=ada&subscriber=",
        "user=a%00",
        "user=ada&q=%00",
        "user=ada&limit=0",
        "user=ada&cursor=x",
        "user=ada&status=lost",
        "user=ada&kind=rumour",
    ],
)
def test_a_bad_query_string(api, query):
    assert api.client.get(f"/api/v1{NOTES}?{query}").status_code == 400


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [("GET", "/agents/", 404), ("POST", f"{NOTES}/7", 404), ("PUT", "/agents", 405)],
)
def test_a_wrong_address_is_a_problem_too(api, method, path, status):
    response = api.send(method, path, b"")

    assert (response.status_code, response.json()["status"]) == (status, status)


def test_a_request_without_a_key_is_told_how_to_send_one(client):
    response = client.get("/api/v1/agents")

    assert response.status_code == 401
    assert "Authorization: Bearer" in response.json()["detail"]


TEXT = st.text(st.characters(), max_size=12)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)
MESSAGE = {"role": "user", "content": "hello"}
NOTE_FIELDS = ["user", "channel", "subscriber", "text", "key", "kind", "entities", "metadata"]
MESSAGE_FIELDS = ["role", "content", "id", "name", "at", "user", "tool_calls"]


@settings(
    derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
@given(st.sampled_from(NOTE_FIELDS), st.sampled_from(MESSAGE_FIELDS), JSON)
def test_no_value_in_any_field_is_a_server_error(api, note_field, message_field, value):
    note = {"user": "ada", "text": "x", note_field: value}
    turn = {"user": "ada", "thread": "t", "messages": [{**MESSAGE, message_field: value}]}

    assert api.send("POST", NOTES, json.dumps(note).encode()).status_code < 500
    assert api.send("POST", "/agents/helper/messages", json.dumps(turn).encode()).status_code < 500


@pytest.mark.parametrize(
    ("route", "body", "unset"),
    [
        ("context", {"query": "tea"}, "channel subscriber thread budget_tokens explain"),
        ("search", {"query": "tea"}, "kinds limit as_of"),
        ("notes", {"text": "Likes tea"}, "key kind entities metadata"),
        ("review", {}, "thread"),
    ],
)
def test_an_option_that_is_null_counts_as_left_out(api, agent, route, body, unset):
    nulls = dict.fromkeys(unset.split())
    assert api.post(f"/agents/helper/{route}", user="ada", **body, **nulls).status_code < 300


def test_a_null_user_never_stands_for_everyone(api, agent):
    assert api.post("/agents/helper/curate", user=None).status_code == 400


def test_a_wrong_choice_is_told_the_right_ones(api, agent):
    assert "30, 90, 180, null" in api.patch("/agents/helper", retention_days=7).json()["detail"]
    wrong = api.post("/agents/helper/search", user="ada", query="tea", kinds=["notes"])
    assert "note, message" in wrong.json()["detail"]


def test_a_body_of_another_type_is_told_what_to_send(api, agent):
    refusal = api.client.generic("POST", "/api/v1/agents/helper/context", "{}", "text/plain")
    assert refusal.status_code == 415
    assert "Content-Type: application/json" in refusal.json()["detail"]


@pytest.mark.parametrize("method", ["PUT", "OPTIONS", "DISPATCH"])
def test_a_wrong_method_is_not_blamed_on_the_key(api, method):
    response = api.send(method, NOTES, b"")

    assert (response.status_code, response.json()["code"]) == (405, "method_not_allowed")
    assert response["Allow"] == "GET, POST"
