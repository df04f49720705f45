from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.audit import services as audit
from apps.memories import selectors, services
from apps.memories.api.serializers import ContradictionOut, ResolutionIn
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.callers import Ability


class ContradictionQuery(IdentityIn):
    status = serializers.ChoiceField(["open", "resolved", "all"], default="open")


class Contradictions(ApiView):
    tag = "Learning"

    @operation(Ability.READ_MEMORY, query=ContradictionQuery, lists=ContradictionOut)
    def get(self, request: Request, slug: str) -> Response:
        """List a user's contradictions"""
        found = selectors.contradictions_of(self.caller, self.identify())
        if self.params["status"] != "all":
            found = found.filter(is_open=self.params["status"] == "open")
        page = self.page(found.filter(selectors.unexpired(self.agent)))
        audit.retrieved_rows(self.caller, "contradiction.list", page.rows, agent_id=self.agent.id)
        return self.respond_with(page)


class ResolveContradiction(ApiView):
    tag = "Learning"

    @operation(Ability.WRITE_MEMORY, body=ResolutionIn, returns=ContradictionOut)
    def post(self, request: Request, slug: str, contradiction_id: UUID) -> Response:
        """Resolve a contradiction

        Keep one side, keep both, or write a new one. A note that is not kept becomes history.
        """
        known = selectors.contradictions(self.caller).filter(subject__agent=self.agent)
        found = access.one(known, id=contradiction_id)
        resolved = services.resolve_contradiction(self.caller, found, **self.body)
        return Response(ContradictionOut(resolved).data)


class ReopenContradiction(ApiView):
    tag = "Learning"

    @operation(Ability.WRITE_MEMORY, returns=ContradictionOut)
    def post(self, request: Request, slug: str, contradiction_id: UUID) -> Response:
        """Reopen a contradiction

        Both sides are put back as they stood. A note that was written to settle it is retired.
        """
        known = selectors.contradictions(self.caller).filter(subject__agent=self.agent)
        found = access.one(known, id=contradiction_id)
        return Response(ContradictionOut(services.reopen_contradiction(self.caller, found)).data)
