"""Get a JSON object out of a model, however loosely it keeps to the format."""

import json
import re
from dataclasses import dataclass
from typing import Generic, TypeVar

from apps.core.limits import repaired

from . import quirks
from .chat import chat
from .endpoint import Json, configured_endpoint
from .errors import Failure, ModelError
from .sizes import tokens_of, was_cut

T = TypeVar("T")

_ATTEMPTS = 3
_MOST_CANDIDATES = 200
_OBJECT_START = re.compile(r'\{\s*+"')
_DECODER = json.JSONDecoder(strict=False)  # models put real line breaks inside strings
_REMINDER = "\n\nReply with one complete, compact JSON object and nothing else."
_FORMAT_PARAMETERS = ("response_format", "text")


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T
    tokens_used: int


def ask_for_json(instructions: str, data: str, schema: Json, max_tokens: int) -> Answer[Json]:
    """An object with at least one of the schema's properties. The caller checks its contents.

    Providers cache the start of a prompt, so whatever varies belongs in `data`.
    """
    tokens = 0
    for attempt in range(_ATTEMPTS):
        request = {
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": data + (_REMINDER if attempt else "")},
            ],
            "max_tokens": max_tokens,
        }
        try:
            # At a temperature of 0 it would repeat its mistake.
            completion = _chat_in_best_format(request, schema, 0.4 if attempt else 0)
        except ModelError as error:
            tokens += error.tokens_used
            if error.reason == Failure.UNUSABLE_REPLY:
                continue
            error.tokens_used = tokens
            raise
        tokens += tokens_of(request, completion)
        choice = completion["choices"][0]
        if was_cut(request, completion):
            raise ModelError(Failure.TOO_LONG, code="prompt_was_cut", tokens_used=tokens)
        if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
            raise ModelError(Failure.REFUSED, tokens_used=tokens)
        cut_short = choice.get("finish_reason") == "length"
        value = _object_in(text_of(choice["message"]), set(schema["properties"]), cut_short)
        if value is not None:
            return Answer(value, tokens)
        if cut_short:
            max_tokens *= 2
    raise ModelError(Failure.UNUSABLE_REPLY, tokens_used=tokens)


def _chat_in_best_format(request: Json, schema: Json, temperature: float) -> Json:
    """Few servers say what they refuse, so a refusal that names nothing tries a plainer format."""
    endpoint = configured_endpoint()
    if endpoint.maker != "other":
        request = request | {"prompt_cache_key": "memoryhub"}
    strict = {"type": "json_schema", "json_schema": {"name": "a", "strict": True, "schema": schema}}
    refused = []
    for shape in (strict, {"type": "json_object"}, None):
        if quirks.has(endpoint, "format", shape, schema):
            continue
        options = {"response_format": shape, "temperature": temperature} if shape else {}
        try:
            completion = chat(request | options)
        except ModelError as error:
            may_be_format = not error.parameter or error.parameter.startswith(_FORMAT_PARAMETERS)
            if not (shape and error.reason == Failure.REJECTED and may_be_format):
                raise
            refused.append(shape)
        else:
            break
    for shape in refused:
        quirks.note(endpoint, "format", shape, schema)
    return completion


def text_of(message: Json) -> str:
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    # What a reasoning model thinks aloud holds drafts, not the answer.
    return repaired(content.rpartition("</think>")[2]).strip() if isinstance(content, str) else ""


def _object_in(text: str, keys: set[str], cut_short: bool) -> Json | None:
    """The longest object with one of the keys: prose around it may hold a short example."""
    best, best_length, position = None, 0, 0
    for _ in range(_MOST_CANDIDATES):
        start = _OBJECT_START.search(text, position)
        if not start:
            break
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            is_answer = any(f'"{key}"' in text[start.start() : error.pos] for key in keys)
            ran_out = cut_short or error.pos >= len(text) or error.msg.startswith("Unterminated")
            if is_answer and ran_out:
                return None  # neither an example before it nor a part of it may stand in
            position = max(error.pos, start.end())
            continue
        except (ValueError, RecursionError):
            return None
        if keys & value.keys() and position - start.start() > best_length:
            best, best_length = value, position - start.start()
    return best
