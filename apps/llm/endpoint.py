"""Where the configured model lives, and how to sign in to it."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from django.conf import settings

from .errors import Failure, ModelError

Json = dict[str, Any]

_OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Endpoint:
    maker: Literal["openai", "anthropic", "other"]
    url: str
    model: str
    timeout: float
    key: str = field(repr=False)


def is_configured() -> bool:
    return bool(settings.LLM_MODEL)


def configured_endpoint() -> Endpoint:
    """Without a base URL, only a name that is plainly a provider's sends data to that provider."""
    model, key, timeout = settings.LLM_MODEL, settings.LLM_API_KEY, settings.LLM_TIMEOUT_SECONDS
    if not (key.isascii() and key.isprintable()):
        raise ModelError(Failure.UNAUTHORIZED)
    if model and settings.LLM_BASE_URL:
        return Endpoint("other", settings.LLM_BASE_URL, model, timeout, key)
    name = re.sub(r"^(?:anthropic|openai)[:/]", "", model)
    if key and re.match(r"anthropic[:/]|claude", model):
        return Endpoint("anthropic", settings.LLM_ANTHROPIC_URL, name, timeout, key)
    if key and re.match(r"openai[:/]|gpt-(?!oss)|o\d", model):
        return Endpoint("openai", _OPENAI_URL, name, timeout, key)
    raise ModelError(Failure.NOT_CONFIGURED)
