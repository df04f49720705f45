"""What every route of the native API shares: a caller, strict input, paging and idempotency."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache, cached_property, wraps
from typing import Any, cast

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django_filters import FilterSet
from django_filters.utils import translate_validation
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.core import idempotency
from apps.core.errors import Invalid
from apps.workspaces import access
from apps.workspaces.api import json, problems
from apps.workspaces.api.paging import Page, PageIn, page_of, paginate
from apps.workspaces.api.serializers import Input, NameField, reject_unknown
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Channel

IDENTITY_FIELDS = ("user", "channel", "subscriber")
IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    location=OpenApiParameter.HEADER,
    description="Makes a retry safe for a day: the write happens once.",
)


class IdentityIn(Input):
    never_null = ("user",)  # a lookup that found nobody must not widen a call to everyone

    user = NameField(required=False, help_text="Your id for the person. A pinned key needs none.")
    channel = serializers.ChoiceField(Channel.values, required=False, help_text="Default: `api`.")
    subscriber = NameField(required=False, help_text="The subscriber this person is, or is under.")


class ApiView(APIView):
    """Decorate each handler with ``operation``."""

    tag = ""  # its heading in the API reference
    http_method_names = ["get", "post", "put", "patch", "delete"]
    params: dict[str, Any]  # the validated query string
    body: dict[str, Any]  # the validated body
    filterset_class: type[FilterSet] | None
    item_serializer: Any

    @property
    def caller(self) -> Caller:
        return cast(Caller, self.request.auth)

    @cached_property
    def agent(self) -> Agent:
        return access.agent(self.caller, self.kwargs["slug"])

    def identify(self, *, follow: bool = True) -> Identity:
        """The person the request names. Takes the identity fields out of body and params."""
        named = {name: self._input.pop(name, None) for name in IDENTITY_FIELDS}
        return access.identify(self.caller, self.agent, **named, follow=follow)

    def names_someone(self) -> bool:
        return any(name in self._input for name in IDENTITY_FIELDS)

    @property
    def _input(self) -> dict[str, Any]:
        return self.params if self.request.method in ("GET", "DELETE") else self.body

    def page(self, rows: QuerySet[Any], *, oldest_first: bool = False) -> Page:
        if self.filterset_class:
            filterset = self.filterset_class(self.request.query_params, rows, request=self.request)
            if not filterset.is_valid():
                raise translate_validation(filterset.errors)
            rows = filterset.qs
        limit, cursor = self.params["limit"], self.params.get("cursor")
        return paginate(rows, limit=limit, cursor=cursor, oldest_first=oldest_first)

    def respond_with(self, page: Page) -> Response:
        results = self.item_serializer(page.rows, many=True, context={"caller": self.caller}).data
        return Response({"results": results, "next_cursor": page.next_cursor})

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kwargs)


def requires(needs: Ability) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """The access rule alone, for a handler that speaks someone else's protocol."""

    def decorate(handler: Callable[..., Any]) -> Callable[..., Any]:
        handler.needs = needs  # type: ignore[attr-defined]
        return handler

    return decorate


