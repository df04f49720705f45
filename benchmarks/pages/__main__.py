"""Times every page of the dashboard and the admin, with 100,000 notes and 1,000,000 audit rows.

    python -m benchmarks.pages

It fails if any visit takes over half a second.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import click
import django
import httpx
import psutil

from tests.support.server import Server, wait_until

LIMIT_MS = 500
VISITS = 2
# Files, whose time grows with what they hold, and a page that only an OAuth client can open.
LEFT_OUT = ("/export", "/api/schema", "/oauth/authorize")
A = "/agents/{slug}"
USER, AUDIT = f"{A}/users/{{subject_id}}", "/admin/audit/entry/"
# The searches and filters that have most to look through.
FILTERED = [
    f"{A}/users?q=nobody",
    f"{A}/users?q=customer-19",
    f"{A}/diagnosis?subject={{subject_id}}&about=Town7",
    f"{USER}/notes?q=nothing&status=all",
    f"{USER}/recalls?message={{late_message_id}}",
    f"{USER}/threads/{{late_thread_id}}",
    "/admin/memories/note/?q=nothing",
    "/admin/memories/note/?status=retired&kind=definition",
    "/admin/memories/note/?user={subject_id}",
    "/admin/memories/note/?agent={agent_id}",
    "/admin/workspaces/subject/?q=nobody",
    "/admin/conversations/thread/?q=nothing",
    "/admin/jobs/job/?status=failed",
    "/admin/jobs/job/?q=nothing",
    f"{AUDIT}?agent={{agent_id}}",
    f"{AUDIT}?agent={{other_agent_id}}",
    f"{AUDIT}?agent={{agent_id}}&does=2",
    f"{AUDIT}?user={{subject_id}}",
    f"{AUDIT}?person=customer-7",
    f"{AUDIT}?event=nothing",
    f"{AUDIT}?actor=user",
    f"{AUDIT}?id={{key_id}}",
    f"{AUDIT}?since={{long_ago}}&until={{long_ago}}",
]


class Visit(NamedTuple):
    milliseconds: float
    cpu_milliseconds: float  # of all the server's processes, PostgreSQL's among them
    address: str


@click.command(help=__doc__)
@click.option("--scale", default=1.0, type=click.FloatRange(0.01), help="Multiplies every size.")
@click.option("--slowest", default=15, help="How many pages to list.")
def main(scale: float, slowest: int) -> None:
    with Server() as server:
        os.environ.update(server.environment, DJANGO_SETTINGS_MODULE="memoryhub.settings")
        django.setup()
        started = time.monotonic()
        ids, password = prepare(scale)
        click.echo(f"Filled in {time.monotonic() - started:.0f} s.")
        visits = sorted(walk(server, ids, password), reverse=True)
    click.echo(f"{len(visits)} pages, each by the slower of {VISITS} visits.\n    ms  CPU ms")
    for visit in visits[:slowest]:
        click.echo("{:6.0f}  {:6.0f}  {}".format(*visit))
    click.echo(f"Median: {visits[len(visits) // 2].milliseconds:.0f} ms.")
    sys.exit(visits[0].milliseconds > LIMIT_MS)


def prepare(scale: float) -> tuple[dict[str, Any], str]:
    """The ids that addresses need, and the admin's password."""
    from apps.jobs.models import Job
    from apps.knowledge.models import Passage
    from apps.memories.models import Note
    from benchmarks.pages.filling import fill
    from tests.support.world import PASSWORD, World

    world = World()
    wait_until(lambda: not Job.objects.filter(status__in=Job.UNFINISHED), 120)
    ids = world.ids | world.people["direct"].ids
    # The workers have parsed its documents anew.
    for passage, document in (
        ("knowledge_passage_id", "knowledge_id"),
        ("passage_id", "document_id"),
    ):
        ids[passage] = Passage.objects.filter(document=ids[document]).earliest("id").id
    note = Note.objects.get(id=ids["note_id"])
    fill(note, note.subject.messages.get(id=ids["message_id"]), scale)
    late = note.subject.messages.filter(thread__name__startswith="thread-").latest("id")
    more = {"late_message_id": late.id, "late_thread_id": late.thread_id}
    more |= {"other_agent_id": world.other_agent.id}
    return ids | more | {"long_ago": datetime.now(UTC).date() - timedelta(days=25)}, PASSWORD


def walk(server: Server, ids: dict[str, Any], password: str) -> Iterator[Visit]:
    """Every address that the access rules open to an admin."""
    from tests.access.page_rules import RULES

    opened = (rule.address for rule in RULES if rule.method == "GET" and "admin" in rule.allowed)
    addresses = [it for it in opened if not it.rstrip("/").endswith(LEFT_OUT)]
    with httpx.Client(base_url=server.url, follow_redirects=True, timeout=60) as browser:
        browser.get("/login")
        login = {"username": "admin@example.com", "password": password}
        browser.post("/login", data=login | {"csrfmiddlewaretoken": _token(browser)})
        for address in dict.fromkeys([*addresses, *FILTERED]):
            visits = [_visit(browser, server, address, ids) for _ in range(VISITS)]
            if timed := [visit for visit in visits if visit]:
                yield max(timed)


def _visit(
    browser: httpx.Client, server: Server, address: str, ids: dict[str, Any]
) -> Visit | None:
    """None for an address that takes only a POST, or refuses."""
    cpu_before, started = _cpu_seconds(server), time.perf_counter()
    response = browser.get(address.format(**ids))
    elapsed = time.perf_counter() - started
    if response.status_code == httpx.codes.METHOD_NOT_ALLOWED:
        return None
    if response.is_client_error:
        click.echo(f"Not timed, since it answered {response.status_code}: {address}")
        return None
    response.raise_for_status()
    if response.url.path == "/login" and "login" not in address:
        raise click.ClickException(f"{address} asked for a login.")
    return Visit(1000 * elapsed, 1000 * (_cpu_seconds(server) - cpu_before), address)


def _token(browser: httpx.Client) -> str:
    return next(value for name, value in browser.cookies.items() if "csrf" in name)


def _cpu_seconds(server: Server) -> float:
    total = 0.0
    for process in server.processes():
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


if __name__ == "__main__":
    main()
