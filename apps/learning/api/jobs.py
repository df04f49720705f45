"""One job, with the notes and the reasons that its result names."""

from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.audit import services as audit
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.learning import reasons
from apps.memories import selectors as memories
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.api.jobs import JobOut
from apps.workspaces.api.serializers import Input
from apps.workspaces.callers import Ability

LONGEST_WAIT_SECONDS = 120


class WaitIn(Input):
    wait = serializers.FloatField(
        min_value=0,
        default=0,
        help_text=f"Seconds to wait for it to finish, up to {LONGEST_WAIT_SECONDS}.",
    )


class OneJob(ApiView):
    tag = "Jobs"

    @operation(Ability.READ_SHARED, query=WaitIn, returns=JobOut)
    def get(self, request: Request, job_id: UUID) -> Response:
        """Read a job, or wait for it"""
        job = access.one(access.jobs(self.caller), id=job_id)
        job = jobs.wait(job, min(self.params["wait"], LONGEST_WAIT_SECONDS))
        self._add_note_texts(job)
        reasons.add_explanations(job.result)
        return Response(JobOut(job).data)

    def _add_note_texts(self, job: Job) -> None:
        """A result names notes by id alone, so that forgetting one need not look in jobs."""
        lists = [value for value in job.result.values() if isinstance(value, list)]
        items = [item for items in lists for item in items if isinstance(item, dict)]
        ids = [item["note_id"] for item in items if item.get("note_id")]
        if not ids:
            return
        notes = memories.notes(self.caller).select_related("subject__agent").in_bulk(ids)
        for item in items:
            if item.get("note_id"):
                note = notes.get(UUID(item["note_id"]))
                item["text"] = note.text if note else None
                if note and note.RULE.has_expired(note, note.subject.agent):
                    item["expired"] = True
        audit.retrieved(
            self.caller,
            "note.read",
            notes,
            agent_id=job.agent_id,
            subject_ids=[note.subject_id for note in notes.values()],
        )