def operation(
    needs: Ability,
    *,
    query: type[Input] | None = None,
    body: type[Input] | None = None,
    filters: type[FilterSet] | None = None,
    returns: Any = None,
    lists: Any = None,
    keep_answer: bool = True,
    writes: Callable[..., bool] | None = None,
    then: Callable[[Any, Any], HttpResponseBase] | None = None,
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Declare a handler's access rule, input and output, for both the request and the schema.

    ``returns`` is a serializer or a mapping from status to one; ``lists`` makes it a paged list.
    The docstring's first line is the summary. ``keep_answer=False`` is for answers with a secret.
    ``writes`` is for a handler that needs only to read: it tells from the path whether this call
    writes. A read's answer is never stored, since no lock keeps an erasure from passing it by.
    ``then`` makes the answer from the handler's, once the write has committed.
    """
    queries = [shape for shape in (query, PageIn if lists else None) if shape]

    def decorate(handler: Callable[..., Any]) -> Callable[..., Any]:
        is_write = handler.__name__ != "get" and not needs.name.startswith("READ")

        @wraps(handler)
        def handle(view: ApiView, request: Request, **path: Any) -> HttpResponseBase:
            view.filterset_class, view.item_serializer = filters, lists
            view.params = _read_query(request.query_params, queries, filters)
            view.body = _read_body(request, body)
            key = request.META.get("HTTP_IDEMPOTENCY_KEY")
            response: HttpResponseBase
            if key and (is_write or (writes and writes(**path))):
                response = _once(view, lambda: handler(view, request, **path), key, keep_answer)
            else:
                response = handler(view, request, **path)
            return then(view, response) if then else response

        summary, _, description = (inspect.getdoc(handler) or "").partition("\n\n")
        answers = (
            returns if isinstance(returns, dict) else {200: page_of(lists) if lists else returns}
        )
        handle.needs, handle.filters = needs, filters  # type: ignore[attr-defined]
        return extend_schema(
            summary=summary,
            description=description,
            parameters=[*queries, *([IDEMPOTENCY_KEY] if is_write or writes else [])],
            request=body,
            responses={**answers, ("default", problems.MEDIA_TYPE): problems.ProblemOut},
        )(handle)

    return decorate


def _read_query(
    given: QueryDict, shapes: list[type[Input]], filters: type[FilterSet] | None
) -> dict[str, Any]:
    known = [name for shape in shapes for name in _names(shape)]
    reject_unknown(given, [*known, *(filters.base_filters if filters else ())])
    for name in known:
        # DRF takes the last of two values and reads a blank as absent; either could change whose
        # memory is meant.
        if len(given.getlist(name)) > 1:
            raise Invalid(f"'{name}' is given more than once.", field=name)
        if name in IDENTITY_FIELDS and given.get(name) == "":
            raise Invalid(f"'{name}' may not be blank.", field=name)
    params: dict[str, Any] = {}
    for shape in shapes:
        own = QueryDict(mutable=True)
        own.update({name: str(given[name]) for name in _names(shape) if name in given})
        params |= _validated(shape, own)
    return params


def _read_body(request: Request, shape: type[Input] | None) -> dict[str, Any]:
    if request.method == "GET":
        return {}
    if request.content_type.lower().startswith(json.JsonParser.media_type):
        json.check_body_size(int(request.META.get("CONTENT_LENGTH") or 0))
    if request.method == "DELETE" and request.data and not shape:
        raise Invalid("A DELETE has no body. Send its parameters in the query string.")
    return _validated(shape or Input, request.data)


def _validated(shape: type[Input], data: Any) -> dict[str, Any]:
    if data is None:
        raise Invalid("No data was given. Send a JSON object.")
    return dict(_validator(shape).run_validation(data))


@cache
def _validator(shape: type[Input]) -> Input:
    """One serves every request: DRF copies all fields for each new serializer, which is slow."""
    return shape()


def _names(shape: type[Input]) -> list[str]:
    return list(_validator(shape).fields.keys())


def _once(view: ApiView, handle: Callable[[], Response], key: str, keep: bool) -> HttpResponse:
    def write() -> idempotency.Answer:
        response = handle()
        return idempotency.Answer(response.status_code, json.JsonRenderer().render(response.data))

    answer = idempotency.once(
        write,
        workspace_id=view.caller.workspace_id,
        key=f"{view.caller.id}:{key}",
        request=_fingerprint(view.request),
        keep_answer=keep,
    )
    return HttpResponse(answer.body, status=answer.status, content_type="application/json")


def _fingerprint(request: Request) -> bytes:
    digest = hashlib.sha256(f"{request.method} {request.get_full_path()}".encode())
    if not request.FILES:
        digest.update(json.dumps(request.data))
        return digest.digest()
    digest.update(request.POST.urlencode().encode())
    for upload in (each for _, uploads in request.FILES.lists() for each in uploads):
        for chunk in upload.chunks():
            digest.update(chunk)
        upload.seek(0)
    return digest.digest()
