from django.contrib import messages
from django.http import HttpRequest
from django.template.loader import render_to_string

from apps.privacy.models import Receipt


def show_receipt(request: HttpRequest, receipt: Receipt) -> None:
    """On the next page. It travels in a cookie, which is fine for counts and an id."""
    messages.success(request, render_to_string("components/receipt.html", {"receipt": receipt}))
