"""The page on which a member lets a host into one user's memory."""

import re
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from oauth2_provider.exceptions import OAuthToolkitError
from oauth2_provider.http import OAuth2ResponseRedirect
from oauth2_provider.oauth2_backends import get_oauthlib_core
from oauthlib.common import add_params_to_uri

from apps.core.errors import Forbidden, Invalid
from apps.dashboard.views.inputs import posted
from apps.dashboard.views.setup.keys import PINNABLE
from apps.integrations.oauth import discovery, hosts
from apps.integrations.oauth.endpoints import LOOPBACK
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent, Channel, Member, Standing
from apps.workspaces.pages.base import FORM, ask_to_log_in, open_page, problems_in
from apps.workspaces.sessions import memberships

_S256 = re.compile(r"[\w-]{43}", re.ASCII)


class ConsentForm(forms.Form):
    agent = forms.ChoiceField()
    user = forms.CharField(
        strip=False, help_text="The id under which the agent knows them. A new id starts empty."
    )
    channel = forms.ChoiceField(initial=Channel.API)
    read_only = forms.BooleanField(
        label="Read-only", required=False, help_text="It recalls, and writes nothing."
    )

    def __init__(self, data: Any, members: list[Member], *, may_write: bool) -> None:
        super().__init__(data, initial={"user": members[0].login.email, "read_only": not may_write})
        callers = {member: Caller.for_member(member) for member in members}
        self.agents: dict[str, tuple[Member, Agent]] = {
            str(agent.id): (member, agent)
            for member, caller in callers.items()
            for agent in access.agents(caller).order_by("name")
        }
        self.fields["agent"].choices = [  # type: ignore[attr-defined]
            (id_, f"{agent.name} ({member.workspace.name})" if members[1:] else agent.name)
            for id_, (member, agent) in self.agents.items()
        ]
        has_subscribers = any(Standing.SUBSCRIBER in it.reach for it in callers.values())
        web = [(Channel.WEB, "Web (a subscriber)")] if has_subscribers else []
        self.fields["channel"].choices = [*PINNABLE, *web]  # type: ignore[attr-defined]
        self.fields["read_only"].disabled = not may_write


@open_page(Ability.MANAGE, methods=FORM)
def authorize(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return ask_to_log_in(request)
    members = [it for it in memberships(request) if Caller.for_member(it).can(Ability.MANAGE)]
    if not members:
        raise Forbidden("Only an owner or an admin of a workspace can connect an MCP host.")
    scopes, asked = _checked(request)
    client = asked["request"].client
    if "deny" in request.POST:
        answer = {
            "error": "access_denied",
            "state": asked["state"],
            "iss": discovery.issuer(request),
        }
        uri = add_params_to_uri(asked["redirect_uri"], [it for it in answer.items() if it[1]])
        return OAuth2ResponseRedirect(uri, client.get_allowed_schemes())
    may_write = discovery.WRITE in scopes or discovery.READ not in scopes
    form = ConsentForm(posted(request), members, may_write=may_write)
    if form.is_valid():
        with problems_in(form):
            uri = _allow(request, form, asked)
            return OAuth2ResponseRedirect(uri, client.get_allowed_schemes())
    destination = _destination(asked["redirect_uri"])
    context = {"form": form, "name": hosts.name_of(client), "destination": destination}
    return render(request, "oauth/consent.html", context)


def _checked(request: HttpRequest) -> tuple[list[str], dict[str, Any]]:
    """A fault is shown here. Anyone may register an address, so none is visited unasked."""
    try:
        scopes, asked = get_oauthlib_core().validate_authorization_request(request)
    except OAuthToolkitError as refused:
        error = refused.oauthlib_error
        raise _unusable(error.description or f"{error.error}.") from None
    except ValueError:
        raise _unusable("Its address is malformed.") from None
    is_s256 = asked.get("code_challenge_method") == "S256"
    if not (is_s256 and _S256.fullmatch(asked["code_challenge"])):
        raise _unusable("It must use PKCE with the method S256.")
    ours = discovery.resource(request)
    asked["resource"] = request.GET.getlist("resource") or [ours]
    if {it.lower().rstrip("/") for it in asked["resource"]} - {
        ours.lower(),
        discovery.issuer(request).lower(),
    }:
        raise _unusable(f"It names another resource than {ours}.")
    return scopes, asked


def _unusable(reason: str) -> Invalid:
    return Invalid(f"The host's request cannot be used. {reason} Add the server to it afresh.")


@transaction.atomic
def _allow(request: HttpRequest, form: ConsentForm, asked: dict[str, Any]) -> str:
    given = form.cleaned_data
    member, agent = form.agents[given["agent"]]
    who = access.identify(Caller.for_member(member), agent, given["user"], given["channel"])
    key = hosts.allow(member, asked["request"].client, who, read_only=given["read_only"])
    scopes = [discovery.READ] if key.read_only else list(discovery.SCOPES)
    credentials = {**asked, "claims": {"key": str(key.id)}, "nonce": ""}
    uri, *_ = get_oauthlib_core().create_authorization_response(request, scopes, credentials, True)
    return str(uri)


def _destination(uri: str) -> str:
    address = urlsplit(uri)
    if address.scheme == "https" and address.hostname not in LOOPBACK:
        return address.hostname or ""
    program = "a program" if address.scheme.startswith("http") else f"the {address.scheme} app"
    return f"{program} on this computer"
