"""What a model was seen to refuse, so that it is not asked for on every call."""

import json
import time

from .endpoint import Endpoint

_KEPT_SECONDS = 3600  # servers get upgraded, and a refusal may have had another cause
_MOST = 1000

_until: dict[tuple[Endpoint, str], float] = {}


def note(endpoint: Endpoint, *quirk: object) -> None:
    if len(_until) >= _MOST:
        _until.clear()
    _until[endpoint, json.dumps(quirk)] = time.monotonic() + _KEPT_SECONDS


def has(endpoint: Endpoint, *quirk: object) -> bool:
    return _until.get((endpoint, json.dumps(quirk)), 0) > time.monotonic()
