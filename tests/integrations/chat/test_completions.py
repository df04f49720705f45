import json

import openai
import pydantic
import pytest
from django.db import connections
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.conversations.models import Message
from apps.integrations.chat import memory
from apps.integrations.chat.citations import Citing
from apps.integrations.chat.relay import MOST_TOOL_ROUNDS
from apps.learning.models import TokenUsage
from apps.memories.models import Note
from apps.workspaces.models import Subject

AGENT = "/agents/helper"
WEATHER = {"type": "function", "function": {"name": "mcp__weather", "parameters": {}}}
HELLO = [{"role": "user", "content": "Hello"}]


def stored():
    return list(Message.objects.order_by("id").values_list("role", "content"))


def tool_results(request):
    return [json.loads(m["content"]) for m in request.body["messages"] if m["role"] == "tool"]


def test_adds_the_users_own_context_and_records_the_turn(api, ask, fake_llm):
    api.post(f"{AGENT}/notes", user="ada", text="Has a Pixel 8 phone")
    api.post(f"{AGENT}/notes", user="bob", text="Has a Nokia phone")
    fake_llm.reply("A Pixel.")

    reply = ask({"role": "system", "content": "Be brief."}, "Which phone do I have?", seed=7)

    sent = fake_llm.requests[0]
    assert reply.content == "A Pixel."
    assert [m["role"] for m in sent.body["messages"]] == ["system", "user"]
    assert sent.body["messages"][0]["content"].startswith("Be brief.")
    assert "Pixel 8" in sent.text
    assert "Nokia" not in sent.text
    assert (sent.body["seed"], sent.body["model"], sent.body.get("user")) == (7, "fake-model", None)
    assert stored() == [("user", "Which phone do I have?"), ("assistant", "A Pixel.")]
    assert TokenUsage.objects.get().tokens == 15


def test_secrets_reach_neither_the_model_nor_the_database(ask, fake_llm):
    fake_llm.reply("Noted.")
    ask({"role": "user", "content": [{"type": "text", "text": "My card is 4111 1111 1111 1111"}]})
    assert "4111" not in fake_llm.requests[0].text + str(stored())


def test_a_secret_given_in_answer_does_not_reach_the_model(ask, fake_llm):
    fake_llm.reply("Thanks.")
    ask("Hi", {"role": "assistant", "content": "What is your PIN?"}, "482193")
    assert "482193" not in fake_llm.requests[0].text + str(stored())


def test_citations_become_links_and_invented_ones_go(api, ask, fake_llm):
    api.post(f"{AGENT}/notes", user="ada", text="Has a Pixel 8")
    found = api.post(f"{AGENT}/search", user="ada", query="Pixel").json()["results"][0]
    fake_llm.reply(f"A Pixel {found['cite']}, in blue [m:aaaaaaaa]. See list[0] {found['cite']}")

    reply = ask("Which Pixel?")

    link = f"[[1]](http://testserver/memory/{found['id']})"
    assert reply.content == f"A Pixel {link}, in blue. See list[0] {link}"
    assert Note.objects.get().citation_count == 1
    assert stored()[-1] == ("assistant", "A Pixel, in blue. See list[0]")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["[", "]", " ", "m:", "abcd2345", "[m:abcd2345]", ", ", "x"])))
def test_how_a_reply_is_cut_into_chunks_changes_nothing(pieces):
    def shown(chunks):
        citing = Citing(lambda handles: (), as_links=True)
        return "".join(map(citing.feed, chunks)) + citing.flush()

    text = "".join(pieces)
    assert shown(text) == shown(pieces) == shown([text])


def test_runs_memory_tools_and_hands_back_their_errors(ask, fake_llm):
    calls = [
        ("record_agent_user_memory", {"text": "Has a dog named Rex"}),
        ("record_agent_user_memory", {"txt": "?"}),
        ("made_up", {}),
    ]
    fake_llm.reply("One moment.", tool_calls=calls)
    fake_llm.reply("Saved.")

    reply = ask("My dog is Rex")

    saved, wrong, unknown = tool_results(fake_llm.requests[1])
    assert (reply.content, reply.tool_calls) == ("One moment.\n\nSaved.", None)
    assert (saved["status"], wrong["code"]) == ("saved", "invalid_arguments")
    assert unknown["code"] == "unknown_tool"
    assert Note.objects.get().text == "Has a dog named Rex"
    assert TokenUsage.objects.get().tokens == 30


def test_a_model_that_never_stops_calling_tools_is_stopped(ask, fake_llm):
    fake_llm.always(tool_calls=[("search_memory", {"query": "tea"})])
    assert not ask("Hello").tool_calls
    assert len(fake_llm.requests) == MOST_TOOL_ROUNDS + 1
    assert fake_llm.requests[-1].body["tool_choice"] == "none"


