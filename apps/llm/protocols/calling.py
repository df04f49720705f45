"""What the makers' packages have in common: how they connect, and how they fail."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from time import time
from types import ModuleType
from typing import Any

import httpx2

from ..endpoint import Endpoint, Json
from ..errors import Failure, ModelError

_RETRIES = 3
_LONGEST_WAIT = 30  # seconds; a longer Retry-After is for the caller to schedule
_CONNECT_TIMEOUT = 10
_NO_RETRY = {"x-should-retry": "false"}
_FAILURES = {
    401: Failure.UNAUTHORIZED,
    403: Failure.UNAUTHORIZED,
    404: Failure.NOT_FOUND,
    408: Failure.TIMED_OUT,
    413: Failure.TOO_LONG,
    429: Failure.RATE_LIMITED,
    501: Failure.REJECTED,
}
_TOO_LONG = ("context_length_exceeded", "exceed_context_size_error")  # OpenAI, llama.cpp
_SAYS_NOTHING = ("invalid_request_error", "api_error", "error", "BadRequestError")
_IDENTIFIER = re.compile(r"[A-Za-z][\w.\[\]-]{0,63}", re.ASCII)


class _Impatient(httpx2.Client):
    """Left alone, the packages would sit out any Retry-After and repeat a whole time-out."""

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        try:
            response = super().send(request, **options)
        except httpx2.ReadTimeout:
            return httpx2.Response(408, headers=_NO_RETRY, request=request)
        if (_retry_after(response) or 0) > _LONGEST_WAIT or response.status_code == 501:
            response.headers.update(_NO_RETRY)
        return response


def client_options(endpoint: Endpoint) -> Json:
    return {
        "base_url": endpoint.url,
        "api_key": endpoint.key or "none",  # or the package would take one from the environment
        "timeout": httpx2.Timeout(endpoint.timeout, connect=_CONNECT_TIMEOUT),
        "max_retries": _RETRIES,
        "http_client": _Impatient(limits=httpx2.Limits(max_keepalive_connections=8)),
    }


@contextmanager
def errors_of(package: ModuleType) -> Iterator[None]:
    """A provider's message may quote the prompt, so only its code and parameter are kept."""
    try:
        yield
    except (package.APITimeoutError, httpx2.TimeoutException):
        raise ModelError(Failure.TIMED_OUT) from None
    except (package.APIConnectionError, httpx2.HTTPError, httpx2.InvalidURL):
        raise ModelError(Failure.UNREACHABLE) from None
    except package.APIError as error:
        raise reported(error.body, getattr(error, "response", None)) from None


def reported(body: Any, response: httpx2.Response | None = None) -> ModelError:
    """The failure that an error object describes. In a stream it comes under status 200."""
    said = body if isinstance(body, dict) else {}
    said = said["error"] if isinstance(said.get("error"), dict) else said
    details = said["details"] if isinstance(said.get("details"), dict) else {}
    codes = map(_identifier, (said.get("code"), details.get("error_code"), said.get("type")))
    code = next((each for each in codes if each and each not in _SAYS_NOTHING), "")
    status = response.status_code if response and not response.is_success else None
    usual = Failure.REJECTED if status and status < 500 else Failure.SERVER_ERROR
    return ModelError(
        Failure.TOO_LONG if code in _TOO_LONG else _FAILURES.get(status or 0, usual),
        status=None if status == 408 else status,  # which is mostly our own
        retry_after=_retry_after(response) if response else None,
        code=code,
        parameter=_identifier(said.get("param")),
    )


def _identifier(value: object) -> str:
    return value if isinstance(value, str) and _IDENTIFIER.fullmatch(value) else ""


def _retry_after(response: httpx2.Response) -> float | None:
    header = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0.0, min(float(header), 86_400.0))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time())
    return None
