"""Keeps an uploaded file for the job that imports it, with who sent it and for whom."""

import io
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import IO, Any

from django.db import transaction

from apps.core import limits, statements
from apps.core.errors import Gone, Problem
from apps.core.ids import uuid7
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.transfer.models import Upload
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, ApiKey, Member

PIECE_BYTES = limits.MIB
_WRITE = """
    INSERT INTO transfer_uploadpiece (id, created_at, upload_id, position, data)
    VALUES (%s, now(), %s, %s, %s)
"""
_READ = "SELECT data FROM transfer_uploadpiece WHERE upload_id = %s AND position = %s"


@dataclass(frozen=True)
class Received:
    row: Upload

    @property
    def agent(self) -> Agent | None:
        return self.row.agent

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.row.options)

    @property
    def is_staged(self) -> bool:
        return bool(self.row.options.get("is_staged"))

    def replace_by_staged(self, file: IO[bytes]) -> None:
        """Keep what the job has made of the file instead. Call it in a transaction."""
        row, options = Upload.objects.filter(id=self.row.id), self.options | {"is_staged": True}
        if not row.update(size=file.seek(0, io.SEEK_END), options=options):
            raise Gone("The file was erased while it was being imported.")
        self.row.pieces.only("id").delete()
        _write(self.row, file)

    def open(self) -> IO[bytes]:
        """Seekable, and read a piece at a time."""
        return io.BufferedReader(_Pieces(self.row), PIECE_BYTES)


Handler = Callable[[Job, Caller, Identity | None, Received], dict[str, Any] | jobs.Next]


@transaction.atomic
def enqueue(
    caller: Caller,
    kind: str,
    file: IO[bytes],
    *,
    agent: Agent | None = None,
    who: Identity | None = None,
    **options: Any,
) -> Job:
    caller.require(Ability.WRITE_MEMORY)
    if agent := who.agent if who else agent:
        access.check_agent(caller, agent)
    subject = access.find_subject(caller, who) if who else None
    owners: dict[str, Any] = {
        "workspace_id": caller.workspace_id,
        "agent_id": agent and agent.id,
        "subject_id": subject and subject.id,
    }
    job = jobs.enqueue(kind, queue=jobs.BULK, **owners)
    upload = Upload.objects.create(
        **owners,
        job_id=job.id,
        actor_kind=caller.kind,
        actor_id=caller.id,
        identity=who and [who.as_named.user, who.as_named.channel, who.subscriber or None],
        options=options,
        size=file.seek(0, io.SEEK_END),
    )
    _write(upload, file)
    return job


def _write(upload: Upload, file: IO[bytes]) -> None:
    file.seek(0)
    for position, data in enumerate(iter(lambda: file.read(PIECE_BYTES), b"")):
        statements.run(_WRITE, [uuid7(), upload.id, position, data])


def handler(kind: str) -> Callable[[Handler], Handler]:
    """Register, in ``tasks``, what imports a kind of file. A ``Problem`` fails the job."""

    def register(function: Handler) -> Handler:
        @jobs.handler(kind)
        def run(job: Job) -> dict[str, Any] | jobs.Next:
            upload = Upload.objects.filter(job_id=job.id).select_related("agent__workspace").first()
            try:
                if upload is None:
                    raise Gone("The file is no longer kept. Send it again.")
                caller, agent, named = (
                    access.with_pin_followed(_sender(upload)),
                    upload.agent,
                    upload.identity,
                )
                who = access.identify(caller, agent, *named) if agent and named else None
                result = function(job, caller, who, Received(upload))
            except Problem as problem:
                where = {"status": problem.status, "code": problem.code, "field": problem.field}
                refusal = {"refusal": where | problem.extra}
                jobs.advance(job, job.done, job.total, job.result | refusal)
                raise jobs.JobFailed(problem.detail) from None
            if isinstance(result, jobs.Next):
                return result
            with transaction.atomic():
                discard(job)
                return jobs.finish(job, result)

        return function

    return register


def discard(job: Job, **_: Any) -> None:
    Upload.objects.filter(job_id=job.id).only("id").delete()


def discard_those_for(agent: Agent, digests: Collection[str], **_: Any) -> None:
    """A file may be for someone who had no subject when it came, or has been unlinked since."""
    # The erasure takes and counts those of its own subject.
    waiting = Upload.objects.filter(agent=agent, identity__isnull=False)
    named = waiting.exclude(subject__digest__in=digests).values_list("id", "identity")
    theirs = [id_ for id_, it in named if it and Identity.named(agent, *it).digest in digests]
    Upload.objects.filter(id__in=theirs).only("id").delete()


def outcome(job: Job) -> dict[str, Any]:
    """Wait for the job, and give its result or raise what it was refused with."""
    job = jobs.see_through(job)
    if job.result.get("erased"):
        raise Gone("The user was erased while the file was being imported.")
    if job.status == Job.Status.DONE:
        return dict(job.result)
    refusal = dict(job.result.get("refusal") or {"status": 500, "code": "import_failed"})
    status = refusal.pop("status")
    problem = Problem(job.error, **refusal)
    problem.status = status
    raise problem


def _sender(upload: Upload) -> Caller:
    """With the rights that they have now."""
    if upload.actor_kind == "system":
        return Caller.system(upload.workspace)
    for member in Member.objects.filter(id__in=[upload.actor_id]):
        return Caller.for_member(member)
    for key in ApiKey.objects.filter(id__in=[upload.actor_id]):
        if key.is_usable:
            return Caller.for_key(key)
    if upload.actor_kind == "user" and upload.agent and upload.identity:
        return Caller.for_person(Identity.named(upload.agent, *upload.identity), upload.actor_id)
    raise Gone("Whoever sent the file has lost their access since.")


class _Pieces(io.RawIOBase):
    def __init__(self, upload: Upload) -> None:
        self._upload, self._place = upload, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (place := (0, self._place, self._upload.size)[whence] + offset) < 0:
            raise OSError("That is before the start of the file.")
        self._place = place
        return place

    def readinto(self, buffer: Any) -> int:
        if self._place >= self._upload.size:
            return 0
        position, start = divmod(self._place, PIECE_BYTES)
        if not (rows := statements.run(_READ, [self._upload.id, position])):
            raise Gone("The file was erased while it was being imported.")
        data = rows[0][0][start : start + len(buffer)]
        buffer[: len(data)] = data
        self._place += len(data)
        return len(data)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(PIECE_BYTES), b""))
