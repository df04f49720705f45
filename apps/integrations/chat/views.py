"""OpenAI's chat completions under an agent, with errors in OpenAI's shape."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any

from django.conf import settings
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from apps import llm
from apps.core.errors import Invalid, Problem
from apps.integrations import headers, tools
from apps.integrations.chat.history import History, Json
from apps.integrations.chat.memory import UserMemory
from apps.integrations.chat.placing import is_a_guests_turn, place
from apps.integrations.chat.relay import Relay, check_may_ask
from apps.integrations.chat.shapes import ChatIn
from apps.workspaces import access
from apps.workspaces.api import json, problems
from apps.workspaces.api.base import ApiView, requires
from apps.workspaces.callers import Ability

_MODEL_STATUSES = {
    llm.Failure.NOT_CONFIGURED: 503,
    llm.Failure.OVER_BUDGET: 429,
    llm.Failure.RATE_LIMITED: 429,
    llm.Failure.REJECTED: 400,
    llm.Failure.TOO_LONG: 400,
    llm.Failure.TIMED_OUT: 504,
}
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_ANSWERS: dict[Any, Any] = {
    200: OpenApiTypes.OBJECT,
    ("default", "application/json"): OpenApiTypes.OBJECT,
    ("default", problems.MEDIA_TYPE): problems.ProblemOut,
}
_STREAM = {(200, "text/event-stream"): OpenApiTypes.STR}


class OpenAiView(ApiView):
    tag = "Chat"

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # some accept only events

    def handle_exception(self, error: Exception) -> Any:
        is_model = isinstance(error, llm.ModelError)
        problem = problem_of(error) if isinstance(error, llm.ModelError) else None
        if (problem := problem or problems.as_problem(error)) is None:
            raise error
        response = problems.problem_response(problem)
        response.content = json.dumps(_error(problem))
        response["Content-Type"] = "application/json"
        if is_model:
            response["X-Should-Retry"] = "false"  # what may pass has been retried here
        return response


class Completions(OpenAiView):
    @extend_schema(summary="Chat with memory", request=ChatIn, responses=_ANSWERS | _STREAM)
    @requires(Ability.READ_MEMORY)
    def post(self, request: Request, slug: str) -> HttpResponseBase:
        """OpenAI's chat completions: adds the context, runs memory tools and records the turn."""
        json.check_body_size(int(request.META.get("CONTENT_LENGTH") or 0))
        shape = ChatIn(data=request.data)
        shape.is_valid(raise_exception=True)
        given, caller, agent = shape.validated_data, self.caller, self.agent
        who = headers.identity(request, caller, agent, given.get("user"))
        who = who or access.identify(caller, agent)  # refuses, and says why
        thread = headers.thread(request)
        throwaway = _switch(request, "Throwaway", default=False)
        tool_names = tools.TOOLS if _switch(request, "Tools", default=True) else ()
        links = _switch(request, "Citations", default=True)
        history = History(shape.initial_data["messages"], salt=who.digest)
        check_may_ask(agent.workspace)
        for_guest = is_a_guests_turn(caller, who, history)

        # OpenAI's clients count their attempts in this header.
        is_retry = request.headers.get("X-Stainless-Retry-Count", "0") != "0"
        heard = place(caller, who, history, thread=thread, throwaway=throwaway, is_retry=is_retry)
        base_url = request.build_absolute_uri("/")
        memory = UserMemory(
            caller, who, heard, tool_names=tool_names, base_url=base_url, for_guest=for_guest
        )
        passed = {
            k: v for k, v in shape.initial_data.items() if k != "user" and v not in (None, [])
        }
        relay = Relay(memory, passed | {"messages": history.for_model}, citation_links=links)
        response: HttpResponseBase
        if given.get("stream"):
            with_usage = bool((given.get("stream_options") or {}).get("include_usage"))
            chunks = relay.stream(with_usage=with_usage)
            events = _events(next(chunks), chunks)  # a refusal still gets its own status
            response = StreamingHttpResponse(events, content_type="text/event-stream")
            response["X-Accel-Buffering"] = "no"
        else:
            response = HttpResponse(json.dumps(relay.complete()), content_type="application/json")
        if not thread:
            response["X-Memoryhub-Thread"] = headers.encoded(heard.thread)
        return response


class Models(OpenAiView):
    @extend_schema(summary="Name the configured model", responses=_ANSWERS)
    @requires(Ability.READ_SHARED)
    def get(self, request: Request, slug: str) -> Response:
        """OpenAI's list of models. Whichever a request names, this one answers."""
        created = int(self.agent.created_at.timestamp())
        if not llm.is_configured():
            raise llm.ModelError(llm.Failure.NOT_CONFIGURED)
        model = {"id": settings.LLM_MODEL, "object": "model", "created": created}
        return Response({"object": "list", "data": [model | {"owned_by": "memoryhub"}]})


def _switch(request: Request, name: str, *, default: bool) -> bool:
    value = headers.header(request, name)
    if value not in (None, "true", "false"):
        raise Invalid(f"The header X-Memoryhub-{name} is 'true' or 'false'.")
    return default if value is None else value == "true"


def _events(first: Json, chunks: Generator[Json, None, None]) -> Iterator[bytes]:
    with closing(chunks):
        try:
            yield _event(first)
            yield from map(_event, chunks)
        except llm.ModelError as error:
            yield _event(_error(problem_of(error)))
    yield b"data: [DONE]\n\n"


def _event(data: Json) -> bytes:
    return b"data: %b\n\n" % json.dumps(data)


def problem_of(error: llm.ModelError) -> Problem:
    detail = str(error)
    if error.reason == llm.Failure.OVER_BUDGET:
        detail += " Raise the workspace's daily_token_cap, or wait until midnight UTC."
    status, code = _MODEL_STATUSES.get(error.reason, 502), f"model_{error.reason}"
    if status == 400:  # clients act on codes such as context_length_exceeded
        code = error.code or "model_rejected"
    problem = Problem(detail, code=code, field=error.parameter)
    problem.status = status
    problem.retry_after = math.ceil(error.retry_after or 0)
    return problem


def _error(problem: Problem) -> Json:
    usual = "server_error" if problem.status >= 500 else "invalid_request_error"
    kind, param = _ERROR_TYPES.get(problem.status, usual), problem.field or None
    return {
        "error": {"message": problem.detail, "type": kind, "param": param, "code": problem.code}
    }
