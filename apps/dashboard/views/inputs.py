"""Reading what a page was sent."""

from typing import Any

from django.http import HttpRequest


def posted(request: HttpRequest) -> Any:
    """A form's data. A POST with no box ticked is empty, and still binds the form."""
    return request.POST if request.method == "POST" else None


def typed(request: HttpRequest, name: str) -> str:
    return request.GET.get(name, "").strip()


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
