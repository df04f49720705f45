"""What belongs to no user: teams, fleets, project context and jobs."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from ._handles import Handle, Mode, Pages, action, answer_to, listing, read, segment
from ._transport import Call, Plan
from .errors import JobFailedError, JobTimeoutError
from .results import Accepted, Entry, Job, Statement, Stored, TeamInfo

LONGEST_POLL_SECONDS = 25  # under the idle timeout of common proxies


class Entries(Handle[Mode]):
    """Of a team or a fleet."""

    @action
    def put(
        self, key: str, content: str, *, category: str | None = None, version: int | None = None
    ) -> Plan[Entry]:
        """A stale `version` raises `ConflictError`; 0 writes only a new key."""
        fields = {"content": content, "category": category, "version": version}
        return read(Entry, self._call("PUT", f"/{segment(key)}", **fields))

    @action
    def put_many(self, entries: Sequence[Mapping[str, Any]]) -> Plan[Stored]:
        """All or none. Each has a key and content, and may have a category and version."""
        return read(Stored, self._call("POST", entries=entries))

    @action
    def get(self, key: str) -> Plan[Entry]:
        return read(Entry, self._call("GET", f"/{segment(key)}"))

    @listing
    def list(self, *, category: str | None = None, q: str | None = None) -> Pages[Entry]:
        """`q` is part of a key or of its content."""
        return Pages(Entry, self._call("GET", category=category, q=q))

    @action
    def forget(self, key: str, *, version: int | None = None) -> Plan[None]:
        return answer_to(self._call("DELETE", f"/{segment(key)}", version=version))


class ProjectContext(Handle[Mode]):
    """What every agent of the workspace is told. Changing it takes a management key."""

    @listing
    def list(self) -> Pages[Statement]:
        return Pages(Statement, self._call("GET"))

    @action
    def add(self, text: str, *, public: bool | None = None) -> Plan[Statement]:
        return read(Statement, self._call("POST", text=text, public=public))

    @action
    def remove(self, statement_id: str) -> Plan[None]:
        return answer_to(self._call("DELETE", f"/{segment(statement_id)}"))


class SharedAccess(Handle[Mode]):
    """What the client, an agent and a user all reach."""

    def team(self, slug: str) -> Entries[Mode]:
        return Entries(self._transport, f"/teams/{segment(slug)}/entries")

    def fleet(self, slug: str) -> Entries[Mode]:
        return self.team(slug)

    @listing
    def teams(self, **filters: Any) -> Pages[TeamInfo]:
        """The teams and fleets that the key reaches. Filters: kind, agent."""
        return Pages(TeamInfo, Call("GET", "/teams", filters))

    @property
    def project_context(self) -> ProjectContext[Mode]:
        return ProjectContext(self._transport, "/project-context")

    @action
    def wait(self, work: Accepted | str, *, timeout: float = 120) -> Plan[Job | None]:
        """The finished job of a turn, an upload or a job's id. None if it started no job."""
        job_id = work.job if isinstance(work, Accepted) else work
        if job_id is None:
            return None
        deadline = time.monotonic() + timeout
        while True:
            held = round(min(max(deadline - time.monotonic(), 0), LONGEST_POLL_SECONDS), 3)
            call = Call("GET", f"/jobs/{segment(job_id)}", {"wait": held}, held_seconds=held)
            job = yield from read(Job, call)
            if job.status == "done":
                return job
            if job.status == "failed":
                raise JobFailedError(job.error, code="job_failed")
            if time.monotonic() >= deadline:
                detail = f"Job {job.id} is still {job.status} after {timeout:g} s."
                raise JobTimeoutError(detail, code="job_timeout")
