"""`memoryhub mcp` only passes messages on, and so does without the SDK, which is slow to load."""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import quote

import click

from memoryhub.cli.remote.connection import Connection, Failure, connected, given

AT_ONCE = 8
PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR = -32700, -32600, -32603
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"

Json = dict[str, Any]


@click.command()
@click.option("--agent", metavar="SLUG", help="The agent, if the key reaches several.")
@click.option("--user", help="Whose memory it is, unless the key is pinned.")
@click.option("--channel", help="The user's channel.  [default: api]")
@click.option("--subscriber", help="The subscriber that the user is, or is under.")
@click.option("--thread", help="The conversation's name.")
@connected
def mcp(server: Connection, **named: str | None) -> None:
    """Serve MCP over stdio, as a bridge to a running server."""
    headers = {
        f"X-Memoryhub-{name}": "UTF-8''" + quote(value, errors="surrogateescape")
        for name, value in given(named).items()
    }
    bridge = Bridge(server, headers)
    with ThreadPoolExecutor(AT_ONCE) as pool:  # a slow call holds up no other
        for line in filter(bytes.strip, sys.stdin.buffer):
            pool.submit(bridge.pass_on, line)


class Bridge:
    def __init__(self, server: Connection, headers: dict[str, str]) -> None:
        self._server, self._writing = server, threading.Lock()
        self._headers = headers | {
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
        }
        self._version = ""  # as agreed by `initialize`

    def pass_on(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return self._write(None, _error(PARSE_ERROR, "That line is not JSON."))
        if not isinstance(message, dict):
            return self._write(None, _error(INVALID_REQUEST, "Send one JSON object on each line."))
        # The server keeps no session, so only a request means anything to it.
        if "id" in message and "method" in message:
            self._write(message["id"], self._answer(message, line))
        return None

    def _answer(self, request: Json, line: bytes) -> Json:
        headers = self._headers | self._routing(request)
        try:
            answer: Json = self._server.send("POST", "/mcp", content=line, headers=headers)
        except Failure as failure:
            if "jsonrpc" in failure.answer:
                return failure.answer
            click.echo(failure.message, err=True)
            return _error(INTERNAL_ERROR, failure.message)
        if request["method"] == "initialize":
            self._version = _object(answer, "result").get("protocolVersion", "")
        return answer

    def _routing(self, request: Json) -> dict[str, str]:
        """What MCP over HTTP repeats in headers."""
        params = _object(request, "params")
        repeated = {
            "MCP-Protocol-Version": _object(params, "_meta").get(VERSION_KEY, self._version),
            "Mcp-Method": request["method"],
            "Mcp-Name": params.get("name"),
        }
        return {name: quote(ascii(it).strip("'")) for name, it in repeated.items() if it}

    def _write(self, request_id: Any, answer: Json) -> None:
        with self._writing:
            click.echo(json.dumps({"jsonrpc": "2.0", **answer, "id": request_id}))


def _object(parent: Json, name: str) -> Json:
    return found if isinstance(found := parent.get(name), dict) else {}


def _error(code: int, message: str) -> Json:
    return {"error": {"code": code, "message": message}}
