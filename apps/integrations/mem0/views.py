"""The calls of ``mem0.MemoryClient``. A memory is a note, and ``user_id`` a user on `api`."""

from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from apps.audit import services as audit
from apps.core.errors import Invalid
from apps.core.network import public_url
from apps.integrations.mem0 import scope, services, shapes
from apps.jobs.models import Job
from apps.memories.models import Note, Revision
from apps.privacy import services as privacy
from apps.recall import services as recall
from apps.recall.items import Kind
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.callers import Ability

STATUSES = {"queued": "PENDING", "running": "RUNNING", "done": "SUCCEEDED", "failed": "FAILED"}


class Mem0View(ApiView):
    schema = None  # not part of the native API's reference

    def selection(self) -> scope.Scope:
        """The body's filters, with the options that stand for more of them."""
        body = self.body
        dates = {"gte": body.get("start_date"), "lte": body.get("end_date")}
        options = {
            "metadata": body.get("metadata"),
            "categories": body.get("categories"),
            "created_at": {bound: date for bound, date in dates.items() if date},
        }
        more = {name: value for name, value in options.items() if value}
        return scope.scope(self.caller, body["filters"], more)

    def note(self) -> Note:
        return access.one(scope.notes(self.caller), id=self.kwargs["note_id"])

    def record_read(self, event: str, notes: list[Note]) -> None:
        agent_id = notes[0].subject.agent_id if notes else None
        audit.retrieved_rows(self.caller, event, notes, agent_id=agent_id)

    def event(self, job: Job) -> dict[str, Any]:
        actions = {UUID(each["note_id"]): each["action"] for each in job.result.get("saved", ())}
        active = scope.notes(self.caller).filter(status=Note.Status.ACTIVE, id__in=actions)
        notes = list(active.order_by("id"))
        if notes:
            self.record_read("note.read", notes)
        results = [
            {**shapes.memory(note), "event": "NONE" if actions[note.id] == "confirmed" else "ADD"}
            for note in notes
        ]
        answer = {"id": job.id, "event_id": job.id, "status": STATUSES[job.status]}
        return {**answer, "results": results, **({"error": job.error} if job.error else {})}


class Ping(Mem0View):
    @operation(Ability.READ_SHARED)
    def get(self, request: Request) -> Response:
        project = self.caller.agent or self.caller.workspace
        ids = {"org_id": self.caller.workspace_id, "project_id": project.id}
        return Response({"status": "ok", **ids, "user_email": None})


class Add(Mem0View):
    @operation(Ability.WRITE_MEMORY, body=shapes.AddIn)
    def post(self, request: Request) -> Response:
        body = {**self.body.get("filters", {}), **self.body}
        for name, value in body.get("filters", {}).items():
            if body[name] != value:
                raise Invalid(f"'{name}' is given twice, with different values.", field=name)
        agent = scope.agent_named(self.caller, [body["agent_id"]] if "agent_id" in body else [])
        if "user_id" not in body and not self.caller.pin:
            raise Invalid("'user_id' is required.", code="user_required", field="user_id")
        who = access.identify(self.caller, agent, body.get("user_id"))
        metadata = body["metadata"] | ({"run_id": body["run_id"]} if "run_id" in body else {})
        if body["infer"]:
            job = services.learn_from(
                self.caller, who, body["messages"], metadata, body.get("timestamp")
            )
        elif "timestamp" in body:
            raise Invalid("'timestamp' is not supported with infer=false.", field="timestamp")
        else:
            job = services.store_as_given(self.caller, who, body["messages"], metadata)
        return Response(self.event(job))


class Event(Mem0View):
    @operation(Ability.READ_MEMORY)
    def get(self, request: Request, job_id: UUID) -> Response:
        return Response(self.event(access.one(access.jobs(self.caller), id=job_id)))


class Search(Mem0View):
    @operation(Ability.READ_MEMORY, body=shapes.SearchIn)
    def post(self, request: Request) -> Response:
        selected, limit = self.selection(), self.body["top_k"]
        among = set(selected.served.values_list("id", flat=True)) if selected.narrowed else None
        scores = {
            item.id: item.score
            for who in selected.people
            for item in recall.search(
                self.caller,
                who.agent,
                who,
                self.body["query"],
                kinds=[Kind.NOTE],
                limit=limit,
                among_notes=among,
            )
            if item.score >= self.body["threshold"]
        }
        notes = sorted(selected.notes.filter(id__in=scores), key=lambda note: -scores[note.id])
        results = [{**shapes.memory(note), "score": scores[note.id]} for note in notes[:limit]]
        return Response({"results": results})


class GetAll(Mem0View):
    @operation(Ability.READ_MEMORY, query=shapes.PageIn, body=shapes.ListIn)
    def post(self, request: Request) -> Response:
        found = self.selection().served.order_by("-id")
        page, size, count = self.params["page"], self.params["page_size"], found.count()
        notes = list(found[(page - 1) * size : page * size])
        self.record_read("note.list", notes)
        here = public_url(request, request.get_full_path())
        return Response(
            {
                "count": count,
                "next": replace_query_param(here, "page", page + 1)
                if page * size < count
                else None,
                "previous": replace_query_param(here, "page", page - 1) if page > 1 else None,
                "results": [shapes.memory(note) for note in notes],
            }
        )


class DeleteAll(Mem0View):
    @operation(Ability.WRITE_MEMORY, query=shapes.DeleteAllIn)
    def delete(self, request: Request) -> Response:
        for name, value in request.query_params.items():
            if not value:  # read as absent, it would widen what is deleted
                raise Invalid(f"'{name}' may not be blank.", field=name)
        written = self.params.pop("filters", None)
        given = [self.params, *([scope.written_filters(written)] if written else [])]
        if not any(given):
            raise Invalid("'user_id' is required.", code="user_required", field="user_id")
        services.delete_all(self.caller, scope.scope(self.caller, *given))
        return Response({"message": "Memories deleted successfully."})


class Memory(Mem0View):
    @operation(Ability.READ_MEMORY)
    def get(self, request: Request, note_id: UUID) -> Response:
        note = self.note()
        self.record_read("note.read", [note])
        return Response(shapes.memory(note))

    @operation(Ability.WRITE_MEMORY, body=shapes.UpdateIn)
    def put(self, request: Request, note_id: UUID) -> Response:
        return Response(shapes.memory(services.update(self.caller, self.note(), **self.body)))

    @operation(Ability.WRITE_MEMORY)
    def delete(self, request: Request, note_id: UUID) -> Response:
        privacy.forget_note(self.caller, self.note())
        return Response({"message": "Memory deleted successfully."})


class History(Mem0View):
    @operation(Ability.READ_MEMORY)
    def get(self, request: Request, note_id: UUID) -> Response:
        line = scope.lineage(self.note())
        self.record_read("note.read", line)
        steps = Revision.objects.filter(note__in=line).order_by("created_at", "id")
        return Response(shapes.history(line[0], list(steps)))
