"""With the official SDK's client, against the real server."""

import asyncio
import json
import subprocess
import sys

import httpx
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from tests.support.server import ROOT, free_port


@pytest.fixture
def connect(server):
    """Lists the tools, then makes each call; gives the names and the results."""

    async def session(key, calls, headers, **options):
        named = {f"X-Memoryhub-{name}": value for name, value in headers.items()}
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}", **named}) as http:
            transport = streamable_http_client(f"{server.url}/mcp", http_client=http)
            async with Client(transport, **options) as client:
                names = {tool.name for tool in (await client.list_tools()).tools}
                return names, [await client.call_tool(*call) for call in calls]

    def run(key, *calls, mode="auto", **headers):
        return asyncio.run(session(key, calls, headers, mode=mode))

    return run


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_key_gets_the_agents_tools_for_the_user_in_the_header(
    connect, live_agent, live_workspace, mode
):
    record = ("record_agent_user_memory", {"text": "Has a greyhound."})
    search = ("search_memory", {"query": "greyhound"})

    names, (_, found) = connect(
        live_agent["key"], record, search, mode=mode, User="UTF-8''%C3%85sa"
    )
    _, (for_another,) = connect(live_agent["key"], search, mode=mode, User="bo")

    assert "forget_me" in names
    assert "list_agents" not in names
    assert found.structured_content["results"][0]["text"] == "Has a greyhound."
    assert for_another.structured_content == {"results": []}
    notes = live_workspace.api.get(f"/agents/{live_agent['slug']}/notes", params={"user": "Åsa"})
    assert notes.json()["results"][0]["source"] == "tool"


def test_without_a_user_only_shared_tools_are_offered(connect, live_agent):
    names, (refused,) = connect(live_agent["key"], ("search_memory", {"query": "x"}))

    assert names == {"get_context", "search_knowledge"}
    assert refused.is_error
    assert "X-Memoryhub-User" in refused.content[0].text


def test_a_pinned_key_needs_no_header(connect, live_agent, live_workspace):
    path = f"/agents/{live_agent['slug']}/keys"
    key = live_workspace.api.post(path, json={"name": "mine", "pinned": True}).json()["key"]

    _, (saved,) = connect(key, ("record_agent_user_memory", {"text": "Prefers tabs."}))

    assert saved.structured_content["status"] == "saved"


def test_a_management_key_gets_the_management_tools(connect, live_agent, live_workspace):
    agent = {"agent": live_agent["slug"]}
    schema = {"fields": [{"name": "plan", "type": "text", "visibility": "public"}]}

    names, (_, read, changed, wrong) = connect(
        live_workspace.key,
        ("update_memory_schema", {**agent, "memory_schema": schema}),
        ("get_memory_schema", agent),
        ("update_agent_settings", {**agent, "settings": {"retention_days": None}}),
        ("update_agent_settings", {**agent, "settings": {"retention_days": 7}}),
    )
    as_agent, _ = connect(live_workspace.key, Agent=live_agent["slug"], User="ada")

    assert "search_memory" not in names
    assert read.structured_content["memory_schema"]["fields"][0]["name"] == "plan"
    assert changed.structured_content["retention_days"] is None
    assert wrong.is_error
    assert "retention_days" in wrong.content[0].text
    assert "get_user_memory" in as_agent


def test_a_request_needs_a_key_and_sound_json(server, live_agent):
    headers = {"Authorization": f"Bearer {live_agent['key']}", "Content-Type": "application/json"}

    assert httpx.post(f"{server.url}/mcp", json={}).status_code == 401
    for body in (b"{", b"[]", b'{"method": "\\ud800"}'):
        assert httpx.post(f"{server.url}/mcp", content=body, headers=headers).status_code == 400


def test_a_threads_name_is_checked(api, agent):
    named = {"Agent": "helper", "User": "ada", "Thread": "UTF-8''a%00b"}
    headers = {f"X-Memoryhub-{name}": value for name, value in named.items()}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    refused = api.client.post("/mcp", call, "application/json", headers=headers)
    assert (refused.status_code, refused.json()["field"]) == (400, "thread")


def list_tools(http, key, **headers):
    headers |= {"Authorization": f"Bearer {key}", "X-Memoryhub-User": "ada"}
    headers |= {"Accept": "application/json, text/event-stream"}
    return http({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, headers)


def test_only_our_own_pages_may_call_and_erasing_tools_say_so(server, live_agent):
    def http(body, headers):
        return httpx.post(f"{server.url}/mcp", json=body, headers=headers)

    for origin in ("https://elsewhere.example", "null", "http://127.0.0.1:1"):
        assert list_tools(http, live_agent["key"], Origin=origin).status_code == 403
    tools = list_tools(http, live_agent["key"], Origin=server.url).json()["result"]["tools"]
    destructive = {tool["name"] for tool in tools if tool["annotations"]["destructiveHint"]}
    assert destructive == {"forget_me", "forget_memory"}


def test_a_name_that_was_not_configured_is_no_origin_of_ours(client, api, settings):
    def http(body, headers):
        return client.post("/mcp", body, "application/json", headers=headers)

    settings.ALLOWED_HOSTS = ["localhost", "*"]
    refused = list_tools(http, api.key, Host="rebound.example", Origin="http://rebound.example")
    assert refused.json()["code"] == "origin_not_allowed"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_command_is_a_bridge_over_stdio(server, live_agent, live_workspace, mode):
    command = StdioServerParameters(
        command=sys.executable,
        args=["-m", "memoryhub", "mcp", "--url", server.url, "--user", "Åsa"],
        env={"MEMORYHUB_API_KEY": live_agent["key"]},
        cwd=ROOT,
    )

    async def session():
        async with Client(stdio_client(command, sys.__stderr__), mode=mode) as client:
            await client.call_tool("record_agent_user_memory", {"text": "Har en katt på ön."})
            return await client.call_tool("search_memory", {}), await client.list_tools()

    refused, listed = asyncio.run(session())

    assert refused.is_error
    assert "get_context" in {tool.name for tool in listed.tools}
    notes = live_workspace.api.get(f"/agents/{live_agent['slug']}/notes", params={"user": "Åsa"})
    assert [note["text"] for note in notes.json()["results"]] == ["Har en katt på ön."]


def test_the_bridge_answers_every_line_while_the_server_is_down():
    url = f"http://127.0.0.1:{free_port()}"
    command = [sys.executable, "-m", "memoryhub", "mcp", "--url", url, "--key", "k"]
    lines = '{"jsonrpc": "2.0", "id": 7, "method": "tools/list"}\n{broken\n'

    done = subprocess.run(command, input=lines, cwd=ROOT, capture_output=True, text=True)

    errors = {it["id"]: it["error"] for it in map(json.loads, done.stdout.splitlines())}
    assert f"No answer from {url}" in errors[7]["message"]
    assert errors[None]["code"] == -32700
