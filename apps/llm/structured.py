"""Get a JSON object out of a model, however loosely it keeps to the format."""

import json
import re
import time
from dataclasses import dataclass
from typing import Generic, TypeVar

from .chat import chat, tokens_of
from .endpoint import configured_endpoint
from .errors import Failure, ModelError
from .transport import Json

T = TypeVar("T")

_ATTEMPTS = 3
_PAUSE = 0.25  # seconds, times the attempts so far
_MOST_CANDIDATES = 200
_OBJECT_START = re.compile(r'\{\s*+"')
_DECODER = json.JSONDecoder(strict=False)  # models put real line breaks inside strings
_REMINDER = "\n\nReply with one complete, compact JSON object and nothing else."

# For each server and model, the first of `_formats` that it has been seen to accept.
_accepted_format: dict[tuple[str, str], int] = {}


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T
    tokens_used: int


def ask_for_json(instructions: str, data: str, schema: Json, max_tokens: int) -> Answer[Json]:
    """An object with at least one of the schema's properties. The caller checks its contents."""
    tokens = 0
    for attempt in range(_ATTEMPTS):
        time.sleep(_PAUSE * attempt)
        request = {
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": data + (_REMINDER if attempt else "")},
            ],
            "max_tokens": max_tokens,
            "temperature": 0.4 if attempt else 0,  # at 0 it would repeat its mistake
        }
        try:
            completion = _chat_in_best_format(request, schema)
        except ModelError as error:
            if error.reason == Failure.UNUSABLE_REPLY:
                continue
            error.tokens_used += tokens
            raise
        tokens += tokens_of(request, completion)
        choice = completion["choices"][0]
        cut_short = choice.get("finish_reason") == "length"
        value = _object_in(_text_of(choice["message"]), set(schema["properties"]), cut_short)
        if value is not None:
            return Answer(value, tokens)
        if cut_short:
            max_tokens *= 2
    raise ModelError(Failure.UNUSABLE_REPLY, tokens_used=tokens)


def _formats(schema: Json) -> list[Json]:
    strict = {"name": "answer", "strict": True, "schema": schema}
    return [
        {"response_format": {"type": "json_schema", "json_schema": strict}},
        {"response_format": {"type": "json_object"}},
        {},
    ]


def _chat_in_best_format(request: Json, schema: Json) -> Json:
    """Servers word their refusal of a format in any way, so each refusal tries a plainer one."""
    endpoint, formats = configured_endpoint(), _formats(schema)
    server = (endpoint.url, endpoint.model)
    level = _accepted_format.get(server, 0)
    while True:
        try:
            completion = chat(request | formats[level])
        except ModelError as error:
            level += 1
            if level == len(formats) or not (error.reason == Failure.REJECTED or error.parameter):
                raise
        else:
            _accepted_format[server] = level
            return completion


def _text_of(message: Json) -> str:
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    # What a reasoning model thinks aloud holds drafts, not the answer.
    return content.rpartition("</think>")[2].strip() if isinstance(content, str) else ""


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
