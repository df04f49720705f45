"""A turn's answer, whole or as server-sent events."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing

from django.http import StreamingHttpResponse

from apps.integrations.chat.history import Json
from apps.integrations.chat.markup import as_html
from apps.integrations.widget.visits import Visit
from apps.workspaces.api import json, problems

# Words that only go on with a line need no rendering. These may begin or end some markup.
_MARKUP = re.compile(r"[\n*_`~#|<>()\[\]\\/@&]")
_REACH = 6  # how far back one still bears on a piece, as a line break does on "12. "


def turn(visit: Visit, text: str, *, stream: bool) -> Generator[Json, None, None]:
    """Each new piece of ``text``, with the ``html`` so far where that may differ.

    The last part is the outcome.
    """
    reply = ""
    with closing(visit.say(text, stream=stream)) as saying:
        while True:
            try:
                piece = next(saying)
            except StopIteration as end:
                outcome = end.value
                break
            is_plain = reply and not _MARKUP.search(reply[-_REACH:] + piece)
            reply += piece
            yield {"text": piece} if is_plain else {"text": piece, "html": as_html(reply)}
    html = outcome["reply"] and as_html(outcome["reply"])
    yield outcome | {"html": html, "learns": visit.learns()}


def as_events(parts: Generator[Json, None, None]) -> StreamingHttpResponse:
    """What is refused before the reply begins raises here, and so gets its own status."""
    events = _events(next(parts), parts)
    headers = {"X-Accel-Buffering": "no"}
    return StreamingHttpResponse(events, content_type="text/event-stream", headers=headers)


def _events(first: Json, rest: Generator[Json, None, None]) -> Iterator[bytes]:
    with closing(rest):
        yield _event(first)
        try:
            yield from map(_event, rest)
        except Exception as error:
            if (problem := problems.as_problem(error)) is None:
                raise
            yield _event({"code": problem.code, "detail": problem.detail})


def _event(data: Json) -> bytes:
    return b"data: %b\n\n" % json.dumps(data)
