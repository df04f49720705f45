"""Refusals that services raise and every way in shows. A detail says what to change."""

from typing import Any


class Problem(Exception):
    status = 400
    code = "invalid"
    retry_after: int | None = None

    def __init__(self, detail: str, *, code: str = "", field: str = "", **extra: Any) -> None:
        # The detail may quote the caller, so it stays out of the arguments that tracebacks print.
        super().__init__(code or self.code)
        self.code = code or self.code
        self.detail = detail
        self.field = field
        self.extra = extra


class Invalid(Problem):
    pass


class Forbidden(Problem):
    status = 403
    code = "forbidden"


class NotFound(Problem):
    """Also the answer for what exists but is not the caller's to see."""

    status = 404
    code = "not_found"


class Conflict(Problem):
    status = 409
    code = "conflict"


class Gone(Problem):
    status = 410
    code = "gone"


class TooLarge(Problem):
    status = 413
    code = "too_large"


class Refused(Problem):
    """Well formed, but against a rule or a limit."""

    status = 422
    code = "refused"


class RateLimited(Problem):
    status = 429
    code = "rate_limited"

    def __init__(self, detail: str, *, retry_after: int) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class Unavailable(Problem):
    status = 503
    code = "unavailable"
    retry_after = 5
