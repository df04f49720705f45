"""What memoryhub adds to the toolkit's rules. The settings name it, so it loads on first use."""

import secrets
from typing import Any
from uuid import UUID

from django.http import HttpRequest
from oauth2_provider.models import RefreshToken
from oauth2_provider.oauth2_backends import OAuthLibCore
from oauth2_provider.oauth2_validators import OAuth2Validator

from apps.core.tokens import digest_of
from apps.integrations.oauth import tokens
from apps.workspaces.services import grants


def new_token(request: Any) -> str:
    return tokens.PREFIX + secrets.token_urlsafe(32)


class Backend(OAuthLibCore):
    def extract_body(self, request: HttpRequest) -> list[tuple[str, str]]:
        """Codes are stored hashed. The scope is the grant's, whatever a refresh asks for."""
        return [
            (name, digest_of(value) if name == "code" else value)
            for name, value in super().extract_body(request)
            if name != "scope"
        ]


class Validator(OAuth2Validator):
    """A code carries the id of its grant's key in its claims."""

    def validate_scopes(self, *args: Any, **kwargs: Any) -> bool:
        return True  # hosts add scopes of their own, which the consent page leaves out

    def save_authorization_code(self, client_id: str, code: dict[str, str], request: Any) -> None:
        super().save_authorization_code(client_id, {"code": digest_of(code["code"])}, request)

    def validate_code(self, client_id: str, code: str, client: Any, request: Any) -> bool:
        is_valid = super().validate_code(client_id, code, client, request)
        return is_valid and _admit(request, UUID(request.claims["key"]))

    def validate_refresh_token(self, token: str, client: Any, request: Any) -> bool:
        if super().validate_refresh_token(token, client, request):
            return _admit(request, request.refresh_token_instance.token_family)
        tokens.end_if_spent(tokens.grant_of(token))  # a second use revokes the whole family
        return False

    def save_bearer_token(self, token: dict[str, Any], request: Any, *args: Any) -> None:
        super().save_bearer_token(token, request, *args)
        issued = RefreshToken.objects.filter(token_checksum=digest_of(token["refresh_token"]))
        issued.update(token_family=request.holder.id)
        request.client.save(update_fields=["updated"])
        grants.renew(request.holder)

    def revoke_token(self, token: str, token_type_hint: str | None, request: Any) -> None:
        key_id = tokens.grant_of(token)
        super().revoke_token(token, token_type_hint, request)
        tokens.end_if_spent(key_id)


def _admit(request: Any, key_id: UUID) -> bool:
    request.holder = grants.authenticate_grant(key_id)
    return request.holder is not None
