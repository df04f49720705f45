"""What an owner hands out. None of it is a secret."""

from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html

from apps.core.network import public_url
from apps.workspaces.models import Agent, Subscriber


def page_url(request: HttpRequest, agent: Agent) -> str:
    return public_url(request, reverse("public-page", args=[agent.id]))


def tag(request: HttpRequest, agent: Agent, subscriber: Subscriber | None = None) -> str:
    door = f"subscribers/{subscriber.id}" if subscriber else "plain"
    script = public_url(request, static("memoryhub/widget.js"))
    markup = '<script src="{}" data-chat="{}/{}" async></script>'
    # Not marked safe: pages show it as text.
    return "".join(format_html(markup, script, page_url(request, agent), door))
