"""What a completion cost, and whether the model read all of its prompt."""

import json
import re
from typing import Any

from .endpoint import Json

_BYTES_PER_TOKEN = 4
_SMALLEST_CUT = 1024  # Ollama keeps at least half of a window of 2,048 tokens
_WORD_OR_MARKS = re.compile(r"[\u3040-\u9fff]{1,3}|\w{1,12}|[^\w\s]{1,40}")
_FEWEST_TOKENS_PER_WORD = 0.7


def tokens_of(request: Json, completion: Json) -> int:
    """The tokens a completion cost, estimated from its size if the server does not say."""
    return _count(completion, "usage", "total_tokens") or _estimate(
        [request.get("messages"), completion.get("choices")]
    )


def was_cut(request: Json, completion: Json) -> bool:
    """Ollama drops what does not fit and says nothing, but it counts only the tokens it kept."""
    read = _count(completion, "usage", "prompt_tokens")
    if read < _SMALLEST_CUT:
        return False
    texts = [m["content"] for m in request["messages"] if isinstance(m.get("content"), str)]
    if completion.get("system_fingerprint") == "fp_ollama":
        window = 1 << (read.bit_length() - 1)
        if read - window <= 3 and _estimate(texts) > read:
            return True
    # Some servers leave cached tokens out of their count.
    read += _count(completion, "usage", "prompt_tokens_details", "cached_tokens")
    return read < _FEWEST_TOKENS_PER_WORD * sum(len(_WORD_OR_MARKS.findall(t)) for t in texts)


def _estimate(data: object) -> int:
    return len(json.dumps(data, ensure_ascii=False).encode(errors="replace")) // _BYTES_PER_TOKEN


def _count(value: Any, *path: str) -> int:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value if isinstance(value, int) and 0 < value < 2**31 else 0
