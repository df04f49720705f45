"""Chat completions in OpenAI's shape, whichever provider is configured.

The configured model answers, whatever `model` the request names. Callers mask secrets first.
"""

import json
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

from . import transport
from .anthropic.replies import chunks_from_events, completion_from_message
from .anthropic.requests import message_request
from .endpoint import Endpoint, configured_endpoint
from .errors import Failure, ModelError
from .transport import Json

_Result = TypeVar("_Result")
_BYTES_PER_TOKEN = 4


def chat(request: Json) -> Json:
    """One completion, which has at least one choice with a message."""
    endpoint = configured_endpoint()
    reply = _send(transport.post, endpoint, request, {})
    with _shape_errors_as(Failure.UNUSABLE_REPLY):
        completion = completion_from_message(reply) if endpoint.is_anthropic else reply
        if not isinstance(completion["choices"][0]["message"], dict):
            raise TypeError
    return completion


def chat_stream(request: Json) -> Generator[Json, None, None]:
    """The chunks of one completion; the last carries `usage` where the server reports it.

    A refusal is raised by this call, a broken stream while iterating. Close it to hang up early.
    """
    endpoint = configured_endpoint()
    streaming: Json = {"stream": True}
    if not endpoint.is_anthropic:
        streaming["stream_options"] = {"include_usage": True}
    return _chunks(endpoint, _send(transport.post_for_events, endpoint, request, streaming))


def tokens_of(request: Json, completion: Json) -> int:
    """The tokens a completion cost, estimated from its size if the server does not say."""
    usage = completion.get("usage")
    total = usage.get("total_tokens") if isinstance(usage, dict) else None
    if isinstance(total, int) and 0 < total < 2**31:
        return total
    exchanged = json.dumps([request.get("messages"), completion.get("choices")], ensure_ascii=False)
    return len(exchanged.encode(errors="replace")) // _BYTES_PER_TOKEN


def _send(
    post: Callable[[Endpoint, Json], _Result], endpoint: Endpoint, request: Json, streaming: Json
) -> _Result:
    body = {name: value for name, value in request.items() if not name.startswith("stream")}
    if endpoint.is_anthropic:
        with _shape_errors_as(Failure.REJECTED):
            body = message_request(body)
    body |= streaming | {"model": endpoint.model}
    while True:  # ends, since each turn removes one of a few parameters
        try:
            return post(endpoint, body)
        except ModelError as error:
            # The format of the answer matters to the caller, who decides what to do without it.
            if error.parameter in ("", "response_format"):
                raise
            refused = body.pop(error.parameter)
            if error.parameter == "max_tokens":
                body["max_completion_tokens"] = refused


def _chunks(endpoint: Endpoint, events: Generator[Json, None, None]) -> Generator[Json, None, None]:
    finished = False
    with closing(events), _shape_errors_as(Failure.UNUSABLE_REPLY):
        for chunk in chunks_from_events(events) if endpoint.is_anthropic else events:
            chunk["choices"] = chunk.get("choices") or []
            finished |= any(choice.get("finish_reason") for choice in chunk["choices"])
            yield chunk
    if not finished:
        raise ModelError(Failure.UNUSABLE_REPLY)


@contextmanager
def _shape_errors_as(failure: Failure) -> Iterator[None]:
    """JSON of the wrong shape raises built-in errors, whose text may quote it."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError):
        raise ModelError(failure) from None
