"""The routes that a host calls itself: to register, and to get and give up tokens."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import DataError, transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from oauth2_provider.oauth2_backends import get_oauthlib_core
from rest_framework import serializers

from apps.core import ratelimit
from apps.core.errors import Invalid, Problem
from apps.core.locks import lock_until_commit
from apps.core.network import client_address
from apps.integrations.oauth import discovery, hosts, tokens
from apps.workspaces.api import json
from apps.workspaces.api.problems import as_problem

LOOPBACK = ("localhost", "127.0.0.1", "::1")

View = Callable[[HttpRequest], HttpResponse]


def endpoint(error: str) -> Callable[[View], Any]:
    """Answers a refusal in OAuth's form, under the name ``error``."""

    def decorate(view: View) -> Any:
        @csrf_exempt
        @never_cache
        @require_POST
        @sensitive_post_parameters()
        @wraps(view)
        def answering(request: HttpRequest) -> HttpResponse:
            try:
                bucket = f"oauth:{client_address(request)}"
                ratelimit.spend(bucket, settings.PUBLIC_REQUESTS_PER_MINUTE)
                if request.content_type == "multipart/form-data":  # its files would be stored
                    raise Invalid("The body may not be multipart.")
                with transaction.atomic():
                    return view(request)
            except (DataError, ValueError):
                return _refusal(error, Invalid("The request is malformed."))
            except (Problem, ValidationError, serializers.ValidationError) as refused:
                return _refusal(error, as_problem(refused) or Invalid("That is not valid."))

        return answering

    return decorate


def _refusal(error: str, problem: Problem) -> HttpResponse:
    if problem.retry_after:
        body = {"error": "temporarily_unavailable", "error_description": problem.detail}
        return JsonResponse(body, status=429, headers={"Retry-After": str(problem.retry_after)})
    return JsonResponse({"error": error, "error_description": problem.detail}, status=400)


class ClientIn(serializers.Serializer[Any]):
    """Whatever else a host says of itself is ignored, as RFC 7591 asks."""

    client_name = serializers.CharField(
        max_length=100, required=False, allow_blank=True, allow_null=True
    )
    redirect_uris = serializers.ListField(
        child=serializers.RegexField(r"^[!-~]+\Z", max_length=500), min_length=1, max_length=10
    )
    token_endpoint_auth_method = serializers.ChoiceField(
        discovery.AUTH_METHODS, default="client_secret_basic"
    )

    def validate_redirect_uris(self, uris: list[str]) -> list[str]:
        if any(it.scheme == "http" and it.hostname not in LOOPBACK for it in map(urlsplit, uris)):
            raise serializers.ValidationError("Use https, unless it is on the user's own machine.")
        return uris


@endpoint("invalid_client_metadata")
def register(request: HttpRequest) -> HttpResponse:
    """The toolkit's own view also hands out a token that never expires, to edit the client with."""
    given = ClientIn(data=json.loads(request.body))
    given.is_valid(raise_exception=True)
    described = {name: value for name, value in given.validated_data.items() if value}
    has_secret = described["token_endpoint_auth_method"] != "none"
    name, uris = described.get("client_name", ""), described["redirect_uris"]
    host, secret = hosts.register(name, uris, has_secret=has_secret)
    if has_secret:
        described |= {"client_secret": secret, "client_secret_expires_at": 0}
    allowed = {"grant_types": discovery.GRANT_TYPES, "response_types": ["code"]}
    return JsonResponse({"client_id": host.client_id, **described, **allowed}, status=201)


@endpoint("invalid_request")
def token(request: HttpRequest) -> HttpResponse:
    if request.POST.get("grant_type") not in discovery.GRANT_TYPES:
        problem = Invalid(
            f"Send a form whose 'grant_type' is {' or '.join(discovery.GRANT_TYPES)}."
        )
        return _refusal("unsupported_grant_type", problem)
    _take_turns(request.POST.get("refresh_token", ""), request.POST.get("code", ""))
    return _response(*get_oauthlib_core().create_token_response(request))


@endpoint("invalid_request")
def revoke(request: HttpRequest) -> HttpResponse:
    _take_turns(request.POST.get("token", ""))
    return _response(*get_oauthlib_core().create_revocation_response(request))


def _take_turns(*secrets: str) -> None:
    """Of two requests that spend the same code or token, the second must find it spent."""
    for secret in filter(None, secrets):
        lock_until_commit(f"oauth:{tokens.grant_of(secret) or secret}")


def _response(uri: None, headers: dict[str, str], body: str | None, status: int) -> HttpResponse:
    return HttpResponse(body or "", status=status, headers=headers)
