import socket
import subprocess
import sys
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
    assert 0.5 <= waits[1] < waits[2]


@pytest.mark.parametrize("header", [3600, "Fri, 01 Jan 2100 00:00:00 GMT"])
@pytest.mark.parametrize("provider", ["fake_llm", "fake_anthropic"])
def test_a_long_retry_after_is_left_to_the_caller(request, provider, header):
    fake_llm = request.getfixturevalue(provider)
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
    assert len(fake_llm.requests) == 1


def test_a_server_that_is_down_is_unreachable(fake_llm, settings, waits):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.LLM_BASE_URL = f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1"
        assert failure().reason == Failure.UNREACHABLE


def test_a_refused_format_is_given_up_and_not_tried_again(fake_llm, settings):
    settings.LLM_MODEL = "knows-no-formats"
    fake_llm.fail(400, "unknown field")
    fake_llm.fail(400, param="response_format")
    fake_llm.always(GOOD)
    ask()
    ask()
    ask_for_json("Draft.", PROMPT, SCHEMA | {"required": ["notes"]}, 100)
    formats = [r.body.get("response_format", {}).get("type") for r in fake_llm.requests]
    assert formats == ["json_schema", "json_object", None, None, "json_schema"]


def test_parameters_that_a_model_refuses_are_adapted(fake_llm):
    fake_llm.reasons = True
    fake_llm.always(GOOD)
    ask()
    ask()
    assert len(fake_llm.refused) == 2
    sent = fake_llm.requests[-1].body
    assert set(sent) == {"model", "messages", "response_format", "max_completion_tokens"}


def test_tokens_are_estimated_when_the_server_reports_none(fake_llm):
    fake_llm.reply(GOOD, tokens=None)
    assert ask().tokens_used > 10


def test_anthropic_is_asked_in_its_own_protocol(fake_anthropic):
    fake_anthropic.reply(GOOD)
    assert ask().tokens_used == 15
    (request,) = fake_anthropic.requests
    assert request.path == "/v1/messages"
    assert "fake-key" in str(request.headers)
    cached = {"type": "text", "text": "Extract.", "cache_control": {"type": "ephemeral"}}
    assert request.body["system"] == [cached]
    assert request.body["output_config"]["format"]["schema"]["properties"]["notes"]
    assert not fake_anthropic.refused


def test_an_answer_that_broke_its_schema_is_not_used(fake_anthropic):
    fake_anthropic.reply('{"notes": []}', stop_reason="schema_enforcement_failed")
    fake_anthropic.reply(GOOD)
    answer = ask()
    assert (len(answer.value["notes"]), answer.tokens_used) == (1, 30)


@pytest.mark.parametrize("provider", ["fake_llm", "fake_anthropic"])
def test_a_refusal_is_not_asked_for_again(request, provider):
    request.getfixturevalue(provider).reply(refusal="No.")
    assert failure().reason == Failure.REFUSED


def test_a_prompt_that_the_server_cut_silently_is_noticed(fake_llm):
    fake_llm.window = 2048
    fake_llm.always(GOOD)
    assert ask_for_json("Extract.", "I like green tea. " * 400, SCHEMA, 100).value
    with pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH"):
        ask_for_json("Extract.", "I like green tea. " * 500, SCHEMA, 100)


def test_the_makers_packages_are_not_imported_until_a_model_is_asked():
    code = "import sys, apps.llm; assert not {'openai', 'anthropic'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_no_provider_is_guessed_for_an_unknown_model(fake_llm, settings):
    settings.LLM_MODEL, settings.LLM_BASE_URL = "llama3", ""
    assert is_configured()
    assert failure().reason == Failure.NOT_CONFIGURED
    settings.LLM_MODEL = ""
    assert not is_configured()
