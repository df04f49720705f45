"""Identity for protocols whose bodies have no place for it."""

from contextlib import suppress
from urllib.parse import quote, unquote

from django.http import HttpRequest

from apps.core.errors import Invalid
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity, check_external_id
from apps.workspaces.models import Agent

ENCODED = "UTF-8''"


def header(request: HttpRequest, name: str) -> str | None:
    """The value of ``X-Memoryhub-NAME``. One that is not ASCII is written as in RFC 8187."""
    value = request.headers.get(f"X-Memoryhub-{name}")
    if value is None:
        return None
    # The web server hands over a value that is not ASCII as an empty one.
    if value and value.isascii():
        with suppress(UnicodeError):
            encoded = value.removeprefix(ENCODED)
            return value if encoded == value else unquote(encoded, errors="strict")
    raise Invalid(
        f"The header X-Memoryhub-{name} is blank or not ASCII. Write 'Åsa' as {ENCODED}%C3%85sa."
    )


def thread(request: HttpRequest) -> str | None:
    if name := header(request, "Thread"):
        check_external_id(name, "thread")
    return name


def encoded(value: str) -> str:
    """A value as ``header`` would read it."""
    return value if value.isascii() else ENCODED + quote(value)


def identity(
    request: HttpRequest, caller: Caller, agent: Agent, user: str | None = None
) -> Identity | None:
    """Whom the headers, the body's ``user`` or the key's pin name; None if nobody."""
    named = header(request, "User")
    if None not in (user, named) and user != named:
        raise Invalid("'user' and the header X-Memoryhub-User name different people.", field="user")
    parts = (
        named if user is None else user,
        header(request, "Channel"),
        header(request, "Subscriber"),
    )
    if caller.pin is None and parts == (None, None, None):
        return None
    return access.identify(caller, agent, *parts)
