"""mem0's calls on several memories at once: its batches and its entities."""

from django.db import transaction
from rest_framework.request import Request
from rest_framework.response import Response

from apps.audit import services as audit
from apps.core.errors import Invalid
from apps.integrations.mem0 import filters, scope, services, shapes
from apps.integrations.mem0.naming import UserIds
from apps.integrations.mem0.views import Mem0View
from apps.privacy import locking
from apps.workspaces import access
from apps.workspaces.api import json
from apps.workspaces.api.base import operation, requires
from apps.workspaces.callers import Ability
from apps.workspaces.models import Agent


class Batch(Mem0View):
    """All of a batch happens, or none of it."""

    @operation(Ability.WRITE_MEMORY, body=shapes.BatchUpdateIn)
    def put(self, request: Request) -> Response:
        with transaction.atomic():
            locking.in_any_order(self.caller)
            for changes in self.body["memories"]:
                note = access.one(scope.notes(self.caller), id=changes.pop("memory_id"))
                services.update(self.caller, note, **changes)
        return Response({"message": f"Successfully updated {len(self.body['memories'])} memories"})

    @requires(Ability.WRITE_MEMORY)  # `operation` takes no DELETE with a body
    def delete(self, request: Request) -> Response:
        json.check_body_size(int(request.META.get("CONTENT_LENGTH") or 0))
        named = shapes.BatchDeleteIn().run_validation(request.data)["memories"]
        services.delete(self.caller, [scope.memory(self.caller, it["memory_id"]) for it in named])
        return Response({"message": f"Successfully deleted {len(named)} memories"})


class Entities(Mem0View):
    @operation(Ability.READ_MEMORY, query=shapes.EntitiesIn)
    def get(self, request: Request) -> Response:
        """Unpaged unless asked, since the client's ``reset`` deletes what one call lists."""
        agent = _agent(self)
        users = scope.users(self.caller, agent).order_by("id")
        count = users.count()
        size = self.params.get("page_size", 100 if "page" in self.params else count)
        start = (self.params.get("page", 1) - 1) * size
        shown = list(users[start : start + size])
        ids = [user.id for user in shown]
        audit.retrieved(self.caller, "user.list", ids, agent_id=agent.id, subject_ids=ids)
        names = UserIds(self.caller)
        return Response({"count": count, "results": [shapes.entity(it, names) for it in shown]})


class Entity(Mem0View):
    @operation(Ability.WRITE_MEMORY, query=shapes.AgentIn)
    def delete(self, request: Request, kind: str, name: str) -> Response:
        if kind not in ("user", "agent", "app", "run") or name == filters.ANY:
            raise Invalid("Name one user, agent, app or run.")
        named = {"user_id": filters.ANY, f"{kind}_id": name}
        selected = scope.scope(self.caller, named, {"agent_id": _agent(self).slug})
        if kind != "user" and not selected.narrowed:
            raise Invalid("This would forget all of an agent's users. Delete them one by one.")
        services.delete_all(self.caller, selected)
        return Response({"message": "Entity deleted successfully."})


def _agent(view: Mem0View) -> Agent:
    slug = view.params.get("agent_id")
    return scope.agent_named(view.caller, [slug] if slug else [])
