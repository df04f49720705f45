"""Each adapter in its real framework, with a real server and a fake model."""

import json
import os
import subprocess

import pytest

from memoryhub_client import AsyncMemoryhub, Memoryhub
from tests.client import frameworks

QUESTION, ANSWER = "Will rain harm my phone?", "Take an umbrella."
PATIENT = {"timeout": 60}
TURN = [
    ("user", QUESTION),
    ("tool", 'Rain. \nCalled with: {"city":"Oslo"}'),
    ("assistant", ANSWER),
]


@pytest.fixture(params=["openai_agents", "pydantic_ai", "langchain", "ai_sdk"])
def take_turn(request, model, agent_key, slug, caplog):
    """Gives the answer, the history that the program keeps, and the adapter's log."""

    def in_python(url, stream):
        hub = (AsyncMemoryhub if stream else Memoryhub)(url, agent_key)
        framework, user = getattr(frameworks, request.param), hub.agent(slug).user("ada")
        answer, kept = framework(user, model.base_url, QUESTION, stream, **PATIENT)
        log = [each.getMessage() for each in caplog.records if each.name == "memoryhub_client"]
        return answer, str(kept), log

    def in_node(url, stream):
        script = request.getfixturevalue("node_app") / "test/turn.js"
        done = subprocess.run(
            ["node", script, model.base_url, slug, QUESTION, "stream" if stream else "generate"],
            env=os.environ | {"MEMORYHUB_URL": url, "MEMORYHUB_API_KEY": agent_key},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        return *json.loads(done.stdout), done.stderr.splitlines()

    def take(url, *, stream=False, city="Oslo"):
        model.reply(tool_calls=[("weather", {"city": city})])
        model.reply(ANSWER)
        return (in_node if request.param == "ai_sdk" else in_python)(url, stream)

    return take


def stored(user):
    return [(each.role, each.content.replace('": "', '":"')) for each in user.messages("t1")]


@pytest.mark.parametrize("stream", [False, True])
def test_the_model_gets_the_block_and_the_turn_is_stored_once(
    server, take_turn, model, ada, stream
):
    ada.notes.add("My phone is a Pixel 8.")

    answer, kept, log = take_turn(server.url, stream=stream)

    assert (answer, log) == (ANSWER, [])
    assert len(model.requests) == 2
    for request in model.requests:
        system = [it["content"] for it in request.body["messages"] if it["role"] == "system"]
        assert "\n".join(system).startswith(frameworks.INSTRUCTIONS)
        assert "\n".join(system).count("Pixel 8") == 1
    assert stored(ada) == TURN
    assert ANSWER in kept
    assert "Pixel 8" not in kept  # where no erasure would reach it


def test_a_result_over_the_size_limit_does_not_cost_the_turn(server, take_turn, ada):
    take_turn(server.url, city="Bergen")

    asked, (role, result), answered = stored(ada)
    assert (asked, role, answered) == (TURN[0], "tool", TURN[2])
    assert result.startswith("Rain. Rain.")


def test_with_the_server_down_the_agent_answers_and_the_log_has_no_content(take_turn, dead_url):
    answer, _, log = take_turn(dead_url)

    assert answer == ANSWER
    assert set(log) == {
        "memoryhub could not get the context (unreachable). The agent goes on.",
        "memoryhub could not record the turn (unreachable). The agent goes on.",
    }


def test_an_openai_run_that_waits_for_approval_is_stored_once_and_keeps_its_own_filter(ada, model):
    from agents import RunConfig
    from agents.run import ModelInputData

    from memoryhub_client.openai_agents import MemoryRunner

    ada.notes.add("My phone is a Pixel 8.")
    model.reply(tool_calls=[("weather", {"city": "Oslo"})])
    model.reply(ANSWER)
    agent = frameworks.openai_agent(model.base_url, needs_approval=True)
    runner = MemoryRunner(ada, thread="t1", **PATIENT)
    config = RunConfig(
        call_model_input_filter=lambda call: ModelInputData(call.model_data.input, "Filtered.")
    )

    async def approved():
        asked = [*frameworks.EARLIER, {"role": "user", "content": QUESTION}]
        waiting = await runner.run(agent, asked, run_config=config)
        state = waiting.to_state()
        state.approve(*waiting.interruptions)
        await runner.run(agent, state, run_config=config)

    frameworks.run(approved())

    assert stored(ada) == TURN
    assert model.requests[1].body["messages"][0]["content"].startswith("Filtered.\n\n<memory_")


def test_a_misspelt_option_is_refused(ada):
    from memoryhub_client.langchain import MemoryMiddleware

    with pytest.raises(TypeError, match="throw_away"):
        MemoryMiddleware(ada, throw_away=True)


def test_langchains_summary_is_not_stored_as_the_users_words(ada, model):
    from langchain.agents import create_agent
    from langchain.agents.middleware import SummarizationMiddleware
    from langchain_openai import ChatOpenAI

    from memoryhub_client.langchain import MemoryMiddleware

    model.reply("They live in Lima.")
    model.reply(ANSWER)
    chat = ChatOpenAI(model="fake", base_url=model.base_url, api_key="fake")
    summarize = SummarizationMiddleware(chat, trigger=("messages", 3), keep=("messages", 1))
    agent = create_agent(
        chat, middleware=[summarize, MemoryMiddleware(ada, thread="t1", **PATIENT)]
    )

    state = agent.invoke({"messages": [*frameworks.EARLIER, ("user", QUESTION)]})

    assert "Lima" in state["messages"][0].text
    assert stored(ada) == [TURN[0], TURN[2]]
