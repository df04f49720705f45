"""Pages that ask before they act."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpResponseBase

from apps.core.network import public_url
from apps.workspaces import services
from apps.workspaces.admin_site.base import ScopedAdmin
from apps.workspaces.models import Member, Subscriber
from apps.workspaces.pages.base import problems_in
from apps.workspaces.pages.forms import EditForm, ProseField


class TextForm(forms.Form):
    text = ProseField(widget=forms.Textarea({"rows": 5}))


def typing(name: str) -> type[forms.Form]:
    """A form that passes only once the name is typed out."""

    class Confirmation(forms.Form):
        typed = forms.CharField(label=f"Type “{name}” to confirm")

        def clean(self) -> dict[str, Any]:
            if self.cleaned_data.get("typed", name) != name:
                self.add_error("typed", "That is not its name.")
            return {}

    return Confirmation


def ask(
    admin: ScopedAdmin,
    request: Any,
    then: Callable[..., HttpResponseBase],
    *,
    form: type[forms.Form] = forms.Form,
    initial: dict[str, Any] | None = None,
    **context: Any,
) -> HttpResponseBase:
    """Call ``then`` with the form's values once it is sent, and show a refusal on the form.

    An EditForm hands over only what was changed. The page takes ``title``, ``submit``, ``says``,
    ``quotes``, ``erases`` and ``danger``.
    """
    filled = form(request.POST if request.method == "POST" else None, initial=initial)
    if filled.is_valid():
        if isinstance(filled, EditForm) and not filled.changes:
            return admin.done(request, "Nothing was changed.")
        with problems_in(filled):
            return then(**(filled.changes if isinstance(filled, EditForm) else filled.cleaned_data))
    return admin.show(request, "admin/ask.html", form=filled, **context)


def ask_to_remove(
    admin: ScopedAdmin, request: Any, remove: Callable[..., object], **context: Any
) -> HttpResponseBase:
    def erase(**values: Any) -> HttpResponseBase:
        remove(**values)
        return admin.done(request, "Done.")

    return ask(admin, request, erase, danger=True, **{"submit": "Remove", **context})


def show_once(admin: ScopedAdmin, request: Any, secret: str, **context: Any) -> HttpResponseBase:
    return admin.show(request, "admin/secret.html", secret=secret, **context)


def offer_reset_link(
    admin: ScopedAdmin, request: Any, holder: Member | Subscriber
) -> HttpResponseBase:
    says = "Whoever opens the link can set this login's password. It works once, and for a day."

    def make() -> HttpResponseBase:
        link = public_url(request, services.make_reset_link(request.caller, holder).path)
        return show_once(admin, request, link, title="Password reset link", says=says)

    quotes = [holder.login.email] if holder.login else []
    title = "Reset a password"
    return ask(admin, request, make, title=title, submit="Make the link", says=says, quotes=quotes)
