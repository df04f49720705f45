"""The calls of ``mem0.MemoryClient``. A memory is a note, and ``user_id`` a user on `api`."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import Q
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from apps.audit import services as audit
from apps.core.errors import Invalid
from apps.core.network import public_url
from apps.integrations.mem0 import scope, services, shapes
from apps.integrations.mem0.filters import LABELS
from apps.integrations.mem0.naming import UserIds
from apps.integrations.mem0.searching import search
from apps.jobs.models import Job
from apps.memories.models import Note, Revision
from apps.transfer.services import expiry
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

    def trimmed(self, memories: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
        if not (names := self.body.get("fields")):
            return list(memories)
        return [{name: it[name] for name in ("id", *names) if name in it} for it in memories]

    def ignored(self, *also: str) -> dict[str, list[str]]:
        names = [name for name in (*shapes.IGNORED, *also) if self.body.get(name)]
        return {"ignored": names} if names else {}

    def note(self) -> Note:
        return access.one(scope.notes(self.caller), id=self.kwargs["note_id"])

    def record_read(self, event: str, notes: list[Any]) -> None:
        agent_id = notes[0].subject.agent_id if notes else None
        audit.retrieved_rows(self.caller, event, notes, agent_id=agent_id)

    def event(self, job: Job, ids: UserIds) -> dict[str, Any]:
        actions = {UUID(each["note_id"]): each["action"] for each in job.result.get("saved", ())}
        shown = Q(status=Note.Status.ACTIVE) | expiry.past()
        notes = list(scope.notes(self.caller).filter(shown, id__in=actions).order_by("id"))
        if notes:
            self.record_read("note.read", notes)
        results = [
            shapes.memory(note, ids)
            | {"event": "NONE" if actions[note.id] == "confirmed" else "ADD"}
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
        slugs = scope.slugs_of(self.caller) & {body.get("agent_id")}
        agent = scope.agent_named(self.caller, slugs)
        if slugs:
            del body["agent_id"]
        if "user_id" not in body and not self.caller.pin:
            raise Invalid("'user_id' is required.", code="user_required", field="user_id")
        who = access.identify(self.caller, agent, body.get("user_id"))
        labels = {name: body[name] for name in LABELS if name in body}
        metadata = body["metadata"] | labels | expiry.as_metadata(body.get("expiration_date"))
        add = services.learn_from if body["infer"] else services.store_as_given
        job = add(self.caller, who, body["messages"], metadata, body.get("timestamp"))
        return Response(self.event(job, UserIds(self.caller, [who])) | self.ignored())


class Event(Mem0View):
    @operation(Ability.READ_MEMORY)
    def get(self, request: Request, job_id: UUID) -> Response:
        job = access.one(access.jobs(self.caller), id=job_id)
        return Response(self.event(job, UserIds(self.caller)))


class Search(Mem0View):
    @operation(Ability.READ_MEMORY, body=shapes.SearchIn)
    def post(self, request: Request) -> Response:
        found = search(self.caller, self.selection(), self.body["query"], self.body["top_k"])
        results = self.trimmed(it for it in found if it["score"] >= self.body["threshold"])
        return Response({"results": results, **self.ignored("show_expired")})


class GetAll(Mem0View):
    @operation(Ability.READ_MEMORY, query=shapes.PageIn, body=shapes.ListIn)
    def post(self, request: Request) -> Response:
        selected = self.selection()
        ids = UserIds(self.caller, selected.named)
        found = selected.listed(with_expired=self.body["show_expired"]).order_by("-id")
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
                "results": self.trimmed(shapes.memory(note, ids) for note in notes),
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
        found = scope.memory(self.caller, note_id)
        if isinstance(found, Note):
            self.record_read("note.read", [found])
            return Response(shapes.memory(found, UserIds(self.caller)))
        self.record_read("thread.read", [found])
        return Response(shapes.said(found, found.content, UserIds(self.caller)))

    @operation(Ability.WRITE_MEMORY, body=shapes.UpdateIn)
    def put(self, request: Request, note_id: UUID) -> Response:
        note = services.update(self.caller, self.note(), **self.body)
        return Response(shapes.memory(note, UserIds(self.caller)) | self.ignored("timestamp"))

    @operation(Ability.WRITE_MEMORY, query=shapes.DeleteIn)
    def delete(self, request: Request, note_id: UUID) -> Response:
        services.delete(self.caller, [scope.memory(self.caller, note_id)])
        return Response({"message": "Memory deleted successfully."})


class History(Mem0View):
    @operation(Ability.READ_MEMORY)
    def get(self, request: Request, note_id: UUID) -> Response:
        line = scope.lineage(self.note())
        self.record_read("note.read", line)
        steps = Revision.objects.filter(note__in=line).order_by("created_at", "id")
        return Response(shapes.history(line[0], list(steps)))
