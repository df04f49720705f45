"""The routes that browsers call with no key and no cookie."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_http_methods
from rest_framework import serializers

from apps import llm
from apps.core import limits, ratelimit
from apps.core.errors import Forbidden, Invalid, NotFound, TooLarge
from apps.core.network import client_address
from apps.dashboard.services.links import create_link
from apps.integrations.chat.history import Json
from apps.integrations.widget import streaming
from apps.integrations.widget.blob import BLOB_BYTES
from apps.integrations.widget.doors import Door, find_door
from apps.integrations.widget.visits import StoredVisit, visit_at
from apps.workspaces import access
from apps.workspaces.api import json, problems
from apps.workspaces.api.serializers import Input, NameField, ProseField
from apps.workspaces.pages.base import shows_problems

MESSAGE_CHARS = 4000
BODY_BYTES = 2 * BLOB_BYTES

Action = Callable[[Door, Json], Json | HttpResponseBase]


class OpenIn(Input):
    token = NameField(required=False, allow_null=True)
    memory = serializers.CharField(required=False, allow_null=True, allow_blank=True)


class VisitIn(OpenIn):
    token = NameField()


class SayIn(VisitIn):
    text = ProseField(max_length=MESSAGE_CHARS, trim_whitespace=True)
    stream = serializers.BooleanField(default=False)


def open_to_all(view: Any) -> Any:
    view.needs = None
    return view


@open_to_all
@never_cache
@require_GET
@shows_problems
def page(request: HttpRequest, agent_id: UUID) -> HttpResponse:
    _count_request(request)
    return render(request, "widget/page.html", {"agent": find_door(agent_id, "page").public.agent})


def action(shape: type[Input]) -> Callable[[Action], Any]:
    def decorate(act: Action) -> Any:
        @open_to_all
        @csrf_exempt  # the token in the body is the only credential
        @never_cache
        @require_http_methods(["POST", "OPTIONS"])
        def view(request: HttpRequest, **path: Any) -> HttpResponseBase:
            allowed: dict[str, str] = {}
            try:
                door = find_door(**path)
                allowed = _cors_headers(request, door)
                if request.method == "OPTIONS":
                    return HttpResponse(status=204, headers=allowed)
                _count_request(request)
                response = act(door, _body(request, shape))
                if isinstance(response, dict):
                    response = HttpResponse(json.dumps(response), content_type="application/json")
            except Exception as error:
                if (problem := problems.as_problem(error)) is None:
                    raise
                response = problems.problem_response(problem)
            for name, value in allowed.items():
                response[name] = value
            return response

        return view

    return decorate


@action(OpenIn)
def open_chat(door: Door, given: Json) -> Json:
    token, agent = given.get("token") or door.new_token(), door.public.agent
    visit = visit_at(door, token, given.get("memory"))
    return visit.state() | {
        "token": token,
        "name": agent.name,
        "greeting": door.public.greeting,
        "has_model": llm.is_configured(),
        "learns": visit.learns(),
    }


@action(SayIn)
def say(door: Door, given: Json) -> Json | HttpResponseBase:
    if not given["text"]:  # nothing was left of it after repair
        raise Invalid("'text' may not be blank.", field="text")
    visit = visit_at(door, given["token"], given.get("memory"))
    parts = streaming.turn(visit, given["text"], stream=given["stream"])
    return streaming.as_events(parts) if given["stream"] else next(parts)


@action(VisitIn)
def forget(door: Door, given: Json) -> Json:
    try:
        visit = visit_at(door, given["token"], given.get("memory"))
    except (Invalid, TooLarge):  # a spoilt memory must not stand in the way of an erasure
        visit = visit_at(door, given["token"])
    return visit.forget()


@action(VisitIn)
def link(door: Door, given: Json) -> Json:
    """A single-use way to the visitor's own page, where they can correct, pause and export."""
    visit = visit_at(door, given["token"])
    if not (isinstance(visit, StoredVisit) and access.find_subject(visit.caller, visit.who)):
        raise NotFound("Nothing about you is remembered on the server.")
    return {"path": reverse("open-link", args=[create_link(visit.caller, visit.who)[1]])}


def _cors_headers(request: HttpRequest, door: Door) -> dict[str, str]:
    origin = request.headers.get("Origin", "")
    is_ours = origin.partition("://")[2] == request.get_host() or origin == settings.PUBLIC_URL
    is_listed = door.name != "page" and origin in door.public.allowed_origins
    if not (origin and (is_ours or is_listed)):
        detail = "This site is not among the agent's allowed origins."
        raise Forbidden(detail, code="origin_not_allowed")
    return {
        "Access-Control-Allow-Origin": origin,
        "Access-Control-Allow-Headers": "Content-Type",
        "Access-Control-Max-Age": "600",
        "Vary": "Origin",
    }


def _count_request(request: HttpRequest) -> None:
    ratelimit.spend(f"public:{client_address(request)}", settings.PUBLIC_REQUESTS_PER_MINUTE)


def _body(request: HttpRequest, shape: type[Input]) -> Json:
    if len(raw := request.read(BODY_BYTES + 1)) > BODY_BYTES:
        raise TooLarge(f"The body is over the limit of {limits.describe_size(BODY_BYTES)}.")
    serializer = shape(data=json.loads(raw))
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
