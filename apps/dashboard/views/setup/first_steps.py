from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import trigger_client_event

from apps.core.network import public_url
from apps.dashboard.selectors.first_steps import first_steps
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import PageRequest, page


def guide(request: PageRequest) -> dict[str, Any]:
    """The context of the template, for those who can take the steps."""
    if not request.caller.can(Ability.MANAGE):
        return {}
    return {"steps": first_steps(request.caller), "origin": public_url(request, "/").rstrip("/")}


@page(Ability.MANAGE)
def progress(request: PageRequest) -> HttpResponse:
    """Asked for every few seconds. The page is left alone until a step has happened."""
    context = guide(request)
    if context["steps"].state == request.GET.get("seen"):
        return HttpResponse(status=204)
    return trigger_client_event(render(request, "overview/first_steps.html", context), "step-taken")
