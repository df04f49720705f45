from typing import Any

from django.conf import settings
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from apps.core import ratelimit
from apps.workspaces.callers import Caller
from apps.workspaces.services import authenticate_key


def key_holder(authorization: str) -> Caller:
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() not in ("bearer", "token"):
        raise NotAuthenticated("Send a key in the header 'Authorization: Bearer KEY'.")
    caller = authenticate_key(secret.strip())
    if caller is None:
        raise AuthenticationFailed("This key is unknown, revoked or expired.")
    return caller


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Caller]:
        caller = key_holder(request.META.get("HTTP_AUTHORIZATION", ""))
        ratelimit.spend(f"key:{caller.id}", settings.KEY_REQUESTS_PER_MINUTE)
        return None, caller

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class DeclaredAbility(BasePermission):
    """Denies by default: a handler is reachable only once it declares what it needs."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if request.method not in view.allowed_methods:
            return True  # answered with a 405
        handler = getattr(view, (request.method or "").lower())
        if not isinstance(request.auth, Caller) or not hasattr(handler, "needs"):
            return False
        request.auth.require(handler.needs)
        return True


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = KeyAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
