"""Logging in, passwords and invitations. These are for any login, or for none."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth import views as auth_views
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.debug import sensitive_post_parameters

from apps.core import ratelimit
from apps.core.errors import NotFound, RateLimited
from apps.core.network import client_address
from apps.dashboard.views.account_forms import (
    ChangePasswordForm,
    EmailForm,
    LoginForm,
    NewPasswordForm,
)
from apps.workspaces import backoff, oidc, services
from apps.workspaces.callers import Ability
from apps.workspaces.models import Login
from apps.workspaces.pages.base import (
    PageRequest,
    View,
    ask_to_log_in,
    open_page,
    page,
    problems_in,
)
from apps.workspaces.sessions import choose_workspace, memberships

_SSO_NEXT, _BY_SSO = "sso_next", "by_sso"  # in the session


def account_page(*, limited: bool = True) -> Callable[[View], View]:
    """A page that asks for no role. ``limited`` counts its requests against their address."""

    def decorate(view: View) -> View:
        @sensitive_post_parameters()
        @open_page(None, methods=("GET", "HEAD", "POST"))
        @wraps(view)
        def guarded(request: HttpRequest, **path: Any) -> HttpResponseBase:
            if limited:
                bucket = f"account:{client_address(request)}"
                ratelimit.spend(bucket, settings.PUBLIC_REQUESTS_PER_MINUTE)
            return view(request, **path)

        return guarded

    return decorate


class LoginView(auth_views.LoginView):
    template_name = "account/login.html"
    form_class = LoginForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        is_invited = self.get_redirect_url().startswith("/invitations/")
        return super().get_context_data(**context, sso=settings.OIDC_ISSUER and not is_invited)

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        self.request.session.pop(_BY_SSO, None)
        backoff.remember_browser(response, form.get_user().email)
        return response

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.retry_after:
            response.status_code = RateLimited.status
            response["Retry-After"] = str(form.retry_after)
        return response


log_in = account_page(limited=False)(LoginView.as_view())
log_out = account_page(limited=False)(auth_views.LogoutView.as_view())


@account_page()
def start_single_sign_on(request: HttpRequest) -> HttpResponse:
    address = oidc.address_to_sign_in(request, settings.PUBLIC_URL + reverse("sso-callback"))
    wanted = request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    request.session[_SSO_NEXT] = wanted if is_ours else "/"
    return HttpResponseRedirect(address)


@account_page()
def finish_single_sign_on(request: HttpRequest) -> HttpResponse:
    login, wanted = oidc.login_of(request), request.session.pop(_SSO_NEXT, "/")
    response = _enter(request, login, wanted)
    request.session[_BY_SSO] = True
    return response


@page(Ability.READ_SETTINGS, methods=("POST",))
def switch_workspace(request: PageRequest) -> HttpResponse:
    for member in memberships(request):
        if str(member.workspace_id) == request.POST.get("workspace"):
            choose_workspace(request, member)
            then = request.POST.get("next", "")
            is_ours = then.startswith("/") and url_has_allowed_host_and_scheme(then, None)
            return redirect(then if is_ours else "/")
    raise NotFound("There is no such workspace.")


@account_page(limited=False)
def change_password(request: HttpRequest) -> HttpResponse:
    if not isinstance(request.user, Login):
        return ask_to_log_in(request)
    form = ChangePasswordForm(request)
    if form.is_valid():
        services.set_password(request.user, form.password)
        auth.update_session_auth_hash(request, request.user)
        messages.success(request, "Your password is changed, and your other sessions have ended.")
        return redirect("/")
    return render(request, "account/password.html", {"form": form, "login": request.user})


@account_page()
def forgot_password(request: HttpRequest) -> HttpResponse:
    form = EmailForm(request.POST or None) if settings.SMTP_URL else None
    if form and form.is_valid():
        with problems_in(form):
            services.request_reset_mail(form.cleaned_data["email"])
            messages.success(request, "If that address has a login, a link is on its way to it.")
            return redirect("login")
    return render(request, "account/forgot.html", {"form": form})


@account_page()
def reset_password(request: HttpRequest, login_id: UUID, token: str) -> HttpResponse:
    login = services.open_reset_link(login_id, token)
    form = NewPasswordForm(login, request.POST or None)
    if form.is_valid():
        return _enter(request, services.reset_password(login_id, token, form.password))
    return render(request, "account/password.html", {"form": form, "login": login})


@account_page()
def accept_invitation(request: HttpRequest, token: str) -> HttpResponse:
    invitation = services.open_invitation(token)
    login = Login.objects.filter(email=invitation.email).first()
    form = None if login else NewPasswordForm(Login(email=invitation.email), request.POST or None)
    # The link alone never opens a login that exists: the admin who made it has seen it too.
    # Nor does single sign-on: another workspace's admin may have made the login, with a password.
    is_theirs = login is not None and request.user == login and _BY_SSO not in request.session
    if (form and form.is_valid()) or (is_theirs and request.method == "POST"):
        password = form.password if form else ""
        member = services.accept_invitation(token, login=login, password=password)
        response = _enter(request, member.login)
        choose_workspace(request, member)
        return response
    context = {"invitation": invitation, "form": form, "is_theirs": is_theirs}
    return render(request, "account/invitation.html", context)


def _enter(request: HttpRequest, login: Login, to: str = "/") -> HttpResponse:
    auth.login(request, login)
    request.session.pop(_BY_SSO, None)
    response = HttpResponseRedirect(to)
    backoff.remember_browser(response, login.email)
    return response
