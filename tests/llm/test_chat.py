import json

import anthropic
import pytest
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from apps.llm import Failure, ModelError, chat, chat_stream

HELLO = {"model": "ignored", "messages": [{"role": "user", "content": "Hello"}]}
CALLS = [("search", {"query": "green tea"}), ("profile", {})]
TEXT = "Let me\u2028look that up"


@pytest.fixture(params=["fake_llm", "fake_anthropic"])
def provider(request):
    return request.getfixturevalue(request.param)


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
    completion = complete(HELLO)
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
        list(chat_stream(HELLO))
