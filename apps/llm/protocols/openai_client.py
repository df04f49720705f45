"""OpenAI's package, used for plain JSON, so that other servers' own fields pass both ways."""

from collections.abc import Generator
from functools import lru_cache
from typing import Any

import openai

from ..endpoint import Endpoint, Json
from .calling import client_options, errors_of, reported


def post(endpoint: Endpoint, path: str, body: Json) -> Json:
    with errors_of(openai):
        reply: Any = _client(endpoint).post(path, body=body, cast_to=object)
    if reply.get("error"):  # some gateways report a failure under status 200
        raise reported(reply)
    return dict(reply)


def post_for_events(endpoint: Endpoint, path: str, body: Json) -> Generator[Json, None, None]:
    """Connects now, so that a refusal is raised here."""
    with errors_of(openai):
        events = _client(endpoint).post(
            path, body=body, cast_to=object, stream=True, stream_cls=openai.Stream[object]
        )
    return _guarded(events)


def _guarded(events: openai.Stream[Any]) -> Generator[Json, None, None]:
    with errors_of(openai), events:
        yield from events


@lru_cache(maxsize=4)
def _client(endpoint: Endpoint) -> openai.OpenAI:
    return openai.OpenAI(**client_options(endpoint))
