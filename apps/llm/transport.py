"""HTTP to the model: time-outs, backoff, and errors stripped of all content."""

import json
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import httpx
import tenacity

from .endpoint import Endpoint
from .errors import Failure, ModelError

Json = dict[str, Any]

_ATTEMPTS = 4
_LONGEST_WAIT = 30  # seconds; a longer Retry-After is for the caller to schedule
_CONNECT_TIMEOUT = 10
_LARGEST_REPLY = 16 * 1024 * 1024
_BACKOFF = tenacity.wait_exponential(multiplier=0.5, max=8) + tenacity.wait_random(0, 0.25)
_FAILURES = {
    401: Failure.UNAUTHORIZED,
    403: Failure.UNAUTHORIZED,
    404: Failure.NOT_FOUND,
    408: Failure.TIMED_OUT,
    429: Failure.RATE_LIMITED,
    501: Failure.REJECTED,
}
# Parameters that some servers refuse, and the word that shows it in their error.
_OBJECTIONS = {
    "max_tokens": "max_completion_tokens",
    "temperature": "temperature",
    "top_p": "top_p",
    "stream_options": "stream_options",
    "response_format": "response_format",
}


def post(endpoint: Endpoint, body: Json) -> Json:
    return _retrying(endpoint)(lambda: _decoded(b"".join(_read(endpoint, _open(endpoint, body)))))


def post_for_events(endpoint: Endpoint, body: Json) -> Generator[Json, None, None]:
    """Connect now, so that a refusal is raised here; then yield each server-sent event."""
    return _events(endpoint, _retrying(endpoint)(_open, endpoint, body))


def _retrying(endpoint: Endpoint) -> tenacity.Retrying:
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(_is_worth_retrying),
        wait=_wait,
        stop=tenacity.stop_after_attempt(_ATTEMPTS) | tenacity.stop_after_delay(endpoint.timeout),
        reraise=True,
    )


def _is_worth_retrying(error: BaseException) -> bool:
    if not isinstance(error, ModelError) or error.parameter:
        return False
    return error.is_transient and (error.retry_after or 0) <= _LONGEST_WAIT


def _wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after if isinstance(error, ModelError) else None
    return _BACKOFF(state) if asked is None else asked


@cache
def _client() -> httpx.Client:
    return httpx.Client(limits=httpx.Limits(max_connections=None, max_keepalive_connections=8))


def _open(endpoint: Endpoint, body: Json) -> httpx.Response:
    try:
        request = _client().build_request(
            "POST",
            endpoint.url,
            content=json.dumps(body),
            headers=endpoint.headers | {"Content-Type": "application/json"},
            timeout=httpx.Timeout(endpoint.timeout, connect=_CONNECT_TIMEOUT),
        )
        response = _client().send(request, stream=True)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise _transport_failure(error) from None
    if response.is_success:
        return response
    status = response.status_code
    complaint = b"".join(_read(endpoint, response)).decode(errors="replace")
    refused = (name for name, sign in _OBJECTIONS.items() if name in body and sign in complaint)
    raise ModelError(
        _FAILURES.get(status, Failure.SERVER_ERROR if status >= 500 else Failure.REJECTED),
        status=status,
        retry_after=_retry_after(response.headers.get("Retry-After", "")),
        parameter=next(refused, "") if status in (400, 422, 500, 501) else "",
    )


def _transport_failure(error: Exception) -> ModelError:
    timed_out = isinstance(error, httpx.ReadTimeout | httpx.WriteTimeout)
    return ModelError(Failure.TIMED_OUT if timed_out else Failure.UNREACHABLE)


def _retry_after(header: str) -> float | None:
    with suppress(ValueError):
        return max(0.0, min(float(header), 86_400.0))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None


def _read(
    endpoint: Endpoint, response: httpx.Response, *, is_stream: bool = False
) -> Generator[bytes, None, None]:
    """The body, bounded in size. A stream may last as long as it keeps arriving."""
    deadline, size = time.monotonic() + endpoint.timeout, 0
    try:
        for piece in response.iter_bytes():
            size += len(piece)
            if size > _LARGEST_REPLY:
                raise ModelError(Failure.UNUSABLE_REPLY)
            if not is_stream and time.monotonic() > deadline:
                raise ModelError(Failure.TIMED_OUT)
            yield piece
    except httpx.HTTPError as error:
        raise _transport_failure(error) from None
    finally:
        response.close()


def _events(endpoint: Endpoint, response: httpx.Response) -> Generator[Json, None, None]:
    with closing(_read(endpoint, response, is_stream=True)) as pieces:
        for line in _lines(pieces):
            data = line[5:].strip() if line.startswith(b"data:") else b""
            if data and data != b"[DONE]":
                yield _decoded(data)


def _lines(pieces: Iterator[bytes]) -> Iterator[bytes]:
    # Not httpx's iter_lines, which also splits at U+2028, a character JSON strings may hold.
    unfinished = b""
    for piece in pieces:
        *lines, unfinished = (unfinished + piece).split(b"\n")
        yield from lines
    yield unfinished


def _decoded(data: bytes) -> Json:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise ModelError(Failure.UNUSABLE_REPLY)
    if value.get("error"):  # streams and some gateways report a failure under status 200
        raise ModelError(Failure.SERVER_ERROR)
    return value
