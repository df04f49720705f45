"""OpenAI's chat completions, which most other servers speak too."""

from collections.abc import Generator

from ..endpoint import Endpoint, Json
from . import openai_client
from .shapes import OUR_FORMAT

IGNORED = ()


def translate(request: Json) -> Json:
    return request | {"messages": [_without_our_details(each) for each in request["messages"]]}


def complete(endpoint: Endpoint, body: Json) -> Json:
    return openai_client.post(endpoint, "/chat/completions", body)


def stream(endpoint: Endpoint, body: Json) -> Generator[Json, None, None]:
    return openai_client.post_for_events(endpoint, "/chat/completions", body)


def _without_our_details(message: Json) -> Json:
    if any(each.get("format") == OUR_FORMAT for each in message.get("reasoning_details") or ()):
        return {name: value for name, value in message.items() if name != "reasoning_details"}
    return message
