"""Each door through its real client: `store` a user's home town, and `find` what is known."""

import asyncio

import httpx
import httpx2
import mcp
import mem0
import openai
from mcp.client.streamable_http import streamable_http_client

from memoryhub_client import Memoryhub
from memoryhub_client.langgraph import MemoryhubStore
from tests.support.server import wait_until

QUESTION = "Where do I live?"


class Door:
    def __init__(self, installation, resources):
        self.installation = installation
        self.headers = {"Authorization": f"Bearer {installation.key}"}
        self.agent_url = f"{installation.url}/api/v1/agents/assistant"
        self.http = resources.enter_context(httpx.Client(headers=self.headers, timeout=90))
        self.hub = resources.enter_context(Memoryhub(installation.url, installation.key))
        self.agent = self.hub.agent("assistant")

    def post(self, path, **body):
        return self.http.post(f"{self.agent_url}/{path}", json=body).raise_for_status().json()


class Rest(Door):
    def store(self, user, town):
        said = [{"role": "user", "content": f"I live in {town}."}]
        self.hub.wait(self.post("messages", user=user, thread="rest", messages=said)["job"])

    def find(self, user):
        return self.post("search", user=user, query=QUESTION)


class Client(Door):
    def store(self, user, town):
        self.agent.user(user).notes.add(f"Lives in {town}.")

    def find(self, user):
        return self.agent.user(user).context(QUESTION).text


class LangGraph(Door):
    def store(self, user, town):
        MemoryhubStore(self.agent).put((user, "memories"), "home", {"text": f"Lives in {town}."})

    def find(self, user):
        return [item.value for item in MemoryhubStore(self.agent).search((user,), query=QUESTION)]


class Tools(Door):
    def store(self, user, town):
        self.call(user, "record_agent_user_memory", {"text": f"Lives in {town}."})

    def find(self, user):
        return self.call(user, "search_memory", {"query": QUESTION})["results"]

    def call(self, user, name, arguments):
        return self.post(f"tools/{name}", user=user, arguments=arguments)


class Mcp(Tools):
    def call(self, user, name, arguments):
        async def session():
            headers = {**self.headers, "X-Memoryhub-User": user}
            async with httpx2.AsyncClient(headers=headers, timeout=90) as http:
                transport = streamable_http_client(f"{self.installation.url}/mcp", http_client=http)
                async with mcp.Client(transport) as client:
                    return await client.call_tool(name, arguments)

        return asyncio.run(session()).structured_content


class Mem0(Door):
    def __init__(self, installation, resources):
        super().__init__(installation, resources)
        self.client = mem0.MemoryClient(api_key=installation.key, host=installation.url)

    def store(self, user, town):
        self.client.add(f"Lives in {town}.", user_id=user, infer=False)

    def find(self, user):
        return self.client.search(QUESTION, filters={"user_id": user})["results"]


class Chat(Door):
    def __init__(self, installation, resources):
        super().__init__(installation, resources)
        client = openai.OpenAI(base_url=self.agent_url, api_key=installation.key)
        self.client = resources.enter_context(client)

    def store(self, user, town):
        self.say(user, f"I live in {town}.")
        wait_until(lambda: list(self.agent.user(user).notes.list()))

    def find(self, user):
        """What the model was told."""
        self.say(user, QUESTION)
        requests = self.installation.model.requests
        return [each.text for each in requests if "response_format" not in each.body][-1]

    def say(self, user, text):
        messages = [{"role": "user", "content": text}]
        self.client.chat.completions.create(model="assistant", user=user, messages=messages)


DOORS = (Rest, Client, LangGraph, Tools, Mcp, Mem0, Chat)
