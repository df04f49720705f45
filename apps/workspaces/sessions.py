"""Which workspace a logged-in member is working in."""

from django.http import HttpRequest

from apps.workspaces.models import Member

WORKSPACE_KEY = "workspace"


def memberships(request: HttpRequest) -> list[Member]:
    """The login's memberships, the chosen one first. Read once for each request."""
    if not request.user.is_authenticated:
        return []
    if not hasattr(request, "_memberships"):
        chosen = request.session.get(WORKSPACE_KEY)
        members = Member.objects.filter(login_id=request.user.pk).select_related("workspace")
        ordered = sorted(
            members, key=lambda each: (str(each.workspace_id) != chosen, each.created_at)
        )
        request._memberships = ordered  # type: ignore[attr-defined]
    return request._memberships  # type: ignore[attr-defined]


def current_member(request: HttpRequest) -> Member | None:
    return next(iter(memberships(request)), None)


def choose_workspace(request: HttpRequest, member: Member) -> None:
    request.session[WORKSPACE_KEY] = str(member.workspace_id)
    request.__dict__.pop("_memberships", None)