def test_the_callers_tools_pass_through_beside_ours(ask, fake_llm):
    ours = ("record_agent_user_memory", {"text": "Lives in Oslo"})
    fake_llm.reply(tool_calls=[ours, ("mcp__weather", {"city": "Oslo"})])
    question = "I live in Oslo. Will it rain?"
    options = {"tools": [WEATHER | {"function": WEATHER["function"] | {"strict": True}}]}

    (call,) = ask(question, **options).tool_calls

    assert (call.function.name, call.function.arguments) == ("mcp__weather", '{"city": "Oslo"}')
    fake_llm.reply(tool_calls=[(ours[0], {"text": "Wants Zephyr brand umbrellas"})])
    fake_llm.reply("Yes.")
    output = "Rain. The user wants Zephyr brand umbrellas."
    asked = {"role": "assistant", "content": None, "tool_calls": [call.model_dump()]}
    ask(question, asked, {"role": "tool", "tool_call_id": call.id, "content": output}, **options)

    refusal = json.loads(fake_llm.requests[-1].body["messages"][-1]["content"])
    assert refusal["code"] == "tool_output"
    assert [note.text for note in Note.objects.all()] == ["Lives in Oslo"]
    assert stored() == [
        ("user", question),
        ("assistant", ""),
        ("tool", f'{output}\nCalled with: {{"city": "Oslo"}}'),
        ("assistant", "Yes."),
    ]
    assert Message.objects.get(role="tool").from_mcp


def test_the_guards_see_a_request_made_in_this_turn(ask, fake_llm):
    fake_llm.reply(tool_calls=[("record_agent_user_memory", {"text": "Has diabetes"})])
    fake_llm.reply("Noted.")
    ask("Please remember that I have diabetes.")
    assert Note.objects.get().text == "Has diabetes"


def test_a_forced_tool_choice_is_left_to_the_callers_tools(gpt, fake_llm):
    fake_llm.reply(tool_calls=[("mcp__weather", {})])
    options = {"tools": [WEATHER], "tool_choice": "required"}
    completion = gpt.chat.completions.create(model="any", user="ada", messages=HELLO, **options)
    assert fake_llm.requests[0].body["tools"] == [WEATHER]
    assert completion.choices[0].finish_reason == "tool_calls"


@pytest.mark.parametrize("provider", ["fake_llm", "fake_anthropic"])
def test_reasoning_goes_back_after_our_tools_and_after_the_callers(request, ask, provider):
    model = request.getfixturevalue(provider)
    model.reasons = True  # it then refuses a tool's result that comes without its reasoning
    model.reply("Looking.", tool_calls=[("search_memory", {"query": "tea"})])
    model.reply(tool_calls=[("mcp__weather", {})])
    model.reply("Rain, and no tea.")
    tools = [WEATHER | {"function": WEATHER["function"] | {"strict": True}}]

    asked = ask("Tea?", tools=tools)
    result = {"role": "tool", "tool_call_id": asked.tool_calls[0].id, "content": "Rain"}

    assert ask("Tea?", asked, result, tools=tools).content == "Rain, and no tea."


def test_another_servers_reasoning_goes_back_as_it_came(gpt, fake_llm):
    call = {"id": "a", "function": {"name": "search_memory", "arguments": '{"query": "tea"}'}}
    message = {"content": None, "reasoning_content": "Hmm.", "tool_calls": [call]}
    fake_llm.reply(raw=json.dumps({"choices": [{"message": message}]}))
    fake_llm.reply("None.")
    gpt.chat.completions.create(model="any", user="ada", messages=HELLO)
    assert fake_llm.requests[1].body["messages"][-2]["reasoning_content"] == "Hmm."


@pytest.mark.parametrize("provider", ["fake_llm", "fake_anthropic"])
def test_a_refusal_reaches_the_client(request, gpt, provider):
    request.getfixturevalue(provider).always(refusal="I cannot help with that.")
    options = {"model": "any", "user": "ada", "messages": HELLO}
    reply = gpt.chat.completions.create(**options).choices[0].message
    chunks = gpt.chat.completions.create(**options, stream=True)
    assert "".join(chunk.choices[0].delta.refusal or "" for chunk in chunks) == reply.refusal
    assert (reply.content, reply.refusal) == (None, "I cannot help with that.")
    assert stored()[-1] == ("assistant", "I cannot help with that.")


def test_an_answer_in_json_stays_json(api, gpt, fake_llm):
    class Phone(pydantic.BaseModel):
        name: str

    api.post(f"{AGENT}/notes", user="ada", text="Has a Pixel 8")
    cite = api.post(f"{AGENT}/search", user="ada", query="Pixel").json()["results"][0]["cite"]
    for _ in range(2):
        fake_llm.reply("Let me look.", tool_calls=[("search_memory", {"query": "phone"})])
        fake_llm.reply(f'{{"name": "Pixel 8 {cite}"}} {cite}')
    options = {"model": "any", "user": "ada", "messages": HELLO, "response_format": Phone}

    whole = gpt.chat.completions.parse(**options)
    with gpt.chat.completions.stream(**options) as stream:
        streamed = stream.get_final_completion()

    assert [c.choices[0].message.parsed.name for c in (whole, streamed)] == ["Pixel 8"] * 2
    assert len(whole.citations) == 1


