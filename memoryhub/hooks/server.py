"""Requests that give up in time, whether the server is down, slow or cannot be looked up."""

import json
import queue
import threading
import time
from http import HTTPStatus
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from memoryhub.hooks.state import Json


class Unreachable(Exception):
    pass


class TooSlow(Unreachable):
    pass


class Refusal(Exception):
    def __init__(self, detail: str, status: int) -> None:
        super().__init__(detail)
        self.status = status


class Server:
    """All its requests share one deadline."""

    def __init__(self, connection: Json) -> None:
        self._connection = connection
        self._deadline = time.monotonic() + connection["timeout"]

    def post(self, route: str, body: Json) -> Json:
        outcome: queue.SimpleQueue[Json | Exception] = queue.SimpleQueue()
        threading.Thread(target=lambda: outcome.put(self._post(route, body)), daemon=True).start()
        try:
            answer = outcome.get(timeout=max(0, self._deadline - time.monotonic()))
        except queue.Empty:
            raise TooSlow("The server did not answer in time.") from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _post(self, route: str, body: Json) -> Json | Exception:
        try:
            request = Request(
                f"{self._connection['url']}/{route}",
                json.dumps(self._connection["identity"] | body).encode(),
                {"Content-Type": "application/json", "User-Agent": "memoryhub-hooks"},
            )
            request.add_unredirected_header("Authorization", f"Bearer {self._connection['key']}")
            with urlopen(request) as response:
                return dict(json.load(response))
        except HTTPError as error:
            is_ours = error.headers.get_content_type() == "application/problem+json"
            if is_ours and error.code < 500 and error.code != HTTPStatus.TOO_MANY_REQUESTS:
                return Refusal(json.load(error)["detail"], error.code)
            return Unreachable(f"The server answered {error.code}.")
        except Exception as error:
            return Unreachable(f"No answer from the server ({error}).")
