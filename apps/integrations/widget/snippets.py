"""What an owner hands out. None of it is a secret."""

from django.conf import settings
from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html

from apps.workspaces.models import Agent, Subscriber


def page_url(request: HttpRequest, agent: Agent) -> str:
    return _origin(request) + reverse("public-page", args=[agent.id])


def tag(request: HttpRequest, agent: Agent, subscriber: Subscriber | None = None) -> str:
    door = f"subscribers/{subscriber.id}" if subscriber else "plain"
    script = _origin(request) + static("memoryhub/widget.js")
    markup = '<script src="{}" data-chat="{}/{}" async></script>'
    # Not marked safe: pages show it as text.
    return "".join(format_html(markup, script, page_url(request, agent), door))


def _origin(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
