"""How a host that knows only the address of /mcp finds the rest (RFC 9728 and RFC 8414)."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

from apps.core.network import public_url

READ, WRITE = SCOPES = ("read", "write")
GRANT_TYPES = ("authorization_code", "refresh_token")
AUTH_METHODS = ("none", "client_secret_basic", "client_secret_post")
_READABLE_ANYWHERE = {"Access-Control-Allow-Origin": "*"}


def issuer(request: HttpRequest) -> str:
    return public_url(request, "/").rstrip("/")


def resource(request: HttpRequest) -> str:
    return public_url(request, "/mcp")


def challenge(request: HttpRequest) -> str:
    """The WWW-Authenticate header of a 401."""
    metadata = public_url(request, reverse("oauth-resource"))
    error = 'error="invalid_token", ' if "Authorization" in request.headers else ""
    return f'Bearer {error}resource_metadata="{metadata}", scope="{" ".join(SCOPES)}"'


@require_safe
def protected_resource(request: HttpRequest) -> HttpResponse:
    metadata = {
        "resource": resource(request),
        "resource_name": "memoryhub",
        "authorization_servers": [issuer(request)],
        "scopes_supported": SCOPES,
        "bearer_methods_supported": ["header"],
    }
    return JsonResponse(metadata, headers=_READABLE_ANYWHERE)


@require_safe
def authorization_server(request: HttpRequest) -> HttpResponse:
    endpoints = ("authorization", "token", "registration", "revocation")
    metadata = {
        "issuer": issuer(request),
        **{f"{it}_endpoint": public_url(request, reverse(f"oauth-{it}")) for it in endpoints},
        "scopes_supported": SCOPES,
        "response_types_supported": ["code"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
        "authorization_response_iss_parameter_supported": True,
    }
    return JsonResponse(metadata, headers=_READABLE_ANYWHERE)
