"""Finds out from an OpenID Connect provider which member is at the browser."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest

from apps.core.errors import Forbidden, NotFound, Problem
from apps.workspaces.models import Login

logger = logging.getLogger(__name__)

SECONDS_TO_ANSWER = 10


class ProviderFailed(Problem):
    status, code = 502, "provider_failed"


def address_to_sign_in(request: HttpRequest, callback: str) -> str:
    client = _configured_client()
    with _talking():
        return str(client.authorize_redirect(request, callback)["Location"])


def login_of(request: HttpRequest) -> Login:
    """Only a login that is a member already. Nothing is made, and no claim gives a right."""
    client = _configured_client()
    with _talking():
        token = client.authorize_access_token(request)
        # Only beside an ID token has the library put checked claims there.
        claims = token["userinfo"] if "id_token" in token else {}
        if claims and not {"email", "email_verified"} <= set(claims):
            has_more = "userinfo_endpoint" in client.load_server_metadata()
            claims = client.userinfo(token=token) if has_more else claims
    email = claims.get("email")
    if not (isinstance(email, str) and claims.get("email_verified") in (True, "true")):
        raise Forbidden("Your identity provider did not vouch for your email address.")
    # Outside ASCII, lowering can turn one address into another, as the Kelvin sign becomes "k".
    named = Login.objects.filter(email=email.encode().lower().decode(), is_active=True)
    if login := named.filter(memberships__isnull=False).first():
        return login
    raise Forbidden("No member has your email address. Ask an admin for an invitation.")


@contextmanager
def _talking() -> Iterator[None]:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError
    from requests import RequestException

    try:
        yield
    except (AuthlibBaseError, JoseError) as error:
        # The provider's own wording comes from the address bar, so it is neither shown nor logged.
        logger.warning("Single sign-on was refused (%s)", type(error).__name__)
        raise Forbidden(
            "The sign-in was cancelled, has expired or could not be verified. Try it again."
        ) from None
    except (RequestException, RuntimeError, ValueError) as error:
        logger.error("The identity provider failed (%s)", type(error).__name__)
        raise ProviderFailed(
            "The identity provider did not answer as it should. Try again, or use your password."
        ) from None


def _configured_client() -> Any:
    if not settings.OIDC_ISSUER:
        raise NotFound("Single sign-on is not set up here.")
    return _client(settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET)


@cache
def _client(issuer: str, client_id: str, secret: str) -> Any:
    from authlib.integrations.django_client import OAuth

    options = {"scope": "openid email", "code_challenge_method": "S256"}
    return OAuth().register(
        "oidc",
        client_id=client_id,
        client_secret=secret or None,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs=options | {"default_timeout": SECONDS_TO_ANSWER},
    )
