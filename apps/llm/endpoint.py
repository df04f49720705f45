"""Where the configured model lives, and how to sign in to it."""

import re
from dataclasses import dataclass, field

from django.conf import settings

from .errors import Failure, ModelError

_OPENAI_URL = "https://api.openai.com/v1"
_ANTHROPIC_VERSION = "2023-06-01"


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    timeout: float
    is_anthropic: bool = False
    headers: dict[str, str] = field(default_factory=dict, repr=False)


def is_configured() -> bool:
    return bool(settings.LLM_MODEL)


def configured_endpoint() -> Endpoint:
    """Without a base URL, only a name that is plainly a provider's sends data to that provider."""
    model, key, timeout = settings.LLM_MODEL, settings.LLM_API_KEY, settings.LLM_TIMEOUT_SECONDS
    bearer = {"Authorization": f"Bearer {key}"} if key else {}
    if not (key.isascii() and key.isprintable()):
        raise ModelError(Failure.UNAUTHORIZED)
    if model and settings.LLM_BASE_URL:
        url = f"{settings.LLM_BASE_URL.rstrip('/')}/chat/completions"
        return Endpoint(url, model, timeout, headers=bearer)
    name = re.sub(r"^(?:anthropic|openai)[:/]", "", model)
    if key and re.match(r"anthropic[:/]|claude", model):
        url = f"{settings.LLM_ANTHROPIC_URL.rstrip('/')}/v1/messages"
        headers = {"x-api-key": key, "anthropic-version": _ANTHROPIC_VERSION}
        return Endpoint(url, name, timeout, is_anthropic=True, headers=headers)
    if key and re.match(r"openai[:/]|gpt-(?!oss)|o\d", model):
        return Endpoint(f"{_OPENAI_URL}/chat/completions", name, timeout, headers=bearer)
    raise ModelError(Failure.NOT_CONFIGURED)
