"""The Python client of memoryhub. Start with `Memoryhub` or `AsyncMemoryhub`."""

from . import results
from ._transport import Async, Sync
from .agents import Agent
from .errors import (
    AuthenticationError,
    ConflictError,
    ForbiddenError,
    GoneError,
    InvalidRequestError,
    JobFailedError,
    JobTimeoutError,
    MemoryhubError,
    NotFoundError,
    RateLimitError,
    RefusedError,
    ServerError,
    TooLargeError,
    UnreachableError,
)
from .users import User
from .workspaces import AsyncMemoryhub, Memoryhub

__all__ = [
    "Agent",
    "Async",
    "AsyncMemoryhub",
    "AuthenticationError",
    "ConflictError",
    "ForbiddenError",
    "GoneError",
    "InvalidRequestError",
    "JobFailedError",
    "JobTimeoutError",
    "Memoryhub",
    "MemoryhubError",
    "NotFoundError",
    "RateLimitError",
    "RefusedError",
    "ServerError",
    "Sync",
    "TooLargeError",
    "UnreachableError",
    "User",
    "results",
]
