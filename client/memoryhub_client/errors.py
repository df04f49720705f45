from contextlib import suppress
from typing import Any

import httpx


class MemoryhubError(Exception):
    """`code` is stable, and `detail` says what to change. `status` is None with no HTTP error."""

    def __init__(
        self,
        detail: str,
        *,
        code: str = "error",
        status: int | None = None,
        field: str | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code
        self.status = status
        self.field = field
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.detail} ({self.code})"


class InvalidRequestError(MemoryhubError):
    """400: malformed input."""


class AuthenticationError(MemoryhubError):
    """401: the key is missing, wrong, expired or revoked."""


class ForbiddenError(MemoryhubError):
    """403: the key may not do this."""


class NotFoundError(MemoryhubError):
    """404: it does not exist, or is not this key's or this user's to see."""


class ConflictError(MemoryhubError):
    """409: a stale version, or a name that is taken."""


class GoneError(MemoryhubError):
    """410: an earlier attempt did the write, and its answer is not kept."""


class TooLargeError(MemoryhubError):
    """413: over a size limit."""


class RefusedError(MemoryhubError):
    """422: well formed, but against a rule, such as storing a secret."""


class RateLimitError(MemoryhubError):
    """429, even after the retries."""


class ServerError(MemoryhubError):
    """5xx, or an answer that is not memoryhub's."""


class UnreachableError(MemoryhubError):
    """No answer came, even after the retries. A write may or may not have happened."""


class JobFailedError(MemoryhubError):
    """The background job that was waited for failed."""


class JobTimeoutError(MemoryhubError):
    """The job did not finish in time. It goes on."""


_BY_STATUS = {
    400: InvalidRequestError,
    401: AuthenticationError,
    403: ForbiddenError,
    404: NotFoundError,
    409: ConflictError,
    410: GoneError,
    413: TooLargeError,
    422: RefusedError,
    429: RateLimitError,
}


def error_for(response: httpx.Response) -> MemoryhubError:
    problem: dict[str, Any] = {}
    with suppress(ValueError, TypeError):  # a proxy answers in HTML
        problem = dict(response.json())
    status, wait = response.status_code, response.headers.get("Retry-After", "")
    return _BY_STATUS.get(status, ServerError if status >= 500 else MemoryhubError)(
        problem.get("detail") or f"The server answered {status} {response.reason_phrase}.",
        code=problem.get("code") or f"http_{status}",
        status=status,
        field=problem.get("field"),
        retry_after=float(wait) if wait.isdecimal() else None,
    )
