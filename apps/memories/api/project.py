from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from apps.audit import services as audit
from apps.memories import selectors, services
from apps.memories.api.notes import NoteView
from apps.memories.api.serializers import PromotionIn, StatementChange, StatementIn, StatementOut
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.callers import Ability

TAG = "Project context"


class Statements(ApiView):
    tag = TAG

    @operation(Ability.READ_SHARED, lists=StatementOut)
    def get(self, request: Request) -> Response:
        """List project context"""
        page = self.page(selectors.project_context(self.caller))
        audit.retrieved(self.caller, "project.list", [row.id for row in page.rows])
        return self.respond_with(page)

    @operation(Ability.ADMINISTER, body=StatementIn, returns={201: StatementOut})
    def post(self, request: Request) -> Response:
        """Add a statement that every agent of the workspace is told"""
        return Response(StatementOut(services.add_statement(self.caller, **self.body)).data, 201)


class OneStatement(ApiView):
    tag = TAG

    @operation(Ability.ADMINISTER, body=StatementChange, returns=StatementOut)
    def patch(self, request: Request, statement_id: UUID) -> Response:
        """Edit a statement"""
        found = access.one(selectors.project_context(self.caller), id=statement_id)
        return Response(StatementOut(services.edit_statement(self.caller, found, **self.body)).data)

    @operation(Ability.ADMINISTER, returns={204: None})
    def delete(self, request: Request, statement_id: UUID) -> Response:
        """Remove a statement"""
        found = access.one(selectors.project_context(self.caller), id=statement_id)
        services.remove_statement(self.caller, found)
        return Response(status=204)


class PromoteNote(NoteView):
    tag = TAG

    @operation(Ability.ADMINISTER, body=PromotionIn, returns={201: StatementOut})
    def post(self, request: Request, slug: str, note_id: UUID) -> Response:
        """Promote a note into project context"""
        statement = services.promote_note(self.caller, self.note(), **self.body)
        return Response(StatementOut(statement).data, 201)
