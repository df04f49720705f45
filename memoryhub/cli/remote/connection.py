"""Plain httpx, so that installing the server does not need the client's distribution."""

import functools
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

import click

from memoryhub import environment
from memoryhub.cli.remote.output import printable

CONNECT_SECONDS = 5
ANSWER_SECONDS = 120

agent_option = click.option("--agent", required=True, metavar="SLUG", help="The agent.")


class Failure(click.ClickException):
    """`status` is None when the server gave no answer of its own."""

    def __init__(self, message: str, status: int | None = None, answer: Any = None) -> None:
        super().__init__(printable(message))
        self.status = status
        self.answer: dict[str, Any] = answer or {}


class Connection:
    def __init__(self, url: str, key: str) -> None:
        import httpx

        url, key = url.strip().rstrip("/").removesuffix("/api/v1"), key.strip()
        if not (key and key.isascii() and key.isprintable()):
            raise click.UsageError(f"Give a key with --key, or set {environment.API_KEY}.")
        try:
            address = httpx.URL(url)
        except (httpx.InvalidURL, UnicodeError):
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise click.UsageError("The server's URL must look like https://memory.example.com.")
        self.url, self.key = str(address.copy_with(userinfo=b"")), key
        self._http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {key}"},
            timeout=httpx.Timeout(ANSWER_SECONDS, connect=CONNECT_SECONDS),
        )

    def close(self) -> None:
        self._http.close()

    def send(self, method: str, path: str, **payload: Any) -> Any:
        """The answer's JSON. `payload` is httpx's params, json, files or the like."""
        import httpx

        try:
            response = self._http.request(method, path, **payload)
        except httpx.RequestError as error:
            reason = str(error).rstrip(".") or type(error).__name__
            raise Failure(f"No answer from {self.url} ({reason}).") from None
        except UnicodeEncodeError:
            raise click.UsageError("An argument is not valid Unicode.") from None
        status = response.status_code
        if status == httpx.codes.NO_CONTENT:
            return None
        try:
            answer = dict(response.json())
        except (ValueError, TypeError):
            answer = {}
        if response.is_success and answer:
            return answer
        if status == httpx.codes.UNAUTHORIZED:
            raise Failure(f"{self.url} refused the key: it is wrong, expired or revoked.", status)
        stranger = f"{self.url} answered {status} {response.reason_phrase}, not as memoryhub does."
        raise Failure(str(answer.get("detail") or stranger), status, answer)

    def rows(self, path: str, **filters: Any) -> Iterator[dict[str, Any]]:
        """Every row of a list, across its pages."""
        while True:
            page = self.send("GET", path, params=given(filters))
            if "results" not in page:
                raise Failure(f"{self.url} does not answer as memoryhub does.")
            yield from page["results"]
            if not page["next_cursor"]:
                return
            filters["cursor"] = page["next_cursor"]


def connected(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --url and --key, and passes the command a `Connection` first."""

    @click.option(
        "--url",
        envvar=environment.SERVER_URL,
        default="http://127.0.0.1:8000",
        show_default=True,
        show_envvar=True,
        help="The server.",
    )
    @click.option(
        "--key",
        "api_key",
        envvar=environment.API_KEY,
        default="",
        show_envvar=True,
        help="An agent key or a management key.",
    )
    @functools.wraps(command)
    def run(url: str, api_key: str, **options: Any) -> None:
        server = Connection(url, api_key)
        click.get_current_context().call_on_close(server.close)
        command(server, **options)

    return run


def given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def segment(name: str) -> str:
    # Dots too: httpx would resolve a key named `..` as a step up the path.
    return quote(name, safe="", errors="surrogateescape").replace(".", "%2E")


def agent_path(slug: str) -> str:
    return f"/api/v1/agents/{segment(slug)}"
