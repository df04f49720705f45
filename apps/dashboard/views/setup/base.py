"""What the pages that set up agents and teams share."""

from django import forms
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
