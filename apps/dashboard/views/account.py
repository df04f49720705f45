from django.contrib.auth import views as auth
from django.http import HttpResponse
from django.shortcuts import redirect

from apps.core.errors import NotFound
from apps.dashboard.views.base import PageRequest, page
from apps.workspaces.callers import Ability
from apps.workspaces.sessions import choose_workspace, memberships

log_in = auth.LoginView.as_view(template_name="account/login.html")
log_out = auth.LogoutView.as_view()


@page(Ability.READ_SETTINGS, methods=("POST",))
def switch_workspace(request: PageRequest) -> HttpResponse:
    for member in memberships(request):
        if str(member.workspace_id) == request.POST.get("workspace"):
            choose_workspace(request, member)
            return redirect("/")
    raise NotFound("There is no such workspace.")
