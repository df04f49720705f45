"""One turn in each framework, after an earlier exchange, by an agent that has a tool.

Each gives the answer, and the history that the program would keep. The frameworks take seconds to
import, so only the process that runs these imports them.
"""

import asyncio

INSTRUCTIONS = "Be brief."
EARLIER = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hi."}]


def weather(city: str) -> str:
    """The forecast."""
    return "Rain. " * (50_000 if city == "Bergen" else 1)


def run(coroutine):
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(coroutine)


def openai_agent(model_url, **tool_options):
    from agents import Agent, OpenAIChatCompletionsModel, function_tool
    from openai import AsyncOpenAI

    model = OpenAIChatCompletionsModel("fake", AsyncOpenAI(base_url=model_url, api_key="fake"))
    tools = [function_tool(weather, **tool_options)]
    return Agent(name="test", instructions=INSTRUCTIONS, model=model, tools=tools)


def openai_agents(user, model_url, question, stream, **options):
    from agents import SQLiteSession

    from memoryhub_client.openai_agents import MemoryRunner

    runner, session = MemoryRunner(user, **options), SQLiteSession("t1")
    run(session.add_items(EARLIER))

    async def streamed():
        result = runner.run_streamed(openai_agent(model_url), question, session=session)
        async for _ in result.stream_events():
            pass
        return result

    if stream:
        result = run(streamed())
    else:
        result = runner.run_sync(openai_agent(model_url), question, session=session)
    return result.final_output, run(session.get_items())


def pydantic_ai(user, model_url, question, stream, **options):
    from pydantic_ai import Agent, ModelRequest, ModelResponse, TextPart
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    from memoryhub_client.pydantic_ai import MemoryCapability

    model = OpenAIChatModel("fake", provider=OpenAIProvider(base_url=model_url, api_key="fake"))
    memory = MemoryCapability(lambda ctx: ctx.deps, **options)
    agent = Agent(model, instructions=INSTRUCTIONS, tools=[weather], capabilities=[memory])
    history = [ModelRequest.user_text_prompt("Hello."), ModelResponse([TextPart("Hi.")])]
    arguments = {"deps": user, "conversation_id": "t1"}

    async def streamed():
        """With no prompt of its own, as the adapters for chat interfaces run it."""
        asked = [*history, ModelRequest.user_text_prompt(question)]
        async with agent.run_stream(message_history=asked, **arguments) as result:
            return await result.get_output(), result.all_messages()

    if stream:
        return run(streamed())
    result = run(agent.run(question, message_history=history, **arguments))
    return result.output, result.all_messages()


def langchain(user, model_url, question, stream, **options):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    from memoryhub_client.langchain import MemoryMiddleware

    model = ChatOpenAI(model="fake", base_url=model_url, api_key="fake")
    memory = MemoryMiddleware(lambda runtime: runtime.context["user"], **options)
    agent = create_agent(model, [weather], system_prompt=INSTRUCTIONS, middleware=[memory])
    given = {"messages": [*EARLIER, {"role": "user", "content": question}]}
    arguments = {"config": {"configurable": {"thread_id": "t1"}}, "context": {"user": user}}

    async def streamed():
        events = agent.astream(given, stream_mode=["messages", "values"], **arguments)
        return [state async for mode, state in events if mode == "values"][-1]

    state = run(streamed()) if stream else agent.invoke(given, **arguments)
    return state["messages"][-1].text, state
