"""Chat completions in OpenAI's shape, whichever provider is configured.

The configured model answers, whatever `model` the request names. Callers mask secrets first.
What the model could not be given is named under `ignored_parameters`, in the completion or in
each chunk. The makers' packages take 25 to 60 MB, so they are imported on first use.
"""

import logging
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from typing import Any

from apps.core import tracing

from . import quirks
from .endpoint import Endpoint, Json, configured_endpoint
from .errors import Failure, ModelError
from .sizes import was_cut

logger = logging.getLogger(__name__)

# These tune an answer without changing its form, so a model that refuses one can do without.
_HINTS = ("temperature", "top_p", "frequency_penalty", "presence_penalty", "stream_options")
_UNSUPPORTED = ("", "unsupported_parameter", "unsupported_value", "unknown_parameter")


def chat(request: Json) -> Json:
    """One completion, which has at least one choice with a message."""
    completion, ignored = _send(configured_endpoint(), request, {})
    with _shape_errors_as(Failure.UNUSABLE_REPLY):
        if not isinstance(completion["choices"][0]["message"], dict):
            raise TypeError
    _warn_if_cut(request, completion)
    return dict(completion) | ignored


def chat_stream(request: Json) -> Generator[Json, None, None]:
    """The chunks of one completion; the last carries `usage` where the server reports it.

    A refusal is raised by this call, a broken stream while iterating. Close it to hang up early.
    """
    streaming = {"stream": True, "stream_options": {"include_usage": True}}
    return _checked(request, *_send(configured_endpoint(), request, streaming))


def _send(endpoint: Endpoint, request: Json, streaming: Json) -> tuple[Any, Json]:
    given = {name: value for name, value in request.items() if not name.startswith("stream")}
    given |= streaming | {"model": endpoint.model}
    refused: list[tuple[Any, ...]] = []  # believed only once the request works without them

    def is_known(*quirk: Any) -> bool:
        return quirk in refused or quirks.has(endpoint, *quirk)

    first_error = None
    while True:  # ends, since each turn finds another of a few quirks
        body = {k: v for k, v in given.items() if not (k in _HINTS and is_known(k, v))}
        if "max_tokens" in body and (endpoint.maker == "openai" or is_known("max_tokens")):
            body["max_completion_tokens"] = body.pop("max_tokens")
        protocol = "anthropic" if endpoint.maker == "anthropic" else "completions"
        if is_known("responses", bool(body.get("tools"))):
            protocol = "responses"
        speaker = import_module(f"{__package__}.protocols.{protocol}")
        try:
            with _shape_errors_as(Failure.REJECTED):
                translated = speaker.translate(body)
            about = {"gen_ai.operation.name": "chat", "gen_ai.request.model": endpoint.model}
            with tracing.call("chat", about), _shape_errors_as(Failure.UNUSABLE_REPLY):
                reply = (speaker.stream if streaming else speaker.complete)(endpoint, translated)
        except ModelError as error:
            if first_error and error.reason == Failure.NOT_FOUND:
                raise first_error from None  # this server has no Responses
            if not (quirk := _quirk_behind(error, body, protocol)):
                raise
            refused.append(quirk)
            first_error = first_error or error
            continue
        for quirk in refused:
            quirks.note(endpoint, *quirk)
        left_out = [k for k in given if k in speaker.IGNORED or (k in _HINTS and k not in body)]
        left_out = [name for name in left_out if name not in streaming]
        return reply, {"ignored_parameters": left_out} if left_out else {}


def _quirk_behind(error: ModelError, body: Json, protocol: str) -> tuple[Any, ...] | None:
    name, has_tools = error.parameter, bool(body.get("tools"))
    is_rejected = error.reason == Failure.REJECTED
    if is_rejected and name in _HINTS and name in body and error.code in _UNSUPPORTED:
        return name, body[name]
    if protocol != "completions":
        return None
    if is_rejected and name == "max_tokens" and name in body and error.code in _UNSUPPORTED:
        return (name,)
    # OpenAI's reasoning models take tools only through Responses, and some take nothing else.
    if name == "reasoning_effort" and has_tools:
        return "responses", True
    if name == "model" and error.reason == Failure.NOT_FOUND:
        return "responses", has_tools
    if is_rejected and not name and "stream_options" in body:  # the caller did not ask for these
        return "stream_options", body["stream_options"]
    return None


def _checked(
    request: Json, chunks: Generator[Json, None, None], ignored: Json
) -> Generator[Json, None, None]:
    finished = False
    with closing(chunks), _shape_errors_as(Failure.UNUSABLE_REPLY):
        for chunk in chunks:
            chunk["choices"] = chunk.get("choices") or []
            finished |= any(choice.get("finish_reason") for choice in chunk["choices"])
            if not chunk["choices"]:
                _warn_if_cut(request, chunk)
            yield chunk | ignored
    if not finished:
        raise ModelError(Failure.UNUSABLE_REPLY)


def _warn_if_cut(request: Json, completion: Json) -> None:
    if was_cut(request, completion):
        logger.warning("%s", ModelError(Failure.TOO_LONG, code="prompt_was_cut"))


@contextmanager
def _shape_errors_as(failure: Failure) -> Iterator[None]:
    """JSON of the wrong shape raises built-in errors, whose text may quote it."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, RuntimeError, AssertionError):
        raise ModelError(failure) from None
