"""What the pages that set up agents and teams share."""

from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.text import slugify

SLUG_CHARS = 64


class NamedForm(forms.Form):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True}))
    slug = forms.SlugField(
        max_length=SLUG_CHARS,
        required=False,
        help_text="Its name in addresses and code, for good. Left empty, it follows the name.",
    )

    def clean_slug(self) -> str:
        name = self.cleaned_data.get("name", "")
        slug: str = self.cleaned_data["slug"] or slugify(name)[:SLUG_CHARS]
        if name and not slug:
            raise forms.ValidationError("Give a slug of Latin letters, digits and dashes.")
        return slug


def posted(request: HttpRequest) -> Any:
    """A form's data. A POST with no box ticked is empty, and still binds the form."""
    return request.POST if request.method == "POST" else None


def typed(request: HttpRequest, name: str) -> str:
    return request.GET.get(name, "").strip()


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
