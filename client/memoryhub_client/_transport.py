"""Runs plans, blocking or not.

A plan is a generator that yields each call it needs and is sent the response. It does no I/O
itself, so one plan serves both clients.
"""

import asyncio
import json
import os
import random
import time
import uuid
from collections.abc import Generator, Mapping
from copy import copy
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Generic, Self, TypeVar

import httpx

from .errors import AuthenticationError, MemoryhubError, UnreachableError, error_for

DEFAULT_URL = "http://127.0.0.1:8000"
RETRIED_STATUSES = {429, 502, 503, 504}
FIRST_PAUSE_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 8
LONGEST_RETRY_AFTER_SECONDS = 60

R = TypeVar("R")
Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)


@dataclass(frozen=True)
class Call:
    method: str
    path: str  # under /api/v1
    fields: Mapping[str, Any] = field(default_factory=dict)  # the query string or the body
    file: tuple[str, bytes] | None = None
    held_seconds: float = 0  # how long the server was asked to hold its answer


Plan = Generator[Call, httpx.Response, R]


class _Transport(Generic[Http]):
    def __init__(self, http: Http, url: str, key: str, timeout: float, retries: int) -> None:
        self.http: Http = http
        self._url, self._key, self._timeout, self._retries = url, key, timeout, retries
        self._longest_wait: float = LONGEST_RETRY_AFTER_SECONDS

    def impatient(self, timeout: float, retries: int) -> Self:
        """The same connections, for calls that someone is waiting on."""
        other = copy(self)
        other._timeout, other._longest_wait, other._retries = timeout, timeout, retries
        return other

    def _request(self, call: Call) -> httpx.Request:
        """Built once for all attempts, so that they share an idempotency key."""
        headers = {"Authorization": f"Bearer {self._key}"}
        if call.method != "GET":
            headers["Idempotency-Key"] = str(uuid.uuid4())
        payload: dict[str, Any]
        if call.method in ("GET", "DELETE"):
            payload = {"params": call.fields or None}
        elif call.file:
            payload = {"data": call.fields, "files": {"file": call.file}}
        else:
            headers["Content-Type"] = "application/json"
            payload = {"content": json.dumps(call.fields, default=_as_json, allow_nan=False)}
        return self.http.build_request(
            call.method,
            f"{self._url}/api/v1{call.path}",
            headers=headers,
            timeout=httpx.Timeout(self._timeout, read=self._timeout + call.held_seconds),
            **payload,
        )

    def _pause_or_raise(self, failure: httpx.Response | httpx.RequestError, attempt: int) -> float:
        """The seconds to wait before the next attempt, if there is to be one."""
        error: MemoryhubError
        if isinstance(failure, httpx.Response):
            error = error_for(failure)
        else:
            reason = str(failure) or type(failure).__name__
            host = failure.request.url.netloc.decode()
            error = UnreachableError(f"No answer from {host}: {reason}", code="unreachable")
            error.__cause__ = failure
        may_pass = error.status is None or error.status in RETRIED_STATUSES
        asked = error.retry_after or 0
        if not may_pass or attempt >= self._retries or asked > self._longest_wait:
            raise error
        backoff = min(FIRST_PAUSE_SECONDS * 2**attempt, LONGEST_BACKOFF_SECONDS)
        return max(asked, backoff * random.uniform(0.5, 1))


class Sync(_Transport[httpx.Client]):
    """Marks the handles of a `Memoryhub`, as in `User[Sync]`."""

    def run(self, plan: Plan[R]) -> R:
        try:
            call = next(plan)
            while True:
                call = plan.send(self._send(self._request(call)))
        except StopIteration as finished:
            return finished.value

    def _send(self, request: httpx.Request) -> httpx.Response:
        attempt = 0
        while True:
            outcome: httpx.Response | httpx.RequestError
            try:
                outcome = self.http.send(request)
                if outcome.is_success:
                    return outcome
            except httpx.RequestError as error:
                outcome = error
            time.sleep(self._pause_or_raise(outcome, attempt))
            attempt += 1


class Async(_Transport[httpx.AsyncClient]):
    """Marks the handles of an `AsyncMemoryhub`, as in `User[Async]`."""

    async def run(self, plan: Plan[R]) -> R:
        try:
            call = next(plan)
            while True:
                call = plan.send(await self._send(self._request(call)))
        except StopIteration as finished:
            return finished.value

    async def _send(self, request: httpx.Request) -> httpx.Response:
        attempt = 0
        while True:
            outcome: httpx.Response | httpx.RequestError
            try:
                outcome = await self.http.send(request)
                if outcome.is_success:
                    return outcome
            except httpx.RequestError as error:
                outcome = error
            await asyncio.sleep(self._pause_or_raise(outcome, attempt))
            attempt += 1


def address_and_key(url: str | None, key: str | None) -> tuple[str, str]:
    """A blank argument does not fall back to the environment, whose key may reach further."""
    if url is None:
        url = os.environ.get("MEMORYHUB_URL") or DEFAULT_URL
    if key is None:
        key = os.environ.get("MEMORYHUB_API_KEY", "")
    url, key = url.strip().rstrip("/").removesuffix("/api/v1"), key.strip()
    if not url.startswith(("http://", "https://")):
        raise ValueError("The server's URL must start with http:// or https://.")
    if not (key and key.isascii() and key.isprintable()):
        raise AuthenticationError("Pass a valid key=, or set MEMORYHUB_API_KEY.", code="no_key")
    return url, key


def _as_json(value: object) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
