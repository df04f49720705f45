"""Tokens stand for a grant. The id of their family is the id of the grant's key."""

from uuid import UUID

from django.conf import settings
from django.db.models import Q
from django.utils import timezone
from oauth2_provider.models import AccessToken, RefreshToken, clear_expired
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from apps.core import ratelimit
from apps.core.tokens import digest_of
from apps.integrations.oauth import discovery
from apps.workspaces.api.authentication import KeyAuthentication
from apps.workspaces.callers import Caller
from apps.workspaces.models import ApiKey
from apps.workspaces.services import grants

PREFIX = "mho_"


class TokenOrKeyAuthentication(KeyAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Caller]:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secret.strip().startswith(PREFIX):
            return super().authenticate(request)
        caller = _holder(secret.strip(), discovery.resource(request))
        if caller is None:
            raise AuthenticationFailed("This token is unknown, revoked or expired.")
        ratelimit.spend(f"key:{caller.id}", settings.KEY_REQUESTS_PER_MINUTE)
        return None, caller

    def authenticate_header(self, request: Request) -> str:
        return discovery.challenge(request)


def _holder(secret: str, resource: str) -> Caller | None:
    pairs = RefreshToken.objects.select_related("access_token")
    for pair in pairs.filter(access_token__token_checksum=digest_of(secret), revoked=None):
        if pair.access_token.is_valid() and pair.access_token.allows_audience(resource):
            return grants.authenticate_grant(pair.token_family)
    return None


def grant_of(secret: str) -> UUID | None:
    """Of either kind of token, whether or not it still works."""
    digest = digest_of(secret)
    pairs = RefreshToken.objects.filter(
        Q(token_checksum=digest) | Q(access_token__token_checksum=digest)
    )
    return pairs.values_list("token_family", flat=True).first()


def end_if_spent(key_id: UUID | None) -> None:
    """A grant goes with its last token, so the ledger and the list of keys tell of it."""
    if key_id and not RefreshToken.objects.filter(token_family=key_id, revoked=None).exists():
        grants.end(ApiKey.objects.filter(id=key_id))


def prune() -> None:
    live = ApiKey.objects.filter(ApiKey.IS_GRANT, revoked_at=None, expires_at__gt=timezone.now())
    dead = RefreshToken.objects.exclude(token_family__in=live.values("id"))
    AccessToken.objects.filter(refresh_token__in=dead).delete()
    dead.delete()
    clear_expired()
