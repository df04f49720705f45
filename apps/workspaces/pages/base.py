"""What every page shares: who is asking, and how a refusal is shown."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from apps.core import idempotency
from apps.core.errors import Conflict, Forbidden, Invalid, NotFound, Problem
from apps.workspaces.api.paging import Page, paginate
from apps.workspaces.api.problems import as_problem
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.pages.end_users import end_user
from apps.workspaces.sessions import current_member, memberships

View = Callable[..., HttpResponseBase]

ROWS_PER_PAGE = 50
FORM = ("GET", "POST")  # the methods of a page that shows a form and takes it


class PageRequest(HttpRequest):
    caller: Caller
    htmx: Any
    once: str  # goes into the forms of the page that answers
    claim: Any


def page(needs: Ability, *, methods: tuple[str, ...] = ("GET",)) -> Callable[[View], View]:
    """A member's page. It finds ``request.caller`` set, and may let a Problem escape."""

    def decorate(view: View) -> View:
        @open_page(needs, methods=methods)
        @wraps(view)
        def guarded(request: PageRequest, **path: Any) -> HttpResponseBase:
            member = current_member(request)
            if member is None:
                return _turn_away(request)

            def show(caller: Caller) -> HttpResponseBase:
                admit(request, caller, needs)
                return view(request, **path)

            try:
                return show(Caller.for_member(member))
            except (NotFound, Forbidden):
                if offer := offer_switch(request, show):
                    return offer
                raise

        return guarded

    return decorate


def offer_switch(request: PageRequest, show: Callable[[Caller], object]) -> HttpResponse | None:
    """For a link that would open in another of the login's workspaces, a page that says so."""
    if request.method != "GET" or is_partial(request):
        return None
    for member in memberships(request)[1:]:
        with suppress(Problem), transaction.atomic():
            show(Caller.for_member(member))
            transaction.set_rollback(True)  # nobody has read it yet, so the log must not say so
            break
    else:
        return None
    context = {"here": memberships(request)[0].workspace, "there": member.workspace}
    return render(request, "account/switch.html", context)


def admit(request: PageRequest, caller: Caller, needs: Ability) -> None:
    """Tabs share a session, so another may have switched the workspace or opened a link."""
    request.caller = caller
    shown_to = request.headers.get("X-Shown-To") or request.POST.get("shown_to")
    if shown_to and shown_to != str(caller.id):
        raise Conflict("Another tab has switched the workspace or the user. Reload this page.")
    caller.require(needs)
    request.once = secrets.token_hex(16)
    if request.POST.get("once") and not request.FILES:  # uploads are told apart by their bytes
        sent = f"{request.get_full_path()} {request.POST.urlencode()}"
        request.claim = idempotency.claim(caller.workspace_id, sent.encode())
        if request.claim is None:
            raise Conflict(
                "This form was sent before, so nothing was done a second time. "
                "To do it again, open its page afresh.",
                code="already_done",
            )


def _allows_retries(view: View) -> View:
    """A form that was refused or failed may be sent again, and so may one that downloads a file."""

    @wraps(view)
    def releasing(request: PageRequest, **path: Any) -> HttpResponseBase:
        response = None
        try:
            return (response := view(request, **path))
        finally:
            stands = response is not None and response.status_code < 400 and not response.streaming
            if not stands and getattr(request, "claim", None):
                request.claim.delete()

    return releasing


def open_page(
    needs: Ability | str | None, *, methods: tuple[str, ...] = ("GET",)
) -> Callable[[View], View]:
    """A page whose view finds out for itself who is asking. ``needs`` says what it asks of them."""

    def decorate(view: View) -> View:
        answered = shows_problems(_allows_retries(view))
        wrapped = never_cache(require_http_methods(list(methods))(answered))
        wrapped.needs = needs  # type: ignore[attr-defined]
        return wrapped

    return decorate


def _turn_away(request: HttpRequest) -> HttpResponse:
    if request.path == "/" and end_user(request):
        return redirect("me:notes")
    if not request.user.is_authenticated:
        return ask_to_log_in(request)
    raise Forbidden("This login is not a member of any workspace.")


def shows_problems(view: View) -> View:
    @wraps(view)
    def showing(request: PageRequest, **path: Any) -> HttpResponseBase:
        try:
            if "\x00" in "".join(value for _, values in request.GET.lists() for value in values):
                raise Invalid("The address holds a null character.")
            return view(request, **path)
        except (Problem, ValidationError) as error:
            return problem_page(request, as_problem(error) or Invalid("That is not valid."))

    return showing


def problem_page(request: HttpRequest, problem: Problem) -> HttpResponse:
    if is_partial(request):
        # The script shows this text next to whatever was clicked.
        headers = {"Content-Type": "text/plain; charset=utf-8", "X-Problem": problem.code}
        response = HttpResponse(problem.detail, status=problem.status, headers=headers)
    else:
        response = render(request, "problem.html", {"problem": problem}, status=problem.status)
    if problem.retry_after:
        response["Retry-After"] = str(problem.retry_after)
    return response


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem_page(request, NotFound("There is nothing at this address."))


def is_partial(request: HttpRequest) -> bool:
    """Whether HTMX asked for part of a page. Going back in history asks for a whole one."""
    htmx = getattr(request, "htmx", None)
    return bool(htmx and not htmx.history_restore_request)


def ask_to_log_in(request: HttpRequest) -> HttpResponse:
    if is_partial(request):
        return HttpResponseClientRefresh()
    return redirect_to_login(request.get_full_path())


def go_to(request: HttpRequest, to: str, *args: Any) -> HttpResponse:
    """A redirect that leaves the page, whether or not HTMX sent the request."""
    response = redirect(to, *args)
    return HttpResponseClientRedirect(response["Location"]) if is_partial(request) else response


def reload(request: HttpRequest, otherwise: str) -> HttpResponse:
    """Show the page that HTMX sent this from afresh, with its filters and scroll position."""
    return HttpResponseClientRefresh() if is_partial(request) else redirect(otherwise)


@contextmanager
def problems_in(form: BaseForm) -> Iterator[None]:
    """Show a service's refusal on the form, next to the field it names."""
    try:
        yield
    except NotFound:
        raise
    except (Problem, ValidationError) as error:
        problem = as_problem(error) or Invalid("That is not valid.")
        field = problem.field if problem.field in form.fields else None
        detail = problem.detail.removeprefix(f"{field}: ")
        if field and detail.startswith(f"'{field}' "):  # its name in the API is not its label here
            detail = detail.replace(f"'{field}'", "This", 1)
        form.add_error(field, detail)


def page_from(
    request: HttpRequest,
    rows: QuerySet[Any],
    *,
    oldest_first: bool = False,
    limit: int = ROWS_PER_PAGE,
) -> Page:
    """The page that the address's ``cursor`` names; ``components/pager.html`` links to the next."""
    return paginate(rows, limit=limit, cursor=cursor_from(request), oldest_first=oldest_first)


def cursor_from(request: HttpRequest) -> UUID | None:
    try:
        return UUID(request.GET["cursor"])
    except (KeyError, ValueError):
        return None
