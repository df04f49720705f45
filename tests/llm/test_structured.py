import socket
import time
import traceback

import pytest

from apps.llm import Failure, ModelError, ask_for_json, is_configured

SCHEMA = {"type": "object", "properties": {"notes": {"type": "array", "maxItems": 4}}}
PROMPT = "marker-in-prompt"
GOOD = '{"notes": [{"text": "a } b"}]}'


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(time, "sleep", lambda seconds: seconds and asked.append(seconds))
    return asked


def ask():
    return ask_for_json("Extract.", PROMPT, SCHEMA, 100)


def failure():
    with pytest.raises(ModelError) as raised:
        ask()
    return raised.value


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f"Sure {{happy to}}! Here: {GOOD} Use {{braces}} with care {{",
        f'The shape is {{"notes": []}} or {{"notes": [...]}}, so: {GOOD}',
        f'<think>{{"notes": ["a much longer draft than the answer"]}}</think>{GOOD}',
    ],
)
def test_json_is_found_in_prose(fake_llm, reply):
    fake_llm.reply(reply)
    answer = ask()
    assert (answer.value, answer.tokens_used) == ({"notes": [{"text": "a } b"}]}, 15)


@pytest.mark.parametrize(
    "bad",
    [
        {"content": ""},
        {"content": GOOD[:-2]},
        {"content": 'Like {"notes": []}: ' + GOOD[:-8], "cut_short": True},
        {"content": '{"other": 1}'},
        {"content": '{"notes":' + "[" * 100_000},
        {"raw": "<html>a proxy's page</html>"},
        {"raw": '{"choices": []}'},
    ],
)
def test_an_unusable_reply_is_asked_for_again(fake_llm, waits, bad):
    fake_llm.reply(**bad)
    fake_llm.reply(GOOD)
    assert ask().value["notes"]
    assert len(fake_llm.requests) == 2


def test_a_reply_cut_short_gets_more_room_and_all_tokens_count(fake_llm, waits):
    fake_llm.always('{"notes": ["marker-in-reply', cut_short=True)
    error = failure()
    assert (error.reason, error.tokens_used) == (Failure.UNUSABLE_REPLY, 45)
    assert [request.body["max_tokens"] for request in fake_llm.requests] == [100, 200, 400]


def test_retry_after_is_honoured_and_otherwise_waits_grow(fake_llm, waits):
    fake_llm.fail(429, retry_after=7)
    fake_llm.fail(503, retry_after=None, times=2)
    fake_llm.reply(GOOD)
    ask()
    assert waits[0] == 7
    assert 1 <= waits[1] < waits[2]


@pytest.mark.parametrize("header", [3600, "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_retry_after_is_left_to_the_caller(fake_llm, header):
    fake_llm.fail(429, retry_after=header)
    error = failure()
    assert error.is_transient
    assert error.retry_after >= 3600
    assert len(fake_llm.requests) == 1


@pytest.mark.parametrize(
    ("status", "reason", "calls"),
    [
        (429, "rate_limited", 4),
        (500, "server_error", 4),
        (401, "unauthorized", 1),
        (400, "rejected", 3),
    ],
)
def test_a_lasting_failure_names_its_cause_and_no_content(fake_llm, status, reason, calls):
    fake_llm.fail(status, "marker-in-error", times=9)
    error = failure()
    assert (error.reason, len(fake_llm.requests)) == (reason, calls)
    assert str(status) in str(error)
    assert "marker" not in "".join(traceback.format_exception(error)) + repr(vars(error))


def test_a_silent_server_times_out(fake_llm, settings):
    settings.LLM_TIMEOUT_SECONDS = 0.05
    fake_llm.always(GOOD, hold=True)
    assert failure().reason == Failure.TIMED_OUT


def test_a_server_that_is_down_is_unreachable(fake_llm, settings, waits):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.LLM_BASE_URL = f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1"
        assert failure().reason == Failure.UNREACHABLE


def test_a_refused_format_is_given_up_and_not_tried_again(fake_llm, settings):
    settings.LLM_MODEL = "knows-no-formats"
    fake_llm.fail(400, "unknown field")
    fake_llm.fail(500, "response_format is not supported")
    fake_llm.always(GOOD)
    ask()
    ask()
    formats = [r.body.get("response_format", {}).get("type") for r in fake_llm.requests]
    assert formats == ["json_schema", "json_object", None, None]


def test_parameters_that_a_model_refuses_are_adapted(fake_llm):
    fake_llm.fail(400, "Use 'max_completion_tokens' instead")
    fake_llm.fail(400, "'temperature' does not support 0")
    fake_llm.reply(GOOD)
    ask()
    sent = fake_llm.requests[-1].body
    assert set(sent) == {"model", "messages", "response_format", "max_completion_tokens"}


def test_tokens_are_estimated_when_the_server_reports_none(fake_llm):
    fake_llm.reply(GOOD, tokens=None)
    assert ask().tokens_used > 10


def test_anthropic_is_asked_in_its_own_protocol(fake_anthropic):
    fake_anthropic.reply(GOOD)
    assert ask().tokens_used == 15
    (request,) = fake_anthropic.requests
    assert (request.path, request.headers["x-api-key"]) == ("/v1/messages", "fake-key")
    assert request.body["system"] == [{"type": "text", "text": "Extract."}]
    assert request.body["output_config"]["format"]["schema"]["properties"] == {
        "notes": {"type": "array"}
    }


def test_no_provider_is_guessed_for_an_unknown_model(fake_llm, settings):
    settings.LLM_MODEL, settings.LLM_BASE_URL = "llama3", ""
    assert is_configured()
    assert failure().reason == Failure.NOT_CONFIGURED
    settings.LLM_MODEL = ""
    assert not is_configured()
