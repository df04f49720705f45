import json

import anthropic
import openai
import pytest
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from apps.llm import Failure, ModelError, chat, chat_stream

HELLO = {"model": "ignored", "messages": [{"role": "user", "content": "Hello"}]}
WITH_TOOLS = HELLO | {"tools": [{"type": "function", "function": {"name": "search"}}]}
CALLS = [("search", {"query": "green tea"}), ("profile", {})]
TEXT = "Let me\u2028look that up"


@pytest.fixture(params=["completions", "responses", "anthropic"])
def provider(request):
    fake = request.getfixturevalue("fake_anthropic" if request.param == "anthropic" else "fake_llm")
    fake.reasons = request.param != "completions"
    return fake


def whole(request):
    return ChatCompletion.model_validate(chat(request))


def streamed(request):
    state = ChatCompletionStreamState()
    for chunk in chat_stream(request):
        state.handle_chunk(ChatCompletionChunk.model_validate(chunk))
    return state.get_final_completion()


@pytest.mark.parametrize("complete", [whole, streamed])
def test_openais_library_reads_the_reply_of_either_provider(provider, settings, complete):
    provider.fail(429)
    provider.reply(TEXT, tool_calls=CALLS)
    completion = complete(WITH_TOOLS)
    (choice,) = completion.choices
    calls = [(c.function.name, json.loads(c.function.arguments)) for c in choice.message.tool_calls]
    assert (choice.message.content, calls, choice.finish_reason) == (TEXT, CALLS, "tool_calls")
    assert completion.usage.total_tokens == 15
    assert provider.requests[-1].body["model"] == settings.LLM_MODEL


def test_anthropics_library_reads_the_fake(fake_anthropic):
    fake_anthropic.reply(TEXT, tool_calls=CALLS)
    client = anthropic.Anthropic(api_key="fake-key", base_url=fake_anthropic.url)
    with client, client.messages.stream(max_tokens=9, **HELLO) as stream:
        text, *calls = stream.get_final_message().content
    assert (text.text, [(call.name, call.input) for call in calls]) == (TEXT, CALLS)


def test_openais_library_reads_the_fakes_responses(fake_llm):
    fake_llm.reasons = True
    fake_llm.reply(TEXT, tool_calls=CALLS)
    options = {"api_key": "fake-key", "_strict_response_validation": True}
    with openai.OpenAI(base_url=fake_llm.base_url, **options) as client:
        assert client.responses.create(model="any", input=[]).output_text == TEXT


def test_a_reasoning_model_is_refused_once_and_then_asked_through_responses(fake_llm):
    fake_llm.reasons = True
    fake_llm.always("Hi")
    shape = {"type": "json_schema", "json_schema": {"name": "a", "schema": {"type": "object"}}}
    request = WITH_TOOLS | {"reasoning_effort": "high", "max_tokens": 50, "response_format": shape}
    chat(request | {"temperature": 0})
    refusals = len(fake_llm.refused)

    completion = chat(request | {"temperature": 0, "seed": 1})

    sent = fake_llm.requests[-1]
    assert (sent.path, len(fake_llm.refused)) == ("/v1/responses", refusals)
    assert (sent.body["reasoning"], sent.body["max_output_tokens"]) == ({"effort": "high"}, 50)
    assert (sent.body["store"], sent.body["text"]["format"]["name"]) == (False, "a")
    assert completion["ignored_parameters"] == ["temperature", "seed"]


def test_a_bad_value_is_the_callers_to_hear_of_and_spoils_no_later_call(fake_llm):
    fake_llm.fail(400, param="temperature", code="decimal_above_max_value")
    fake_llm.reply("Hi")
    with pytest.raises(ModelError, match="code decimal_above_max_value, parameter temperature"):
        chat(HELLO | {"temperature": 7})
    chat(HELLO | {"temperature": 1})
    assert fake_llm.requests[-1].body["temperature"] == 1


def test_no_parameter_is_dropped_silently_for_anthropic(fake_anthropic):
    fake_anthropic.reply("Hi")
    completion = chat(HELLO | {"temperature": 0, "reasoning_effort": "high", "n": 1})
    assert completion["ignored_parameters"] == ["temperature"]
    assert fake_anthropic.requests[0].body["output_config"] == {"effort": "high"}
    with pytest.raises(ModelError, match="parameter logprobs"):
        chat(HELLO | {"logprobs": True})


def test_a_tool_round_is_translated_for_anthropic(fake_anthropic):
    fake_anthropic.reply(tool_calls=CALLS)
    fake_anthropic.reply("Done")
    asked = chat(HELLO)["choices"][0]["message"]
    results = [
        {"role": "tool", "tool_call_id": c["id"], "content": "ok"} for c in asked["tool_calls"]
    ]
    tools = [{"type": "function", "function": {"name": "search"}}]
    messages = [*HELLO["messages"], asked, *results]
    chat({"messages": messages, "tools": tools, "tool_choice": "required", "stop": "END"})

    sent = fake_anthropic.requests[-1].body
    assert [[block["type"] for block in turn["content"]] for turn in sent["messages"]] == [
        ["text"],
        ["tool_use", "tool_use"],
        ["tool_result", "tool_result"],
    ]
    assert sent["messages"][1]["content"][0]["input"] == {"query": "green tea"}
    assert (sent["tool_choice"], sent["stop_sequences"]) == ({"type": "any"}, ["END"])
    assert sent["tools"][0]["input_schema"]["type"] == "object"


def test_a_request_that_cannot_be_translated_is_rejected(fake_anthropic):
    with pytest.raises(ModelError) as raised:
        chat({"messages": [{"role": "tool", "content": "no call id"}]})
    assert raised.value.reason == Failure.REJECTED
    assert not fake_anthropic.requests


def test_a_refused_stream_raises_before_any_chunk(provider):
    provider.fail(401)
    with pytest.raises(ModelError, match="refused the key"):
        chat_stream(HELLO)


@pytest.mark.parametrize("body", ['data: {"choices": []}\n\n', 'data: {"error": {"x": 1}}\n\n'])
def test_a_stream_that_breaks_off_raises(provider, body):
    provider.reply(raw=body)
    with pytest.raises(ModelError):
        list(chat_stream(WITH_TOOLS))
