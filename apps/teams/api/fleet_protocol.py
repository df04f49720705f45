"""What the `agentsfleet` command-line client speaks, under /v1/workspaces/."""

import logging
import re
from typing import Any, cast
from uuid import UUID

from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core.errors import Invalid, NotFound, Problem, Refused, Unavailable
from apps.teams import paging, selectors, services
from apps.teams.models import CATEGORY_BYTES, KEY_BYTES, Entry, Team
from apps.teams.services.entries import check_name
from apps.workspaces.api.base import ApiView, requires
from apps.workspaces.api.problems import as_problem, problem_response
from apps.workspaces.callers import Ability

logger = logging.getLogger(__name__)

PAGE_SIZE = 100
SEARCH_PAGE_SIZE = 20
NO_FLEET, NO_ROUTE = "no_such_fleet", "no_such_route"

_BAD_REQUEST = "UZ-REQ-001"
_BY_CODE = {NO_FLEET: "UZ-MEM-002", NO_ROUTE: _BAD_REQUEST}
_BY_STATUS = {401: "UZ-AUTH-002", 403: "UZ-AUTH-022", 404: "UZ-MEM-004", 503: "UZ-MEM-003"}


def refusal(request: HttpRequest, problem: Problem) -> HttpResponse:
    if isinstance(problem, Refused):  # this protocol has no 422
        problem.status = Invalid.status
    problem.extra = {
        "error_code": _BY_CODE.get(problem.code) or _BY_STATUS.get(problem.status, _BAD_REQUEST),
        "request_id": request.META["HTTP_X_REQUEST_ID"],
    }
    return problem_response(problem)


class FleetView(ApiView):
    schema = None  # not part of the native API's reference

    def fleet(self) -> Team:
        try:
            ids = {name: UUID(self.kwargs[name]) for name in ("workspace_id", "fleet_id")}
        except ValueError:
            raise Invalid("The workspace's id and the fleet's id must be UUIDs.") from None
        fleets = selectors.teams(self.caller).filter(kind=Team.Kind.FLEET)
        fleet = fleets.filter(workspace=ids["workspace_id"], id=ids["fleet_id"]).first()
        if fleet is None:
            raise NotFound("There is no such fleet in this workspace.", code=NO_FLEET)
        return fleet

    def handle_exception(self, exc: Exception) -> Response:
        problem = as_problem(exc)
        if problem is None:
            if isinstance(exc, DatabaseError | InterfaceError):
                logger.error("The database failed: %s", type(exc).__name__)
            else:
                logger.exception("A fleet request failed")
            problem = Unavailable("Fleet memory is not available. Try again shortly.")
        return cast(Response, refusal(self.request, problem))


class FleetMemories(FleetView):
    @requires(Ability.READ_SHARED)
    def get(self, request: Request, **ids: str) -> Response:
        fleet, given = self.fleet(), request.query_params
        wanted = every = selectors.entries(self.caller, fleet)
        if query := given.get("query"):
            wanted = selectors.containing(every, query)
        elif category := given.get("category"):
            check_name(category, CATEGORY_BYTES, "category")
            wanted = every.filter(category=category)
        limit = _limit(given.get("limit") or str(SEARCH_PAGE_SIZE if query else PAGE_SIZE))
        page = paging.page(wanted, among=every, limit=limit, after=given.get("starting_after", ""))
        services.record_read(self.caller, fleet, page.entries)
        items = [_item(entry) for entry in page.entries]
        return Response({"items": items, "total": len(items), "next_cursor": page.next_cursor})


class FleetMemory(FleetView):
    @requires(Ability.WRITE_SHARED)
    def delete(self, request: Request, key: str, **ids: str) -> Response:
        fleet = self.fleet()
        check_name(key, KEY_BYTES, "key")
        services.delete_entry(self.caller, fleet, key)
        return Response(status=204)


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    detail = "Only a fleet's memories are served here: …/{workspace}/fleets/{fleet}/memories."
    return refusal(request, NotFound(detail, code=NO_ROUTE))


def _limit(given: str) -> int:
    number = re.fullmatch(r"\+?0*([1-9][0-9]*)", given)
    if not number:
        raise Invalid("'limit' must be a whole number, 1 or more.", field="limit")
    return min(int(number[1][:9]), PAGE_SIZE)


def _item(entry: Entry) -> dict[str, Any]:
    return {
        "key": entry.key,
        "content": entry.content,
        "category": entry.category,
        "updated_at": int(entry.updated_at.timestamp() * 1000),
    }


urlpatterns = [
    path("<workspace_id>/fleets/<fleet_id>/memories", FleetMemories.as_view()),
    # WSGI has percent-decoded the path once already: `%2F` arrives as a slash, `%252F` as `%2F`.
    re_path(
        r"^(?P<workspace_id>[^/]+)/fleets/(?P<fleet_id>[^/]+)/memories/(?P<key>[\s\S]*)\Z",
        FleetMemory.as_view(),
    ),
    re_path("", no_such_route),
]
