"""JSON in and out, within the limits on size and nesting."""

import json
import math
from collections.abc import Mapping
from typing import IO, Any

import orjson
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.utils.encoders import JSONEncoder

from apps.core import limits
from apps.core.errors import Invalid, Refused, TooLarge

_ENCODER = JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        return loads(stream.read(limits.JSON_BODY_BYTES + 1))


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        if data is None:
            return b""
        try:
            return orjson.dumps(data, _ENCODER.default, orjson.OPT_UTC_Z)
        except orjson.JSONEncodeError:  # a number beyond 64 bits, or half a surrogate pair
            return dumps(data)


def check_body_size(size: int) -> None:
    if size > limits.JSON_BODY_BYTES:
        raise too_large()


def too_large() -> TooLarge:
    limit = limits.describe_size(limits.JSON_BODY_BYTES)
    return TooLarge(f"The body is over the limit of {limit}. Send it in several calls.")


def loads(raw: bytes | str) -> Any:
    check_body_size(len(raw))
    try:
        value = json.loads(raw, parse_constant=_finite, parse_float=_finite)
    except RecursionError:
        raise _too_deep() from None
    except UnicodeDecodeError:
        raise Invalid("The body is not valid UTF-8.", code="malformed_json") from None
    except ValueError as error:
        raise Invalid(f"The body is not valid JSON: {error}.", code="malformed_json") from None
    check_depth(value)
    return value


def dumps(data: Any) -> bytes:
    # An error may quote half a surrogate pair, which this writes as the escape that it came in as.
    return _ENCODER.encode(data).encode(errors="backslashreplace")


def _finite(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        raise ValueError("a number is out of range")
    return number


def check_depth(value: Any) -> None:
    level = [value]
    for _ in range(limits.JSON_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    raise _too_deep()


def _too_deep() -> Refused:
    return Refused(f"JSON may be nested {limits.JSON_DEPTH} levels deep.", code="too_deep")
