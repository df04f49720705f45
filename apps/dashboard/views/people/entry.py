"""How an end user gets in with a link, and out again."""

from django.conf import settings
from django.contrib.auth import logout
from django.http import HttpResponse
from django.shortcuts import redirect, render

from apps.core import ratelimit
from apps.core.errors import Gone
from apps.core.network import client_address
from apps.dashboard.services import links
from apps.workspaces.pages import end_users
from apps.workspaces.pages.base import FORM, PageRequest, open_page
from apps.workspaces.sessions import current_member


@open_page("a single-use link", methods=(*FORM, "HEAD"))
def open_link(request: PageRequest, token: str) -> HttpResponse:
    """Chat apps fetch a link to preview it, so only a POST uses it up."""
    try:
        if request.method != "POST":
            agent = links.find_link(token).subject.agent
            return render(request, "people/open_link.html", {"agent": agent})
        link = links.use_link(token)
    except Gone as problem:
        # Only misses count, since many people may share an address.
        ratelimit.spend(f"link:{client_address(request)}", settings.PUBLIC_REQUESTS_PER_MINUTE)
        return render(request, "people/closed.html", {"problem": problem}, status=problem.status)
    end_users.start_visit(request, link.via or link.subject_id)
    return redirect(link.leads_to or "me:notes")


@open_page("nothing", methods=("POST",))
def leave(request: PageRequest) -> HttpResponse:
    end_users.end_visit(request)
    if current_member(request) is None:
        logout(request)
    return redirect("me:notes")
