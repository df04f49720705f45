from django.urls import path

from apps.integrations.oauth import consent, discovery, endpoints

RESOURCE = ".well-known/oauth-protected-resource"

urlpatterns = [
    path(RESOURCE, discovery.protected_resource),
    path(f"{RESOURCE}/mcp", discovery.protected_resource, name="oauth-resource"),
    path(".well-known/oauth-authorization-server", discovery.authorization_server),
    path("oauth/register", endpoints.register, name="oauth-registration"),
    path("oauth/authorize", consent.authorize, name="oauth-authorization"),
    path("oauth/token", endpoints.token, name="oauth-token"),
    path("oauth/revoke", endpoints.revoke, name="oauth-revocation"),
]
