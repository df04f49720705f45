"""The one exception a model call raises. It never holds what was sent or received."""

from enum import StrEnum


class Failure(StrEnum):
    NOT_CONFIGURED = "not_configured"
    UNREACHABLE = "unreachable"
    TIMED_OUT = "timed_out"
    RATE_LIMITED = "rate_limited"
    SERVER_ERROR = "server_error"
    UNAUTHORIZED = "unauthorized"
    NOT_FOUND = "not_found"
    REJECTED = "rejected"
    TOO_LONG = "too_long"
    REFUSED = "refused"
    UNUSABLE_REPLY = "unusable_reply"
    OVER_BUDGET = "over_budget"


_EXPLANATIONS = {
    Failure.NOT_CONFIGURED: "is not set up: set MEMORYHUB_LLM_MODEL, and MEMORYHUB_LLM_BASE_URL "
    "or, for a model of OpenAI or Anthropic, MEMORYHUB_LLM_API_KEY",
    Failure.UNREACHABLE: "could not be reached: check MEMORYHUB_LLM_BASE_URL and that it runs",
    Failure.TIMED_OUT: "did not answer within MEMORYHUB_LLM_TIMEOUT_SECONDS",
    Failure.RATE_LIMITED: "is limiting requests",
    Failure.SERVER_ERROR: "failed with an error of its own",
    Failure.UNAUTHORIZED: "refused the key: check MEMORYHUB_LLM_API_KEY",
    Failure.NOT_FOUND: "was not found: check MEMORYHUB_LLM_MODEL, and that "
    "MEMORYHUB_LLM_BASE_URL has its path, usually /v1",
    Failure.REJECTED: "rejected the request",
    Failure.TOO_LONG: "has too small a context window for the request: enlarge it (for Ollama, "
    "with OLLAMA_CONTEXT_LENGTH), or send less (for learning, MEMORYHUB_LLM_CHUNK_CHARACTERS)",
    Failure.REFUSED: "declined to answer",
    Failure.UNUSABLE_REPLY: "gave no usable reply",
    Failure.OVER_BUDGET: "has used up the tokens it was allowed",
}
_PASSING = {Failure.UNREACHABLE, Failure.TIMED_OUT, Failure.RATE_LIMITED, Failure.SERVER_ERROR}


class ModelError(Exception):
    """A model call failed for good. Its text is safe to log and to show."""

    def __init__(
        self,
        reason: Failure,
        *,
        status: int | None = None,
        retry_after: float | None = None,
        code: str = "",
        parameter: str = "",
        tokens_used: int = 0,
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.status = status
        self.retry_after = retry_after  # seconds, when the server named them
        self.code = code  # the provider's own name for the cause
        self.parameter = parameter  # the part of the request that it objected to
        self.tokens_used = tokens_used

    def __str__(self) -> str:
        facts = {"HTTP": self.status, "code": self.code, "parameter": self.parameter}
        known = ", ".join(f"{name} {fact}" for name, fact in facts.items() if fact)
        return f"The language model {_EXPLANATIONS[self.reason]}{known and f' ({known})'}."

    @property
    def is_transient(self) -> bool:
        """Whether the same request may work later with nothing changed."""
        return self.reason in _PASSING