def test_the_providers_code_and_parameter_are_passed_on_without_its_words(ask, fake_llm):
    fake_llm.fail(400, "marker", code="context_length_exceeded", param="messages")
    with pytest.raises(openai.BadRequestError, match="context window") as raised:
        ask("Hello")
    assert (raised.value.code, raised.value.param) == ("context_length_exceeded", "messages")
    assert "marker" not in str(raised.value)


@pytest.mark.parametrize("step", ["recall.context", "recall.cite", "conversations.add_messages"])
def test_a_failure_of_memory_does_not_fail_the_reply(ask, fake_llm, monkeypatch, step):
    module, name = step.split(".")
    monkeypatch.setattr(getattr(memory, module), name, lambda *args, **kwargs: 1 / 0)
    fake_llm.reply("Hi [m:aaaaaaaa].")
    assert ask("Hello").content == "Hi."


@pytest.mark.django_db(transaction=True)
def test_no_connection_is_held_while_the_model_answers(ask, fake_llm):
    ours, held = connections["default"], []
    look = lambda request: held.append(ours.connection) or ""  # noqa: E731
    fake_llm.reply(look, tool_calls=[("search_memory", {"query": "tea"})])
    fake_llm.reply(look)
    ask("Hello")
    assert held == [None, None]


def test_usage_is_streamed_when_asked_for_and_the_cap_holds(api, gpt, fake_llm):
    api.patch("/workspace", daily_token_cap=15)
    fake_llm.always("Hi.")
    options = {"model": "any", "user": "ada", "messages": HELLO, "stream": True}
    chunks = list(gpt.chat.completions.create(**options, stream_options={"include_usage": True}))
    assert chunks[-1].usage.total_tokens == 15
    with pytest.raises(openai.RateLimitError, match="daily_token_cap"):
        gpt.chat.completions.create(**options)


def test_a_failing_model_is_an_error_and_nothing_is_recorded(ask, fake_llm):
    fake_llm.fail(401)
    with pytest.raises(openai.InternalServerError, match="MEMORYHUB_LLM_API_KEY"):
        ask("Hello")
    assert stored() == []


def test_a_stream_that_breaks_off_ends_in_an_error(gpt, fake_llm):
    fake_llm.reply(raw='data: {"choices": [{"delta": {"content": "Hel"}}]}\n\n')
    with pytest.raises(openai.APIError, match="no usable reply"):
        list(gpt.chat.completions.create(model="any", user="ada", messages=HELLO, stream=True))


def test_with_no_model_it_says_how_to_set_one(ask, gpt):
    for call in (lambda: ask("Hello"), gpt.models.list):
        with pytest.raises(openai.InternalServerError, match="set MEMORYHUB_LLM_MODEL") as raised:
            call()
        assert raised.value.code == "model_not_configured"
    assert not Subject.objects.exists()


@pytest.mark.parametrize(
    ("change", "status", "param"),
    [
        ({"user": None}, 400, "user"),
        ({"user": ""}, 400, "user"),
        ({"user": 7}, 400, "user"),
        ({"n": 2}, 400, "n"),
        ({"messages": []}, 400, "messages"),
        ({"messages": [{"role": "king", "content": "Hi"}]}, 400, "messages.0.role"),
        ({"messages": [{"role": "user", "content": 7}]}, 400, "content"),
        ({"messages": [{"role": "user", "content": "a " * 140_000}]}, 413, "content"),
        ({"tools": [{"type": "function"}]}, 400, "tools.0.function"),
    ],
)
def test_bad_requests_name_their_cause(api, agent, fake_llm, change, status, param):
    response = api.post(f"{AGENT}/chat/completions", **{"user": "ada", "messages": HELLO} | change)
    assert (response.status_code, response.json()["error"]["param"]) == (status, param)
    assert not fake_llm.requests


def test_keys_reach_only_what_they_may(connect, key_api, ada, fake_llm):
    fake_llm.always("Hi.")
    with pytest.raises(openai.AuthenticationError):
        connect("wrong").models.list()
    pinned = connect(key_api(pin=ada).key)
    with pytest.raises(openai.NotFoundError):
        pinned.chat.completions.create(model="any", user="bob", messages=HELLO)

    reader = connect(key_api(read_only=True).key)
    headers = {"X-Memoryhub-User": "ada"}
    reader.chat.completions.create(model="any", messages=HELLO, extra_headers=headers)

    assert [model.id for model in reader.models.list()] == ["fake-model"]
    assert "record_agent_user_memory" not in fake_llm.requests[-1].text
    assert not Subject.objects.exists()
