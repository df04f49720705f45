"""The same turn, as each framework holds it."""
# ruff: noqa: E501

import json

import pytest
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, messages_to_dict

from tests.conversations.test_messages import send, stored

pytestmark = pytest.mark.usefixtures("agent")

ASKED, ANSWER, ERROR, ARGS = "Rain?", "I cannot tell.", "timed out", {"city": "Oslo"}
LANGCHAIN = [
    HumanMessage(ASKED),
    AIMessage("", tool_calls=[{"name": "weather", "args": ARGS, "id": "c"}]),
    ToolMessage(ERROR, tool_call_id="c", status="error"),
    AIMessage([{"type": "reasoning", "reasoning": "Hm"}, {"type": "text", "text": ANSWER}]),
]
VERCEL = {"toolCallId": "c", "toolName": "weather"}
PYDANTIC = {"tool_call_id": "c", "tool_name": "weather"}
FAKE = {"id": "__fake_id__"}
TURNS = {
    "langchain": [message.model_dump() for message in LANGCHAIN],
    "langchain dicts": messages_to_dict(LANGCHAIN),
    "langchain dumpd": dumpd(LANGCHAIN),
    "responses": [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": ASKED}], **FAKE},
        {"type": "reasoning", "id": "rs_1", "summary": [], "content": None},
        {"type": "function_call", "call_id": "c", "name": "weather", "arguments": '{"city": "Oslo"}'},
        {"type": "function_call_output", "call_id": "c", "output": ERROR, "status": "incomplete"},
        {"type": "message", "role": "assistant", "status": "completed", **FAKE,
         "content": [{"type": "output_text", "text": ANSWER, "annotations": []}]},
    ],
    "pydantic ai": [
        {"kind": "request", "instructions": None, "metadata": None, "parts": [
            {"part_kind": "system-prompt", "content": "I live in Oslo."},
            {"part_kind": "user-prompt", "content": [ASKED, {"kind": "image-url", "url": "x"}]}]},
        {"kind": "response", "usage": {}, "parts": [{"part_kind": "tool-call", "args": ARGS, **PYDANTIC}]},
        {"kind": "request", "parts": [
            {"part_kind": "tool-return", "content": ERROR, "outcome": "failed", **PYDANTIC},
            {"part_kind": "retry-prompt", "content": "Try again.", "tool_name": None}]},
        {"kind": "response", "timestamp": "2026-01-01T10:00:00Z", "parts": [
            {"part_kind": "thinking", "content": "Hm"}, {"part_kind": "text", "content": ANSWER}]},
    ],
    "vercel model": [
        {"role": "user", "content": {"type": "text", "text": ASKED}, "providerOptions": {}, "id": 1},
        {"role": "assistant", "content": [{"type": "tool-call", "input": ARGS, **VERCEL}]},
        {"role": "tool", "content": [
            {"type": "tool-result", "output": {"type": "error-text", "value": ERROR}, **VERCEL}]},
        {"role": "assistant", "content": ANSWER, "reasoning_content": "Hm"},
    ],
    "vercel ui": [
        {"id": "1", "role": "user", "metadata": 7, "parts": [{"type": "text", "text": ASKED}]},
        {"id": "2", "role": "assistant", "parts": [
            {"type": "step-start"},
            {"type": "tool-weather", "toolCallId": "c", "state": "output-error", "input": ARGS,
             "errorText": ERROR},
            {"type": "text", "text": ANSWER, "state": "done"}]},
    ],
}  # fmt: skip


@pytest.mark.parametrize("form", TURNS)
def test_a_turn_is_stored_alike_in_every_form(api, form):
    answer = send(api, *TURNS[form])

    assert answer.status_code == 202, answer.json()
    assert stored("role", "name", "content", "tool_failed") == [
        ("user", "", ASKED, False),
        ("tool", "weather", 'timed out\nCalled with: {"city": "Oslo"}', True),
        ("assistant", "", ANSWER, False),
    ]


def openai_call(arguments):
    function = {"name": "weather", "arguments": json.dumps(arguments)}
    return [
        {"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "c", "content": ERROR},
    ]  # fmt: skip


def anthropic_call(arguments):
    call = {"type": "tool_use", "id": "c", "name": "weather", "input": arguments}
    result = {"type": "tool_result", "tool_use_id": "c", "content": ERROR}
    return [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]


@pytest.mark.parametrize("call", [openai_call, anthropic_call])
def test_a_plain_calls_arguments_are_kept_if_it_has_any_and_they_fit(api, call):
    for arguments in (ARGS, {}, {"file": "x " * 140_000}):
        assert send(api, *call(arguments)).status_code == 202

    results = [content for role, content in stored("role", "content") if role == "tool"]
    assert results == ['timed out\nCalled with: {"city": "Oslo"}', ERROR, ERROR]


def test_a_misspelt_identity_or_speaker_is_refused_in_every_form(api):
    for first, *_ in TURNS.values():
        for field in ("usr", "userId"):
            assert field in send(api, first | {field: "bo"}).json()["field"]
    assert send(api, {"type": "humna", "content": ASKED}).status_code == 400
    assert send(api, {"kind": "request", "parts": [7]}).status_code == 400
    assert stored("content") == []


def test_messages_without_words_are_taken(api):
    image = {"role": "user", "content": {"type": "image_url", "image_url": {"url": "x"}}}

    assert send(api, {"type": "reasoning", "summary": []}).status_code == 202
    assert send(api, image, {"role": "tool", "content": None, "tool_call_id": 7}).status_code == 202
    assert stored("role") == ["user", "tool"]


def test_a_tools_data_and_arguments_are_kept_with_secrets_masked(api):
    part = {"type": "dynamic-tool", "state": "output-available", "output": [{"type": "rain"}]}
    part |= {"input": {"password": "hunter2!x"}, **VERCEL}
    send(api, {"role": "assistant", "parts": [part]})

    ((content, from_mcp),) = stored("content", "from_mcp")
    assert content.startswith('[{"type": "rain"}]\nCalled with: {"password"')
    assert from_mcp
    assert "hunter2" not in content
