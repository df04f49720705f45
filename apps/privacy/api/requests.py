from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from apps.privacy import selectors, services
from apps.privacy.api.forgetting import PrivacyView
from apps.privacy.api.serializers import OpenRequestOut
from apps.workspaces import access
from apps.workspaces.api.base import IdentityIn, operation
from apps.workspaces.callers import Ability


class OpenRequests(PrivacyView):
    @operation(Ability.READ_MEMORY, query=IdentityIn, lists=OpenRequestOut)
    def get(self, request: Request, slug: str) -> Response:
        """List requests to forget that erased nothing

        Those of one user if one is named. Each stays until something of that user's is erased, or
        it is dismissed.
        """
        found = selectors.open_requests(self.caller, self.agent).select_related("message")
        if self.names_someone():
            found = found.filter(access.person_scope(self.caller, self.identify(), "subject"))
        return self.respond_with(self.page(found.defer("message__content")))


class OneOpenRequest(PrivacyView):
    @operation(Ability.WRITE_MEMORY, returns={204: None})
    def delete(self, request: Request, slug: str, request_id: UUID) -> Response:
        """Dismiss a request to forget that erased nothing"""
        found = access.one(selectors.open_requests(self.caller, self.agent), id=request_id)
        services.dismiss_request(self.caller, found)
        return Response(status=204)
